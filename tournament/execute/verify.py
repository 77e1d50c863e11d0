"""Checking a run's folder by playing it again."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from polars.testing import assert_frame_equal

from tournament.errors import InputError, RunError
from tournament.execute.director import Director
from tournament.execute.driver import play
from tournament.execute.job import Job
from tournament.execute.news import Listener
from tournament.execute.plan import Plan, saved_plan
from tournament.execute.pools import Pools
from tournament.execute.replaying import add_excused, for_replay
from tournament.execute.tasks import Known, Played
from tournament.formats.rows import (
    LedgerTotals,
    Rows,
    differing,
    hands_dealt,
    regroup,
    tickets_of,
)
from tournament.store.files import read_frame
from tournament.store.hands import hand_files
from tournament.store.ledger import read_segments, segments
from tournament.store.manifest import Manifest, read_manifest
from tournament.store.results import derive_summary

_ROWS_AT_A_TIME = 64
_CHECKED_COLUMNS = ("bot", "opponent", "hands", "chips", "rate", "difference")


@dataclass(frozen=True)
class Verification:
    folder: Path
    manifest: Manifest
    plan: Plan
    segments: dict[int, Path]  # As they were at first, since the run may be in progress.
    totals: LedgerTotals
    known: Known
    blocks: list[int] | None  # Those to play again, if not all.

    def rows(self) -> Iterator[Rows]:
        for batch in read_segments(self.segments.items()):
            is_chosen = batch.rows["hands"] > 0
            if self.blocks is not None:
                is_chosen &= np.isin(batch.rows["block"], self.blocks)
            if is_chosen.any():
                yield batch.rows[is_chosen]

    @property
    def hands(self) -> int:
        if self.blocks is None:
            return self.totals.length
        return sum(int(rows["hands"].sum()) for rows in self.rows())

    @property
    def dealt(self) -> int:
        """Where players sit out, it can be fewer than `hands`."""
        return self.totals.hands if self.blocks is None else sum(map(hands_dealt, self.rows()))


def prepare(folder: Path, overrides: Mapping[str, Any], sample: int | None) -> Verification:
    """`sample` is a number of blocks, spread evenly from the first to the last."""
    for key in overrides:
        if key.partition(".")[0] != "cluster":
            raise InputError(f"verify takes only cluster keys. Setting {key} would be a new run.")
    manifest, plan = read_manifest(folder), saved_plan(folder, overrides)
    found, totals = segments(folder), LedgerTotals()
    director = Director(plan.job, manifest.earlier_rulings)
    known: Known = {}
    for batch in read_segments(found.items()):
        if (count := director.follow(batch)) < len(batch):
            block = batch.rows["block"][count]
            raise RunError(f"block {block} of the ledger does not follow from config.yaml.")
        totals.add(batch.rows)
        add_excused(known, batch)
    director.take_over()
    if manifest.status == "complete" and (due := next(director.tickets(1), None)) is not None:
        raise RunError(f"{_place(plan.job, due[0])} is missing from the ledger.")
    if not totals.rows:
        raise RunError(f"there is nothing to verify: no hand was played ({manifest.status}).")
    last = totals.last[0]
    blocks = None
    if sample is not None and sample <= last:
        blocks = [index * last // max(sample - 1, 1) for index in range(sample)]
    return Verification(folder, manifest, plan, found, totals, known, blocks)


def verify(check: Verification, pools: Pools, listener: Listener) -> None:
    """Raises RunError, naming the first block that differs or the file that is wrong."""
    job, hands = for_replay(check.plan.job, range(0)), check.hands

    def counted(results: Iterator[Played | None]) -> Iterator[Rows]:
        done = 0
        for played in results:
            done += int(played.batch.rows["hands"].sum()) if played else 0
            listener.progress(done, hands, job.terms.counts)
            if played:
                yield played.batch.rows

    def tell(news: object) -> None:
        if isinstance(news, str):  # The bots' faults were told when the run was played.
            listener.note(f"warning: {news}")

    pool = pools.get(check.plan.config.cluster, job.resources)
    with pool.working_on(job, tell):
        results = play(job, pool, map(tickets_of, check.rows()), hands, check.known)
        replayed = regroup(counted(results), _ROWS_AT_A_TIME)
        for new, old in zip(replayed, regroup(check.rows(), _ROWS_AT_A_TIME), strict=True):
            if (differs := differing(new, old)).any():
                raise _difference(job, new[differs][0], old[differs][0])
    _check_files(check)


def _place(job: Job, row: np.void) -> str:
    return f"block {row['block']} ({', '.join(list(job.bots)[bot] for bot in row['bots'])})"


def _difference(job: Job, new: np.void, old: np.void) -> RunError:
    was, now = old["chips"].tolist(), new["chips"].tolist()
    change = "the play was not the same" if was == now else f"the chips were {was}, and now {now}"
    advice = " `tournament check-bot` tells if a bot repeats itself." * bool(job.guests)
    return RunError(f"{_place(job, old)} differs: {change}.{advice}")


def _check_files(check: Verification) -> None:
    manifest, totals = check.manifest, check.totals
    if manifest.status == "running":  # It was killed, or is still playing: there is only a ledger.
        return
    if (totals.digest, totals.hands) != (manifest.digest, manifest.hands_played):
        raise RunError("the digest or the hands in manifest.json are not those of the ledger.")
    for path in hand_files(check.folder):
        read_frame(path, ["hand"])
    summary = derive_summary(check.folder, manifest)
    names = ["standings", "matchups"] + ["comparisons"] * (manifest.format_version > 1)
    for name in names + ["games"] * bool(manifest.games):
        path = check.folder / f"{name}.parquet"
        stored = read_frame(path)
        # Intervals are left out: like all statistics, they may be improved in a later release.
        columns = [key for key in _CHECKED_COLUMNS if key in stored]
        try:
            assert_frame_equal(stored[columns], getattr(summary, name)[columns])
        except AssertionError:
            raise RunError(f"{path} does not follow from the ledger.") from None
    if manifest.entrants:
        stored, done = read_frame(path := check.folder / "places.parquet"), 0
        is_same = True
        for places in summary.places():
            is_same &= stored.slice(done, len(places)).equals(places)
            done += len(places)
        if not is_same or done != len(stored):
            raise RunError(f"{path} does not follow from the ledger.")
