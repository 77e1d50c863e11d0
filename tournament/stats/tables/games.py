"""Each bot's results in each game of a mix."""

import numpy as np
import polars as pl

from engine_ext.estimators.estimator import PER_BET
from tournament.records.run_info import RunInfo
from tournament.stats.block_sums import BlockSums
from tournament.stats.rates import Rates, Scores, interval_columns


class Games:
    """Adds up each bot's hands and winnings in each game of a mix."""

    def __init__(self, info: RunInfo) -> None:
        self._info = info
        self._rates = Rates(info, info.candidates, len(info.games))
        self._chips = np.zeros((info.candidates, len(info.games)), np.int64)

    def add(self, block_sums: BlockSums) -> None:
        if not (games := range(len(self._info.games))):
            return
        rows, by_bot = block_sums.rows, block_sums.by_bot
        hands, chips, won = (
            np.stack([by_bot(rows[f"game_{game}_{name}"]) for game in games], axis=2)
            for name in ("hands", "chips", "won")
        )
        # The ledger does not say in which game the most was at risk, so it counts for each.
        swing = by_bot(block_sums.swing)[:, :, None]
        scores = Scores(won / PER_BET * self._info.unit_chips, hands.astype(float), swing)
        self._rates.add(scores, block_sums.matches / len(games))
        self._chips += chips.sum(axis=0)

    def table(self, order: list[int]) -> pl.DataFrame:
        """A row for each bot and game. In an event a hand counts in its own level's small bets."""
        info, evidence = self._info, self._rates.evidence(order)
        rates = interval_columns(evidence.mean, evidence.half_width(info.is_watched), info.scale)
        columns = {"hands": evidence.trials.astype(np.int64), "chips": self._chips[order]} | rates
        bots, games = played = np.nonzero(columns["hands"])
        unit = "small bets" if info.format.rates_prizes else info.unit
        return pl.DataFrame(
            {
                "bot": pl.Series([info.bots[order[bot]] for bot in bots], dtype=pl.String),
                "game": pl.Series([info.games[game] for game in games], dtype=pl.String),
                **{name: cells[played] for name, cells in columns.items()},
                "unit": pl.Series([unit] * len(bots), dtype=pl.String),
            }
        )
