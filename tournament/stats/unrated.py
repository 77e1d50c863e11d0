"""Taking the rates and verdicts of disqualified bots out of the tables.

Their tables count for nobody, unless no others are left. Then the chips still show what was played.
"""

from collections.abc import Collection

import polars as pl

from tournament.bots.roster import IN_FIELD
from tournament.records.run_info import RunInfo

_RATES = ("rate", "ci_low", "ci_high", "showdown_rate", "no_showdown_rate", "gap")


def without_rates(
    name: str, table: pl.DataFrame, info: RunInfo, out: Collection[str]
) -> pl.DataFrame:
    """The table called `name`, with no rate for the bots that are `out`, and no verdict on them."""
    if not out or "bot" not in table:
        return table
    is_left = ~pl.col("bot").is_in(list(out))
    if name == "matchups":
        opponents = info.bots[info.candidates :] or info.bots
        gone = [bot.removesuffix(IN_FIELD) for bot in opponents if bot in out]
        return table.filter(is_left, ~pl.col("opponent").is_in(gone))
    if name == "games":
        return table.filter(is_left)
    rates = [column for column in _RATES if column in table]
    return table.with_columns(pl.when(is_left).then(pl.col(rates)))
