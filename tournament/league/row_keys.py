"""Turning a ledger's rows into rows that do not depend on who else is in the league, and back.

A kept row has its key in place of its matchup. Its incidents have their bot's place in the line-up
in place of a name, and their hand's number within its matchup.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from tournament.records.rows import BlockRequests, Results, Rows, luck_column_of
from tournament.store.moves import Moves
from tournament.worker.job import Job
from tournament.worker.tasks import Played

Keys = NDArray[np.int64]


def _mixed(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """SplitMix64's finishing steps, after which each bit depends on all the others."""
    values = (values ^ (values >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> np.uint64(31))


class RowKeys:
    """Gives each row a number that follows from its hands and from the bots that play them.

    The number is odd for a row that must have its moves, from which its hands are recorded.
    `identities` has a digest for each of the job's bots.
    """

    def __init__(self, job: Job, identities: Sequence[str]) -> None:
        self._job = job
        self._bots = np.array([int(each[:16], 16) for each in identities], np.uint64)
        # A matchup's part of the sample grows as bots leave, and may come to be all of it.
        self._moves_below = job.blocks.length if job.keeps_moves else job.recorded.stop

    def _spans(self, rows: Rows) -> tuple[Keys, Keys]:
        """The number of each row's first hand within its matchup, and of the hand past its last."""
        blocks, index = np.unique(rows["block"], return_inverse=True)
        firsts = np.array([self._job.blocks.start(block) for block in blocks.tolist()], np.int64)
        return firsts[index], (firsts + self._job.blocks.sizes(blocks))[index]

    def of(self, rows: Rows) -> Keys:
        (first, end), lineups = self._spans(rows), rows["bots"]
        keys = _mixed(_mixed(first.astype(np.uint64)) + end.astype(np.uint64))
        for place in range(lineups.shape[1]):
            # One bot in two seats is not two bots that are alike.
            is_repeat = lineups[:, place] == lineups[:, place - 1]
            keys = _mixed((keys ^ self._bots[lineups[:, place]]) + is_repeat)
        return np.asarray((keys >> np.uint64(2)).astype(np.int64) * 2 + (first < self._moves_below))

    def recorded(self, requests: BlockRequests) -> int:
        """How many of the first of these requests it takes to hold all their recorded hands."""
        job = self._job
        numbers = self._spans(requests)[0] * job.pairing.matchups + requests["matchup"]
        return int(numbers.searchsorted(job.recorded.stop))

    def as_kept(self, played: Played) -> Moves:
        """Bots that are alike may give two rows one key, so `block` takes the row's number."""
        job, rows = self._job, played.batch.rows.copy()
        keys, incidents = self.of(rows), []
        places = rows[["block", "matchup"]].tolist() if played.batch.incidents else []
        index = {place: number for number, place in enumerate(places)}
        rows["block"] = rows["block"] * job.pairing.matchups + rows["matchup"]
        for each in played.batch.incidents:
            row = rows[number := index[each.row]]
            incidents.append(
                replace(
                    each,
                    bot=str([job.info.bots[bot] for bot in row["bots"]].index(each.bot)),
                    block=int(row["block"]),
                    matchup=int(keys[number]),
                    hand=max(each.hand // job.pairing.matchups, -1),
                )
            )
        rows["matchup"], rows["bots"] = keys, 0
        wanted = zip(played.moves or [b""] * len(rows), (keys & 1).tolist(), strict=True)
        return Moves(Results(rows, incidents), [log if is_odd else None for log, is_odd in wanted])

    def in_ledger(self, kept: Moves, requests: BlockRequests) -> Moves:
        """The kept rows as the answers to these requests. Their incidents are by `block`."""
        job, rows, incidents = self._job, kept.batch.rows.view(self._job.row_type), []
        for column in ("block", "matchup", "bots"):
            rows[column] = requests[column]
        if not job.dealing.estimator:
            rows[luck_column_of(job.row_type.names or ())] = 0
        for each in kept.batch.incidents:
            block, matchup, _, lineup = requests[each.block].tolist()
            hand = each.hand * job.pairing.matchups + matchup if each.hand >= 0 else -1
            bot = job.info.bots[lineup[int(each.bot)]]
            incidents.append(replace(each, bot=bot, block=block, matchup=matchup, hand=hand))
        return Moves(Results(rows, incidents), kept.logs)
