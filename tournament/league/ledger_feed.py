"""Giving a league's ledger the rows that its scheduler asks for, from those that are kept."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tournament.execute.from_moves import MovePlayer, in_pieces
from tournament.execute.run_writer import RunWriter
from tournament.league.stores import Stores
from tournament.processes.signals import uninterrupted
from tournament.records.rows import BlockRequests, Results
from tournament.stats.rates import Flags
from tournament.store.hands import row_numbers
from tournament.store.kept_rows import Places
from tournament.store.moves import Moves
from tournament.worker.job import Job
from tournament.worker.spool import Spool
from tournament.worker.tasks import Played

_ROWS_AT_A_TIME = 16_384


class LedgerFeed:
    """The writer gets the same rows in the same order, whenever each was played.

    So its stops, its disqualifications and its tables are those of a league made at once.
    """

    def __init__(self, job: Job, writer: RunWriter, stores: Stores) -> None:
        self._job, self._writer, self._stores = job, writer, stores
        self._kept, self._keys = stores.counted.kept, stores.counted.keys
        self._scheduler = writer.scheduler
        plain = replace(job, dealing=replace(job.dealing, estimator=None))
        self._player = MovePlayer(plain, writer.folder, has_built_ins=job.counts_leaks)
        self.hands_added = 0
        self.start_afresh()

    def start_afresh(self) -> None:
        """Call this after a ruling, and whenever the kept rows are reopened."""
        self._coming = self._scheduler.requests()
        self._invalidations = self._scheduler.invalidations
        self._look_up(None)

    def _look_up(self, requests: BlockRequests | None) -> None:
        self._due = requests
        if requests is not None:
            self._due_keys = self._keys.of(requests)
            self._places = self._kept.find(self._due_keys)

    @property
    def has_ruling(self) -> bool:
        """Whether the rows that were to come are no longer those that are wanted."""
        return self._scheduler.invalidations > self._invalidations

    def missing(self, below: int | None = None) -> Iterator[BlockRequests]:
        """The rows to come that must be played or scored, up to the block `below`."""
        for requests in self._scheduler.requests(below=below):
            if (is_missing := self._stores.counted.lacks(requests)).any():
                yield requests[is_missing]

    def advance(self) -> bool:
        """Go on to a missing row, a ruling or the end. Says whether it is the end."""
        while not self.has_ruling:
            if self._due is None or not len(self._due):
                self._look_up(next(self._coming, None))
            if self._due is None:
                return True
            if self._scheduler.stopper:
                self._keep_due(self._scheduler.stopper.playing[self._due["matchup"]])
            some = slice(_ROWS_AT_A_TIME)
            places = self._kept.at_hand(self._due_keys[some], self._places[some])
            if len(places):
                requests = self._due[: len(places)]
                recorded = self._keys.recorded(requests)
                with_moves = self._job.keeps_moves or np.arange(len(places)) < recorded
                if self._job.counts_leaks:  # Then every row is played again, to count them.
                    recorded, with_moves = len(places), self._due_keys[: len(places)] % 2 == 1
                kept, are_new = self._read(places, with_moves), self._kept.are_new(places)
                if self._stores.fitting and are_new.any():  # Some may only have been scored.
                    are_new &= self._stores.played.are_new(requests)
                self._give(self._keys.in_ledger(kept, requests), recorded, are_new)
                self._keep_due(slice(len(places), None))
            elif len(self._due):
                break
        return False

    def _read(self, places: Places, with_moves: Flags | bool) -> Moves:
        """The next rows, with the moves too of any whose hands the report may show."""
        kept = self._kept.read(places, with_moves)
        may_be_shown = kept.batch.rows["top_pot"] > self._writer.shown.least_pot()
        may_be_shown[[incident.block for incident in kept.batch.incidents]] = True
        may_be_shown &= self._due_keys[: len(places)] % 2 == 1
        if (may_be_shown > with_moves).any():
            return self._kept.read(places, may_be_shown | with_moves)
        return kept

    def _keep_due(self, which: slice | Flags) -> None:
        assert self._due is not None
        self._due, self._due_keys = self._due[which], self._due_keys[which]
        self._places = self._places[which]

    def _give(self, moves: Moves, recorded: int, are_new: Flags) -> None:
        matchups = self._job.pairing.matchups
        new = row_numbers(moves.batch.rows, matchups)[are_new]

        def count(taken: Results) -> None:
            is_new = np.isin(row_numbers(taken.rows, matchups), new)
            self.hands_added += int(taken.rows["hands"][is_new].sum())

        self._writer.on_results = count
        for played in self._with_hands(moves, recorded):
            if self.has_ruling:
                return
            with uninterrupted():
                self._writer.add(played)
                self._writer.save_if_due()

    def _with_hands(self, moves: Moves, recorded: int) -> Iterator[Played]:
        """The hands to record or count are played again, and no bot of the user's is asked."""
        first, rest = moves.split(recorded)
        for piece in in_pieces(first):
            played = self._player.play(piece)
            yield replace(played, batch=piece.batch, moves=[log or b"" for log in piece.logs])
        if count := len(rest.batch):
            logs = [log or b"" for log in rest.logs]
            yield Played(
                rest.batch, np.zeros(count), np.zeros(count, np.int64), Spool(), moves=logs
            )
