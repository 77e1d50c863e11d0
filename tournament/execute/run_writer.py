"""Keeps a run's folder up to date, from wherever it was left."""

from collections.abc import Callable
from pathlib import Path

from tournament.errors import RunError
from tournament.execute.recording import recorded_frames
from tournament.execute.scheduler import Scheduler
from tournament.records.rows import LedgerTotals, Results
from tournament.records.run_info import Rulings
from tournament.store.hand_writer import RecordedHands
from tournament.store.ledger import LedgerWriter, read_sealed_segment, segments, write_segment
from tournament.store.manifest import Manifest
from tournament.worker.job import Job
from tournament.worker.tasks import Played


class RunWriter:
    def __init__(self, job: Job, folder: Path, manifest: Manifest) -> None:
        self._job, self.folder, self.manifest = job, folder, manifest
        self.scheduler = Scheduler(job, manifest.earlier_rulings)
        self.ledger = LedgerWriter(folder)
        self.hands = RecordedHands(folder, job.pairing.matchups)
        self._is_in_gap = False
        self._has_played = False

    def catch_up(self, warn: Callable[[str], object]) -> int | None:
        """Take in the saved segments that come next.

        If others lie past a damaged one, says how many rows must be played to reach them.
        """
        totals = self.ledger.totals
        saved = segments(self.folder)
        while path := saved.pop(totals.rows, None):
            try:
                batch = read_sealed_segment(path)
            except RunError:
                warn(f"{path} is damaged, so its blocks are played again.")
                path.unlink()
                break
            kept, rest = batch.split(self.scheduler.follow(batch))
            if len(rest):
                self._check_void(rest)
                # Backwards, so that a kill at any point leaves the start of the ledger.
                while saved and next(reversed(saved)) > totals.rows:
                    saved.popitem()[1].unlink()
                if len(kept):
                    write_segment(self.folder, totals.rows, kept)
                else:
                    path.unlink()
            totals.add(kept.rows)
        self._take_over()
        if next(self.scheduler.requests(1), None) is None:
            # The run ends here, so nothing that lies past a gap can be reached.
            while saved and next(reversed(saved)) > totals.rows:
                saved.popitem()[1].unlink()
        if gap := next((first - totals.rows for first in saved if first > totals.rows), None):
            self._is_in_gap = True
            return gap
        self._is_in_gap = False
        self.align_hands()
        return None

    def _take_over(self) -> None:
        """Save how far any earlier rulings reach, before the ledger gets a row past them."""
        self.scheduler.take_over()
        if self.manifest.earlier_rulings != self.scheduler.earlier:
            self.manifest.earlier_rulings = self.scheduler.earlier
            self.manifest.write(self.folder)

    def align_hands(self) -> None:
        """Make the recorded hands end where the ledger does."""
        block, matchup = self.ledger.totals.last
        self.hands.end_at(block * self._job.pairing.matchups + matchup + 1)

    def _check_void(self, rest: Results) -> None:
        """Saved rows may go only if a longer run has outgrown them, or a gap played otherwise."""
        row, due = rest.rows[0], next(self.scheduler.requests(1), None)
        is_short = due is not None and due["block"] == row["block"] and due["hands"] > row["hands"]
        if not (is_short or self._job.info.format.rulings_follow_length or self._has_played):
            raise RunError(f"block {row['block']} of the ledger does not follow from config.yaml.")

    def add(self, played: Played) -> None:
        first = self.scheduler.next_row
        batch, is_taken = self.scheduler.accept(played.batch)
        if self._is_in_gap and self._job.user_bots and len(batch):
            self.hands.distrust(range(first, self.scheduler.next_row))
        for hands in recorded_frames(self._job, played, is_taken):
            self.hands.add(hands)
        if len(batch):
            self.ledger.add(batch)
        self._has_played = True

    def save(self) -> None:
        self.hands.save()  # First, so that the ledger never counts a hand that is not there.
        self.ledger.flush()
        record_progress(self.manifest, self.ledger.totals, self.scheduler)
        self.manifest.write(self.folder)


def record_progress(manifest: Manifest, totals: LedgerTotals, scheduler: Scheduler) -> None:
    manifest.digest = totals.digest
    manifest.hands_played, manifest.decisions = totals.hands, totals.decisions
    manifest.rulings = scheduler.stopper.rulings if scheduler.stopper else Rulings()
