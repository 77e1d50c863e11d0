"""Which bots the faults in a run's rows put out."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from tournament.bots.fault_limits import FaultCount, FaultShare
from tournament.records.distinct_errors import KnownErrors
from tournament.records.incidents import DISQUALIFIED, KEPT, KINDS, MISSED, Incident
from tournament.records.rows import Rows
from tournament.stats.faults import hands_by_bot
from tournament.stats.rates import Counts
from tournament.worker.job import Job


class Disqualifier:
    """Keeps each bot's hands and faults. It must be given the rows in order."""

    def __init__(self, job: Job) -> None:
        self._job, self._can_fail = job, bool(job.user_bots)
        self._numbers = {name: number for number, name in enumerate(job.bots)}
        self._count, self._share = FaultCount(job.disqualify), FaultShare(job.disqualify)
        self._hands = np.zeros(len(job.bots), np.int64)
        self._waits, self._bets = job.waits, np.zeros(len(job.bots), np.int64)
        self._told: Counter[tuple[str, str]] = Counter()
        self._errors: defaultdict[tuple[str, str], KnownErrors] = defaultdict(KnownErrors)
        self._out: set[str] = set()

    def add_hands(self, rows: Rows, chosen: Counts) -> None:
        if self._can_fail and len(chosen):
            self._hands += hands_by_bot(rows[chosen], len(self._hands))
        if self._waits and len(chosen):
            taken = rows[chosen]
            np.add.at(self._bets, taken["bots"], taken["vpip"] + taken["calls"] + taken["raises"])

    def record_of(self, entrant: int) -> tuple[int, int]:
        """A waiting bot's answers and faults so far. A check or a fold may have been no answer."""
        name = self._job.info.bots[entrant]
        faults = sum(self._told[name, kind] for kind in KINDS if kind != MISSED)
        return int(self._bets[entrant]), faults

    def judge(
        self, row: np.void, incidents: list[Incident]
    ) -> tuple[list[Incident], list[Incident]]:
        """A row's faults as the ledger keeps them, and its rulings. Add the row's hands first."""
        faults = [each for each in incidents if each.kind != DISQUALIFIED]
        reasons: dict[str, str] = {}
        for fault in faults:
            if reason := self._count.add(fault.bot, fault.kind, fault.count):
                reasons.setdefault(fault.bot, reason)
        if row["hands"]:
            for fault in faults:
                self._share.add(fault.bot, fault.kind, fault.count)
            for bot in dict.fromkeys(fault.bot for fault in faults):
                if reason := self._past_share(bot, int(row["block"])):
                    reasons.setdefault(bot, reason)
        else:  # Only the worker that gave the row up knows how few hands its faults came in.
            for ruling in incidents:
                if ruling.kind == DISQUALIFIED:
                    reasons.setdefault(ruling.bot, ruling.message)
        rulings = [
            Incident(bot, DISQUALIFIED, *incidents[0].row, count=0, message=reason)
            for bot, reason in reasons.items()
            if bot not in self._out
        ]
        self._out.update(reasons)
        return self._bounded(faults), rulings

    def _past_share(self, bot: str, block: int) -> str | None:
        hands = deals = int(self._hands[self._numbers[bot]])
        if not self._job.info.format.has_events:
            deals = min(hands, self._job.blocks.start(block + 1))
        return self._share.reason(bot, hands, deals)

    def _bounded(self, faults: list[Incident]) -> list[Incident]:
        """Only a bot's first faults keep their text, and the first of each of its errors."""
        bounded: list[Incident] = []
        errors: dict[Incident, tuple[str, bool]] = {}
        # Workers differ in which later faults they describe, but never in the first of an error.
        for fault in sorted(faults, key=lambda each: (not each.message, each.turn)):
            errors.setdefault(fault, self._errors[fault.bot, fault.kind].admit(fault.known_error))
        for fault in faults:
            self._told[fault.bot, fault.kind] += fault.count
            error, is_new = errors[fault]
            if is_new or self._told[fault.bot, fault.kind] <= KEPT:
                bounded.append(replace(fault, error=error))
            else:
                bounded.append(replace(fault, error=error, message="", traceback=""))
        return bounded
