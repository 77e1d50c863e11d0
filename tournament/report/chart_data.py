"""The numbers that the report's scripts draw."""

import math
from collections.abc import Mapping
from typing import Any

import polars as pl

from tournament.records.run_info import RunInfo
from tournament.report import cells
from tournament.report.answer import gap_unit
from tournament.report.training_steps import training_steps
from tournament.stats.tables.places import place_tables
from tournament.stats.tables.standings import Summary

CHARTED_EVENTS = 60
CHARTED_PLACES = 10
CHARTED_BOTS = 30  # Over time. A browser is slow to lay out a legend of hundreds.
MAPPED_BOTS = 100  # In the heat map, whose cells would otherwise be too many to load or to see.
LISTED_MATCHUPS = 250_000  # All those of 500 bots, in about 8 MB.


def _lists(table: pl.DataFrame) -> dict[str, list[Any]]:
    """A list for each column. JSON has no infinity, so an interval that is not known is null."""
    number = pl.col(pl.Float64)
    rounded = table.with_columns(pl.when(number.is_finite()).then(number.round(2)))
    return rounded.to_dict(as_series=False)


def _rated(summary: Summary) -> pl.DataFrame:
    if summary.yardstick is not None:  # One that stopped early has the luck of the early deals.
        return summary.leads
    return summary.standings.filter(pl.col("hands") > 0)["bot", "rate", "ci_low", "ci_high"]


def _lines(points: pl.DataFrame) -> list[dict[str, Any]]:
    """A chart's lines, in the order that they first come."""
    lines = points.partition_by("line", as_dict=True, include_key=False)
    return [{"name": name} | _lists(line.sort("x")) for (name,), line in lines.items()]


def _sweeps(summary: Summary, info: RunInfo, checkpoints: set[str]) -> list[dict[str, Any]]:
    """For each swept setting, every member of its grid. Checkpoints have their own chart."""
    rated, sweeps = _rated(summary), []
    for family, members in info.grids.items():
        if all(bot in checkpoints and len(swept) == 1 for bot, swept in members.items()):
            continue
        rows = _lists(rated.filter(pl.col("bot").is_in(list(members))))
        if not rows["bot"]:
            continue
        for setting in next(iter(members.values())):
            values = [members[bot][setting] for bot in rows["bot"]]
            is_numeric = all(type(v) in (int, float) and math.isfinite(v) for v in values)
            values = values if is_numeric else list(map(str, values))
            sweeps.append({"family": family, "setting": setting, "values": values} | rows)
    return sweeps


def _finishes(summary: Summary) -> dict[str, Any]:
    by_bot = summary.finishes.group_by("bot", maintain_order=True).agg(pl.col("share").round(4))
    return {"bands": cells.finish_cells(summary)[0][1:]} | by_bot.to_dict(as_series=False)


def _first_places(summary: Summary) -> dict[str, list[Any]]:
    """The top of the first events. Those who tie stand in consecutive rows."""
    pieces = []
    for places in place_tables(summary.ledger(), summary.info):
        pieces.append(places.filter(pl.int_range(pl.len()).over("event") < CHARTED_PLACES))
        if sum(piece["event"].n_unique() for piece in pieces) >= CHARTED_EVENTS:
            break
    top = pl.concat(pieces).filter(pl.col("event").rank("dense") <= CHARTED_EVENTS)
    row = pl.int_range(1, pl.len() + 1).over("event")
    return _lists(top.select("event", "place", "tied", "bot", "prize", row=row))


def _heat_map(matchups: pl.DataFrame, info: RunInfo) -> dict[str, Any]:
    everyone = matchups["bot"].unique(maintain_order=True)
    field = matchups["opponent"].unique(maintain_order=True) if info.format.has_field else everyone
    bots, others = everyone.head(MAPPED_BOTS).to_list(), field.head(MAPPED_BOTS).to_list()
    shown = matchups.filter(pl.col("bot").is_in(bots), pl.col("opponent").is_in(others)).select(
        pl.col("rate", "ci_low", "ci_high").round(1),
        row=pl.col("bot").cast(pl.Enum(bots)).to_physical(),
        column=pl.col("opponent").cast(pl.Enum(others)).to_physical(),
        sure=(pl.col("verdict") != "undecided").cast(pl.Int8),
    )
    is_part = max(len(everyone), len(field)) > MAPPED_BOTS
    return {"bots": bots, "opponents": others, "cells": _lists(shown), "isPart": is_part}


def _opponents(matchups: pl.DataFrame, bots: list[str]) -> dict[str, Any]:
    """Each bot's matchups, the worst first. If they are too many, those in the middle go.

    A bot's are one text, which is far quicker to write and to load than as many lists.
    """
    names = matchups["opponent"].unique(maintain_order=True).to_list()
    half, place = LISTED_MATCHUPS // len(bots) // 2, pl.int_range(pl.len()).over("bot")
    table = matchups.sort("rate", maintain_order=True).with_columns(of=pl.len().over("bot"))
    table = table.filter((place < half) | (place >= pl.col("of") - half))
    words = pl.concat_str(
        pl.col("opponent").cast(pl.Enum(names)).to_physical(),
        *(pl.col(name).round(1) for name in ("rate", "ci_low", "ci_high")),
        "hands",
        pl.col("verdict").str.head(1),
        separator=" ",
    )
    lists = table.group_by("bot").agg(text=words.str.join(";"), of=pl.col("of").first())
    found = {bot: {"text": text, "of": count} for bot, text, count in lists.iter_rows()}
    return {"names": names, "lists": [found.get(bot) for bot in bots]}


def _timelines(summary: Summary) -> list[dict[str, Any]]:
    """Each band ends on the interval of the standings, which may allow for stopping early."""
    lines = summary.timeline.partition_by("bot", as_dict=True, include_key=False)
    found = []
    for row in summary.standings.head(CHARTED_BOTS).iter_rows(named=True):
        line = lines[row["bot"],]
        last = line.row(-1, named=True)
        if row["rate"] is not None and math.isfinite(last["band"]):
            half = (row["ci_high"] - row["rate"]) * last["hands"] / 100
            # A bot that never won a prize has no spread to scale, only the chance of a first one.
            band = pl.col("band") * (half / last["band"]) if last["band"] else pl.col("band") + half
            line = line.with_columns(band)
        found.append({"bot": row["bot"]} | _lists(line))
    return found


def chart_data(
    summary: Summary, info: RunInfo, entries: Mapping[str, Any], versions: pl.DataFrame | None
) -> dict[str, Any]:
    steps, bots = training_steps(info, entries), summary.standings["bot"].to_list()
    matchups = summary.matchups.filter(pl.col("rate").is_not_null())
    if not cells.matchups_say_more(summary, info):
        matchups = matchups.clear()
    is_lead = summary.yardstick is not None
    return {
        "unit": "buy-ins" if info.format.rates_prizes else info.unit,
        "ratesPrizes": info.format.rates_prizes,
        "counts": info.counts,
        "over": info.rated_over,
        "finishes": _finishes(summary),
        "places": _first_places(summary),
        "rateUnit": info.rate_unit,
        "ratedUnit": f"difference, {gap_unit(info)}" if is_lead else info.rate_unit,
        "standings": _lists(summary.standings["bot", "rate", "ci_low", "ci_high"]),
        "heatMap": _heat_map(matchups, info),
        "opponents": _opponents(matchups, bots),
        "timeline": _timelines(summary),
        "sweeps": _sweeps(summary, info, set(steps["bot"])),
        "training": _lines(_rated(summary).join(steps, on="bot", maintain_order="left")),
        "versions": [] if versions is None else _lines(versions),
    }
