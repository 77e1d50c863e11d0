"""Why a bot wins: how it plays, and where its chips come from."""

import numpy as np
import polars as pl

from engine_ext.runners.row_layout import CASHIER, PLAY_STATS
from tournament.records.rows import dealt_in
from tournament.records.run_info import RunInfo
from tournament.stats.block_sums import BlockSums, add_up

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

    def _totals(self, order: list[int]) -> pl.DataFrame:
        bots = [bot for bot in order if self._sums["hands"][bot]]
        names = pl.Series([self._info.bots[bot] for bot in bots], dtype=pl.String)
        return pl.DataFrame({"bot": names} | {key: sums[bots] for key, sums in self._sums.items()})

    def cashier(self) -> pl.DataFrame:
        """The columns that a ring game adds to the standings, with a row for each bot."""
        return pl.DataFrame({name: self._sums[name] for name in self._cashier})

    def play(self, order: list[int]) -> pl.DataFrame:
        def ratio(part: pl.Expr | str, whole: str = "hands") -> pl.Expr:
            part = pl.col(part) if isinstance(part, str) else part
            return pl.when(pl.col(whole) > 0).then(part / pl.col(whole))

        # A chip's worth changes as an event goes on.
        scale = pl.lit(None if self._info.format.rates_prizes else self._info.scale, pl.Float64)
        return self._totals(order).select(
            "bot",
            "hands",
            vpip=ratio("vpip"),
            pfr=ratio("pfr"),
            aggression=ratio("raises", "calls"),
            all_in=ratio("all_ins"),
            showdown=ratio("showdowns"),
            showdown_won=ratio("showdown_wins", "showdowns"),
            showdown_rate=ratio("showdown_chips") * scale,
            no_showdown_rate=ratio(pl.col("chips") - pl.col("showdown_chips")) * scale,
        )

    def positions(self, order: list[int]) -> pl.DataFrame:
        seats = self._seats
        if not seats:
            return pl.DataFrame(schema=_POSITIONS)
        hands = (f"hands_{n}" if self._cashier else pl.col("hands") / seats for n in range(seats))
        rate = pl.col("chips") / pl.col("hands") * self._info.scale
        return (
            self._totals(order)
            .select(
                "bot",
                position=pl.int_ranges(seats),
                chips=pl.concat_list(f"chips_{n}" for n in range(seats)),
                hands=pl.concat_list(hands),
            )
            .explode("position", "chips", "hands")
            .with_columns(rate=rate.fill_nan(None))
            .drop("hands")
        )
