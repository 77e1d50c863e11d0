"""A session's folder, which is a whole run's after every hand."""

import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from tournament.execute.scheduler import Scheduler
from tournament.person.matches import Matches
from tournament.processes.signals import uninterrupted
from tournament.records.incidents import DISQUALIFIED, Incident
from tournament.records.rows import LedgerTotals, Results
from tournament.stats.tables.standings import Summary
from tournament.store.hand_writer import RecordedHands
from tournament.store.leaks import keys_of, write_counts
from tournament.store.ledger import write_segment
from tournament.store.manifest import Manifest
from tournament.store.results import derive_summary, save_tables
from tournament.worker.job import Job


class SessionWriter:
    """Writes the ledger's last row afresh as its match goes on. The folder must be locked."""

    def __init__(self, job: Job, matches: Matches, folder: Path, manifest: Manifest) -> None:
        self._job, self._matches, self._folder, self.manifest = job, matches, folder, manifest
        self._scheduler = Scheduler(job)
        self._hands = RecordedHands(folder, 1)
        self._rows = np.empty(0, job.row_type)  # Of the matches that are over.
        self._last: Results | None = None  # The match in play.
        self._began = time.monotonic()
        self.played = 0
        # A session is never resumed, so it is complete wherever it stops.
        manifest.status = "complete"
        self._hands.save()
        manifest.write(folder)

    def add(self, end: int, moves: bytes, faults: list[Incident]) -> list[pl.DataFrame]:
        """Save the hands before `end`, and give the new ones. The rest are of the whole match."""
        block = len(self._rows)
        hands, new = range(self._job.blocks.start(block), end), range(self.played, end)
        with uninterrupted():
            row, frames, leaks = self._matches.replay(block, hands, new, moves)
            for frame in frames:
                self._hands.add(frame)
            self._hands.save()  # First, so that the ledger never counts a hand that is not there.
            if self._job.counts_leaks:
                write_counts(self._folder, block, keys_of(row), [leaks])
            self._write(Results(row, faults, []))
            self.played = end
        return frames

    def _write(self, match: Results) -> None:
        write_segment(self._folder, len(self._rows), match)
        totals, manifest, self._last = LedgerTotals(), self.manifest, match
        totals.add(np.concatenate([self._rows, match.rows]))
        manifest.digest = totals.digest
        manifest.hands_played, manifest.decisions = totals.hands, totals.decisions
        manifest.play_seconds = time.monotonic() - self._began
        manifest.write(self._folder)

    def end_match(self, faults: list[Incident]) -> list[Incident]:
        """Judge the match by all its faults. Gives a ruling for each bot that is disqualified."""
        rulings = [fault for fault in faults if fault.kind == DISQUALIFIED]
        if self._last is None:
            return rulings
        with uninterrupted():
            match = self._scheduler.accept(replace(self._last, incidents=faults))[0]
            judged = self._scheduler.disqualified
            rulings = [each for each in rulings if each.bot not in {out.bot for out in judged}]
            self._write(replace(match, incidents=match.incidents + rulings))
            self._rows = np.concatenate([self._rows, match.rows])
            self._last = None
        return judged + rulings

    def finish(self) -> Summary:
        with uninterrupted():
            summary = derive_summary(self._folder, self.manifest)
            save_tables(self._folder, summary, self.manifest)
            self.manifest.write(self._folder)
        return summary
