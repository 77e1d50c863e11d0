"""A ledger, added up in memory that does not grow with it."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from tournament.formats.rows import has
from tournament.stats.games import Games
from tournament.stats.habits import Habits
from tournament.stats.rates import Counts, Evidence, Floats, Rates, all_paired, paired
from tournament.stats.sheets import Sheet, rated_part
from tournament.stats.terms import Terms
from tournament.stats.timeline import Timeline


class Tables:
    """Each matchup's line-up and its own totals."""

    def __init__(self, terms: Terms) -> None:
        self._matchups = terms.matchups
        self.hands = np.zeros(terms.matchups)
        self.are_fixed = True  # No matchup has had two line-ups.
        self.lineups: Counts = np.zeros((terms.matchups, 0), np.int64)
        self._won, self._dealt_in = np.zeros((2, terms.matchups, 0))

    def add(self, sheet: Sheet) -> None:
        if not self.lineups.size:
            self.lineups = np.full((self._matchups, sheet.bots.shape[1]), -1)
            self._won, self._dealt_in = np.zeros((2, *self.lineups.shape))
        matchup = sheet.rows["matchup"]
        is_new = self.lineups[matchup, 0] < 0
        self.lineups[matchup[is_new]] = sheet.bots[is_new]
        self.are_fixed &= bool((self.lineups[matchup] == sheet.bots).all())
        self.hands += np.bincount(matchup, sheet.rows["hands"], self._matchups)
        self._won += sheet.by_matchup(sheet.won).sum(axis=0).reshape(self._won.shape)
        self._dealt_in += sheet.by_matchup(sheet.hands).sum(axis=0).reshape(self._won.shape)

    @property
    def means(self) -> Floats:
        return self._won / np.maximum(self._dealt_in, 1)


class _Gaps:
    """For the difference between any two bots' rates, which share deals."""

    def __init__(self, bots: int) -> None:
        self._products = np.zeros((3, bots, bots))
        self._differing = np.zeros((bots, bots))

    def add(self, won: Floats, hands: Floats, raw: Floats) -> None:
        factors = (won, won), (won, hands), (hands, hands)
        for total, (left, right) in zip(self._products, factors, strict=True):
            total += np.einsum("bi,bj->ij", left, right)
        self._differing += (raw[:, :, None] != raw[:, None, :]).sum(axis=0)

    def evidence(self, rates: Rates, means: Floats) -> Evidence:
        own = rates.evidence()
        hands = np.maximum(own.hands, 1)
        won_won, won_hands, hands_hands = self._products
        cross = won_hands * own.mean
        squares = won_won - cross - cross.T + hands_hands * np.outer(own.mean, own.mean)
        covariance = squares / np.outer(hands, hands)
        blocks = np.maximum.outer(own.blocks, own.blocks)
        return Evidence(
            mean=np.subtract.outer(means, means),
            variance=np.add.outer(own.variance, own.variance) - 2 * covariance,
            concentration=np.maximum.outer(own.concentration, own.concentration),
            blocks=blocks,
            differing=np.minimum(self._differing, blocks),
            matches=np.maximum.outer(own.matches, own.matches),
            hands=np.minimum.outer(own.hands, own.hands),
        )


class _Side:
    """The rates of the bots, or of the pairs, with the real counts beside them."""

    def __init__(self, size: int, terms: Terms) -> None:
        self.rates = Rates(size, top_prize=terms.top_prize)
        self.chips: Counts = np.zeros(size, np.int64)
        self.hands: Counts = np.zeros(size, np.int64)
        self._won = np.zeros(size)

    def add(
        self, sheet: Sheet, by: Callable[[Floats], Floats], weights: Floats | None, means: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """Gives the blocks' winnings and hands as they count, and the plain winnings."""
        won = raw = by(sheet.won)
        hands = by(sheet.hands)
        self.chips += by(sheet.rows["chips"]).sum(axis=0)
        dealt = by(sheet.rows["dealt_in"]) if has(sheet.rows, "entries") else hands
        self.hands += dealt.sum(axis=0).astype(np.int64)
        if weights is None:
            self._won += won.sum(axis=0)
        else:
            self._won += by(weights * sheet.won).sum(axis=0)
            won, hands = by(weights * (sheet.won - sheet.hands * means)), by(weights * sheet.hands)
        self.rates.add(won, hands, sheet.matches, raw)
        return won, hands, raw

    def evidence(self) -> Evidence:
        evidence = self.rates.evidence()
        return replace(evidence, mean=self._won / np.maximum(evidence.hands, 1))


class Totals:
    def __init__(self, sheets: Callable[[], Iterable[Sheet]], terms: Terms) -> None:
        self._terms, bots = terms, terms.candidates
        self.bots, self.pairs = _Side(bots, terms), _Side(bots * len(terms.bots), terms)
        self.tables, self.habits, self.timeline = Tables(terms), Habits(terms), Timeline(terms)
        self.games = Games(terms)
        self._gaps, self._leads = _Gaps(bots), Rates(bots, bots)
        self.confirmed_lead = Rates(1)  # Of a race's winner over the baseline.
        # A matchup that stopped early must still count in full, which takes a first reading.
        is_uneven = terms.stops_early and not terms.field_size and not terms.entrants
        for sheet in sheets() if is_uneven else ():
            self.tables.add(sheet)
        stretch = self.tables.hands.max() / np.maximum(self.tables.hands, 1)[:, None]
        means = self.tables.means
        for whole in sheets():
            if terms.field_size:
                self._add_leads(whole)
            elif not is_uneven and whole.bots.shape[1] > 2:
                self.tables.add(whole)
            if part := rated_part(whole, terms):
                matchup = part.rows["matchup"]
                is_weighted = is_uneven and self.tables.are_fixed
                self._add(part, stretch[matchup] if is_weighted else None, means[matchup])

    def _add(self, sheet: Sheet, weights: Floats | None, means: Floats) -> None:
        won, hands, raw = self.bots.add(sheet, sheet.by_bot, weights, means)
        self.pairs.add(sheet, sheet.by_pair, weights, means)
        self.habits.add(sheet)
        self.games.add(sheet)
        played = hands if weights is None else sheet.by_bot(sheet.hands)
        self.timeline.add(raw, played, sheet.matches)
        if not self._terms.field_size:
            self._gaps.add(won, hands, raw)

    def _add_leads(self, sheet: Sheet) -> None:
        terms = self._terms
        is_fresh = (sheet.blocks >= (terms.confirmed_from or np.inf))[:, None]
        won, hands = sheet.by_bot(sheet.won), sheet.by_bot(sheet.hands)
        lead, shared = all_paired(won * ~is_fresh, hands * ~is_fresh)
        self._leads.add(lead, shared, sheet.matches)
        if terms.winner is not None and terms.baseline_index is not None:
            winner, baseline = [terms.bots.index(terms.winner)], [terms.baseline_index]
            lead, shared = paired(
                won[:, winner], hands[:, winner], won[:, baseline], hands[:, baseline]
            )
            self.confirmed_lead.add(lead * is_fresh, shared * is_fresh, sheet.matches)

    @property
    def gaps(self) -> Evidence:
        """Each bot's rate less each other's. For candidates, over the blocks that both played."""
        if self._terms.field_size:
            return self._leads.evidence()
        gaps = self._gaps.evidence(self.bots.rates, self.bots.evidence().mean)
        return replace(gaps, differing=gaps.blocks) if self._terms.entrants else gaps
