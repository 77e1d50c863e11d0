"""Which tasks end with an audit, and what the audits have found.

Each Python bot is audited in its first block, again each time the blocks have doubled, and in the
last. Those between the first and the last must fit in a small share of the time played.
A run that stops early never reaches its last block, and so has closing audits on earlier rows.
"""

import numpy as np

from tournament.records.rows import BlockRequests, Rows, joined, requests_of
from tournament.worker.job import Job
from tournament.worker.tasks import Audit, Findings, Notify, Played, Task

_SHARE = 0.02  # Of the time that the workers have played.
_ALLOWANCE_SECONDS = 0.15  # For the first audits of all bots together, and again for the last.
_SHORTEST_SECONDS = 0.005


class AuditSchedule:
    """The driver's side of the audits of one job."""

    def __init__(self, job: Job, notify: Notify) -> None:
        self._job, self._notify = job, notify
        self._due = dict.fromkeys(job.audited, 0)  # The block of each bot's next audit.
        self._unaudited = set(self._due)
        self._in_flight: set[int] = set()
        self._first_rows: dict[int, BlockRequests] = {}  # Where each bot was first audited.
        self._is_closing = False
        self._credit = 0.0
        self.findings = Findings()

    @property
    def has_seen_all(self) -> bool:
        return not self._unaudited

    def forget_tasks(self) -> None:
        self._in_flight.clear()

    def closing_requests(self, disqualified: list[int]) -> BlockRequests | None:
        """Rows to play again, only so that the bots that have had no last audit get one."""
        self._is_closing = True
        rows = {
            row.tobytes(): row
            for entrant, row in self._first_rows.items()
            if self._due.get(entrant, self._job.blocks.count) < self._job.blocks.count
            and not np.isin(row["bots"], disqualified).any()
        }
        return joined(list(rows.values())) if rows else None

    def _block_of(self, rows: Rows) -> int:
        return self._job.blocks.count - 1 if self._is_closing else int(rows["block"][-1])

    def audit_for(self, requests: BlockRequests, workers: int = 1) -> Audit | None:
        if not self._due:
            return None
        block = self._block_of(requests)
        is_last = block == self._job.blocks.count - 1
        entrants = frozenset(
            entrant
            for entrant in self._due.keys() & np.unique(requests["bots"]).tolist()
            if self._due[entrant] <= block
            and (is_last or entrant not in self._in_flight)
            and (is_last or self._credit > 0 or entrant in self._unaudited)
        )
        if not entrants:
            return None
        self._in_flight |= entrants
        if is_last:
            self._due.update(dict.fromkeys(entrants - self._unaudited, block + 1))
        # One worker plays an audit, and at the end of a run all the others wait for it.
        seconds = max(self._credit, 0) / max(workers / 2, 1)
        if is_last or entrants & self._unaudited:
            seconds += _ALLOWANCE_SECONDS
        return Audit(entrants, max(seconds / len(self._due), _SHORTEST_SECONDS))

    def add(self, task: Task, played: Played | None) -> None:
        """`played` is None for a task that was lost."""
        if played is not None and task.seatings and played.part is None:
            played = None  # It was called off.
        if played is not None:
            self._credit += _SHARE * (played.part.seconds if played.part else played.seconds.sum())
        if task.audit is None:
            return
        self._in_flight -= task.audit.entrants
        last = self._job.blocks.count - 1
        for entrant in task.audit.entrants & self._due.keys():
            self._due[entrant] = min(self._due[entrant], last)  # In case its rows come back.
        if played is not None:
            rows = task.requests if played.part else played.batch.rows
            block = self._block_of(rows)
            for entrant in task.audit.entrants & self._due.keys() & set(rows["bots"].flat):
                self._unaudited.discard(entrant)
                own = rows[(rows["bots"] == entrant).any(axis=1) & (rows["hands"] > 0)]
                if len(own):
                    self._first_rows.setdefault(entrant, requests_of(own[:1]))
                self._due[entrant] = min(2 * block + 1, last) if block < last else last + 1
            self._note(played.findings or Findings())

    def _note(self, found: Findings) -> None:
        self._credit -= found.seconds
        names = list(self._job.bots)
        for entrant, why in found.unchecked.items():
            if entrant in self._due:
                self._notify(
                    f"{names[entrant]} could not be checked for notes kept outside `self`, since "
                    f"a second copy of it does not run. {why}"
                )
        for entrant in (*found.reasons, *found.unchecked):
            self._due.pop(entrant, None)
        self.findings.reasons |= found.reasons
        self.findings.use_globals |= found.use_globals
