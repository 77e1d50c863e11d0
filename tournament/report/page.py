"""report.html: one file, which needs nothing else."""

import math
import shlex
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any

import polars as pl
from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template

from engine_ext.bindings.spec import Structure
from tournament.config.yaml_file import read_yaml
from tournament.execute.shown_hands import biggest_pots
from tournament.formats.registry import format_of
from tournament.records.run_info import RunInfo
from tournament.report import cells
from tournament.report.fault_list import fault_list
from tournament.report.findings import fault_lines, findings
from tournament.report.heading import structure_words
from tournament.report.history import (
    read_history,
    season_words,
    version_cells,
    version_points,
    versions,
)
from tournament.report.leaks import leaks_section
from tournament.report.replayer import replays
from tournament.report.training_steps import training_steps
from tournament.stats.tables.decision_times import decision_times
from tournament.stats.tables.places import place_tables
from tournament.stats.tables.registry import TABLES, ResultTable
from tournament.stats.tables.standings import Summary
from tournament.store.manifest import Manifest
from tournament.store.migrate import read_structure
from tournament.store.outcome import Outcome
from tournament.store.results import save_report

MAX_ROWS = 200  # Of a table that has no section made for it.
CHARTED_EVENTS = 60
CHARTED_PLACES = 10
CHARTED_BOTS = 30  # Over time. A browser is slow to lay out a legend of hundreds.
MAPPED_BOTS = 100  # In the heat map, whose cells would otherwise be too many to load or to see.
_SHARES = {
    "VPIP": "vpip",
    "PFR": "pfr",
    "all in": "all_in",
    "showdown": "showdown",
    "won there": "showdown_won",
}


@cache
def chart_library() -> str:
    spec = find_spec("plotly")  # Importing it would take longer than all the rest.
    assert spec is not None
    return (Path(spec.origin or "").parent / "package_data/plotly.min.js").read_text("utf-8")


@cache
def _template(name: str) -> Template:
    loader = FileSystemLoader(Path(__file__).with_name("templates"))
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    return environment.get_template(name)


def _lists(table: pl.DataFrame) -> dict[str, list[Any]]:
    """A list for each column. JSON has no infinity, so an interval that is not known is null."""
    number = pl.col(pl.Float64)
    rounded = table.with_columns(pl.when(number.is_finite()).then(number.round(2)))
    return rounded.to_dict(as_series=False)


def _heat_map(summary: Summary, info: RunInfo) -> dict[str, Any]:
    table = summary.matchups
    # Where all play every event, it would tell nothing.
    if info.format.has_events and info.entrants >= len(info.bots):
        table = table.clear()
    everyone = table["bot"].unique(maintain_order=True)
    bots = everyone.head(MAPPED_BOTS).to_list()
    others = bots
    if info.format.has_field:
        others = table["opponent"].unique(maintain_order=True).to_list()
    cells = table.filter(pl.col("bot").is_in(bots), pl.col("opponent").is_in(others)).select(
        "rate",
        row=pl.col("bot").cast(pl.Enum(bots)).to_physical(),
        column=pl.col("opponent").cast(pl.Enum(others)).to_physical(),
        half=pl.col("ci_high") - pl.col("rate"),
        sure=(pl.col("verdict") != "undecided").cast(pl.Int8),
    )
    return {"bots": bots, "opponents": others, "cells": _lists(cells), "of": len(everyone)}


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
        for setting in next(iter(members.values())):
            values = [members[bot][setting] for bot in rows["bot"]]
            is_numeric = all(type(v) in (int, float) and math.isfinite(v) for v in values)
            values = values if is_numeric else list(map(str, values))
            sweeps.append({"family": family, "setting": setting, "values": values} | rows)
    return sweeps


def _play_cells(summary: Summary, info: RunInfo) -> list[list[str]]:
    unit = info.rate_unit
    rows = [["bot", *_SHARES, "aggression", f"{unit} shown down", "not shown"]]
    for row in summary.play.iter_rows(named=True):
        shares = [cells.number_cell(row[key], ".1%") for key in _SHARES.values()]
        aggression = cells.number_cell(row["aggression"], ".2f")
        rates = map(cells.signed, (row["showdown_rate"], row["no_showdown_rate"]))
        rows.append([row["bot"], *shares, aggression, *rates])
    return [row[:-2] for row in rows] if info.format.rates_prizes else rows


