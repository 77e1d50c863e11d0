"""The tables of results as cells of text, for the terminal and the page alike."""

import math
import unicodedata
from collections.abc import Sequence
from typing import Any

import polars as pl

from tournament.formats.registry import format_of
from tournament.records.run_info import RunInfo
from tournament.records.words import duration
from tournament.stats.tables.standings import Summary

Row = dict[str, Any]

_MEANINGS = {
    "could be": "the ranks that the hands do not rule out.",
    "run-off": "the rank if the worst bot and its results are dropped, again and again.",
}


def _width(text: str) -> int:
    marks = sum(map(bool, map(unicodedata.combining, text)))
    return len(text) - marks + sum(unicodedata.east_asian_width(c) in "WF" for c in text)


def clipped(text: str, width: int) -> str:
    """The text, cut short if it takes more columns of a terminal than that."""
    if _width(text) <= width:
        return text
    while text and _width(text) > width - 3:
        text = text[:-1]
    return (text + "...")[: len(text) + min(width, 3)]


def columns(rows: Sequence[Sequence[str]], align: str) -> list[str]:
    """Lines of aligned cells. `align` has `<` or `>` for each column."""
    widths = [max(_width(row[index]) for row in rows) for index in range(len(align))]

    def padded(cell: str, width: int, side: str) -> str:
        gap = " " * (width - _width(cell))
        return cell + gap if side == "<" else gap + cell

    return ["  ".join(map(padded, row, widths, align)).rstrip() for row in rows]


def interval(row: Row, counts: str = "hands") -> str:
    if row.get("disqualified"):
        return "disqualified"
    if row["ci_low"] is None:
        return "never dealt in"
    is_known = math.isfinite(row["ci_low"])
    return f"{row['ci_low']:+,.1f} to {row['ci_high']:+,.1f}" if is_known else f"too few {counts}"


def number_cell(number: float | None, form: str) -> str:
    return "" if number is None else format(number, form)


def signed(rate: float | None) -> str:
    return number_cell(rate, "+,.1f")


def _span(low: int, high: int) -> str:
    return f"{low}-{high}" if low < high else str(low)


def standings_cells(summary: Summary, info: RunInfo) -> list[list[str]]:
    """The standings under their headings, without any column that would say nothing."""
    table = summary.standings
    rows = table.rows(named=True)
    cells = {
        "rank": [str(row["rank"]) for row in rows],
        "bot": table["bot"].to_list(),
        info.rate_unit: [signed(row["rate"]) for row in rows],
        "95% interval": [interval(row, info.counts) for row in rows],
    }
    for title, (column, form) in format_of(info).stacks.columns.items():
        if column != "rake" or table["rake"].sum():
            cells[title] = [number_cell(row[column], form) for row in rows]
    is_unsure = (table["best_rank"] < table["worst_rank"]).any()
    if len(rows) > 2 and summary.ranking.follows_rates and is_unsure:
        cells["could be"] = [_span(row["best_rank"], row["worst_rank"]) for row in rows]
    if len(rows) > 2 and table["runoff_rank"].is_not_null().any():
        cells["run-off"] = [str(row["runoff_rank"] or "") for row in rows]
    if table["faults"].sum():
        cells["faults"] = [f"{row['faults']:,}" for row in rows]
    return [list(cells), *map(list, zip(*cells.values(), strict=True))]


def legend(headings: list[str]) -> list[str]:
    return [f"{title}: {meaning}" for title, meaning in _MEANINGS.items() if title in headings]


def comparison_cells(summary: Summary, info: RunInfo) -> list[list[str]]:
    rows = [["bot", info.rate_unit, "95% interval", "verdict", info.rated_over]]
    for row in summary.comparisons.iter_rows(named=True):
        numbers = signed(row["difference"]), interval(row, info.counts)
        rows.append([row["bot"], *numbers, row["verdict"], f"{row['hands']:,}"])
    if summary.standings["faults"].sum():
        counts = [f"{summary.faults.of(row[0]).total():,}" for row in rows[1:]]
        rows = [[*row, count] for row, count in zip(rows, ["faults", *counts], strict=True)]
    return rows


def game_cells(summary: Summary, info: RunInfo) -> list[list[str]]:
    rows = {bot: [bot] + [""] * len(info.games) for bot in summary.games["bot"]}
    for row in summary.games.iter_rows(named=True):
        half = row["ci_high"] - row["rate"]
        text = signed(row["rate"]) + (f" ±{half:,.1f}" if math.isfinite(half) else " ?")
        rows[row["bot"]][1 + info.games.index(row["game"])] = text
    return [["bot", *info.games], *rows.values()]


def game_title(info: RunInfo) -> str:
    unit = "sb/100" if info.format.rates_prizes else info.rate_unit
    return f"{unit} in each game, with 95% intervals"


def finish_cells(summary: Summary) -> list[list[str]]:
    by_bot = summary.finishes.group_by("bot", maintain_order=True).agg("share")
    bands = summary.finishes["from_place", "to_place"].unique(maintain_order=True).rows()
    head = ["bot", *(_span(low, high) for low, high in bands)]
    return [head, *([bot, *(f"{s:.1%}" for s in shares)] for bot, shares in by_bot.rows())]


def time_cells(times: pl.DataFrame) -> list[list[str]]:
    rows = [["bot", "decisions", "mean", "slowest"]]
    for bot, decisions, mean, slowest in times.iter_rows():
        rows.append([bot, f"{decisions:,}", duration(mean), duration(slowest)])
    return rows


def matchup_title(info: RunInfo) -> str:
    players, meeting = info.seats, "at tables with"
    if info.format.has_events:
        players, meeting = info.entrants, "in events with"
    return f"Each row's {info.rate_unit} {'against' if players == 2 else meeting} each column"


def matchups_say_more(summary: Summary, info: RunInfo) -> bool:
    """With one line-up for each bot, the matchups would only repeat the standings."""
    if info.format.has_field:
        return info.matchups > info.candidates and summary.matchups["opponent"].n_unique() > 1
    miss_events = info.format.has_events and info.entrants < len(info.bots)
    return summary.matchups["bot"].n_unique() > 2 and (info.matchups > 1 or miss_events)
