"""A run's results as plain text."""

import math
from collections import Counter
from typing import Any

import polars as pl

from tournament.bots.incidents import KINDS
from tournament.execute.conduct import Outcome
from tournament.report.text import columns, counted
from tournament.stats.rates import FEWEST_BLOCKS
from tournament.stats.standings import Gap, Summary
from tournament.stats.terms import Terms

Row = dict[str, Any]

MAX_GRID_BOTS = 10
MAX_CLOSE_PAIRS = 10
MAX_FAULTY_BOTS = 20
MAX_RACE_ROWS = 10
LONG_MATCH = 500  # Hands.

# The standings' columns after the interval: by title, the table's column and its form.
_USUAL_COUNTS = {"hands": ("hands", ","), "chips": ("chips", "+,")}
_EVENT_COUNTS = {
    "entries": ("entries", ","),
    "in the money": ("in_the_money", ".1%"),
    "wins": ("wins", ","),
    "mean place": ("mean_place", ",.1f"),
}
_COUNTS = {
    "ring": _USUAL_COUNTS | {"buy-ins": ("buy_ins", ","), "rake": ("rake", ",")},
    "sit_and_go": _EVENT_COUNTS,
    "multi_table": _EVENT_COUNTS,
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


def standings_cells(summary: Summary, terms: Terms) -> list[list[str]]:
    """With their headings, and without a column that would say nothing."""
    table = summary.standings
    rows = table.rows(named=True)
    cells = {
        "rank": [str(row["rank"]) for row in rows],
        "bot": table["bot"].to_list(),
        terms.rate_unit: [signed(row["rate"]) for row in rows],
        "95% interval": [interval(row, terms.counts) for row in rows],
    }
    for title, (column, form) in _COUNTS.get(terms.format, _USUAL_COUNTS).items():
        if column != "rake" or table["rake"].sum():
            cells[title] = [
                "" if row[column] is None else format(row[column], form) for row in rows
            ]
    if (
        len(rows) > 2
        and terms.format != "race"
        and (table["best_rank"] < table["worst_rank"]).any()
    ):
        cells["could be"] = [rank_range(row) for row in rows]
    if len(rows) > 2 and table["runoff_rank"].is_not_null().any():
        cells["run-off"] = [str(row["runoff_rank"] or "") for row in rows]
    if table["faults"].sum():
        cells["faults"] = [f"{row['faults']:,}" for row in rows]
    return [list(cells), *map(list, zip(*cells.values(), strict=True))]


def comparison_cells(summary: Summary, terms: Terms) -> list[list[str]]:
    rows = [
        [
            "bot",
            terms.rate_unit,
            "95% interval",
            "verdict",
            "entries" if terms.entrants else "hands",
        ]
    ]
    for row in summary.comparisons.iter_rows(named=True):
        numbers = signed(row["difference"]), interval(row, terms.counts)
        rows.append([row["bot"], *numbers, row["verdict"], f"{row['hands']:,}"])
    return rows


def game_cells(summary: Summary, terms: Terms) -> list[list[str]]:
    rows = {bot: [bot] + [""] * len(terms.games) for bot in summary.games["bot"]}
    for row in summary.games.iter_rows(named=True):
        half = row["ci_high"] - row["rate"]
        cell = signed(row["rate"]) + (f" ±{half:,.1f}" if math.isfinite(half) else " ?")
        rows[row["bot"]][1 + terms.games.index(row["game"])] = cell
    return [["bot", *terms.games], *rows.values()]


def game_title(terms: Terms) -> str:
    return f"{'sb/100' if terms.entrants else terms.rate_unit} in each game, with 95% intervals"


def finish_cells(summary: Summary) -> list[list[str]]:
    by_bot = summary.finishes.group_by("bot", maintain_order=True).agg("share")
    bands = summary.finishes["from_place", "to_place"].unique(maintain_order=True).rows()
    head = ["bot", *(f"{low}-{high}" if low < high else str(low) for low, high in bands)]
    return [head, *([bot, *(f"{s:.1%}" for s in shares)] for bot, shares in by_bot.rows())]


def _small_table(title: str, rows: list[list[str]]) -> list[str]:
    if not 1 < len(rows) <= MAX_GRID_BOTS + 1:
        return []
    return [f"{title}:", *columns(rows, "<" + ">" * (len(rows[0]) - 1))]


def _standings(summary: Summary, terms: Terms) -> list[str]:
    rows = standings_cells(summary, terms)
    align = "><" + ">" * (len(rows[0]) - 2)
    if terms.format != "race" or len(rows) <= MAX_RACE_ROWS + 2:
        return columns(rows, align)
    rest = f"... and {len(rows) - MAX_RACE_ROWS - 1} more"
    return [*columns(rows[: MAX_RACE_ROWS + 1], align), rest]


def _comparisons(summary: Summary, terms: Terms) -> list[str]:
    head, *rows = comparison_cells(summary, terms)
    rows = [row for row in rows if terms.format != "race" or row[0] == terms.winner]
    title = f"Less the baseline, {terms.baseline}, on the same deals:"
    return [title, *columns([head, *rows], "<>><>")] if rows else []


def deeds(faults: Counter[str]) -> str:
    times = {1: "once", 2: "twice"}
    kinds = faults.most_common()
    return ", and ".join(f"{KINDS[kind][0]} {times.get(n) or f'{n:,} times'}" for kind, n in kinds)


def fault_lines(summary: Summary, terms: Terms) -> list[str]:
    lines, out = [], summary.faults.disqualified
    for bot in [*summary.standings["bot"], *terms.bots[terms.candidates :]]:
        ruling = f" It is disqualified: {out[bot]}." if bot in out else ""
        lines += [f"{bot} {deeds(summary.faults.of(bot))}.{ruling}"] * bool(summary.faults.of(bot))
    skipped = f"Skipped, since they do not load: {', '.join(terms.skipped)}. See manifest.json."
    if not lines:
        return [skipped] * bool(terms.skipped)
    if len(lines) > MAX_FAULTY_BOTS:
        lines[MAX_FAULTY_BOTS:] = [
            f"{counted(len(lines) - MAX_FAULTY_BOTS, 'more bot')} had faults."
        ]
    if out and len(terms.bots) - len(out) > 1:
        lines.append("No table with a disqualified bot counts toward the others' results.")
    lines.append("The faults, with their hands and tracebacks, are in incidents.parquet.")
    return lines + [skipped] * bool(terms.skipped)


def matchup_title(terms: Terms, seats: int) -> str:
    meeting = "in events with" if terms.entrants else "at tables with"
    meeting = "against" if (terms.entrants or seats) == 2 else meeting
    return f"Each row's {terms.rate_unit} {meeting} each column"


def _grid(summary: Summary, terms: Terms, seats: int) -> list[str]:
    names = summary.matchups["bot"].unique(maintain_order=True).to_list()
    others = summary.matchups["opponent"].unique(maintain_order=True).to_list()
    others = sorted(others) if terms.field_size else names
    # With one line-up for each bot, the grid would only repeat the standings.
    is_telling = terms.matchups > (terms.candidates if terms.field_size else 1)
    is_telling |= 0 < terms.entrants < len(terms.bots)
    if (
        not is_telling
        or len(others) < 3 - bool(terms.field_size)
        or max(len(names), len(others)) > MAX_GRID_BOTS
    ):
        return []
    cells = {
        (row["bot"], row["opponent"]): signed(row["rate"])
        + ("?" if row["verdict"] == "undecided" else " ")
        for row in summary.matchups.iter_rows(named=True)
    }
    rows = [["", *(f"{name} " for name in others)]]
    rows += [[bot, *(cells.get((bot, other), "") for other in others)] for bot in names]
    title = matchup_title(terms, seats)
    if any(cell.endswith("?") for cell in cells.values()):
        title += " (? marks a result that may be luck)"
    return [title + ":", *columns(rows, "<" + ">" * len(others))]


def _gap_line(gap: Gap, terms: Terms) -> str:
    pair = f"{gap.ahead} and {gap.behind}"
    if not math.isfinite(gap.margin):
        cause = f"too few {terms.counts}, or too few that they play differently"
        return f"{pair} cannot be told apart: {cause}."
    unit = "points of ROI" if terms.entrants else terms.rate_unit
    size = f"the gap is {abs(gap.difference):,.1f} {unit}, give or take {gap.margin:,.1f}"
    if abs(gap.difference) + gap.margin < terms.margin:
        return f"{pair} are equivalent within stop.margin: {size}."
    return f"{pair} cannot be told apart: {size}."


def _race_lines(summary: Summary, terms: Terms) -> list[str]:
    best = summary.standings.row(0, named=True)
    if terms.winner != best["bot"] or best["disqualified"]:
        return ["The race has not picked a winner."]
    lines = [
        f"{terms.winner} wins{', and is the baseline' * (terms.winner == terms.baseline)}.",
        f"Its rate is from {counted(best['hands'], 'fresh hand')}, played after it was picked.",
        "The others are in the order that they lasted, with their rates until they were dropped.",
    ]
    if terms.cut:
        lines.append(
            f"{terms.cut} of them went for lack of hands, and were not shown to be worse. "
            "For a surer pick, raise hands or stop.margin."
        )
    return lines


def findings(summary: Summary, terms: Terms) -> list[str]:
    """What can be said of the standings, in sentences."""
    rated = len(summary.standings.filter(pl.col("hands") > 0, ~pl.col("disqualified")))
    lines = []
    if terms.format == "race":
        lines = _race_lines(summary, terms)
    elif rated > 1 and summary.comparisons.is_empty():
        lines = [_gap_line(gap, terms) for gap in summary.too_close[:MAX_CLOSE_PAIRS]]
        if (more := len(summary.too_close) - MAX_CLOSE_PAIRS) > 0:
            lines.append(f"{counted(more, 'other pair')} cannot be told apart either.")
        lines = lines or ["Every gap in the standings is too wide to be luck."]
    if summary.yardstick is not None and terms.format != "race":
        lines.append(
            "They stopped at different times, so they are ranked on the deals that they share."
        )
    if summary.alike and terms.format != "race":
        some = ", ".join(summary.alike[:MAX_CLOSE_PAIRS]) + ", ..." * (
            len(summary.alike) > MAX_CLOSE_PAIRS
        )
        lines.append(
            f"{some} came out as {terms.baseline} did on all deals or nearly all: "
            "too few differ for a verdict."
        )
    has_no_interval = rated and summary.standings["ci_low"].is_infinite().all()
    if has_no_interval and terms.entrants and terms.match_hands > 1:
        lines.append(
            f"An interval takes {FEWEST_BLOCKS} draws for seats or more, each played as "
            f"{terms.match_hands} events. Raise format.events."
        )
    elif has_no_interval and terms.match_hands > LONG_MATCH:
        lines.append(
            f"An interval takes {FEWEST_BLOCKS} matches of {terms.match_hands:,} hands. "
            "Raise hands, or lower match_length."
        )
    if terms.format == "ring":
        hands = summary.standings.filter(~pl.col("disqualified"))["bot", "hands"].rows()
        most = max((count for _, count in hands), default=0)
        lines += [
            f"{bot} was dealt under half the hands of another bot, and is rated on those alone."
            for bot, count in hands
            if 0 < 2 * count < most
        ]
    lines += [f"A cycle: {' beats '.join([*cycle, cycle[0]])}." for cycle in summary.cycles]
    if terms.luck and rated:
        lines.append("Rates have the luck of the cards taken out. Chips are the real count.")
    return lines


def results(outcome: Outcome, seats: int, go_on: str) -> str:
    """`go_on` is the command that would finish the run."""
    manifest, summary = outcome.manifest, outcome.summary
    faults = fault_lines(summary, manifest)
    sections = [["No block has been played by every matchup yet."]]
    if summary.standings["hands"].sum() or faults or manifest.status == "complete":
        sections = [_standings(summary, manifest), _grid(summary, manifest, seats)]
        sections.append(_small_table("The spread of finishes, by place", finish_cells(summary)))
        sections.append(_small_table(game_title(manifest), game_cells(summary, manifest)))
    sections += [_comparisons(summary, manifest), findings(summary, manifest), faults]
    played = f"{counted(manifest.hands_played, 'hand')} in {manifest.play_seconds:.1f} s"
    state = {"interrupted": "Interrupted after ", "failed": "Failed after ", "running": "So far "}
    ending = [f"{state.get(manifest.status, '')}{played}, digest {(manifest.digest or '')[:16]}"]
    ending.append(f"Saved in {outcome.folder}, with charts in report.html")
    if manifest.status == "complete" and manifest.unanswered:
        short = f"{counted(manifest.unanswered, 'matchup')} ran out of hands before stop was met"
        short = "The events ran out before stop was met" if manifest.entrants else short
        ending.append(f"{short}. To go on: {go_on} {manifest.length_key}=MORE")
    if manifest.status != "complete":
        ending.append(
            f"{'If it has stopped' if manifest.status == 'running' else 'To go on'}: {go_on}"
        )
    return "\n\n".join("\n".join(lines) for lines in [*sections, ending] if lines)
