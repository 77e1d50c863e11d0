"""A run's leaks, for the terminal and the page."""

import math
from typing import Any

import polars as pl

from tournament.records.run_info import RunInfo
from tournament.report import cells
from tournament.report.cells import Row
from tournament.stats.costly_spots import costly_spots, own_bots
from tournament.stats.tables.leaks import why_no_leaks
from tournament.stats.tables.standings import Summary

PRINTED_SPOTS = 5
PRINTED_OF_A_BOT = 3
PAGE_SPOTS = 10  # For each bot.
PAGE_BOTS = 60  # Each takes about 10 kB.
PAGE_OPPONENTS = 20  # For each bot, the worst.
_TITLES = {
    "starting_hand": "starting hand",
    "position": "position",
    "street": "where the hand ended",
    "pot": "pot",
    "last_bet": "last bet faced",
    "opponent": "opponent",
}
# Heads up, both bots are in the same street and pot, so the other's rate there is the bot's own,
# negated.
_SHARED_HEADS_UP = ("street", "pot")


def _spot_words(row: Row, info: RunInfo) -> str:
    by, value = row["by"], row["value"]
    if by == "starting_hand":
        return f"holding {value}"
    if by == "position":
        return f"position: {value}"
    if by == "pot":
        return f"pots of {value} {info.unit}"
    if by == "last_bet":
        return "facing an all-in" if value == "all in" else f"facing a bet {value}"
    return f"at {value}"


def _without_mirrors(leaks: pl.DataFrame, info: RunInfo) -> pl.DataFrame:
    """The rows, with the others' rate only where it says something new."""
    is_mirror = pl.col("by").is_in(_SHARED_HEADS_UP) & (info.seats == 2)
    return leaks.with_columns(pl.when(~is_mirror).then("others_rate").alias("others_rate"))


def _spot_cells(spots: pl.DataFrame, info: RunInfo) -> list[list[str]]:
    spots = _without_mirrors(spots, info)
    rows = [["bot", "spot", "hands", info.rate_unit, "95% interval", "the others"]]
    for row in spots.iter_rows(named=True):
        rates = cells.signed(row["rate"]), cells.interval(row), cells.signed(row["others_rate"])
        rows.append([row["bot"], _spot_words(row, info), f"{row['hands']:,}", *rates])
    return rows if spots["others_rate"].count() else [row[:-1] for row in rows]


def spot_lines(summary: Summary, info: RunInfo) -> list[str]:
    """For the terminal: the few costliest spots, or nothing if luck explains them all."""
    if summary.leaks.is_empty():
        return []
    spots = costly_spots(summary).filter(pl.int_range(pl.len()).over("bot") < PRINTED_OF_A_BOT)
    if spots.is_empty():
        return []
    title = "Costliest spots, where a bot trails the other bots by more than luck explains:"
    rows = _spot_cells(spots.head(PRINTED_SPOTS), info)
    return [title, *cells.columns(rows, "<<".ljust(len(rows[0]), ">"))]


def _rounded(number: float | None) -> float | None:
    """JSON has no infinity, so an interval that is not known is null."""
    return round(number, 1) if number is not None and math.isfinite(number) else None


def _breakdowns(leaks: pl.DataFrame) -> dict[str, list[list[Any]]]:
    """For each breakdown, rows of a value, its hands, rate, half interval and the others' rate."""
    half = (pl.col("ci_high") - pl.col("rate")).alias("half")
    found = {}
    for (by,), rows in leaks.partition_by("by", as_dict=True).items():
        if by == "opponent":
            rows = rows.sort("rate", maintain_order=True).head(PAGE_OPPONENTS)
        table = rows.select("value", "hands", "rate", half, "others_rate").iter_rows()
        found[by] = [[value, hands, *map(_rounded, rates)] for value, hands, *rates in table]
    return found


def leaks_section(summary: Summary, info: RunInfo) -> dict[str, Any]:
    """What leaks.html and leaks.js show. It tells how each bot plays, so it is private."""
    rated = _without_mirrors(summary.leaks.drop_nulls("rate"), info)
    if rated.is_empty():
        return {"bots": [], "why_none": why_no_leaks(info)}
    leaks, spots = rated.partition_by("bot", as_dict=True), costly_spots(summary)
    everyone = dict.fromkeys([*own_bots(summary), *summary.standings["bot"], *info.bots])
    names = [name for name in everyone if (name,) in leaks]
    judged = set(own_bots(summary))
    bots = [
        {
            "name": name,
            "is_judged": name in judged,
            "spots": [row[1:] for row in _spot_cells(spots.filter(bot=name)[:PAGE_SPOTS], info)],
            "by": _breakdowns(leaks[name,]),
        }
        for name in names[:PAGE_BOTS]
    ]
    return {
        "bots": bots,
        "left_out": len(names) - len(bots),
        "titles": list((_TITLES | {"pot": f"pot, in {info.unit}"}).items()),
        "most_opponents": PAGE_OPPONENTS,
    }
