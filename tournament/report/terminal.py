"""A run's results as plain text."""

import shlex

import polars as pl

from tournament.records.run_info import RunInfo
from tournament.records.words import counted
from tournament.report import cells
from tournament.report.cells import columns
from tournament.report.findings import fault_lines, findings
from tournament.report.hands_worth import next_length, saving_lines
from tournament.report.leaks import spot_lines
from tournament.report.partings import parting_lines
from tournament.stats.tables.decision_times import decision_times
from tournament.stats.tables.standings import Summary
from tournament.store.outcome import Outcome
from tournament.store.pending import PENDING

MAX_GRID_BOTS = 10
MAX_SLOW_BOTS = 5
# A bot's time is worth printing from this mean, if all its decisions took a while,
SLOW_MEAN_SECONDS, SLOW_TOTAL_SECONDS = 0.001, 0.25
SLOW_DECISION_SECONDS = 1.0  # or if one decision took this long.


def _small_table(title: str, rows: list[list[str]]) -> list[str]:
    if not 1 < len(rows) <= MAX_GRID_BOTS + 1:
        return []
    return [f"{title}:", *columns(rows, "<" + ">" * (len(rows[0]) - 1))]


def _standings(summary: Summary, info: RunInfo) -> list[str]:
    rows = cells.standings_cells(summary, info)
    align = "><" + ">" * (len(rows[0]) - 2)
    most = summary.ranking.rows_shown
    if most is None or len(rows) <= most + 2:
        return [*columns(rows, align), *cells.legend(rows[0])]
    rest = f"... and {len(rows) - most - 1} more"
    return [*columns(rows[: most + 1], align), rest]


def _comparisons(summary: Summary, info: RunInfo) -> list[str]:
    head, *rows = cells.comparison_cells(summary, info)
    rows = [row for row in rows if summary.ranking.contenders([row[0]])]
    title = f"Less the baseline, {info.baseline}, {info.paired_on}:"
    return [title, *columns([head, *rows], "<>><".ljust(len(head), ">"))] if rows else []


def _grid(summary: Summary, info: RunInfo) -> list[str]:
    names = summary.matchups["bot"].unique(maintain_order=True).to_list()
    others = summary.matchups["opponent"].unique(maintain_order=True).to_list()
    others = sorted(others) if info.format.has_field else names
    if not cells.matchups_say_more(summary, info) or max(len(names), len(others)) > MAX_GRID_BOTS:
        return []
    rates = {
        (row["bot"], row["opponent"]): cells.signed(row["rate"])
        + ("?" if row["verdict"] == "undecided" else " ")
        for row in summary.matchups.iter_rows(named=True)
    }
    rows = [["", *(f"{name} " for name in others)]]
    rows += [[bot, *(rates.get((bot, other), "") for other in others)] for bot in names]
    title = cells.matchup_title(info)
    if any(cell.endswith("?") for cell in rates.values()):
        title += " (? marks a result that may be luck)"
    return [title + ":", *columns(rows, "<" + ">" * len(others))]


def _slow_bots(outcome: Outcome) -> list[str]:
    mean = pl.col("mean_seconds")
    is_slow = (mean >= SLOW_MEAN_SECONDS) & (mean * pl.col("decisions") >= SLOW_TOTAL_SECONDS)
    is_slow |= pl.col("slowest_seconds") >= SLOW_DECISION_SECONDS
    slow = decision_times(outcome.summary).filter(is_slow)
    lines = _small_table("Time a decision", cells.time_cells(slow.head(MAX_SLOW_BOTS)))
    if len(slow) > MAX_SLOW_BOTS:
        lines.append(f"... and {len(slow) - MAX_SLOW_BOTS} more, in decision_times.parquet")
    return lines + saving_lines(outcome.summary, outcome.manifest) if lines else []


def _unfinished(outcome: Outcome) -> list[str]:
    """What becomes of the play that no result counts yet."""
    if outcome.manifest.waiting:
        return ["The answers in unfinished blocks are saved too, and will not be asked for again."]
    if (outcome.place / PENDING).exists():
        return ["Finished seatings of other blocks are saved too. Those in play will start again."]
    return []


def _with_length(command: str, key: str, length: int | None) -> str:
    words = [word for word in shlex.split(command) if not word.startswith(f"{key}=")]
    return shlex.join([*words, f"{key}={length:_}" if length else f"{key}=MORE"])


def results(outcome: Outcome, go_on: str, has_report: bool = True) -> str:
    """All that is printed when a run ends. `go_on` is the command that would finish it."""
    manifest, summary = outcome.manifest, outcome.summary
    faults = fault_lines(summary, manifest)
    sections = [["No block has been played by every matchup yet."]]
    if summary.standings["hands"].sum() or faults or manifest.status == "complete":
        sections = [_standings(summary, manifest), _grid(summary, manifest)]
        finishes, games = cells.finish_cells(summary), cells.game_cells(summary, manifest)
        sections.append(_small_table("The spread of finishes, by place", finishes))
        sections.append(_small_table(cells.game_title(manifest), games))
    sections += [_comparisons(summary, manifest), findings(summary, manifest), faults]
    sections += [parting_lines(summary, manifest), spot_lines(summary, manifest)]
    sections.append(_slow_bots(outcome))
    played = f"{counted(manifest.hands_played, 'hand')} in {manifest.play_seconds:.1f} s"
    state = {"interrupted": "Interrupted after ", "failed": "Failed after ", "running": "So far "}
    ending = [f"{state.get(manifest.status, '')}{played}, digest {(manifest.digest or '')[:16]}"]
    charts = ", with charts in report.html" if has_report else ""
    ending.append(f"Saved in {outcome.folder}{charts}")
    length = next_length(summary)
    longer = _with_length(go_on, manifest.length_key, length)
    if manifest.status == "complete" and (unanswered := manifest.rulings.unanswered):
        short = f"{counted(unanswered, 'matchup')} ran out of hands before stop was met"
        if manifest.format.has_events:
            short = "The events ran out before stop was met"
        ending.append(f"{short}. To go on: {longer}")
        is_open = summary.comparisons.is_empty() or "undecided" in summary.comparisons["verdict"]
        if manifest.decided and not manifest.margin and is_open:
            ending.append("Bots that are level are decided only with a stop.margin.")
    elif manifest.status == "complete" and length:
        ending.append(f"To play more: {longer}")
    if manifest.status != "complete":
        when = "If it has stopped" if manifest.status == "running" else "To go on"
        ending += [*_unfinished(outcome), f"{when}: {go_on}"]
    return "\n\n".join("\n".join(lines) for lines in [*sections, ending] if lines)
