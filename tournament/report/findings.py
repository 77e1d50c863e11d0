"""What can be said of the results and the faults, in sentences."""

import math
from collections import Counter

import polars as pl

from tournament.formats.registry import format_of
from tournament.records.incidents import KINDS
from tournament.records.run_info import RunInfo
from tournament.records.words import counted
from tournament.report.hands_worth import luck_lines, more_hands_lines
from tournament.stats.faults import Faults
from tournament.stats.rates import FEWEST_BLOCKS
from tournament.stats.tables.standings import Gap, Summary
from tournament.store.manifest import Manifest

MAX_CLOSE_PAIRS = 10
MAX_FAULTY_BOTS = 20
LONG_MATCH = 500  # Hands.


def deeds(faults: Counter[str]) -> str:
    times = {1: "once", 2: "twice"}
    kinds = faults.most_common()
    return ", and ".join(f"{KINDS[kind][0]} {times.get(n) or f'{n:,} times'}" for kind, n in kinds)


def fault_line(faults: Faults, bot: str) -> str:
    line = f"{bot} {deeds(faults.of(bot))}"
    if bot in faults.disqualified:
        return f"{line}. It is disqualified: {faults.disqualified[bot]}."
    if hands := faults.hands.get(bot):
        return f"{line}, in {counted(hands, 'hand')}."
    return f"{line}."


def faults_by_bot(faults: Faults, info: RunInfo, most: int = MAX_FAULTY_BOTS) -> list[str]:
    """Who failed, the worst first and up to `most`, and what that means for the rates."""
    out = faults.disqualified
    failed = [bot for bot in info.bots if faults.of(bot)]
    failed.sort(key=lambda bot: (bot not in out, -faults.of(bot).total()))
    lines = [fault_line(faults, bot) for bot in failed[:most]]
    if (more := len(failed) - most) > 0:
        lines.append(f"{counted(more, 'more bot')} had faults.")
    left = [bot for bot in info.bots[: info.candidates] if bot not in out]
    if out and left:
        opponents = info.bots[info.candidates :] if info.format.has_field else left[1:]
        if any(bot not in out for bot in opponents):
            lines.append("No table with a disqualified bot counts toward the others' results.")
        else:
            lines.append("No opponent is left, so any rate here is against disqualified bots.")
    return lines


def fault_lines(summary: Summary, info: RunInfo, most: int = MAX_FAULTY_BOTS) -> list[str]:
    lines = faults_by_bot(summary.faults, info, most)
    if lines:
        lines.append("The faults, with their hands and tracebacks, are in incidents.parquet.")
    if info.skipped:
        names = ", ".join(info.skipped)
        lines.append(f"Skipped, since they do not load: {names}. See manifest.json.")
    return lines


def too_few(info: RunInfo) -> str:
    return f"too few {info.counts}, or too few that they play differently"


def _gap_line(gap: Gap, info: RunInfo) -> str:
    pair = f"{gap.ahead} and {gap.behind}"
    if not math.isfinite(gap.margin):
        return f"{pair} cannot be told apart: {too_few(info)}."
    unit = "points of ROI" if info.format.rates_prizes else info.rate_unit
    size = f"the gap is {abs(gap.difference):,.1f} {unit}, give or take {gap.margin:,.1f}"
    if abs(gap.difference) + gap.margin < info.margin:
        return f"{pair} are equivalent within stop.margin: {size}."
    return f"{pair} cannot be told apart: {size}."


def _gap_lines(summary: Summary, info: RunInfo, rated: int, has_no_interval: bool) -> list[str]:
    """Which bots can be told apart."""
    lines = []
    if len(info.bots) == 1:
        lines = ["It played only itself. To rate it, add an opponent to bots, such as tight."]
    elif rated > 2 and has_no_interval:
        lines = [f"No bots can be told apart: {too_few(info)}."]
    elif rated > 1 and summary.comparisons.is_empty():
        nearest = summary.too_close.head(MAX_CLOSE_PAIRS).iter_rows()
        lines = [_gap_line(Gap(*gap), info) for gap in nearest]
        if (more := len(summary.too_close) - MAX_CLOSE_PAIRS) > 0:
            lines.append(f"{counted(more, 'other pair')} cannot be told apart either.")
        lines = lines or ["Every gap in the standings is too wide to be luck."]
    if summary.yardstick is not None:
        common = "deals" if info.shares_deals else "blocks"
        lines.append(
            f"They stopped at different times, so they are ranked on the {common} that they share."
        )
    if summary.alike:
        some = ", ".join(summary.alike[:MAX_CLOSE_PAIRS])
        if len(summary.alike) > MAX_CLOSE_PAIRS:
            some += ", ..."
        lines.append(
            f"{some} came out as {info.baseline} did on all deals or nearly all: "
            "too few differ for a verdict."
        )
    return lines


def findings(summary: Summary, info: Manifest) -> list[str]:
    """What can be said of the standings, in sentences."""
    rated = len(summary.standings.filter(pl.col("hands") > 0, ~pl.col("disqualified")))
    has_no_interval = rated > 0 and summary.standings["ci_low"].is_infinite().all()
    format = format_of(info)
    lines = format.conclusion(summary, info) or _gap_lines(summary, info, rated, has_no_interval)
    if has_no_interval and info.format.has_events and info.match_size > 1:
        lines.append(
            f"An interval takes {FEWEST_BLOCKS} draws for seats or more, each played as "
            f"{info.match_size} events. Raise format.events."
        )
    elif has_no_interval and info.match_size > LONG_MATCH:
        lines.append(
            f"An interval takes {FEWEST_BLOCKS} matches of {info.match_size:,} hands. "
            f"Raise hands to {FEWEST_BLOCKS * info.match_size:,} or more, or lower match_length."
        )
    if info.status == "complete":
        lines += more_hands_lines(summary, info)
    lines += format.stacks.notes(summary)
    lines += [f"A cycle: {' beats '.join([*cycle, cycle[0]])}." for cycle in summary.cycles]
    lines += [
        f"{bot} played each seating in a fresh process, since {why}."
        for bot, why in info.isolated.items()
    ]
    if rated:
        lines += luck_lines(summary, info)
    return lines
