"""A ledger, added up in memory that does not grow with it."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Self

import numpy as np

from tournament.records.run_info import RunInfo
from tournament.stats.block_sums import BlockSums
from tournament.stats.rankings import Ranking
from tournament.stats.rates import Counts, Evidence, Floats, Rates, Scores, all_paired, paired
from tournament.stats.risk import presumed_swing
from tournament.stats.tables.games import Games
from tournament.stats.tables.play_stats import PlayStats
from tournament.stats.tables.timeline import Timeline
from tournament.stats.worth import FallBacks, PlainHands


class MatchupTotals:
    """Each matchup's line-up and its own totals."""

    def __init__(self, info: RunInfo) -> None:
        self._matchups = info.matchups
        self.lengths = np.zeros(info.matchups)  # In hands or events.
        self.are_fixed = True  # No matchup has had two line-ups.
        self.lineups: Counts = np.zeros((info.matchups, 0), np.int64)
        self._won, self._trials = np.zeros((2, info.matchups, 0))

    def add(self, block_sums: BlockSums) -> None:
        if not self.lineups.size:
            self.lineups = np.full((self._matchups, block_sums.bots.shape[1]), -1)
            self._won, self._trials = np.zeros((2, *self.lineups.shape))
        matchup = block_sums.rows["matchup"]
        is_new = self.lineups[matchup, 0] < 0
        self.lineups[matchup[is_new]] = block_sums.bots[is_new]
        self.are_fixed &= bool((self.lineups[matchup] == block_sums.bots).all())
        self.lengths += np.bincount(matchup, block_sums.rows["hands"], self._matchups)
        for total, values in (self._won, block_sums.won), (self._trials, block_sums.trials):
            total += block_sums.by_matchup(values).sum(axis=0).reshape(total.shape)

    def weights(self, block_sums: BlockSums) -> Floats:
        """For each row, what makes its matchup count in full, however soon it ended."""
        lengths = self.lengths[block_sums.rows["matchup"], None]
        return np.asarray(self.lengths.max() / np.maximum(lengths, 1))

    @property
    def shares(self) -> Floats:
        """Each place's trials for each hand or event of its matchup."""
        return self._trials / np.maximum(self.lengths, 1)[:, None]

    @property
    def means(self) -> Floats:
        return self._won / np.maximum(self._trials, 1)


class _Gaps:
    """The sums that give the error of the gap between any two bots, which may share deals."""

    def __init__(self, bots: int) -> None:
        self._products = np.zeros((3, bots, bots))
        self._differing = np.zeros((bots, bots))

    def add(self, won: Floats, trials: Floats, raw: Floats) -> None:
        factors = (won, won), (won, trials), (trials, trials)
        for total, (left, right) in zip(self._products, factors, strict=True):
            total += np.einsum("bi,bj->ij", left, right)
        self._differing += (raw[:, :, None] != raw[:, None, :]).sum(axis=0)

    def evidence(self, rates: Rates, means: Floats) -> Evidence:
        own = rates.evidence()
        trials = np.maximum(own.trials, 1)
        won_won, won_trials, trials_trials = self._products
        cross = won_trials * own.mean
        squares = won_won - cross - cross.T + trials_trials * np.outer(own.mean, own.mean)
        covariance = squares / np.outer(trials, trials)
        blocks = np.maximum.outer(own.blocks, own.blocks)
        return Evidence(
            mean=np.subtract.outer(means, means),
            variance=np.add.outer(own.variance, own.variance) - 2 * covariance,
            swing=np.add.outer(own.swing, own.swing),  # What one loses, the other may win.
            concentration=np.maximum.outer(own.concentration, own.concentration),
            blocks=blocks,
            differing=np.minimum(self._differing, blocks),
            matches=np.maximum.outer(own.matches, own.matches),
            trials=np.minimum.outer(own.trials, own.trials),
            may_stop=np.logical_or.outer(own.may_stop, own.may_stop),
        )


