"""report.html: one file, which needs nothing else."""

from collections.abc import Iterator, Mapping
from functools import cache
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any

import polars as pl
from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template

from engine_ext.bindings.spec import Structure
from tournament.config.yaml_file import parsing_once, read_yaml
from tournament.execute.shown_hands import biggest_pots
from tournament.formats.registry import format_of
from tournament.records.run_info import RunInfo
from tournament.records.words import counted
from tournament.report import cells
from tournament.report.answer import answer, gap_unit, marks
from tournament.report.chart_data import chart_data
from tournament.report.fault_list import fault_list
from tournament.report.findings import fault_line, fault_lines, findings
from tournament.report.heading import structure_words
from tournament.report.history import (
    read_history,
    season_words,
    version_cells,
    version_points,
    versions,
)
from tournament.report.leaks import leaks_section
from tournament.report.partings_section import partings_section
from tournament.report.replayer import replays
from tournament.report.terms import terms
from tournament.stats.tables.decision_times import decision_times
from tournament.stats.tables.registry import TABLES, ResultTable
from tournament.stats.tables.standings import Summary
from tournament.store.exploit import exploit_of
from tournament.store.manifest import Manifest
from tournament.store.migrate import read_structure
from tournament.store.outcome import Outcome
from tournament.store.person import has_person
from tournament.store.results import save_report
from tournament.store.sweep import is_sweep

MAX_ROWS = 200  # Of a table that has no section made for it.
LISTED_PRIZES = 10
FAULTY_UNDER_STANDINGS = 3  # The section on faults has every bot.
_SHARES = {
    "VPIP": "vpip",
    "PFR": "pfr",
    "3-bet": "three_bet",
    "fold to 3-bet": "fold_to_three_bet",
    "c-bet": "cbet",
    "fold to c-bet": "fold_to_cbet",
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


def _play_cells(summary: Summary, info: RunInfo) -> list[list[str]]:
    unit, table = info.rate_unit, summary.play
    known = {title: key for title, key in _SHARES.items() if table[key].count()}
    rows = [["bot", *known, "aggression", f"{unit} shown down", "not shown"]]
    for row in table.iter_rows(named=True):
        shares = [cells.number_cell(row[key], ".1%") for key in known.values()]
        aggression = cells.number_cell(row["aggression"], ".2f")
        rates = map(cells.signed, (row["showdown_rate"], row["no_showdown_rate"]))
        rows.append([row["bot"], *shares, aggression, *rates])
    return [row[:-2] for row in rows] if info.format.rates_prizes else rows


def _prize_words(info: RunInfo) -> str:
    firsts = ", ".join(f"{prize:,.2f}" for prize in info.prizes[:LISTED_PRIZES])
    return f"{firsts}, ..." if len(info.prizes) > LISTED_PRIZES else firsts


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


def _facts(summary: Summary, info: Manifest) -> str:
    """What was played, and when."""
    title = format_of(info).title.capitalize()
    bots = counted(info.candidates, "candidate" if info.format.has_field else "bot")
    if info.format.has_field:
        bots += f" against a field of {info.field_size:,}"
    parts = [f"{title}, {bots}"]
    if info.format.has_events:
        events = counted(sum(int(batch.rows["hands"].sum()) for batch in summary.ledger()), "event")
        paid = counted(sum(prize > 0 for prize in info.prizes), "place")
        parts += [f"{events} of {info.entrants:,} entrants, {paid} paid"]
    parts.append(counted(info.hands_played, "hand"))
    if info.started is None:
        return f"{'; '.join(parts)}. Its date was not saved."
    verb = "Started" if info.hands_added is None else "Updated"
    return f"{'; '.join(parts)}. {verb} on {info.started[:10]} at {info.started[11:16]} UTC."


def _fault_notes(summary: Summary, info: RunInfo) -> list[tuple[int, str] | None]:
    """For each bot of the standings that had faults, its number and a sentence on them."""
    faults, numbers = summary.faults, {bot: number for number, bot in enumerate(info.bots)}
    return [
        (numbers[bot], fault_line(faults, bot)) if faults.of(bot) else None
        for bot in summary.standings["bot"]
    ]


def _run_name(folder: Path) -> str:
    """A number alone, as a sweep's runs have, would not say which."""
    place = folder.resolve()
    is_part = is_sweep(place.parent) or exploit_of(place)
    return f"{place.parent.name}/{place.name}" if is_part else place.name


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
    season, version_rows, points = None, [], None
    if history is not None and len(history):
        table = versions(history, summary.standings["bot"].to_list())
        season, version_rows = season_words(history), version_cells(table, info)
        points = version_points(table)
    data = chart_data(summary, info, entries, points)
    found = answer(summary, info)
    standings, play = cells.standings_cells(summary, info), _play_cells(summary, info)
    comparisons = cells.comparison_cells(summary, info)
    comparisons[0][1] = f"difference, {gap_unit(info)}"
    has_verdicts = len(comparisons) > 1 or data["heatMap"]["bots"]
    headings = [*standings[0], *play[0], *(["verdict"] if has_verdicts else [])]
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
        manifest=info,
        yardstick=summary.yardstick,
        facts=_facts(summary, info),
        answer=found,
        marks=marks(summary, info),
        findings=[line for line in findings(summary, info) if line not in " ".join(found.lines)],
        standings=standings,
        terms=terms(info, headings),
        comparisons=comparisons,
        play=play,
        positions=_position_cells(summary),
        library=chart_library(),
        data=data | {"hands": hands, "faults": _fault_notes(summary, info)},
        **more,
    )
    return page.encode(errors="backslashreplace")


@parsing_once()
def write_report(outcome: Outcome) -> None:
    folder, info, summary = outcome.place, outcome.manifest, outcome.summary
    config = read_yaml(folder / "config.yaml")
    structure = read_structure(folder)
    faulty_bots, examples = fault_list(summary.faults, info.bots, folder)
    partings = partings_section(summary, info, folder)
    page = render(
        "report.html",
        summary,
        info,
        structure,
        history=read_history(folder),
        entries=config.get("bots") or {},
        hands=replays(structure, biggest_pots(folder), [*examples, *partings.examples]),
        partings=partings,
        seed=config.get("seed"),
        has_person=has_person(folder),
        times=cells.time_cells(decision_times(summary)),
        other_tables=list(_other_tables(summary)),
        leaks=leaks_section(summary, info),
        faults=fault_lines(summary, info, FAULTY_UNDER_STANDINGS),
        faulty_bots=faulty_bots,
        name=_run_name(folder),
        config=(folder / "config.yaml").read_text("utf-8", "replace"),
    )
    save_report(folder, page, info)
