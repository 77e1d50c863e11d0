"""Playing some hands of a saved run again, by moves or by built-in bots. No user's code is run."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from engine_ext.bindings.values import HAND_LAYOUT, PackedHands, WrongMoves
from engine_ext.bots.native_bot import NativeBot
from engine_ext.runners.call_slot import CallSlot
from engine_ext.runners.row_layout import POTS
from tournament.config.yaml_file import read_yaml
from tournament.errors import InputError, RunError
from tournament.planning.sizing import UNLIMITED
from tournament.planning.without_bots import plan_without_bots
from tournament.records.rows import NOT_COUNTED, REQUEST_COLUMNS, Rows
from tournament.store.files import reading
from tournament.store.ledger import segments
from tournament.store.moves import FOLDER, moves_of_row
from tournament.store.shown_moves import read_shown_moves
from tournament.worker.hand_frames import frame_of
from tournament.worker.job import Job

LONGEST = 3000  # Cards and actions in a hand. A raising war may have millions.
Choose = Callable[[pl.DataFrame], pl.DataFrame]
_COLUMNS = [*REQUEST_COLUMNS, "actions", *POTS]
_HANDS_AT_A_TIME = 4096  # A frame takes 2 ms, however few hands it has.


def brief_rows(run: Path) -> Iterator[Rows]:
    """The ledger's rows, with only the columns that it takes to choose some and to play them."""
    for path in segments(run).values():
        with reading(path) as content:
            saved = pl.read_parquet_schema(content)
            frame = pl.read_parquet(content, columns=[name for name in _COLUMNS if name in saved])
        places = frame["bots"].to_numpy().shape[1]
        row_type = [(name, "i8", (places,) if name == "bots" else ()) for name in _COLUMNS]
        rows = np.empty(len(frame), row_type)
        for name in _COLUMNS:
            rows[name] = frame[name].to_numpy() if name in frame else NOT_COUNTED
        yield rows


class RowReplayer:
    """Plays rows from `brief_rows`. Raises InputError if the run's config cannot be used."""

    def __init__(self, run: Path) -> None:
        self._run = run
        try:
            job = plan_without_bots(run, keeps_natives=True).job
        except InputError:  # A strategy's file may be gone, and the moves do not need it.
            job, self._revisions = plan_without_bots(run).job, None
        else:
            self._revisions = read_yaml(run / "config.yaml").get("revisions") or {}
        dealing = replace(job.dealing, estimator=None)
        self.job: Job = replace(
            job, dealing=dealing, longest_recorded=LONGEST, recorded_per_event=UNLIMITED
        )
        self._natives: dict[int, NativeBot | None] = {}

    @cached_property
    def _shown_logs(self) -> dict[tuple[int, int, int], bytes | None]:
        if (moves := read_shown_moves(self._run)) is None:
            return {}
        keys = moves.batch.rows[["block", "matchup", "actions"]].tolist()
        return dict(zip(keys, moves.logs, strict=True))

    def _native(self, entrant: int) -> NativeBot | None:
        """None for a user's bot, and for one that has been revised since the run."""
        if entrant not in self._natives:
            bot, saved = self.job.bots[self.job.info.bots[entrant]], self._revisions
            self._natives[entrant] = None
            if (
                not bot.is_users_own
                and saved is not None
                and bot.revisions.items() <= saved.items()
            ):
                with suppress(InputError, RunError):
                    made = bot.factory(self.job.context())
                    self._natives[entrant] = made if isinstance(made, NativeBot) else None
        return self._natives[entrant]

    def _log(self, row: np.void) -> bytes | None:
        """The row's moves, or None if built-in bots can make them again."""
        block, matchup = int(row["block"]), int(row["matchup"])
        if log := self._shown_logs.get((block, matchup, int(row["actions"]))):
            return log
        if all(self._native(entrant) for entrant in row["bots"].tolist()):
            return None
        with suppress(RunError):
            if (self._run / FOLDER).exists() and (moves := moves_of_row(self._run, block, matchup)):
                return moves.logs[0] or b""
        return b""

    def _seatings(self, first: int, hands: range) -> range | None:
        """The seating or the event of a single hand, which built-in bots can play by itself."""
        job, hand = self.job, hands.start
        if len(hands) != 1:
            return None
        seating = (hand - first) // job.blocks.match_size * job.places + hand % job.places
        if job.info.format.has_events:
            seating = hand // job.hand_numbers_each - first
        return range(seating, seating + 1)

    def frames(self, wanted: list[tuple[np.void, range]], choose: Choose) -> Iterator[pl.DataFrame]:
        """The hands that are wanted of each row, by their numbers in its matchup.

        `choose` cuts a frame down, so that few are held. A row that cannot be played gives none.
        """
        job, logs = self.job, [self._log(row) for row, _ in wanted]
        unasked = NativeBot("folder", {}, False)
        entrants = [
            None if bot.is_users_own else self._natives.get(entrant) or unasked
            for entrant, bot in enumerate(job.bots.values())
        ]
        spilled: list[pl.DataFrame] = []
        held: list[tuple[np.void, PackedHands]] = []

        def spill(hands: PackedHands) -> None:
            spilled[:] = [choose(pl.concat([*spilled, self._frame([(row, hands)])]))]

        runner = job.runner(entrants, CallSlot(), None, spill=spill)
        runner.keeps_moves = runner.counts_leaks = False
        for (row, hands), log in zip(wanted, logs, strict=True):
            request = [*row[["block", "matchup", "hands"]].tolist(), *row["bots"].tolist()]
            span = job.span(request)._replace(record_from=hands.start, record_below=hands.stop)
            seatings = self._seatings(span.first, hands) if log is None else None
            try:
                result = runner.play(*span, {}, seatings=seatings, moves=log)
                (again,) = np.frombuffer(job.packed_row(request, result), job.row_type)
                is_same = seatings is not None or again["actions"] == row["actions"]
            except WrongMoves:
                is_same = False
            if (packed := runner.recorder.take()).hands and is_same:
                held.append((row, packed))
            yield from spilled if is_same else ()
            spilled.clear()
            if sum(_count(hands) for _, hands in held) >= _HANDS_AT_A_TIME:
                yield choose(self._frame(held))
                held = []
        if held:
            yield choose(self._frame(held))

    def _frame(self, pieces: list[tuple[np.void, PackedHands]]) -> pl.DataFrame:
        counts = [_count(hands) for _, hands in pieces]
        blocks, matchups = (
            np.repeat([row[name] for row, _ in pieces], counts) for name in ("block", "matchup")
        )
        buffers = zip(*(hands for _, hands in pieces), strict=True)
        return frame_of(self.job, PackedHands(*map(bytearray().join, buffers)), blocks, matchups)


def _count(hands: PackedHands) -> int:
    return len(hands.hands) // np.dtype(HAND_LAYOUT).itemsize