class RateTotals:
    """The rates of the bots, or of the pairs, with the real counts beside them."""

    def __init__(self, size: int, info: RunInfo) -> None:
        self.rates = Rates(info, size, top_prize=info.top_prize)
        self.chips: Counts = np.zeros(size, np.int64)
        self.hands: Counts = np.zeros(size, np.int64)
        self._won = np.zeros(size)
        self._info = info

    @classmethod
    def of(cls, rates: Rates, chips: Counts, info: RunInfo) -> Self:
        """The totals of rates over hands, in matchups that all ran to the end."""
        totals = cls(len(chips), info)
        totals.rates, totals.chips, totals._won = rates, chips, rates.sums[0]
        totals.hands = rates.sums[1].astype(np.int64)
        return totals

    def add(
        self, block_sums: BlockSums, by: Callable[[Floats], Floats], uneven: MatchupTotals | None
    ) -> tuple[Scores, Scores]:
        """Returns the blocks' scores as they count, and the plain ones.

        Matchups of `uneven` length are weighted so that each counts in full, however soon it ended.
        """
        scores = plain = block_sums.scores(by)
        self.chips += by(block_sums.rows["chips"]).sum(axis=0)
        dealt = by(block_sums.rows["dealt_in"]) if self._info.format.rates_prizes else plain.trials
        self.hands += dealt.sum(axis=0).astype(np.int64)
        if uneven is None:
            self._won += plain.won.sum(axis=0)
        else:
            matchup = block_sums.rows["matchup"]
            lengths, weights = uneven.lengths[matchup, None], uneven.weights(block_sums)
            self._won += by(weights * block_sums.won).sum(axis=0)
            scores = Scores(
                by(weights * (block_sums.won - block_sums.trials * uneven.means[matchup])),
                by(weights * block_sums.trials),
                by(weights * np.maximum(block_sums.swing, presumed_swing(self._info, lengths))),
            )
        self.rates.add(scores, block_sums.matches, plain.won)
        return scores, plain

    def evidence(self) -> Evidence:
        evidence = self.rates.evidence()
        return replace(evidence, mean=self._won / np.maximum(evidence.trials, 1))


class Totals:
    """All the sums that the result tables are made from. Those of `pairs` may be known already."""

    def __init__(
        self,
        block_sums_of: Callable[[], Iterable[BlockSums]],
        ranking: Ranking,
        pairs: RateTotals | None = None,
    ) -> None:
        info = self._info = ranking.info
        self.ranking, bots = ranking, info.candidates
        self.bots, self._has_pairs = RateTotals(bots, info), pairs is not None
        self.pairs = pairs or RateTotals(bots * len(info.bots), info)
        self.matchups, self.games = MatchupTotals(info), Games(info)
        self.play_stats, self.timeline = PlayStats(info), Timeline(info)
        self.plain_hands, self.fall_backs = PlainHands(info), FallBacks(info)
        self._gaps, self._leads = _Gaps(bots), Rates(info, bots, bots)
        self.confirmed_lead = Rates(info, 1)  # Of a race's winner over the baseline.
        # A matchup that stopped early must still count in full, which takes a first reading.
        is_uneven = info.stops_early and not info.format.has_field and not info.format.has_events
        for block_sums in block_sums_of() if is_uneven else ():
            self.matchups.add(block_sums)
        uneven = self.matchups if is_uneven and self.matchups.are_fixed else None
        for whole in block_sums_of():
            if info.format.has_field:
                self._add_leads(whole)
            elif not is_uneven and whole.bots.shape[1] > 2:
                self.matchups.add(whole)
            if part := ranking.rated_part(whole):
                self._add(part, uneven)

    def _add(self, block_sums: BlockSums, uneven: MatchupTotals | None) -> None:
        scores, plain = self.bots.add(block_sums, block_sums.by_bot, uneven)
        if not self._has_pairs:
            self.pairs.add(block_sums, block_sums.by_pair, uneven)
        self.plain_hands.add(block_sums, uneven.weights(block_sums) if uneven else 1.0)
        self.fall_backs.add(block_sums)
        self.play_stats.add(block_sums)
        self.games.add(block_sums)
        self.timeline.add(plain, block_sums.matches)
        if not self._info.format.has_field:
            self._gaps.add(scores.won, scores.trials, plain.won)

    def _add_leads(self, block_sums: BlockSums) -> None:
        info, rulings = self._info, self.ranking.rulings
        is_fresh = (block_sums.blocks >= (rulings.confirmed_from or np.inf))[:, None]
        scores = block_sums.scores(block_sums.by_bot)
        self._leads.add(all_paired(scores.where(~is_fresh)), block_sums.matches)
        if rulings.winner is not None and info.baseline_index is not None:
            winner, baseline = [info.bots.index(rulings.winner)], [info.baseline_index]
            lead = paired(scores[:, winner], scores[:, baseline])
            self.confirmed_lead.add(lead.where(is_fresh), block_sums.matches)

    @property
    def gaps(self) -> Evidence:
        """Each bot's rate less each other's. For candidates, over the blocks that both played."""
        if self._info.format.has_field:
            return self._leads.evidence()
        gaps = self._gaps.evidence(self.bots.rates, self.bots.evidence().mean)
        return replace(gaps, differing=gaps.blocks) if self._info.format.rates_prizes else gaps
