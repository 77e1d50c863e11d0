"""Checking a run's folder by playing it again."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tournament.cluster.pools import InlinePool, Pools
from tournament.errors import InputError, RunError
from tournament.execute.bot_messages import Listener
from tournament.execute.check_leaks import LeakChecker
from tournament.execute.differences import HandComparer, compare_rows
from tournament.execute.fitted.saved import check_scores, unscored
from tournament.execute.from_moves import MoveFinder, MovePlayer, replay_moves
from tournament.execute.partings import count_partings
from tournament.execute.progress import Progress
from tournament.execute.recording import recorded_frames
from tournament.execute.repair_moves import lost_words
from tournament.execute.replaying import chosen, for_replay, replay
from tournament.execute.resume import with_run_info
from tournament.execute.run_writer import record_progress
from tournament.execute.scheduler import Scheduler
from tournament.planning.plan import Plan, saved_plan, unrevised
from tournament.planning.sizing import UNLIMITED
from tournament.planning.without_bots import plan_without_bots
from tournament.records.rows import LedgerTotals, Results, Rows, joined
from tournament.stats.tables.partings import no_partings
from tournament.store import migrate
from tournament.store.checksums import added_files, changed_input, has_checksums
from tournament.store.files import read_frame, reading
from tournament.store.hands import files_on_disk, hand_files, row_numbers
from tournament.store.inspection import check_manifest, check_tables
from tournament.store.ledger import read_segment, segments
from tournament.store.manifest import Manifest, read_manifest
from tournament.store.moves import all_moves, move_files
from tournament.store.results import REPORT, check_report
from tournament.store.settled import empty_totals, whole_ledger
from tournament.store.shown_moves import check_shown_moves


@dataclass(frozen=True)
class Verification:
    """A run whose ledger follows from its config, and what of it is to be played again."""

    folder: Path
    manifest: Manifest
    expected: Manifest  # As the config and the ledger would have it.
    plan: Plan
    segments: dict[int, Path]  # As they were at first, since the run may be in progress.
    totals: LedgerTotals
    blocks: list[int] | None  # Those to play again, if not all.
    lost: Rows  # Those that cannot be played again, since their moves are lost.

    def is_replayed(self, table: pl.DataFrame | Rows) -> NDArray[np.bool_]:
        """For each of these rows or hands, whether it is played again."""
        matchups = self.plan.job.pairing.matchups
        is_kept = ~np.isin(row_numbers(table, matchups), row_numbers(self.lost, matchups))
        return is_kept if self.blocks is None else is_kept & np.isin(table["block"], self.blocks)

    def batches(self) -> Iterator[Results]:
        for batch in whole_ledger(self.folder, self.segments.items()):
            yield chosen(batch, self.is_replayed(batch.rows))

    @cached_property
    def replayed(self) -> LedgerTotals:
        """The totals of the rows that are played again."""
        if self.blocks is None and not len(self.lost):
            return self.totals
        totals = LedgerTotals()
        for batch in self.batches():
            totals.add(batch.rows)
        return totals

    @property
    def is_running(self) -> bool:
        """Whether it is in progress or was killed, so that its files are not in step."""
        return self.manifest.status == "running"

    def omissions(self) -> Iterator[str]:
        """A sentence for each thing that `verify` leaves unchecked."""
        if waiting := self.manifest.waiting:
            yield (
                "The hands were played from the run's saved moves, and no bot was called, so that "
                f"{', '.join(waiting)} would be asked nothing twice."
            )
        if len(self.lost):
            yield f"The run has lost {lost_words(self.lost)}. Those hands were not checked."
        if older := migrate.unchecked(self.manifest.format_version):
            yield older
        elif self.plan.config.report and not (self.is_running or (self.folder / REPORT).exists()):
            yield f"There is no {REPORT}. `tournament report` writes it."
        if any((self.folder / "logs").glob("*")):
            yield "What the bots printed, in logs/, was not checked."


def prepare(folder: Path, overrides: Mapping[str, Any], sample: int | None) -> Verification:
    """`sample` is a number of blocks, spread evenly from the first to the last."""
    for key in overrides:
        if key.partition(".")[0] != "cluster":
            raise InputError(f"verify takes only cluster keys. Setting {key} would be a new run.")
    manifest = read_manifest(folder)
    if manifest.waiting:
        plan = unrevised(plan_without_bots(folder), folder)
    else:
        plan = saved_plan(folder, overrides)
    found, totals = segments(folder), empty_totals(folder)
    scheduler = Scheduler(plan.job, manifest.earlier_rulings)
    for batch in whole_ledger(folder, found.items()):
        if (count := scheduler.follow(batch)) < len(batch):
            block = batch.rows["block"][count]
            raise RunError(f"block {block} of the ledger does not follow from config.yaml.")
        totals.add(batch.rows)
    scheduler.take_over()
    if manifest.status == "complete" and (due := next(scheduler.requests(1), None)) is not None:
        row = plan.job.row_name(due[0])
        raise RunError(f"{row} is missing from the ledger. `tournament resume` plays it again.")
    if not totals.rows:
        raise RunError(f"there is nothing to verify: no hand was played ({manifest.status}).")
    last = totals.last[0]
    blocks = None
    if sample is not None and sample <= last:
        blocks = [index * last // max(sample - 1, 1) for index in range(sample)]
    expected = with_run_info(manifest, plan)
    record_progress(expected, totals, scheduler)
    lost = [np.empty(0, plan.job.row_type)]
    if plan.job.keeps_moves:  # This checks every file of them.
        lost += [moves.lost for moves in all_moves(folder, found)]
    return Verification(folder, manifest, expected, plan, found, totals, blocks, joined(lost))


def verify(check: Verification, pools: Pools, listener: Listener) -> None:
    """Raises RunError, naming the first block that differs or the file that is wrong."""
    paths = hand_files(check.folder)
    _play_again(check, paths, pools, listener)
    if check.plan.job.is_fitted and not check.plan.job.fits_alone:  # A league checks its own.
        _score_again(check, pools, listener)
    _check_inputs(check.folder, check.manifest.format_version)
    try:
        _check_outputs(check, paths)
    except RunError as error:
        raise RunError(f"{error} `tournament resume` mends it.") from None


def _saved_hands(check: Verification, paths: list[Path]) -> Iterator[tuple[Path, pl.DataFrame]]:
    """The recorded hands of the rows that are played again, file by file."""
    matchups, (block, matchup) = check.plan.job.pairing.matchups, check.totals.last
    for path in paths:
        keys = read_frame(path, ["block", "matchup"])
        is_wanted = check.is_replayed(keys)
        if check.is_running:
            is_wanted &= row_numbers(keys, matchups) <= block * matchups + matchup
        if is_wanted.any():
            with reading(path) as content:
                hands = pl.read_parquet(content)
                hands = migrate.upgraded_hands(hands, check.manifest.format_version)
            yield path, hands.filter(is_wanted)


def _play_again(check: Verification, paths: list[Path], pools: Pools, listener: Listener) -> None:
    job = for_replay(check.plan.job, check.plan.job.recorded)
    if not migrate.caps_samples(check.manifest.format_version):
        job = replace(job, recorded_per_event=UNLIMITED)
    comparer = HandComparer(_saved_hands(check, paths))

    def notify(message: object) -> None:
        if isinstance(message, str):  # The bots' faults were told when the run was played.
            listener.note(f"warning: {message}")

    length = check.replayed.length
    if job.waits:
        progress = Progress(job, listener, 0, length, "Verifying")
        results = progress.following(replay_moves(job, check.folder, check.batches()))
    else:
        pool = pools.get(check.plan.config.cluster, job.resources)
        results = replay(job, pool, check.batches(), length, listener, "Verifying", notify)
    finder = MoveFinder(check.folder)
    leaks = None
    if check.manifest.leaks and job.counts_leaks and not check.is_running:
        leaks = LeakChecker(job, check.folder, list(check.segments), check.expected.rulings)
    with closing(results):
        for saved, played in results:
            compare_rows(job, played.batch, unscored(saved))
            has_moves = job.keeps_moves and played.moves
            if has_moves and (moves := finder.of(saved)).logs != played.moves:
                # They may differ in their notes alone.
                MovePlayer(for_replay(job, range(0)), check.folder).play_checked(moves)
            for frame in recorded_frames(job, played):
                comparer.add(frame)
            if leaks:
                leaks.add(played)
    comparer.finish()
    if leaks and check.replayed is check.totals:
        leaks.finish()


def _score_again(check: Verification, pools: Pools, listener: Listener) -> None:
    job, files = check.plan.job, list(check.segments)
    pool = InlinePool() if job.waits else pools.get(check.plan.config.cluster, job.resources)
    progress = Progress(job, listener, 0, check.replayed.length, "Checking the adjustment")
    check_scores(job, check.folder, files, check.is_replayed, pool, progress)


def _check_inputs(folder: Path, version: int) -> None:
    if changed := changed_input(folder):
        raise RunError(f"{changed} has changed since the run began: see checksums.json.")
    if not has_checksums(folder):
        raise RunError(
            f"{folder / 'checksums.json'} is missing or damaged. `tournament resume` mends it."
        )
    if migrate.seals_outputs(version) and (added := added_files(folder)):
        raise RunError(f"{added[0]} was not there when the run began. Remove it.")


def _check_outputs(check: Verification, hand_paths: list[Path]) -> None:
    folder, manifest = check.folder, check.manifest
    if migrate.seals_outputs(manifest.format_version):
        for path in check.segments.values():
            read_segment(path, needs_checksum=True)
    check_shown_moves(folder)
    if check.is_running:
        check_manifest(folder, manifest, None)
        return
    check_manifest(folder, manifest, check.expected)
    strays = sorted(set(files_on_disk(folder)).difference(hand_paths))
    strays += [path for first, path in move_files(folder).items() if first not in check.segments]
    if strays:
        raise RunError(f"{strays[0]} is not one of the run's files.")
    partings = no_partings()
    if manifest.status == "complete":
        partings = count_partings(check.plan.job, folder, manifest)
    check_tables(folder, manifest, partings)
    check_report(folder, manifest)
