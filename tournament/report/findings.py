"""What can be said of the results and the faults, in sentences."""

import math
from collections import Counter

import polars as pl

from tournament.records.incidents import KINDS
from tournament.records.run_info import RunInfo
from tournament.report.text import counted
from tournament.stats.faults import Faults
from tournament.stats.rates import FEWEST_BLOCKS
from tournament.stats.tables.standings import Gap, Summary

MAX_CLOSE_PAIRS = 10
MAX_FAULTY_BOTS = 20
LONG_MATCH = 500  # Hands.


def deeds(faults: Counter[str]) -> str:
    times = {1: "once", 2: "twice"}
    kinds = faults.most_common()
    return ", and ".join(f"{KINDS[kind][0]} {times.get(n) or f'{n:,} times'}" for kind, n in kinds)


def _fault_line(faults: Faults, bot: str) -> str:
    line = f"{bot} {deeds(faults.of(bot))}"
    if bot in faults.disqualified:
        return f"{line}. It is disqualified: {faults.disqualified[bot]}."
    if hands := faults.hands.get(bot):
        return f"{line}, in {counted(hands, 'hand')}."
    return f"{line}."


def faults_by_bot(faults: Faults, info: RunInfo) -> list[str]:
    """Who failed, the worst first, and what that means for the rates."""
    out = faults.disqualified
    failed = [bot for bot in info.bots if faults.of(bot)]
    failed.sort(key=lambda bot: (bot not in out, -faults.of(bot).total()))
    lines = [_fault_line(faults, bot) for bot in failed]
    if len(lines) > MAX_FAULTY_BOTS:
        lines[MAX_FAULTY_BOTS:] = [
            f"{counted(len(lines) - MAX_FAULTY_BOTS, 'more bot')} had faults."
        ]
    left = [bot for bot in info.bots[: info.candidates] if bot not in out]
    if out and left:
        opponents = info.bots[info.candidates :] if info.field_size else left[1:]
        if any(bot not in out for bot in opponents):
            lines.append("No table with a disqualified bot counts toward the others' results.")
        else:
            lines.append("No opponent is left, so any rate here is against disqualified bots.")
    return lines


def fault_lines(summary: Summary, info: RunInfo) -> list[str]:
    lines = faults_by_bot(summary.faults, info)
    if lines:
        lines.append("The faults, with their hands and tracebacks, are in incidents.parquet.")
    if info.skipped:
        names = ", ".join(info.skipped)
        lines.append(f"Skipped, since they do not load: {names}. See manifest.json.")
    return lines


def _too_few(info: RunInfo) -> str:
    return f"too few {info.counts}, or too few that they play differently"


def _gap_line(gap: Gap, info: RunInfo) -> str:
    pair = f"{gap.ahead} and {gap.behind}"
    if not math.isfinite(gap.margin):
        return f"{pair} cannot be told apart: {_too_few(info)}."
    unit = "points of ROI" if info.entrants else info.rate_unit
    size = f"the gap is {abs(gap.difference):,.1f} {unit}, give or take {gap.margin:,.1f}"
    if abs(gap.difference) + gap.margin < info.margin:
        return f"{pair} are equivalent within stop.margin: {size}."
    return f"{pair} cannot be told apart: {size}."


def _race_lines(summary: Summary, info: RunInfo) -> list[str]:
    best = summary.standings.row(0, named=True)
    if info.winner != best["bot"] or best["disqualified"]:
        return ["The race has not picked a winner."]
    lines = [
        f"{info.winner} wins{', and is the baseline' * (info.winner == info.baseline)}.",
        f"Its rate is from {counted(best['hands'], 'fresh hand')}, played after it was picked.",
        "The others are in the order that they lasted, with their rates until they were dropped.",
    ]
    if info.cut:
        lines.append(
            f"{info.cut} of them went for lack of hands, and were not shown to be worse. "
            "For a surer pick, raise hands or stop.margin."
        )
    return lines


def findings(summary: Summary, info: RunInfo) -> list[str]:
    """What can be said of the standings, in sentences."""
    rated = len(summary.standings.filter(pl.col("hands") > 0, ~pl.col("disqualified")))
    has_no_interval = rated and summary.standings["ci_low"].is_infinite().all()
    lines = []
    if info.format == "race":
        lines = _race_lines(summary, info)
    elif len(info.bots) == 1:
        lines = ["It played only itself. To rate it, add an opponent to bots, such as tight."]
    elif rated > 2 and has_no_interval:
        lines = [f"No bots can be told apart: {_too_few(info)}."]
    elif rated > 1 and summary.comparisons.is_empty():
        lines = [_gap_line(gap, info) for gap in summary.too_close[:MAX_CLOSE_PAIRS]]
        if (more := len(summary.too_close) - MAX_CLOSE_PAIRS) > 0:
            lines.append(f"{counted(more, 'other pair')} cannot be told apart either.")
        lines = lines or ["Every gap in the standings is too wide to be luck."]
    if summary.yardstick is not None and info.format != "race":
        lines.append(
            "They stopped at different times, so they are ranked on the deals that they share."
        )
    if summary.alike and info.format != "race":
        some = ", ".join(summary.alike[:MAX_CLOSE_PAIRS]) + ", ..." * (
            len(summary.alike) > MAX_CLOSE_PAIRS
        )
        lines.append(
            f"{some} came out as {info.baseline} did on all deals or nearly all: "
            "too few differ for a verdict."
        )
    if has_no_interval and info.entrants and info.match_hands > 1:
        lines.append(
            f"An interval takes {FEWEST_BLOCKS} draws for seats or more, each played as "
            f"{info.match_hands} events. Raise format.events."
        )
    elif has_no_interval and info.match_hands > LONG_MATCH:
        lines.append(
            f"An interval takes {FEWEST_BLOCKS} matches of {info.match_hands:,} hands. "
            f"Raise hands to {FEWEST_BLOCKS * info.match_hands:,} or more, or lower match_length."
        )
    if info.format == "ring":
        hands = summary.standings.filter(~pl.col("disqualified"))["bot", "hands"].rows()
        most = max((count for _, count in hands), default=0)
        lines += [
            f"{bot} was dealt under half the hands of another bot, and is rated on those alone."
            for bot, count in hands
            if 0 < 2 * count < most
        ]
    lines += [f"A cycle: {' beats '.join([*cycle, cycle[0]])}." for cycle in summary.cycles]
    lines += [
        f"{bot} played each seating in a fresh process, since {why}."
        for bot, why in info.isolated.items()
    ]
    if info.luck and rated:
        lines.append("Rates have the luck of the cards taken out. Chips are the real count.")
    return lines
