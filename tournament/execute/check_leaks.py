"""Checking a run's counts of leaks against its rows as they play again, and mending them."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from engine_ext.play.leak_counts import UNCOUNTED
from tournament.cluster.pools import Pool
from tournament.errors import RunError
from tournament.execute.bot_messages import Listener
from tournament.execute.from_moves import MovePlayer, in_pieces
from tournament.execute.leak_writer import counted_below
from tournament.execute.replaying import chosen, for_replay, replay
from tournament.records.rows import Results, Rows, differing
from tournament.records.run_info import Rulings
from tournament.stats.leak_sums import HANDS, TOTALS, LeakSums, filled_in
from tournament.store import leaks
from tournament.store.leaks import CountFinder, SavedSums
from tournament.store.ledger import read_segment, segments
from tournament.store.moves import read_moves
from tournament.worker.job import Job
from tournament.worker.tasks import Played

_KEY = ["block", "matchup"]
_REMEDY = "`tournament resume` counts them again."


class LeakChecker:
    """Raises RunError if the saved counts are not those of the rows that it is given, in order."""

    def __init__(self, job: Job, run: Path, found: list[int], rulings: Rulings) -> None:
        self._job, self._run, self._find = job, run, CountFinder(run, found)
        try:
            self._saved = leaks.read_sums(run, len(job.bots))
        except RunError as error:
            raise RunError(f"{error} {_REMEDY}") from None
        self._rulings = rulings if self._saved.confirmed_from >= 0 else Rulings()
        self._again = LeakSums.empty(len(job.bots))

    def add(self, played: Played) -> None:
        rows, block = played.batch.rows, self._saved.sums.block
        for row, saved, counts in zip(rows, self._find(rows), played.leaks, strict=True):
            if row["hands"] and row["block"] >= block and saved != counts:
                folder = self._run / leaks.FOLDER
                problem = "are lost." if saved is None else "are wrong. Remove that folder:"
                name = self._job.row_name(row)
                raise RunError(f"in {folder}, the counts of {name} {problem} {_REMEDY}")
        by_row = dict(zip(rows[_KEY].tolist(), played.leaks, strict=True))
        out = self._saved.disqualified
        for early in counted_below([rows], self._job.info, block, out, self._rulings):
            self._again.add(early, [by_row[row] for row in early[_KEY].tolist()])

    def finish(self) -> None:
        """Call this if every row was given. Sums that were given up cannot be checked."""
        saved, again = (each.sums[:, :, TOTALS] for each in (self._saved.sums, self._again))
        is_whole = saved[:, UNCOUNTED, HANDS] == 0
        if not np.array_equal(saved[is_whole], again[is_whole]):
            path = leaks.sums_path(self._run)
            raise RunError(
                f"{path} does not have the sums of the run's hands. Remove it: {_REMEDY}"
            )


def uncounted_segments(job: Job, run: Path) -> Iterator[tuple[int, Results]]:
    """Each segment of the ledger that has a row whose counts are lost, with its number."""
    found, block = segments(run), leaks.sound_sums(run, len(job.bots)).sums.block
    find = CountFinder(run, found)
    for first, path in found.items():
        batch = read_segment(path)
        if None in find(batch.rows[batch.rows["block"] >= block]):
            yield first, batch


def _played_again(
    job: Job, run: Path, first: int, batch: Results, pool: Callable[[], Pool], listener: Listener
) -> Iterator[tuple[Rows, Played]]:
    if job.keeps_moves:
        player = MovePlayer(replace(job, recorded=range(0)), run)
        yield from (
            (each.batch.rows, player.play(each)) for each in in_pieces(read_moves(run, first))
        )
        return
    saved, job = chosen(batch, np.ones(len(batch), bool)), for_replay(job, range(0))
    length = int(saved.rows["hands"].sum())
    with closing(replay(job, pool(), [saved], length, listener, "Counting")) as results:
        yield from ((old.rows, played) for old, played in results)


def repair_leaks(
    job: Job, run: Path, out: list[str], pool: Callable[[], Pool], listener: Listener
) -> None:
    """Count again the rows whose counts are lost. One that does not play the same stays so.

    The bots that are `out` are known to be disqualified, so new sums need not hold their tables.
    """
    lost = uncounted_segments(job, run) if job.counts_leaks else iter(())
    for number, (first, batch) in enumerate(lost):
        if not number:
            listener.warn(f"{run / leaks.FOLDER} has lost some counts, so they are made again.")
        if not first and not leaks.sound_sums(run, len(job.bots)).sums.block and out:
            leaks.write_sums(run, SavedSums(LeakSums.empty(len(job.bots)), out, -1))
        found = {}
        for old, played in _played_again(job, run, first, batch, pool, listener):
            for index in np.flatnonzero(~differing(played.batch.rows, old)):
                found[old[_KEY][index].item()] = played.leaks[index]
        counts = [found.get(row) for row in batch.rows[_KEY].tolist()]
        leaks.write_counts(run, first, leaks.keys_of(batch.rows), filled_in(batch.rows, counts))
