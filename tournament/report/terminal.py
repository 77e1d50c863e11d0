"""A run's results as plain text."""

import math
import unicodedata
from collections import Counter
from collections.abc import Sequence

import polars as pl

from engine_ext.bindings.game import Game
from tournament.bots.incidents import KINDS
from tournament.execute.conduct import Outcome
from tournament.execute.plan import Plan
from tournament.stats.standings import Summary

MAX_GRID_BOTS = 10
MAX_CLOSE_PAIRS = 10
MAX_FAULTY_BOTS = 20

_LIMIT_WORDS = {"fixed": "fixed-limit", "spread": "spread-limit", "pot": "pot-limit"}


def _width(text: str) -> int:
    marks = sum(map(bool, map(unicodedata.combining, text)))
    return len(text) - marks + sum(unicodedata.east_asian_width(c) in "WF" for c in text)


def columns(rows: Sequence[Sequence[str]], align: str) -> list[str]:
    """Lines of aligned cells. `align` has `<` or `>` for each column."""
    widths = [max(_width(row[index]) for row in rows) for index in range(len(align))]

    def padded(cell: str, width: int, side: str) -> str:
        gap = " " * (width - _width(cell))
        return cell + gap if side == "<" else gap + cell

    return ["  ".join(map(padded, row, widths, align)).rstrip() for row in rows]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def table_words(game: Game, stacks: Sequence[int]) -> str:
    stakes, seats = game.stakes, f"{len(stacks)} seats"
    if not stakes.small_bet:
        return f"{game.variant.name}, {seats}"
    parts = [f"{_LIMIT_WORDS.get(stakes.limit, 'no-limit')} {game.variant.name}", seats]
    if stakes.blinds:
        blinds = "/".join(map(str, stakes.blinds))
        parts.append(f"{'blinds' if len(stakes.blinds) > 1 else 'button blind'} {blinds}")
    if stakes.ante:
        parts.append(f"{'big-blind ' * stakes.big_blind_ante}ante {stakes.ante}")
    if stakes.bring_in:
        parts.append(f"bring-in {stakes.bring_in}")
    if stakes.limit == "fixed":
        parts.append(f"bets {stakes.small_bet}/{stakes.big_bet}")
    if stakes.limit == "spread":
        parts.append(f"bets {stakes.small_bet}-{stakes.max_bet}")
    parts.append("stacks " + "/".join(map(str, stacks if len(set(stacks)) > 1 else stacks[:1])))
    return ", ".join(parts)


def heading(plan: Plan) -> str:
    job = plan.job
    size = f"{counted(job.format.matchups, 'matchup')} of {counted(job.blocks.hands, 'hand')}"
    if job.format.is_sampled:
        size += f", sampled from {job.format.possible:,} line-ups"
    table = f"{table_words(job.game, job.stacks)}, seed {plan.config.seed}"
    return f"{table}\n{counted(len(job.bots), 'bot')}, {size}"


def _standings(summary: Summary, unit: str) -> list[str]:
    rows = [["rank", "bot", unit, "95% interval", "hands", "chips", "faults"]]
    for row in summary.standings.iter_rows(named=True):
        rate = "" if row["rate"] is None else f"{row['rate']:+,.1f}"
        if row["disqualified"]:
            interval = "disqualified"
        elif math.isfinite(row["ci_low"]):
            interval = f"{row['ci_low']:+,.1f} to {row['ci_high']:+,.1f}"
        else:
            interval = "too few hands"
        counts = f"{row['hands']:,}", f"{row['chips']:+,}", f"{row['faults']:,}"
        rows.append([str(row["rank"]), row["bot"], rate, interval, *counts])
    return columns(rows, "><>>>>" + ">" * bool(summary.standings["faults"].sum()))


def deeds(faults: Counter[str]) -> str:
    times = {1: "once", 2: "twice"}
    kinds = faults.most_common()
    return ", and ".join(f"{KINDS[kind][0]} {times.get(n) or f'{n:,} times'}" for kind, n in kinds)


