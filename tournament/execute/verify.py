"""Checking a run's folder by playing it again."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
from polars.testing import assert_frame_equal

from tournament.errors import InputError, RunError
from tournament.execute.driver import play
from tournament.execute.job import Job
from tournament.execute.plan import Plan, make_plan
from tournament.execute.pools import Pools
from tournament.execute.worker import Played
from tournament.store.files import read_frame
from tournament.store.ledger import read_ledger
from tournament.store.manifest import Manifest, read_manifest
from tournament.store.results import TABLES, derive_summary
from tournament.store.rows import BLOCK, Rows, Totals, bots_of, chips_of, regroup

_ROWS_AT_A_TIME = 64


@dataclass(frozen=True)
class Verification:
    folder: Path
    manifest: Manifest
    plan: Plan
    totals: Totals  # Of the ledger.
    spans: list[range]  # The rows to play again.

    @property
    def hands(self) -> int:
        before = self.plan.job.hands_before
        return sum(before(span.stop) - before(span.start) for span in self.spans)


def saved_plan(folder: Path, overrides: Mapping[str, Any]) -> tuple[Manifest, Plan]:
    """Raises InputError if this release would not play the run as it was played."""
    manifest = read_manifest(folder)
    plan = make_plan(folder / "config.yaml", overrides)
    if plan.revised:
        raise InputError(
            f"this release cannot repeat {folder}: {'; '.join(plan.revised)}. "
            f"Use poker-tournament {manifest.versions.get('poker-tournament')}."
        )
    return manifest, plan


def prepare(folder: Path, overrides: Mapping[str, Any], sample: int | None) -> Verification:
    """`sample` is a number of blocks, spread evenly from the first to the last."""
    for key in overrides:
        if key.partition(".")[0] != "cluster":
            raise InputError(f"verify takes only cluster keys. Setting {key} would be a new run.")
    manifest, plan = saved_plan(folder, overrides)
    totals = Totals()
    for rows in read_ledger(folder):
        totals.add(rows)
    # Of a finished run, all that its config asks for is due, whatever the ledger holds.
    due = plan.job.rows if manifest.status == "complete" else min(totals.rows, plan.job.rows)
    if not due:
        raise RunError(f"there is nothing to verify: no hand was played ({manifest.status}).")
    size = plan.job.format.matchups
    blocks = -(-due // size)
    spans = [range(due)]
    if sample is not None and sample < blocks:
        chosen = [index * (blocks - 1) // max(sample - 1, 1) for index in range(sample)]
        spans = [range(block * size, min((block + 1) * size, due)) for block in chosen]
    return Verification(folder, manifest, plan, totals, spans)


def verify(check: Verification, pools: Pools, progress: Callable[[int], object]) -> None:
    """Raises RunError, naming the first block that differs or the file that is wrong."""
    job = replace(check.plan.job, recorded=range(0))

    def counted(results: Iterator[Played]) -> Iterator[Rows]:
        for played in results:
            progress(played.count)
            yield played.rows

    pool = pools.get(check.plan.config.cluster)
    progress(0)
    replayed = regroup(counted(play(job, pool, check.spans)), _ROWS_AT_A_TIME)
    recorded = regroup(_recorded(check), _ROWS_AT_A_TIME)
    for new, old in zip_longest(replayed, recorded):
        if new is not None and (old is None or not np.array_equal(new, old)):
            raise _difference(job, new, new[:0] if old is None else old)
    _check_files(check)


def _recorded(check: Verification) -> Iterator[Rows]:
    edges = np.array([edge for span in check.spans for edge in (span.start, span.stop)])
    first = 0
    for rows in read_ledger(check.folder):
        numbers = np.arange(first, first + len(rows))
        yield rows[np.searchsorted(edges, numbers, side="right") % 2 == 1]
        first += len(rows)


def _difference(job: Job, new: Rows, old: Rows) -> RunError:
    index = next(i for i in range(len(new)) if i >= len(old) or not np.array_equal(new[i], old[i]))
    names = ", ".join(list(job.bots)[bot] for bot in bots_of(new)[index])
    place = f"block {new[index, BLOCK]} ({names})"
    if index >= len(old):
        return RunError(f"{place} is missing from the ledger.")
    was, now = chips_of(old)[index].tolist(), chips_of(new)[index].tolist()
    change = "the play was not the same" if was == now else f"the chips were {was}, and now {now}"
    advice = " A bot repeats only if it takes all its randomness from self.rng, and keeps no state"
    advice += " outside its object."
    return RunError(f"{place} differs: {change}.{advice if job.python_bots else ''}")


def _check_files(check: Verification) -> None:
    manifest, totals = check.manifest, check.totals
    if totals.rows > check.plan.job.rows:
        raise RunError(f"block {check.plan.job.blocks.count} is in the ledger, but not the config.")
    if manifest.status == "running":  # It was killed, or is still playing: there is only a ledger.
        return
    if (totals.digest, totals.hands) != (manifest.digest, manifest.hands_played):
        raise RunError("the digest or the hands in manifest.json are not those of the ledger.")
    summary = derive_summary(check.folder, manifest)
    for name in TABLES:
        path = check.folder / f"{name}.parquet"
        stored = read_frame(path)
        # Intervals are left out: like all statistics, they may be improved in a later release.
        columns = [key for key in ("bot", "opponent", "hands", "chips", "rate") if key in stored]
        try:
            assert_frame_equal(stored[columns], getattr(summary, name)[columns])
        except AssertionError:
            raise RunError(f"{path} does not follow from the ledger.") from None
