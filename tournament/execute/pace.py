"""How much work makes a task, going by how long the work so far has taken."""

import math

import numpy as np
from numpy.typing import NDArray

from tournament.records.rows import BlockRequests, Rows
from tournament.worker.encoding import most_in_task, records_many
from tournament.worker.job import Job

TASK_SECONDS = 0.25
TASKS_A_SECOND = 200  # On a large cluster tasks grow, so that the driver gets no more than this.
BATCHED_HANDS = 1024  # In a task, for each row of a batch that is drawn from whole rows.
LONG_ROW_SECONDS = 2.0  # A shorter row is never shared out.
_QUICK_HAND_SECONDS = 5e-5  # Nor is one of quicker hands: their replay would cost too much.
_RUN_ON_SECONDS = 1.5  # A task takes up to so much longer, to reach the end of a block.
_SHARES = 4  # Near the end, a task has one of so many shares of a worker's remaining work.
_SHORTEST_SECONDS = TASK_SECONDS / 16
_MOST_A_SECOND = 500  # Of those short tasks. The driver could not take many more.
_RECORDING_COST = 4  # A task with recorded hands costs the driver about as much as so many without.
_SCORED_A_SECOND = 8000  # About as many hands as one core scores for `luck=fitted`.


def scored_hands(workers: int) -> int:
    """How many hands make a task of scoring. Each has a task of play to go with it."""
    return int(_SCORED_A_SECOND * max(TASK_SECONDS, 2 * workers / TASKS_A_SECOND))


class Pace:
    """The time that each matchup and each bot takes, and the sizes of tasks that follow from it."""

    def __init__(self, job: Job, length: int) -> None:
        self._job, self._length = job, length
        # Seconds for each hand or event, or 0 until it is known.
        self._costs = np.zeros(job.pairing.matchups)
        # The same, in the quickest row that each bot has played. It is infinite until then.
        self._bot_costs = np.full(len(job.bots), np.inf)
        self._is_users = np.array([bot.is_users_own for bot in job.bots.values()])
        self._timed = self._seconds = 0.0
        # A batch is drawn from one task, which must be large enough however slow its bot is.
        kinds = {bot.is_batched for bot in job.user_bots.values()}
        self._by_hand = not job.info.format.carries_stacks and kinds == {True}
        self._batch_size = job.batch_size if True in kinds else 0
        self._hands_each = job.stacks.hands_each
        self._shares_work = job.works_out_once and job.dealing.shares_deals
        self._task_cost = _RECORDING_COST if records_many(job) else 1

    def task_seconds(self, workers: int) -> float:
        return max(TASK_SECONDS, self._task_cost * workers / TASKS_A_SECOND)

    def add(self, rows: Rows, seconds: NDArray[np.float64], seatings: range | None = None) -> None:
        """Note the time of each of these rows, or of these seatings of one."""
        lengths = np.maximum(rows["hands"], 1) * self._share_of(rows, seatings)
        self._costs[rows["matchup"]] = costs = seconds / lengths
        np.minimum.at(self._bot_costs, rows["bots"].ravel(), costs.repeat(self._job.places))
        self._timed += lengths.sum()
        self._seconds += seconds.sum()

    def _aim(self, workers: int) -> float:
        """How long a task should take. They shrink at the end, so that workers finish together."""
        seconds = self.task_seconds(workers)
        if workers == 1 or not self._timed:
            return seconds
        shortest = max(_SHORTEST_SECONDS, self._task_cost * workers / _MOST_A_SECOND)
        return min(seconds, max(self._share_of_rest(workers), shortest))

    def _share_of_rest(self, workers: int) -> float:
        left = (self._length - self._timed) * self._seconds / self._timed
        return left / (_SHARES * workers)

    def _to_end_of_block(
        self, blocks: NDArray[np.int64], times: NDArray[np.float64], count: int, workers: int
    ) -> int:
        """Each worker with a row of a block works out its deals, so one had best play them all."""
        end = int(blocks.searchsorted(blocks[max(count - 1, 0)], "right"))
        most = min(self._aim(workers) + _RUN_ON_SECONDS, self._share_of_rest(workers))
        return end if end < len(blocks) and times[end - 1] <= most else count

    def _costs_of(self, requests: BlockRequests, guess: float) -> NDArray[np.float64]:
        costs = self._costs[requests["matchup"]]
        costs = np.where(costs, costs, guess)
        if self._is_users.any():  # A slow bot is slow in matchups that it has not played yet too.
            known = np.where(self._is_users & np.isfinite(self._bot_costs), self._bot_costs, 0)
            costs = np.maximum(costs, known[requests["bots"]].max(axis=1))
        return np.asarray(costs)

    def _share_of(self, requests: Rows, seatings: range | None) -> float:
        if seatings is None:
            return 1.0
        return len(seatings) / self._job.seatings(int(requests["hands"][0]))

    def seconds(self, requests: BlockRequests, seatings: range | None = None) -> float:
        """How long these rows, or these seatings of one, should take. Infinite for a new bot."""
        if np.isinf(self._bot_costs[requests["bots"]]).any():
            return math.inf
        costs = self._costs_of(requests, self._seconds / self._timed)
        return float((costs * requests["hands"]).sum()) * self._share_of(requests, seatings)

    def _has_new_bot(self, requests: BlockRequests) -> NDArray[np.bool_]:
        is_new = self._is_users & np.isinf(self._bot_costs)
        return np.asarray(is_new[requests["bots"]].any(axis=1))

    def are_long(self, requests: BlockRequests, workers: int) -> NDArray[np.bool_]:
        """Which rows are worth sharing out. A user's bot may be slow, until it has been timed."""
        costs = self._costs_of(requests, 0)
        is_long = costs * requests["hands"] > max(LONG_ROW_SECONDS, 2 * self._aim(workers))
        is_slow = costs > _QUICK_HAND_SECONDS * self._hands_each
        return np.asarray(is_long & is_slow | self._has_new_bot(requests))

    def seatings(self, request: BlockRequests, workers: int) -> int:
        """How many seatings of this one row make a task."""
        return max(1, int(self._aim(workers) / max(self.seconds(request, range(1)), 1e-9)))

    def count(self, requests: BlockRequests, workers: int) -> int:
        """How many of these rows make a task."""
        if not self._timed:
            return 1
        seconds = self._aim(workers)
        # A task has no more of new matchups than has been timed: the first may be the quickest.
        costs = self._costs_of(requests, max(self._seconds, seconds) / self._timed)
        times = (costs * requests["hands"]).cumsum()
        count = int(times.searchsorted(seconds, "right"))
        if self._shares_work and workers > 1 and self._costs[requests["matchup"]].all():
            count = self._to_end_of_block(requests["block"], times, count, workers)
        ends = requests["hands"].cumsum()
        if self._batch_size:
            wanted = self._batch_size * (8 if self._by_hand else BATCHED_HANDS / self._hands_each)
            wanted = min(wanted, max(self._length - self._timed, 0) / workers, 4 * self._timed)
            count = max(count, min(int(ends.searchsorted(wanted, "right")), self._batch_size))
        if self._job.is_fitted:  # A result is scored whole, and by one stage's stand-ins.
            stage = self._job.blocks.stage_of(int(requests["block"][0]))
            if not self._batch_size:
                count = min(count, int(ends.searchsorted(scored_hands(workers), "right")))
            count = min(count, int(requests["block"].searchsorted(stage.stop)))
        return max(1, min(count, int(ends.searchsorted(most_in_task(self._job, seconds), "right"))))