def _prize_words(info: RunInfo) -> str:
    firsts = ", ".join(f"{prize:,.2f}" for prize in info.prizes[:CHARTED_PLACES])
    return f"{firsts}, ..." if len(info.prizes) > CHARTED_PLACES else firsts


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


def _position_cells(summary: Summary) -> list[list[str]]:
    rows = [["bot", "button", *(f"button + {n}" for n in range(1, summary.info.seats))]]
    rates = summary.positions.group_by("bot", maintain_order=True).agg("rate")
    return rows + [[bot, *map(cells.signed, each)] for bot, each in rates.iter_rows()]


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.2f}"
    if type(value) is int:
        return f"{value:,}"
    return "" if value is None else str(value)


def _other_tables(summary: Summary) -> Iterator[tuple[ResultTable, list[list[str]], bool]]:
    """Each table that has no section made for it, its first cells, and whether it has more."""
    for table in TABLES:
        if table.caption is not None and table.is_saved(summary.info):
            rows = (row for piece in table.pieces(summary) for row in piece.iter_rows(named=True))
            if firsts := list(islice(rows, MAX_ROWS + 1)):
                shown = [list(map(_cell, row.values())) for row in firsts[:MAX_ROWS]]
                yield table, [list(firsts[0]), *shown], len(firsts) > MAX_ROWS


def render(
    template: str,
    summary: Summary,
    info: Manifest,
    structure: Structure,
    *,
    history: pl.DataFrame | None,
    entries: Mapping[str, Any],
    hands: list[dict[str, Any]],
    **more: object,
) -> bytes:
    """A page of these results. It reads no file of the run but the ledger."""
    steps = training_steps(info, entries)
    season, version_rows, version_lines = None, [], []
    if history is not None and len(history):
        table = versions(history, summary.standings["bot"].to_list())
        season, version_rows = season_words(history), version_cells(table, info)
        version_lines = _lines(version_points(table))
    page = _template(template).render(
        table=structure_words(structure),
        is_private=template == "report.html",
        season=season,
        versions=version_rows,
        matchup_title=cells.matchup_title(info),
        game_title=cells.game_title(info),
        games=cells.game_cells(summary, info),
        finishes=cells.finish_cells(summary),
        prizes=_prize_words(info),
        format=format_of(info).title,
        manifest=info,
        yardstick=summary.yardstick,
        findings=findings(summary, info),
        standings=cells.standings_cells(summary, info),
        legend=cells.legend,
        comparisons=cells.comparison_cells(summary, info),
        play=_play_cells(summary, info),
        positions=_position_cells(summary),
        library=chart_library(),
        data={
            "unit": "buy-ins" if info.format.rates_prizes else info.unit,
            "counts": info.counts,
            "over": info.rated_over,
            "finishes": _finishes(summary),
            "places": _first_places(summary),
            "rateUnit": info.rate_unit,
            "standings": _lists(summary.standings["bot", "rate", "ci_low", "ci_high"]),
            "heatMap": _heat_map(summary, info),
            "timeline": _timelines(summary),
            "sweeps": _sweeps(summary, info, set(steps["bot"])),
            "training": _lines(_rated(summary).join(steps, on="bot", maintain_order="left")),
            "versions": version_lines,
            "hands": hands,
        },
        **more,
    )
    return page.encode(errors="backslashreplace")


def write_report(outcome: Outcome) -> None:
    folder, info, summary = outcome.place, outcome.manifest, outcome.summary
    config = read_yaml(folder / "config.yaml")
    structure = read_structure(folder)
    faulty_bots, examples = fault_list(summary.faults, info.bots, folder)
    page = render(
        "report.html",
        summary,
        info,
        structure,
        history=read_history(folder),
        entries=config.get("bots") or {},
        hands=replays(structure, biggest_pots(folder), examples),
        seed=config.get("seed"),
        times=cells.time_cells(decision_times(summary)),
        other_tables=list(_other_tables(summary)),
        leaks=leaks_section(summary, info),
        faults=fault_lines(summary, info),
        faulty_bots=faulty_bots,
        command=f"tournament run {shlex.quote(str(outcome.folder / 'config.yaml'))}",
        config=(folder / "config.yaml").read_text("utf-8", "replace"),
    )
    save_report(folder, page, info)


def _timelines(summary: Summary) -> list[dict[str, Any]]:
    lines = summary.timeline.partition_by("bot", as_dict=True, include_key=False)
    best = summary.standings["bot"].head(CHARTED_BOTS)
    return [{"bot": bot} | _lists(lines[bot,]) for bot in best]
