"""Why a bot wins: how it plays, and where its chips come from."""

import numpy as np
import polars as pl

from tournament.stats.sheets import Sheet, add_up
from tournament.stats.terms import Terms
from tournament.store.rows import NOT_COUNTED, habit_columns


class Habits:
    def __init__(self, terms: Terms) -> None:
        self._terms, self._seats = terms, 0
        self._sums = {name: self._zeros() for name in ["hands", "chips", *habit_columns(0)]}

    def _zeros(self) -> np.ndarray[tuple[int], np.dtype[np.int64]]:
        return np.zeros(len(self._terms.bots), np.int64)

    def add(self, sheet: Sheet) -> None:
        rows, bots = sheet.rows, sheet.bots
        if not (is_counted := rows["vpip"][:, 0] != NOT_COUNTED).all():
            rows, bots = rows[is_counted], bots[is_counted]
        self._seats = bots.shape[1]
        for name in ["hands", "chips", *habit_columns(self._seats)]:
            values = rows[name][:, None] if name == "hands" else rows[name]
            total = self._sums.setdefault(name, self._zeros())
            total += add_up(bots, values, len(total))

    def _totals(self, order: list[int]) -> pl.DataFrame:
        return pl.DataFrame({"bot": self._terms.bots} | self._sums)[order].filter(
            pl.col("hands") > 0
        )

    def play(self, order: list[int]) -> pl.DataFrame:
        def ratio(part: pl.Expr | str, whole: str = "hands") -> pl.Expr:
            part = pl.col(part) if isinstance(part, str) else part
            return pl.when(pl.col(whole) > 0).then(part / pl.col(whole))

        return self._totals(order).select(
            "bot",
            "hands",
            vpip=ratio("vpip"),
            pfr=ratio("pfr"),
            aggression=ratio("raises", "calls"),
            all_in=ratio("all_ins"),
            showdown=ratio("showdowns"),
            showdown_won=ratio("showdown_wins", "showdowns"),
            showdown_rate=ratio("showdown_chips") * self._terms.scale,
            no_showdown_rate=ratio(pl.col("chips") - pl.col("showdown_chips")) * self._terms.scale,
        )

    def positions(self, order: list[int]) -> pl.DataFrame:
        seats = self._seats
        chips = pl.concat_list(f"chips_{n}" for n in range(seats)) if seats else pl.lit([0])
        return (
            self._totals(order)
            .select("bot", "hands", position=pl.int_ranges(max(seats, 1)), chips=chips)
            .explode("position", "chips")
            .with_columns(rate=pl.col("chips") / pl.col("hands") * seats * self._terms.scale)
            .drop("hands")
        )
