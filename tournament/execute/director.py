"""Which rows a run plays. That follows from the rows before them, and never from timing."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np

from tournament.bots.incidents import DISQUALIFIED, KEPT, FaultCount, Incident
from tournament.execute.job import Job
from tournament.store.rows import Batch, Tickets, joined, last_of, ticket_type, tickets_of

_ROWS_AT_A_TIME = 4096


class Director:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._next = 0  # As block * matchups + matchup.
        self._faults = FaultCount(job.disqualify)
        self._told: Counter[tuple[str, str]] = Counter()
        self.disqualified: list[Incident] = []

    @property
    def hands_behind(self) -> int:
        """Of the job's hands, those in the rows that have been played or passed over."""
        block, matchup = divmod(self._next, self._job.format.matchups)
        start, end = self._job.blocks.start(block), self._job.blocks.start(block + 1)
        return start * self._job.format.matchups + (end - start) * matchup

    def tickets(self, most: int | None = None) -> Iterator[Tickets]:
        """The rows to come, unless another bot is disqualified."""
        job, out = self._job, {incident.bot for incident in self.disqualified}
        left = np.array([index for index, name in enumerate(job.bots) if name not in out])
        most = job.rows if most is None else most
        if not most or (out and len(left) < 2):
            return
        for first in range(self._next, job.rows, _ROWS_AT_A_TIME):
            rows = np.arange(first, min(first + _ROWS_AT_A_TIME, job.rows))
            rows, lineups = job.format.lineups_among(rows, left)
            tickets = np.empty(len(rows), ticket_type(len(job.stacks)))
            tickets["block"], tickets["matchup"] = np.divmod(rows, job.format.matchups)
            tickets["hands"], tickets["bots"] = job.blocks.sizes(tickets["block"]), lineups
            if len(tickets):
                yield tickets[:most]
            most -= len(tickets)
            if most <= 0:
                return

    def accept(self, batch: Batch) -> Batch:
        """Take the next rows, up to one that disqualifies a bot. Later tickets are then void."""
        incidents: list[Incident] = []
        rows = batch.rows
        faults = [incident for incident in batch.incidents if incident.kind != DISQUALIFIED]
        for (block, matchup), group in groupby(faults, lambda incident: incident.row):
            past: dict[str, Incident] = {}
            for incident in group:
                incidents.append(self._bounded(incident))
                if limit := self._faults.add(incident.bot, incident.kind, incident.count):
                    past.setdefault(incident.bot, self._ruling(incident, limit))
            for earlier in self.disqualified:
                past.pop(earlier.bot, None)
            if past:
                self.disqualified += past.values()
                incidents += past.values()
                rows = rows[
                    : ((rows["block"] == block) & (rows["matchup"] == matchup)).argmax() + 1
                ]
                break
        block, matchup = last_of(rows)
        self._next = block * self._job.format.matchups + matchup + 1
        return Batch(rows, incidents)

    def follow(self, batch: Batch) -> int:
        """Accept saved rows for as long as they are the ones to come, and say how many that was."""
        count = 0
        while len(batch) and (coming := list(self.tickets(len(batch)))):
            due = joined(coming)
            saved = tickets_of(batch.rows[: len(due)])
            saved["hands"] = np.where(saved["hands"], saved["hands"], due["hands"])  # Given up.
            agreed = int(np.append(saved != due, True).argmax())
            if not agreed:
                break
            taken = len(self.accept(batch.split(agreed)[0]))
            count, batch = count + taken, batch.split(taken)[1]
        return count

    def _bounded(self, incident: Incident) -> Incident:
        self._told[incident.bot, incident.kind] += incident.count
        is_kept = self._told[incident.bot, incident.kind] <= KEPT
        return incident if is_kept else replace(incident, message="", traceback="")

    def _ruling(self, last: Incident, limit: str) -> Incident:
        most = getattr(self._job.disqualify, limit)
        reason = f"it has more {limit} than disqualify.{limit}={most}"
        return Incident(last.bot, DISQUALIFIED, *last.row, count=0, message=reason)
