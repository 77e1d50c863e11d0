"""Keeps a run's folder up to date, from wherever it was left."""

import time
from collections.abc import Callable
from dataclasses import replace
from itertools import compress
from pathlib import Path

import polars as pl

from tournament.errors import RunError
from tournament.execute.leak_writer import LeakWriter
from tournament.execute.partings import count_partings
from tournament.execute.recording import Recording
from tournament.execute.scheduler import Scheduler
from tournament.processes.signals import uninterrupted
from tournament.records.activity import add_times
from tournament.records.rows import LedgerTotals, Results
from tournament.records.run_info import Rulings
from tournament.stats.tables.standings import Summary
from tournament.store.hand_writer import RecordedHands
from tournament.store.ledger import LedgerWriter, read_segment, segments, write_segment
from tournament.store.manifest import Manifest
from tournament.store.moves import MoveWriter, cut_moves
from tournament.store.pending import Pending
from tournament.store.results import derive_summary, remove_tables, save_tables
from tournament.store.shown_moves import ShownMoves
from tournament.worker.job import Job
from tournament.worker.tasks import Played


class RunWriter:
    """Adds results to a run's ledger, hands and manifest, and keeps the three in step."""

    def __init__(self, job: Job, folder: Path, manifest: Manifest) -> None:
        self._job, self.folder, self._manifest = job, folder, manifest
        self.scheduler = Scheduler(job, manifest.earlier_rulings)
        self._ledger, self._moves = LedgerWriter(folder), MoveWriter(folder)
        self._leaks = LeakWriter(folder, job.info)
        self.hands = RecordedHands(folder, job.pairing.matchups)
        self.shown = ShownMoves(folder, job.row_type)
        self.pending = Pending(folder)
        self._recording = Recording(job, self.hands)
        self._gap_end: int | None = None  # The first saved row past a damaged segment.
        self._timed_to = 0.0
        self._has_played = False
        self.times = manifest.decision_times
        self.on_results: Callable[[Results], None] = lambda _: None  # As the ledger takes them.

    @property
    def length(self) -> int:
        """How many hands or events the ledger has."""
        return self._ledger.length

    @property
    def is_in_gap(self) -> bool:
        return self._gap_end is not None

    @property
    def rows_left_in_gap(self) -> int | None:
        return None if self._gap_end is None else self._gap_end - self._ledger.rows

    @property
    def _next_unsaved(self) -> int:
        """The number of the first row past the ledger's files."""
        block, matchup = self._ledger.totals.last
        return block * self._job.pairing.matchups + matchup + 1

    def open(self, warn: Callable[[str], object]) -> None:
        """Mark the run as running, and take in what it has saved."""
        self._manifest.status = "running"
        self._manifest.write(self.folder)
        remove_tables(self.folder)
        self.catch_up(warn)

    def catch_up(self, warn: Callable[[str], object]) -> None:
        """Take in the saved segments that come next, to the end of the ledger or to a gap in it."""
        totals = self._ledger.totals
        saved = segments(self.folder)
        while path := saved.pop(totals.rows, None):
            try:
                batch = read_segment(path, needs_checksum=True)
            except RunError:
                warn(f"{path} is damaged, so its blocks are played again.")
                path.unlink()
                break
            kept, rest = batch.split(self.scheduler.follow(batch))
            if len(rest):
                self._check_void(rest)
                self._leaks.forget_from(int(rest.rows["block"][0]))
                cut_moves(self.folder, totals.rows, len(kept))
                _remove_past(totals.rows, saved)
                if len(kept):
                    write_segment(self.folder, totals.rows, kept)
                else:
                    path.unlink()
            totals.add(kept.rows)
        self._take_over()
        if next(self.scheduler.requests(1), None) is None:
            # The run ends here, so nothing that lies past a gap can be reached.
            cut_moves(self.folder, totals.rows, 0)
            _remove_past(totals.rows, saved)
        self._gap_end = next((first for first in saved if first > totals.rows), None)
        self._timed_to = 0.0
        if not self.is_in_gap:  # The recorded hands must end where the ledger does.
            self.hands.end_at(self._next_unsaved)
            self.shown.end_at(totals.last)

    def _take_over(self) -> None:
        """Save how far any earlier rulings reach, before the ledger gets a row past them."""
        self.scheduler.take_over()
        if self._manifest.earlier_rulings != self.scheduler.earlier:
            self._manifest.earlier_rulings = self.scheduler.earlier
            self._manifest.write(self.folder)

    def _check_void(self, rest: Results) -> None:
        """Saved rows may go only if a longer run has outgrown them, or a gap played otherwise."""
        row, due = rest.rows[0], next(self.scheduler.requests(1), None)
        is_short = due is not None and due["block"] == row["block"] and due["hands"] > row["hands"]
        if not (is_short or self._job.info.format.rulings_follow_length or self._has_played):
            raise RunError(f"block {row['block']} of the ledger does not follow from config.yaml.")

    def start_clock(self) -> None:
        """Time counts as play from when the first worker is ready."""
        self._timed_to = self._timed_to or time.perf_counter()

    def take(self, played: Played | None) -> None:
        """Add the results of one wait for the workers, if it had any, and save when it is time."""
        waited = time.perf_counter() - self._timed_to
        self._timed_to += waited
        self._manifest.play_seconds += waited
        with uninterrupted():
            if played is not None:
                self.add(played)
            self.save_if_due(within=waited)

    def save_if_due(self, within: float = 0.0) -> None:
        if self._ledger.is_due(within) or self._moves.is_full or self._leaks.is_full:
            self.save()

    def add(self, played: Played) -> None:
        first = self.scheduler.next_row
        batch, is_taken = self.scheduler.accept(played.batch)
        if self.is_in_gap and self._job.user_bots and len(batch):
            self.hands.distrust(range(first, self.scheduler.next_row))
        self._recording.add(played, is_taken)
        if len(batch):
            self._ledger.add(batch)
            logs = list(compress(played.moves, is_taken))
            self.shown.add(batch, logs)
            if self._job.keeps_moves:
                self._moves.add(batch, logs)
            if played.leaks:
                self._leaks.add(batch.rows, list(compress(played.leaks, is_taken)))
            self.on_results(batch)
        if not self.is_in_gap:  # Those rows were timed when they were first played.
            add_times(self.times, played.times)
        self._has_played = True

    @property
    def rows(self) -> int:
        return self._ledger.rows

    def saved_files(self) -> list[int]:
        """Save all that has been taken, and give the numbers of its files."""
        with uninterrupted():
            self._save_results()
        return [first for first in segments(self.folder) if first < self.rows]

    def save(self) -> None:
        self._save_results()
        self._manifest.write(self.folder)

    def _save_results(self) -> None:
        self._recording.save()  # First, so that the ledger never counts a hand that is not there.
        self.shown.save()
        self._moves.flush(self._ledger.totals.rows)
        self._leaks.flush(self._ledger.totals.rows)
        self._ledger.flush()
        self.discard_pending(self._next_unsaved)
        self.pending.commit()
        record_progress(self._manifest, self._ledger.totals, self.scheduler)
        if self._job.counts_leaks and not self.is_in_gap:
            last_block, rulings = self._ledger.totals.last[0], self._manifest.rulings
            self._leaks.add_up(last_block, self.scheduler.disqualified, rulings)

    def discard_pending(self, below: int) -> None:
        """A waiting bot's answers stay for as long as a longer run might need them."""
        self.pending.discard_below(min(below, self._job.settled_rows) if self._job.waits else below)

    def partings(self) -> pl.DataFrame | None:
        """For `finish`, after the last hand. This takes a while, and may be interrupted."""
        if not self._job.info.has_partings:
            return None
        self.saved_files()
        return count_partings(self._job, self.folder, self._manifest)

    def finish(self, status: str, partings: pl.DataFrame | None = None) -> Summary:
        """Save what is left and the result tables, and only then the run's last status."""
        with uninterrupted():
            self._save_results()
            if self._ledger.at_hand is None:  # The tables of a longer run may take a while.
                self._manifest.write(self.folder)
            self.pending.close()
            summary = self._summary(replace(self._manifest, status=status))
            if partings is not None:
                summary = replace(summary, partings=partings)
            save_tables(self.folder, summary, self._manifest)
            self._manifest.status = status
            self._manifest.write(self.folder)
        return summary

    def _summary(self, manifest: Manifest) -> Summary:
        # Once a gap has been filled, the segments past it count too.
        at_hand = self._ledger.at_hand if len(segments(self.folder)) == 1 else None
        return derive_summary(self.folder, manifest, at_hand)


def _remove_past(row: int, saved: dict[int, Path]) -> None:
    """Remove segments backwards, so that a kill at any point leaves the start of the ledger."""
    while saved and next(reversed(saved)) > row:
        saved.popitem()[1].unlink()


def record_progress(manifest: Manifest, totals: LedgerTotals, scheduler: Scheduler) -> None:
    manifest.digest = totals.digest
    manifest.hands_played, manifest.decisions = totals.hands, totals.decisions
    manifest.rulings = scheduler.stopper.rulings if scheduler.stopper else Rulings()
