"""A run's saved stand-ins and scores: keeping them, mending them and checking them."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from engine_ext.runners.row_layout import FITTED
from tournament.cluster.pools import Pool
from tournament.errors import RunError
from tournament.execute.bot_messages import Listener
from tournament.execute.differences import compare_scores
from tournament.execute.fitted.past import Earlier, saved_past
from tournament.execute.fitted.scoring import InOrder, Scoring, side_task
from tournament.execute.fitted.shared_pool import SharedPool
from tournament.execute.progress import Progress
from tournament.planning.plan import unrevised
from tournament.planning.without_bots import plan_without_bots
from tournament.records.rows import Results, Rows, has
from tournament.records.words import counted
from tournament.stats.rates import Flags
from tournament.store.ledger import read_segment, segment_path, segments
from tournament.store.moves import Moves, all_moves
from tournament.store.stand_ins import is_sound, read_stand_ins, stand_ins_path, write_stand_ins
from tournament.worker.job import Job
from tournament.worker.spool import Spool
from tournament.worker.stand_ins import Fit
from tournament.worker.tasks import Played

Choice = Callable[[Rows], Flags]  # Says of each row whether it is wanted.
_ROWS_AT_A_TIME = 256


def unscored(batch: Results) -> Results:
    """The rows as they are when they have just been played."""
    if not has(batch.rows, FITTED):
        return batch
    rows = batch.rows.copy()
    rows[FITTED] = rows["trial"] = rows["luck"]
    return replace(batch, rows=rows)


@dataclass(frozen=True)
class RunShelf:
    """Keeps stand-ins in a run's folder, which must be locked."""

    run: Path

    def get(self, block: int, earlier: Earlier) -> bytes | None:
        return read_stand_ins(self.run, block, earlier.digest)

    def put(self, block: int, earlier: Earlier, stand_ins: bytes) -> None:
        write_stand_ins(self.run, block, earlier.digest, stand_ins)


class _CheckingShelf(RunShelf):
    """Has all fitted again that can be, and raises RunError if the saved ones are not the same."""

    def get(self, block: int, earlier: Earlier) -> bytes | None:
        if (saved := super().get(block, earlier)) is None:
            raise self._misfit(block, "is missing or damaged")
        return saved if earlier.has_lost_moves else None

    def put(self, block: int, earlier: Earlier, stand_ins: bytes) -> None:
        if stand_ins != super().get(block, earlier):
            raise self._misfit(block, "does not follow from the run's moves")

    def _misfit(self, block: int, what: str) -> RunError:
        path = stand_ins_path(self.run, block)
        return RunError(f"{path} {what}. Without it, `tournament resume` fits it again.")


def _by_stage(job: Job, saved: Iterable[Moves], is_wanted: Choice) -> Iterator[Moves]:
    """The wanted rows that have logs, in pieces that each lie within a stage."""
    for moves in saved:
        rows = moves.batch.rows
        indexes = np.flatnonzero(is_wanted(rows) & [log is not None for log in moves.logs])
        while len(indexes):
            blocks = rows["block"][indexes]
            count = blocks.searchsorted(job.blocks.stage_of(int(blocks[0])).stop)
            own, indexes = indexes[:count], indexes[count:]
            for start in range(0, len(own), _ROWS_AT_A_TIME):
                some = own[start : start + _ROWS_AT_A_TIME]
                yield Moves(Results(rows[some], []), [moves.logs[n] for n in some])


def _scored_again(
    job: Job, files: list[int], is_wanted: Choice, pool: Pool, shelf: RunShelf, progress: Progress
) -> Generator[tuple[Results, Results], None, None]:
    """Each piece of the wanted rows as it scores now, and as it was saved."""
    scoring = Scoring(job, pool, saved_past(shelf.run, lambda: files), shelf)
    saved: deque[Results] = deque()

    # The scores that count are the ledger's, and not those of the copy beside the moves.
    ledger = (
        Moves(read_segment(segment_path(shelf.run, first)), moves.logs)
        for first, moves in zip(files, all_moves(shelf.run, files), strict=True)
    )

    def as_played() -> InOrder:
        for moves in _by_stage(job, ledger, is_wanted):
            while not scoring.pool.has_room:
                scoring.pool.collect()
                yield None
            saved.append(moves.batch)
            nothing = np.zeros(len(moves.batch), np.int64)
            logs = [log or b"" for log in moves.logs]
            yield Played(unscored(moves.batch), nothing.astype(float), nothing, Spool(), moves=logs)

    if job.waits:  # Its plan was made without bots, and scoring asks the native ones.
        plan = unrevised(plan_without_bots(shelf.run, keeps_natives=True), shelf.run)
        job = replace(job, bots=plan.job.bots)
    with (
        closing(progress),
        pool.working_on(job, lambda _: None),
        closing(scoring.scored(as_played())) as results,
    ):
        for played in results:
            if played is not None:
                progress.add(played.batch.rows)
                yield played.batch, saved.popleft()
            progress.update(pool)


def _unsound(job: Job, run: Path, last: int) -> Iterator[int]:
    """The first block of each stage, up to that of block `last`, whose file is lost or damaged."""
    block = job.blocks.stage_of(0).stop
    while block <= last:
        if not is_sound(run, block):
            yield block
        block = job.blocks.stage_of(block).stop


def check_scores(
    job: Job, run: Path, files: list[int], is_wanted: Choice, pool: Pool, progress: Progress
) -> None:
    """Fit and score again the wanted rows of these files of moves. Raises RunError."""
    with closing(_scored_again(job, files, is_wanted, pool, _CheckingShelf(run), progress)) as new:
        for now, was in new:
            compare_scores(job, now.rows, was.rows)


def repair_stand_ins(job: Job, run: Path, pool: Callable[[], Pool], listener: Listener) -> None:
    """Fit again those that are lost or damaged. The ledger and its moves must be whole."""
    if not job.is_fitted or not (saved := segments(run)):
        return
    past, last = saved_past(run, lambda: saved), read_segment(saved[max(saved)]).rows["block"][-1]
    if blocks := list(_unsound(job, run, int(last))):
        listener.warn(
            f"the stand-ins of {counted(len(blocks), 'stage')}, in "
            f"{stand_ins_path(run, blocks[0]).parent}, are lost or damaged, and are fitted again."
        )
    for block in blocks:
        earlier = Earlier(job, past, block, None)
        RunShelf(run).put(block, earlier, _fitted(job, pool(), earlier) if earlier.sample else b"")


def _fitted(job: Job, pool: Pool, earlier: Earlier) -> bytes:
    shared, results = SharedPool(pool), list[Played]()
    tasks = [side_task(job, Fit(earlier.sample), results.append)]
    with pool.working_on(job, lambda _: None):
        while not results:
            shared.give_out(lambda: tasks.pop() if tasks else None)
            shared.wait()
    return results[0].stand_ins
