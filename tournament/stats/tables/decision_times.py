"""How long each of the user's bots took over a decision."""

import polars as pl

from tournament.stats.tables.standings import Summary

_SCHEMA = {
    "bot": pl.String,
    "decisions": pl.Int64,
    "mean_seconds": pl.Float64,
    "slowest_seconds": pl.Float64,
}


def decision_times(summary: Summary) -> pl.DataFrame:
    """A row for each bot that was timed, the slowest first. Built-in bots are not."""
    rows = [(bot, t.decisions, t.mean, t.slowest) for bot, t in summary.times.items()]
    table = pl.DataFrame(rows, _SCHEMA, orient="row")
    return table.sort("mean_seconds", "bot", descending=[True, False])
