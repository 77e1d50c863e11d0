"""Going on with a run that was stopped, or making one longer."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from tournament.cluster.pools import Pools
from tournament.config.schema import MAX_HANDS
from tournament.config.yaml_file import read_yaml
from tournament.errors import InputError, RunError
from tournament.execute.bot_messages import Listener
from tournament.execute.check_leaks import uncounted_segments
from tournament.execute.repair_moves import damaged_moves, restore_ledger
from tournament.execute.resume_keys import check_keys, resumed_plan
from tournament.execute.run_loop import REFUSAL, new_manifest
from tournament.execute.same_bots import prove_same_bots
from tournament.execute.scheduler import Scheduler
from tournament.planning.plan import Plan
from tournament.records.rows import last_of
from tournament.records.run_info import Rulings
from tournament.store.checksums import changed_input, has_checksums, restore_checksums
from tournament.store.clearing import tidy
from tournament.store.folder import locked, save_config
from tournament.store.hands import read_index
from tournament.store.league import is_league, league_command
from tournament.store.ledger import read_segment, segments
from tournament.store.manifest import LostManifest, Manifest, is_intact, read_manifest
from tournament.store.migrate import FORMAT_VERSION
from tournament.store.moves import due_files, read_moves
from tournament.store.outcome import afresh_command
from tournament.store.shown_moves import drop_damaged_shown_moves


def _saved_manifest(folder: Path) -> Manifest | None:
    """None for a run that has lost it, or was stopped just before it wrote one."""
    try:
        return read_manifest(folder)
    except LostManifest:
        if (folder / ".lock").exists() or (folder / "checksums.json").exists():
            return None
        raise


def with_run_info(manifest: Manifest, plan: Plan) -> Manifest:
    """The manifest with all that follows from the config, which lacks the skipped entries."""
    return replace(replace(manifest, **vars(plan.job.info)), skipped=manifest.skipped)


def _repaired_manifest(folder: Path, saved: Manifest | None, plan: Plan) -> Manifest:
    fresh = new_manifest(plan)
    if saved is None:
        return replace(fresh, started=None)
    if not is_intact(folder, saved):
        saved = replace(
            saved, started=None, play_seconds=0.0, decision_times={}, versions=fresh.versions
        )
    saved = replace(saved, rulings=Rulings())  # They are made again from the ledger.
    return replace(with_run_info(saved, plan), format_version=FORMAT_VERSION, status="running")


def _has_work(folder: Path, plan: Plan, manifest: Manifest) -> bool:
    """Whether any block is to be played, for the ledger or for its hands or moves."""
    scheduler, rows = Scheduler(plan.job, manifest.earlier_rulings), 0
    for first, path in segments(folder).items():
        try:
            batch = read_segment(path, needs_checksum=True)
        except RunError:
            return True
        if first != rows or scheduler.follow(batch) < len(batch):
            return True
        rows += len(batch)
    scheduler.take_over()
    if next(scheduler.requests(1), None) is not None:
        return True
    if plan.job.keeps_moves and damaged_moves(folder):
        return True
    if plan.job.counts_leaks and any(uncounted_segments(plan.job, folder)):
        return True
    files = read_index(folder)
    return bool(plan.job.recorded) if files is None else any(file.damage(folder) for file in files)


def _check_inputs(folder: Path) -> None:
    if (folder / REFUSAL).exists():
        raise InputError(f"this run cannot go on: {(folder / REFUSAL).read_text()}")
    if changed := changed_input(folder):
        raise InputError(
            f"{changed} has changed since the run began, so the run cannot go on. Undo the "
            f"change, or start afresh: {afresh_command(folder)}"
        )


def _blocks_saved(folder: Path) -> int:
    """With those that the ledger has lost, and that its moves will restore."""
    paths = segments(folder)
    for first in reversed(due_files(folder)):
        with suppress(RunError):
            return last_of(read_moves(folder, first).batch.rows)[0] + 1
        if first in paths:
            return last_of(read_segment(paths[first]).rows)[0] + 1
    return 0


def _check_shorter(folder: Path, plan: Plan, was: int, now: int) -> None:
    """A run may be cut down, but never to less than it has played."""
    least = was
    if not plan.job.info.format.rulings_follow_length:
        endless = replace(plan.job.blocks, length=2 * MAX_HANDS)
        least = min(endless.start(_blocks_saved(folder)), was)
    if now < least:
        each = "" if plan.job.info.format.has_events else " for each matchup"
        raise InputError(
            f"{plan.job.info.length_key} must be at least {least:,}, the run's length so far: it "
            f"is the new total{each}."
        )


def _with_new_length(folder: Path, plan: Plan) -> dict[str, Any] | None:
    """The saved config, if its length must change."""
    config = read_yaml(folder / "config.yaml")
    section, key, now = config, "hands", plan.config.hands
    if plan.job.info.format.has_events:
        section, key, now = config["format"], "events", plan.config.format["events"]
    was, section[key] = section.get(key, 0), now
    if now < was:
        _check_shorter(folder, plan, was, now)
    return None if now == was else config


@contextmanager
def reopened(
    folder: Path, overrides: Mapping[str, Any], pools: Pools, listener: Listener
) -> Iterator[tuple[Plan, Manifest]]:
    """The folder, locked and ready for `continue_run`. An InputError has changed nothing."""
    if is_league(folder):
        raise InputError(f"{folder} is a league. To go on with it: {league_command(folder)}")
    manifest = _saved_manifest(folder)  # No lock file is made in a folder that is not a run's.
    check_keys(folder, overrides, waits=bool(manifest and manifest.waiting))
    with locked(folder):
        manifest = _saved_manifest(folder)
        if manifest is None and not (folder / "config.yaml").exists():
            raise InputError(
                f"{folder} was stopped before it had a config or any hand. Remove it, and start "
                "the run again."
            )
        _check_inputs(folder)
        plan = resumed_plan(folder, overrides)
        if plan.unused:
            raise InputError("this run's length is in events. Give format.events, and not hands.")
        longer = _with_new_length(folder, plan)
        pools.check(plan.config.cluster, plan.job.resources)
        manifest = _repaired_manifest(folder, manifest, plan)
        if not has_checksums(folder):
            prove_same_bots(plan, folder, list(plan.job.bots), pools, listener)
            listener.warn("checksums.json was lost, so the config and bots are taken as they are.")
            restore_checksums(folder)
        elif plan.job.user_bots and (longer or _has_work(folder, plan, manifest)):
            prove_same_bots(plan, folder, list(plan.job.user_bots), pools, listener)
        if longer and manifest.format.rulings_follow_length:
            manifest.earlier_rulings = None
        manifest.write(folder)
        if longer:
            save_config(folder, longer)
        tidy(folder)
        drop_damaged_shown_moves(folder, listener.warn)
        restore_ledger(plan.job, folder, listener.warn)
        yield plan, manifest
