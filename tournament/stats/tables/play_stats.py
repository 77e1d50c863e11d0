"""Why a bot wins: how it plays, and where its chips come from."""

import numpy as np
import polars as pl

from engine_ext.runners.row_layout import CASHIER, PLAY_STATS
from tournament.records.rows import dealt_in
from tournament.records.run_info import RunInfo
from tournament.stats.block_sums import BlockSums, add_up
from tournament.stats.rates import Counts, Floats

_POSITIONS = {"bot": pl.String, "position": pl.Int64, "chips": pl.Int64, "rate": pl.Float64}


class PlayStats:
    """Adds up each bot's counts of bets and showdowns, and its chips by position."""

    def __init__(self, info: RunInfo) -> None:
        self._info, self._seats = info, 0
        self._cashier = CASHIER if info.format.has_cashier else []
        self._counts = ["hands", "chips", *PLAY_STATS, *self._cashier]
        self._sums = {name: np.zeros(len(info.bots), np.int64) for name in self._counts}

    def add(self, block_sums: BlockSums) -> None:
        rows, bots = block_sums.rows, block_sums.bots
        self._seats = 0 if self._info.format.has_events else bots.shape[1]
        names = self._counts + [f"chips_{position}" for position in range(self._seats)]
        if self._cashier:
            names += [f"hands_{position}" for position in range(self._seats)]
        for name in names:
            values = dealt_in(rows) if name == "hands" else rows[name]
            self._sums[name] = self._sums.get(name, 0) + add_up(bots, values, len(self._info.bots))

    def _totals(self, order: list[int]) -> tuple[list[str], dict[str, Counts]]:
        """The names and the sums of the bots that have played."""
        bots = [bot for bot in order if self._sums["hands"][bot]]
        names = [self._info.bots[bot] for bot in bots]
        return names, {key: sums[bots] for key, sums in self._sums.items()}

    def cashier(self) -> pl.DataFrame:
        """The columns that a ring game adds to the standings, with a row for each bot."""
        return pl.DataFrame({name: self._sums[name] for name in self._cashier})

    def play(self, order: list[int]) -> pl.DataFrame:
        names, sums = self._totals(order)
        hands = sums["hands"]
        # A chip's worth changes as an event goes on.
        scale = np.nan if self._info.format.rates_prizes else self._info.scale
        columns = {
            "bot": pl.Series(names, dtype=pl.String),
            "hands": hands,
            "vpip": _ratio(sums["vpip"], hands),
            "pfr": _ratio(sums["pfr"], hands),
            "aggression": _ratio(sums["raises"], sums["calls"]),
            "all_in": _ratio(sums["all_ins"], hands),
            "showdown": _ratio(sums["showdowns"], hands),
            "showdown_won": _ratio(sums["showdown_wins"], sums["showdowns"]),
            "showdown_rate": _ratio(sums["showdown_chips"], hands) * scale,
            "no_showdown_rate": _ratio(sums["chips"] - sums["showdown_chips"], hands) * scale,
        }
        return pl.DataFrame(columns, nan_to_null=True)

    def positions(self, order: list[int]) -> pl.DataFrame:
        seats = self._seats
        if not seats:
            return pl.DataFrame(schema=_POSITIONS)
        names, sums = self._totals(order)
        chips = np.column_stack([sums[f"chips_{n}"] for n in range(seats)]).ravel()
        hands: Counts | Floats = (sums["hands"] / seats).repeat(seats)
        if self._cashier:
            hands = np.column_stack([sums[f"hands_{n}"] for n in range(seats)]).ravel()
        columns = {
            "bot": [name for name in names for _ in range(seats)],
            "position": np.tile(np.arange(seats), len(names)),
            "chips": chips,
            "rate": _ratio(chips, hands) * self._info.scale,
        }
        return pl.DataFrame(columns, _POSITIONS, nan_to_null=True)


def _ratio(part: Counts, whole: Counts | Floats) -> Floats:
    """NaN where there is no whole."""
    return part / np.where(whole > 0, whole, np.nan)
