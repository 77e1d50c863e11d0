"""The bot that is ahead while a run plays: the standings' first row, without their intervals."""

from collections import Counter
from collections.abc import Collection

import numpy as np

from tournament.records.rows import Results, Rows, joined
from tournament.stats.block_sums import BlockSums, add_up, counting
from tournament.stats.faults import hands_by_bot
from tournament.stats.rankings import Ranking
from tournament.stats.rates import Counts, Flags, Floats
from tournament.stats.totals import MatchupTotals


class Leader:
    """Keeps each bot's rate as rows come in order. After a ruling, make a new one."""

    def __init__(self, ranking: Ranking, disqualified: Collection[str]) -> None:
        info = self._info = ranking.info
        self.ranking, self.disqualified = ranking, disqualified
        self._open_block: list[Rows] = []
        self._won, self._trials = np.zeros((2, info.candidates))
        # What each candidate won, and over how many trials, in the blocks that each other played.
        size = info.candidates if info.format.has_field else 0
        self._shared_won, self._shared_trials = np.zeros((2, size, size))
        is_uneven = info.stops_early and not info.format.has_field and not info.format.has_events
        self._matchups = MatchupTotals(info) if is_uneven else None
        self._faults: Counter[str] = Counter()
        self._hands = np.zeros(len(info.bots), np.int64)

    def add(self, batch: Results) -> None:
        if not len(rows := batch.rows):
            return
        self._hands += hands_by_bot(rows, len(self._hands))
        for incident in batch.incidents:
            self._faults[incident.bot] += incident.count
        # A block counts once every matchup has played it.
        end = len(rows)
        if rows["matchup"][-1] != self._info.matchups - 1:
            end = int(rows["block"].searchsorted(rows["block"][-1]))
        held = self._open_block
        if end or (held and held[0]["block"][0] < rows["block"][0]):
            self._add_blocks(joined([*held, rows[:end]]))
            held.clear()
        if end < len(rows):
            held.append(rows[end:])

    def _add_blocks(self, rows: Rows) -> None:
        if self.disqualified:
            rows = rows[counting(rows, self._info, self.disqualified)]
        if not len(rows):
            return
        whole = BlockSums(rows, self._info)
        if self._matchups is not None:
            self._matchups.add(whole)
        if self._info.format.has_field:
            won, trials = whole.by_bot(whole.won), whole.by_bot(whole.trials)
            self._shared_won += np.einsum("bi,bj->ij", won, trials > 0)
            self._shared_trials += np.einsum("bi,bj->ij", trials, trials > 0)
        if rated := self.ranking.rated_part(whole):
            self._won += self._by_bot(rated.bots, rated.won)
            self._trials += self._by_bot(rated.bots, rated.trials)

    def _by_bot(self, lineups: Counts, values: Floats) -> Floats:
        return add_up(lineups, values, len(self._info.bots))[: self._info.candidates]

    def _rates(self) -> Floats:
        won, trials, matchups = self._won, self._trials, self._matchups
        if matchups is not None and matchups.are_fixed:  # One that stopped early counts in full.
            has_played = matchups.lengths > 0
            lineups, shares = matchups.lineups[has_played], matchups.shares[has_played]
            won = self._by_bot(lineups, matchups.means[has_played] * shares)
            trials = self._by_bot(lineups, shares)
        return won / np.where(trials, trials, 1)

    def _is_out(self) -> Flags:
        """The standings leave out a bot that is past its share of faults, even while it plays."""
        info, share = self._info, self._info.fault_share
        is_out = np.isin(info.bots, list(self.disqualified))
        if share is not None and self._faults:
            is_out |= np.array([self._faults[bot] for bot in info.bots]) > share * self._hands
        return is_out[: info.candidates]

    def best(self) -> tuple[str, float] | None:
        """The bot and its rate, once there are two to choose from."""
        is_rated = (self._trials > 0) & ~self._is_out()
        if is_rated.sum() < 2:
            return None
        merit = rates = self._rates()
        lasted = self._trials
        if self._info.format.has_field:  # Candidates are compared on the deals that they share.
            lasted = np.where(is_rated, np.diag(self._shared_trials), 0)
            shared, yardstick = self._shared_won / self._shared_trials.clip(1), lasted.argmax()
            merit = shared[:, yardstick] - shared[yardstick]
        scores = reversed(self.ranking.scores(merit, lasted))
        first = int(np.lexsort((*(-score for score in scores), ~is_rated))[0])
        return self._info.bots[first], float(rates[first] * self._info.scale)
