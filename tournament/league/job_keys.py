"""Turning a ledger's rows into rows that do not depend on who else is in the league, and back.

A kept row has its key in place of its matchup. Its incidents have their bot's place in the line-up
in place of a name, and their hand's number within its matchup.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tournament.records.rows import BlockRequests, Results, Rows
from tournament.stats.rates import Flags
from tournament.store.moves import Moves
from tournament.store.row_keys import Keys, RowKeys, in_ledger
from tournament.worker.job import Job
from tournament.worker.tasks import Played


class JobKeys(RowKeys):
    """The keys of a job's rows. `identities` has a digest for each of its bots.

    Every row of the `fitted_bots` must have its moves, and of a user's bot, for the report.
    """

    def __init__(
        self, job: Job, identities: Sequence[str], fitted_bots: Flags | None = None
    ) -> None:
        # A matchup's part of the sample grows as bots leave, and may come to be all of it.
        moves_below = job.blocks.length if job.keeps_moves else job.recorded.stop
        super().__init__(identities, job.blocks, moves_below)
        self._job, self._need_moves = job, np.array([b.is_users_own for b in job.bots.values()])
        if fitted_bots is not None:
            self._need_moves |= fitted_bots

    def of(self, rows: Rows) -> Keys:
        return np.asarray(super().of(rows) | self._need_moves[rows["bots"]].any(axis=1))

    def recorded(self, requests: BlockRequests) -> int:
        """How many of the first of these requests it takes to hold all their recorded hands."""
        job = self._job
        numbers = self.spans(requests)[0] * job.pairing.matchups + requests["matchup"]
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
        job, incidents = self._job, []
        rows = in_ledger(kept.batch.rows, requests, job.row_type, bool(job.dealing.estimator))
        for each in kept.batch.incidents:
            block, matchup, _, lineup = requests[each.block].tolist()
            hand = each.hand * job.pairing.matchups + matchup if each.hand >= 0 else -1
            bot = job.info.bots[lineup[int(each.bot)]]
            incidents.append(replace(each, bot=bot, block=block, matchup=matchup, hand=hand))
        return Moves(Results(rows, incidents), kept.logs)
