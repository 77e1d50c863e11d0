"""Which rows a run plays. That follows from the rows before them, and never from timing."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import compress

import numpy as np

from tournament.execute.disqualifying import Disqualifier
from tournament.execute.earlier_rulings import RulingsReader
from tournament.formats.registry import format_of
from tournament.records.incidents import Incident
from tournament.records.rows import (
    BlockRequests,
    Results,
    Rows,
    joined,
    last_of,
    request_type,
    requests_of,
)
from tournament.stats.rates import Counts, Flags
from tournament.stats.stopping import Stopper
from tournament.store.hands import row_numbers
from tournament.store.manifest import EarlierRulings
from tournament.worker.job import Job

_ROWS_AT_A_TIME = 4096


def _stopper(job: Job, first_block: int) -> Stopper | None:
    return format_of(job.info).stopper(job.info, job.blocks, job.places, first_block)


class Scheduler:
    """Gives out the rows to play, takes in their results, and stops or disqualifies bots.

    With `earlier` rulings, it must `follow` the saved rows and then `take_over`.
    """

    def __init__(self, job: Job, earlier: EarlierRulings | None = None) -> None:
        self._job = job
        self.next_row = 0  # As block * matchups + matchup.
        self._left = np.arange(len(job.bots))
        self._disqualifier = Disqualifier(job)
        self.stopper = _stopper(job, 0)
        self.disqualified: list[Incident] = []
        self.invalidations = 0  # How often the requests that were given out have become void.
        self.earlier = earlier
        self._reader = RulingsReader(earlier, job.pairing.matchups) if earlier else None

    @property
    def length_ahead(self) -> int:
        """The hands or events that are left, if no more matchups stop.

        Those that will be passed over for a disqualification are counted too.
        """
        blocks, matchups = self._job.blocks, self._job.pairing.matchups
        block, matchup = divmod(self.next_row, matchups)
        playing, done = matchups, matchup
        if self.stopper:
            playing, done = self.stopper.playing.sum(), self.stopper.playing[:matchup].sum()
        start, end = blocks.start(block), blocks.start(block + 1)
        return (blocks.length - start) * int(playing) - (end - start) * int(done)

    def requests(
        self, most: int | None = None, below: int | None = None
    ) -> Iterator[BlockRequests]:
        """The rows to come as things stand, up to the block `below`."""
        job, matchups = self._job, self._job.pairing.matchups
        most = job.rows if most is None else most
        first, end = self.next_row, min(below or job.blocks.count, job.blocks.count)
        while most > 0 and first < end * matchups and job.pairing.can_go_on(self._left):
            playing = np.flatnonzero(self.stopper.playing) if self.stopper else np.arange(matchups)
            if not len(playing):
                return
            stop = min(first // matchups + max(1, min(most, _ROWS_AT_A_TIME) // len(playing)), end)
            rows = np.add.outer(np.arange(first // matchups, stop) * matchups, playing).ravel()
            rows, first = rows[rows >= first], stop * matchups
            if len(requests := self._requests_for(rows)):
                yield requests[:most]
                most -= len(requests)

    def _requests_for(self, rows: Counts) -> BlockRequests:
        """For those of the rows that the bots who are left can play."""
        job = self._job
        if not len(rows):
            return np.empty(0, request_type(job.places))
        rows, lineups = job.pairing.lineups_among(rows, self._left)
        requests = np.empty(len(rows), request_type(job.places))
        requests["block"], requests["matchup"] = np.divmod(rows, job.pairing.matchups)
        requests["hands"], requests["bots"] = job.blocks.sizes(requests["block"]), lineups
        return requests

    def record_of(self, entrant: int) -> tuple[int, int]:
        """A waiting bot's answers and faults in the rows that have been accepted."""
        return self._disqualifier.record_of(entrant)

    def wanted(self, requests: BlockRequests) -> BlockRequests:
        """Those whose matchups have not stopped since they were given out."""
        return requests[self.stopper.playing[requests["matchup"]]] if self.stopper else requests

    def accept(self, batch: Results) -> tuple[Results, Flags]:
        """Take the next rows, but none of a stopped matchup and none past an invalidation.

        Gives them with their rulings, and says of each row whether it was taken.
        """
        rows, invalidations = batch.rows, self.invalidations
        faults = defaultdict(list)
        for incident in batch.incidents:
            faults[incident.row].append(incident)
        numbers = row_numbers(rows, self._job.pairing.matchups)
        is_taken = np.zeros(len(rows), bool)
        incidents: list[Incident] = []
        start = 0
        while start < len(rows) and self.invalidations == invalidations:
            taken = np.arange(start, len(rows))
            if self.stopper:
                look = self.stopper.next_look * self._job.pairing.matchups
                taken = taken[: max(1, numbers.searchsorted(look) - start)]
            start += len(taken)
            if self.stopper and not self._reader:
                taken = taken[self.stopper.playing[rows["matchup"][taken]]]
            rulings: list[Incident] = []
            counted = 0
            for end, index in enumerate(taken if faults else (), 1):
                row = divmod(int(numbers[index]), self._job.pairing.matchups)
                if row in faults:
                    self._disqualifier.add_hands(rows, taken[counted:end])
                    counted = end
                    kept, rulings = self._disqualifier.judge(rows[index], faults[row])
                    incidents += kept + rulings
                    if rulings:
                        taken = taken[:end]
                        break
            self._disqualifier.add_hands(rows, taken[counted:])
            if len(taken):
                is_taken[taken], self.next_row = True, int(numbers[taken[-1]]) + 1
                self._move_on(rows[taken] if self.stopper else rows, rulings)
        finishes = list(compress(batch.finishes, is_taken))
        return Results(rows if is_taken.all() else rows[is_taken], incidents, finishes), is_taken

    def follow(self, batch: Results) -> int:
        """Accept saved rows for as long as they are the ones to come, and say how many that was."""
        count = 0
        while len(batch):
            due = self._due(batch.rows)
            saved = requests_of(batch.rows[: len(due)])
            saved["hands"] = np.where(saved["hands"], saved["hands"], due["hands"])  # Given up.
            agreed = int(np.append(saved != due, True).argmax())
            if not agreed and self._reader:
                self.take_over()
                continue
            if not agreed:
                break
            taken = len(self.accept(batch.split(agreed)[0])[0])
            count, batch = count + taken, batch.split(taken)[1]
        return count

    def take_over(self) -> None:
        """Go by this revision's stopping rule from here on, and note in `earlier` where that is."""
        reader, stopper, self._reader = self._reader, self.stopper, None
        if reader is None or stopper is None or self.earlier is None:
            return
        self.earlier = replace(self.earlier, rows=reader.rows)
        self._overrule(reader, (self.next_row - 1) // self._job.pairing.matchups)
        if (picked := stopper.confirmed_from) is not None:
            self._look_through(reader, picked)
            self.next_row = max(self.next_row, picked * self._job.pairing.matchups)
        if next(self.requests(1, stopper.next_look), None) is None:
            self._look_through(reader, stopper.next_look)
        if reader.is_over:
            stopper.playing[:] = False

    def _due(self, saved: Rows) -> BlockRequests:
        """The requests that the first of the saved rows should have, up to the next look."""
        job, reader, stopper = self._job, self._reader, self.stopper
        if reader is None or stopper is None:
            coming = list(self.requests(len(saved), stopper.next_look if stopper else None))
            return joined(coming) if coming else requests_of(saved[:0])
        # Any matchup may have stopped, so the rows need only be in order.
        saved = saved[: reader.rows_left if job.pairing.can_go_on(self._left) else 0]
        numbers = row_numbers(saved, job.pairing.matchups)
        is_in_order = (np.diff(numbers, prepend=self.next_row - 1) > 0) & (numbers < job.rows)
        numbers = numbers[np.logical_and.accumulate(is_in_order)]
        if len(numbers):
            self._look_through(reader, int(saved["block"][0]))
        return self._requests_for(numbers[numbers < stopper.next_look * job.pairing.matchups])

    def _look_through(self, reader: RulingsReader, last: int) -> None:
        """Let the stopper take in the evidence before block `last`, but decide nothing."""
        assert self.stopper is not None
        while (block := self.stopper.next_look) <= min(last, self._job.blocks.count - 1):
            self.stopper.look()
            self._overrule(reader, block)

    def _overrule(self, reader: RulingsReader, next_block: int) -> None:
        assert self.stopper is not None
        reader.overrule(self.stopper, next_block)
        if self.disqualified and self._job.pairing.can_go_on(self._left):
            self._keep_to_those_left()

    def _move_on(self, rows: Rows, rulings: list[Incident]) -> None:
        if self.stopper:
            self.stopper.add(rows)
        if self._reader:
            self._reader.add(rows)
        if rulings:
            self._disqualify(rulings)
        if self._reader:
            return
        while (stopper := self.stopper) and stopper.next_look < self._job.blocks.count:
            if next(self.requests(1, stopper.next_look), None) is not None:
                return
            before = stopper.playing.copy()
            stopper.look()
            is_over = not stopper.playing.any() or not self._job.pairing.can_go_on(self._left)
            if is_over or (stopper.playing & ~before).any():
                # A matchup that plays again does so from the next block.
                self.next_row = max(self.next_row, (last_of(rows)[0] + 1) * len(before))
                self.invalidations += 1
            if is_over:
                return

    def _disqualify(self, rulings: list[Incident]) -> None:
        lineups, info = self._job.pairing, self._job.info
        out = [info.bots.index(ruling.bot) for ruling in rulings]
        self.disqualified += rulings
        self.invalidations += 1
        self._left = np.setdiff1d(self._left, out)
        if self.stopper is None or not lineups.can_go_on(self._left):
            return
        if lineups.reseats(self._left, out):
            self.stopper = _stopper(self._job, rulings[0].block)  # No row so far counts.
            if self._reader:
                self._reader.reseat()
        self._keep_to_those_left()

    def _keep_to_those_left(self) -> None:
        assert self.stopper is not None
        lineups = self._job.pairing
        self.stopper.keep_to(lineups.lineups_among(np.arange(lineups.matchups), self._left)[0])
