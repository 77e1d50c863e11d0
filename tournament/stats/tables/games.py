"""Each bot's results in each game of a mix."""

import numpy as np
import polars as pl

from engine_ext.estimators.luck import PER_BET
from tournament.records.run_info import Terms
from tournament.stats.block_sums import Sheet
from tournament.stats.rates import Rates, Scores, interval_columns


class Games:
    def __init__(self, terms: Terms) -> None:
        self._terms = terms
        self._rates = Rates(terms, terms.candidates, len(terms.games))
        self._chips = np.zeros((terms.candidates, len(terms.games)), np.int64)

    def add(self, sheet: Sheet) -> None:
        if not (games := range(len(self._terms.games))):
            return
        hands, chips, won = (
            np.stack([sheet.by_bot(sheet.rows[f"game_{game}_{name}"]) for game in games], axis=2)
            for name in ("hands", "chips", "won")
        )
        # The ledger does not say in which game the most was at risk, so it counts for each.
        swing = sheet.by_bot(sheet.swing)[:, :, None]
        scores = Scores(won / PER_BET * self._terms.unit_chips, hands.astype(float), swing)
        self._rates.add(scores, sheet.matches / len(games))
        self._chips += chips.sum(axis=0)

    def table(self, order: list[int]) -> pl.DataFrame:
        """In an event each hand counts in the small bets of its own level."""
        terms, evidence = self._terms, self._rates.evidence(order)
        rates = interval_columns(evidence.mean, evidence.half_width(terms.is_watched), terms.scale)
        columns = {"hands": evidence.hands.astype(np.int64), "chips": self._chips[order]} | rates
        names = {
            "bot": [terms.bots[bot] for bot in order for _ in terms.games],
            "game": terms.games * len(order),
        }
        return (
            pl.DataFrame(names, dict.fromkeys(names, pl.String))
            .hstack(pl.DataFrame({name: cells.ravel() for name, cells in columns.items()}))
            .with_columns(unit=pl.lit("small bets" if terms.entrants else terms.unit))
            .filter(pl.col("hands") > 0)
        )
