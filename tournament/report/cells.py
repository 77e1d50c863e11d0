"""The tables of results as cells of text, for the terminal and the page alike."""

import math
from typing import Any

from tournament.formats.registry import format_of
from tournament.records.run_info import RunInfo
from tournament.stats.tables.standings import Summary

Row = dict[str, Any]

_MEANINGS = {
    "could be": "the ranks that the hands do not rule out.",
    "run-off": "the rank if the worst bot and its results are dropped, again and again.",
}


def interval(row: Row, counts: str = "hands") -> str:
    if row.get("disqualified"):
        return "disqualified"
    if row["ci_low"] is None:
        return "never dealt in"
    is_known = math.isfinite(row["ci_low"])
    return f"{row['ci_low']:+,.1f} to {row['ci_high']:+,.1f}" if is_known else f"too few {counts}"


def signed(rate: float | None) -> str:
    return "" if rate is None else f"{rate:+,.1f}"


def rank_range(row: Row) -> str:
    best, worst = row["best_rank"], row["worst_rank"]
    return f"{best}-{worst}" if best < worst else str(best)


def standings_cells(summary: Summary, info: RunInfo) -> list[list[str]]:
    """With their headings, and without a column that would say nothing."""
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
            cells[title] = [
                "" if row[column] is None else format(row[column], form) for row in rows
            ]
    is_unsure = (table["best_rank"] < table["worst_rank"]).any()
    if len(rows) > 2 and summary.ranking.follows_rates and is_unsure:
        cells["could be"] = [rank_range(row) for row in rows]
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
        cell = signed(row["rate"]) + (f" ±{half:,.1f}" if math.isfinite(half) else " ?")
        rows[row["bot"]][1 + info.games.index(row["game"])] = cell
    return [["bot", *info.games], *rows.values()]


def game_title(info: RunInfo) -> str:
    unit = "sb/100" if info.format.rates_prizes else info.rate_unit
    return f"{unit} in each game, with 95% intervals"


def finish_cells(summary: Summary) -> list[list[str]]:
    by_bot = summary.finishes.group_by("bot", maintain_order=True).agg("share")
    bands = summary.finishes["from_place", "to_place"].unique(maintain_order=True).rows()
    head = ["bot", *(f"{low}-{high}" if low < high else str(low) for low, high in bands)]
    return [head, *([bot, *(f"{s:.1%}" for s in shares)] for bot, shares in by_bot.rows())]


def matchup_title(info: RunInfo) -> str:
    players, meeting = info.seats, "at tables with"
    if info.format.has_events:
        players, meeting = info.entrants, "in events with"
    return f"Each row's {info.rate_unit} {'against' if players == 2 else meeting} each column"
