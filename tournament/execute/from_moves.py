"""Playing saved rows again from their moves, in this process. No bot is asked anything."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from engine_ext.bindings.values import PackedHands, WrongMoves
from engine_ext.runners.event_runner import EventRunner
from tournament.errors import RunError
from tournament.records.rows import REQUEST_COLUMNS, Results, Rows, differing, has, table_of
from tournament.store.moves import FOLDER, Moves, all_moves, due_files
from tournament.worker.job import Job
from tournament.worker.spool import Spool
from tournament.worker.tasks import Played

HANDS_AT_A_TIME = 16_384  # Or one row, if that has more.
_KEY = ["block", "matchup"]


class MovePlayer:
    """Plays rows from their logs, and records the hands that its job asks for.

    It raises RunError for rows that cannot be of the job. `run` is for the message. If it
    `has_built_ins`, a row of those bots alone needs no log.
    """

    def __init__(self, job: Job, run: Path, has_built_ins: bool = False) -> None:
        self._job, self._run, self._spool = job, run, Spool()
        bots = enumerate(job.bots.values()) if has_built_ins else ()
        self._built_ins = {n: bot.factory(job.context()) for n, bot in bots if not bot.is_users_own}
        self._runner = job.replayer(self._spill, self._built_ins)

    def _spill(self, hands: PackedHands) -> None:
        self._spool.add_packed(hands)

    def play(self, moves: Moves) -> Played:
        """A row whose log is lost, or is not of its hands, comes out with none."""
        self._check_requests(moves.batch.rows)
        job, runner, recorder = self._job, self._runner, self._runner.recorder
        results, finishes, leaks, recorded = [], [], [], [recorder.count]
        requests = table_of(moves.batch.rows, REQUEST_COLUMNS).tolist()
        for request, log in zip(requests, moves.logs, strict=True):
            result = None
            if request[2] and (log is not None or self._built_ins.keys() >= {*request[3:]}):
                with suppress(WrongMoves):
                    result = runner.play(*job.span(request), {}, moves=log)
            if isinstance(runner, EventRunner):
                finishes.append(runner.finishes if result else b"")
            if job.counts_leaks:
                leaks.append(runner.leaks if result else b"")
            results.append(job.packed_row(request, result))
            recorded.append(recorder.count)
        self._spill(recorder.take())
        hands, self._spool = self._spool, Spool()
        rows = np.frombuffer(b"".join(results), job.row_type)
        batch = Results(rows, moves.batch.incidents, finishes)
        return Played(batch, np.zeros(len(rows)), np.diff(recorded), hands, leaks=leaks)

    def play_checked(self, moves: Moves) -> Played:
        """Raises RunError unless each row that has a log comes out as it was saved."""
        played = self.play(moves)
        for index in np.flatnonzero(differing(played.batch.rows, moves.batch.rows)):
            if moves.logs[index] is not None:
                raise self._misfit(self._job.row_name(moves.batch.rows[index]))
        return played

    def _check_requests(self, rows: Rows) -> None:
        """The engine trusts a line-up, and a block's length."""
        job = self._job
        if rows["bots"].shape[1] != job.places:
            raise self._misfit(f"block {rows['block'][0]}")
        is_wrong = ((rows["bots"] < 0) | (rows["bots"] >= len(job.bots))).any(axis=1)
        is_wrong |= (rows["block"] < 0) | (rows["block"] >= job.blocks.count) | (rows["hands"] < 0)
        if is_wrong.any():
            raise self._misfit(f"block {rows['block'][is_wrong][0]}")

    def _misfit(self, row: str) -> RunError:
        return RunError(
            f"the saved moves of {row} do not give its results. Either {self._run / 'config.yaml'} "
            f"has changed, or {self._run / FOLDER} has a file that is not this run's."
        )


def in_pieces(moves: Moves) -> Iterator[Moves]:
    """The rows, a few at a time."""
    while len(rows := moves.batch.rows):
        ends = rows["dealt" if has(rows, "dealt") else "hands"].cumsum()
        piece, moves = moves.split(max(1, int(ends.searchsorted(HANDS_AT_A_TIME, "right"))))
        yield piece


class MoveFinder:
    """Finds the logs of rows of the ledger, which must be asked for in order."""

    def __init__(self, run: Path) -> None:
        self._files = all_moves(run, due_files(run))
        self._logs: dict[tuple[int, int], bytes | None] = {}

    def _log(self, row: tuple[int, int]) -> bytes | None:
        while row not in self._logs:
            moves = next(self._files)
            self._logs = dict(zip(moves.batch.rows[_KEY].tolist(), moves.logs, strict=True))
        return self._logs[row]

    def of(self, batch: Results) -> Moves:
        return Moves(batch, [self._log(row) for row in batch.rows[_KEY].tolist()])


def replay_moves(
    job: Job, run: Path, saved: Iterable[Results]
) -> Generator[tuple[Results, Played], None, None]:
    """As `replay`, but by the run's saved moves. A row that has lost them has no hands now."""
    player, finder = MovePlayer(job, run), MoveFinder(run)
    for batch in saved:
        for piece in in_pieces(finder.of(batch)):
            yield piece.batch, player.play(piece)