def _faults(summary: Summary) -> list[str]:
    lines, out = [], summary.faults.disqualified
    for bot in summary.standings.filter(pl.col("faults") > 0)["bot"]:
        ruling = f" It is disqualified: {out[bot]}." if bot in out else ""
        lines.append(f"{bot} {deeds(summary.faults.of(bot))}.{ruling}")
    if len(lines) > MAX_FAULTY_BOTS:
        lines[MAX_FAULTY_BOTS:] = [
            f"{counted(len(lines) - MAX_FAULTY_BOTS, 'more bot')} had faults."
        ]
    if out and len(summary.standings) - len(out) > 1:
        lines.append("No table with a disqualified bot counts toward the others' results.")
    return [*lines, "The faults, with their hands and tracebacks, are in incidents.parquet."]


def _grid(summary: Summary, unit: str, seats: int) -> list[str]:
    names = summary.standings.filter(pl.col("hands") > 0)["bot"].to_list()
    cells = {
        (row["bot"], row["opponent"]): f"{row['rate']:+,.1f}"
        + ("?" if row["ci_low"] <= 0 <= row["ci_high"] else " ")
        for row in summary.matchups.iter_rows(named=True)
    }
    rows = [["", *(f"{name} " for name in names)]]
    rows += [[bot, *(cells.get((bot, other), "") for other in names)] for bot in names]
    meeting = "against" if seats == 2 else "at tables with"
    title = f"Each row's {unit} {meeting} each column"
    if any(cell.endswith("?") for cell in cells.values()):
        title += " (? marks a result that may be luck)"
    return [title + ":", *columns(rows, "<" + ">" * len(names))]


def _verdicts(summary: Summary, unit: str) -> list[str]:
    if not summary.too_close:
        return ["Every gap in the standings is wider than its 95% interval."]
    if not math.isfinite(summary.too_close[0].margin):
        return ["The bots cannot be told apart: there are too few hands for an interval."]
    lines = [
        f"{gap.ahead} and {gap.behind} cannot be told apart: the gap is "
        f"{gap.difference:,.1f} {unit}, give or take {gap.margin:,.1f}."
        for gap in summary.too_close[:MAX_CLOSE_PAIRS]
    ]
    if len(summary.too_close) > MAX_CLOSE_PAIRS:
        lines.append(f"Nor can {counted(len(summary.too_close) - MAX_CLOSE_PAIRS, 'other pair')}.")
    return lines


def results(outcome: Outcome, seats: int, go_on: str) -> str:
    """`go_on` is the command that would finish the run."""
    manifest, summary = outcome.manifest, outcome.summary
    unit = {"big blinds": "bb", "small bets": "sb"}.get(manifest.unit, manifest.unit) + "/100"
    rated = len(summary.standings.filter(pl.col("hands") > 0, ~pl.col("disqualified")))
    has_faults = summary.standings["faults"].sum() > 0
    sections = [["No block has been played by every matchup yet."]]
    if rated or has_faults:
        sections = [_standings(summary, unit)]
    # With one line-up, the grid would only repeat the standings.
    if 2 < rated <= MAX_GRID_BOTS and manifest.matchups > 1:
        sections.append(_grid(summary, unit, seats))
    if rated > 1:
        sections.append(_verdicts(summary, unit))
    if has_faults:
        sections.append(_faults(summary))
    played = f"{counted(manifest.hands_played, 'hand')} in {manifest.play_seconds:.1f} s"
    state = {"interrupted": "Interrupted after ", "failed": "Failed after ", "running": "So far "}
    ending = [f"{state.get(manifest.status, '')}{played}, digest {(manifest.digest or '')[:16]}"]
    ending.append(f"Saved in {outcome.folder}")
    if manifest.status != "complete":
        ending.append(
            f"{'If it has stopped' if manifest.status == 'running' else 'To go on'}: {go_on}"
        )
    return "\n\n".join("\n".join(lines) for lines in [*sections, ending])
