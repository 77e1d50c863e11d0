"""What a run was asked, answered in a few sentences: who won, by how much, and how surely."""

import math
from collections import Counter
from dataclasses import dataclass

import polars as pl

from tournament.formats.registry import format_of
from tournament.records.run_info import RunInfo
from tournament.records.words import counted
from tournament.report.cells import Row, interval, signed
from tournament.report.findings import too_few
from tournament.stats.tables.standings import Gap, Summary
from tournament.store.manifest import Manifest

MAX_NAMES = 5
_VERDICTS = {
    "better": "is better than",
    "worse": "is worse than",
    "equivalent": "is equivalent to",
    "undecided": "cannot be told apart from",
}


@dataclass(frozen=True)
class Answer:
    """The top of a report."""

    headline: str
    lines: list[str]


def gap_unit(info: RunInfo) -> str:
    return "points of ROI" if info.format.rates_prizes else info.rate_unit


def _some(names: list[str]) -> str:
    more = len(names) - MAX_NAMES
    return ", ".join(names[:MAX_NAMES]) + (f" and {more:,} more" if more > 0 else "")


def _with_interval(figure: str, row: Row, info: RunInfo) -> str:
    if math.isfinite(row["ci_low"]):
        return f"{figure} (95% interval {interval(row)})"
    return f"{figure} (too few {info.counts} for an interval)"


def _rate_line(row: Row, info: RunInfo) -> str:
    if info.format.rates_prizes:
        rate = _with_interval(f"{signed(row['rate'])}%", row, info)
        return f"The return on the buy-ins of {row['bot']} is {rate}."
    rate = _with_interval(f"{signed(row['rate'])} {info.rate_unit}", row, info)
    against = " against the field" if info.format.has_field else ""
    return f"The rate of {row['bot']}{against} is {rate}, over {counted(row['hands'], 'hand')}."


def _close_gap(summary: Summary, first: Row, second: Row) -> Gap | None:
    """The gap between two bots, if it may be luck."""
    found = summary.too_close.filter(ahead=first["bot"], behind=second["bot"])
    return Gap(*found.row(0)) if len(found) else None


def _lead_lines(summary: Summary, info: RunInfo, rated: list[Row]) -> list[str]:
    """How far the first is ahead, and whether that may be luck."""
    first, second = rated[:2]
    gap, lines = _close_gap(summary, first, second), []
    if gap and not math.isfinite(gap.margin):
        return [f"{gap.ahead} and {gap.behind} cannot be told apart: {too_few(info)}."]
    if len(info.bots) > 2:  # Between two, the gap is only the rate over again, doubled.
        table = summary.standings if summary.yardstick is None else summary.leads
        rates = dict(table["bot", "rate"].rows())
        lead = gap.difference if gap else rates[first["bot"]] - rates[second["bot"]]
        doubt = f", give or take {gap.margin:,.1f}" if gap else ""
        lines.append(
            f"The lead of {first['bot']} over {second['bot']}, the second, is {lead:,.1f} "
            f"{gap_unit(info)}{doubt}."
        )
    if first["worst_rank"] == 1:
        lines.append("Its lead is too wide to be luck, at 95% confidence.")
    elif rivals := summary.too_close.filter(ahead=first["bot"])["behind"].to_list():
        lines.append(f"Its lead over {_some(rivals)} may be luck.")
    return lines


def _alone(first: Row, info: RunInfo) -> str:
    name = first["bot"]
    if not info.format.has_field:
        return f"{name} {'is the only bot with a rate' if info.bots[1:] else 'played only itself'}"
    if first["ci_low"] <= 0 <= first["ci_high"]:
        return f"It is not clear whether {name} beats the field"
    return f"{name} {'beats' if first['rate'] > 0 else 'loses to'} the field"


def _within_margin(summary: Summary, info: RunInfo, gap: Gap) -> str | None:
    """What is surely too small to matter, between the only two bots. `stop` looks at the second."""
    if abs(gap.difference) + gap.margin < info.margin:
        return "Their gap"
    is_level = set(summary.matchups["verdict"]) == {"equivalent"} and not info.format.has_field
    return "What either wins from the other" if is_level else None


def _between_all(summary: Summary, info: RunInfo, rated: list[Row]) -> Answer:
    first, is_pair = rated[0], len(rated) == 2
    name, lines = first["bot"], [_rate_line(first, info)]
    if len(rated) == 1:
        return Answer(_alone(first, info), lines)
    gap = _close_gap(summary, first, rated[1])
    if is_pair and gap and (size := _within_margin(summary, info, gap)):
        within = f"{size} is under {info.margin:g} {gap_unit(info)}, at 95% confidence."
        return Answer(f"{name} and {gap.behind} are equivalent", [*lines, within])
    lines += _lead_lines(summary, info, rated)
    if info.seats == 2 and not info.format.has_events:
        beaten = summary.matchups.filter(bot=name, verdict="worse")["opponent"].to_list()
        lines += [f"Head to head, it loses to {_some(beaten)}."] if beaten else []
    if first["worst_rank"] > 1:
        return Answer(f"No clear winner: {name} is ahead, but that may be luck", lines)
    if is_pair and not info.format.has_field:
        return Answer(f"{name} beats {rated[1]['bot']}", lines)
    return Answer(f"{name} wins", lines)


def _difference_line(row: Row, info: RunInfo) -> str:
    size = _with_interval(f"{signed(row['difference'])} {gap_unit(info)}", row, info)
    sureness = "It may be luck."
    if row["verdict"] != "undecided":
        sureness = f"The verdict, {row['verdict']}, holds at 95% confidence."
    elif row["ci_low"] > 0 or row["ci_high"] < 0:
        sureness = "It may still be luck, since a verdict allows for the number of bots."
    return (
        f"{row['bot']} less the baseline, {info.paired_on}, is {size}. "
        f"That is a difference between two rates, and not a rate. {sureness}"
    )


def _against_baseline(summary: Summary, info: RunInfo, rated: list[Row]) -> Answer:
    table, baseline = summary.comparisons, f"the baseline, {info.baseline}"
    best = table.row(0, named=True)
    lines = [_difference_line(best, info)]
    lines += [_rate_line(row, info) for row in rated if row["bot"] in (best["bot"], info.baseline)]
    if len(table) == 1:
        return Answer(f"{best['bot']} {_VERDICTS[best['verdict']]} {baseline}", lines)
    counts = Counter(table["verdict"])
    tally = ", ".join(f"{counts[word]:,} {word}" for word in _VERDICTS if counts[word])
    lines.insert(0, f"The verdicts against the baseline: {tally}.")
    lines += _lead_lines(summary, info, rated)
    better = table.filter(verdict="better")["bot"]
    if len(better) > 1:
        headline = f"{len(better):,} bots are better than {baseline}. First is {best['bot']}"
    elif len(better):
        headline = f"{better[0]} is better than {baseline}"
    elif counts["worse"] == len(table):
        headline = f"Every other bot is worse than {baseline}"
    else:
        headline = f"No bot is shown to be better than {baseline}"
    return Answer(headline, lines)


def _of_race(summary: Summary, info: RunInfo, rated: list[Row]) -> Answer:
    first = rated[0]
    verdict, *reasons = format_of(info).conclusion(summary, info)
    if first["bot"] != summary.ranking.rulings.winner:
        return Answer(verdict.removesuffix("."), reasons or [_rate_line(first, info)])
    lines = [
        f"It is the last left of {info.candidates:,} candidates, as those that trailed were "
        "dropped. One of those may show a higher rate, from other deals.",
        " ".join([_rate_line(first, info), *reasons]),
    ]
    headline = f"{first['bot']} wins the race"
    if first["bot"] == info.baseline:
        headline += ", and is the baseline"
    for row in summary.comparisons.filter(bot=first["bot"]).iter_rows(named=True):
        joint = "and" if row["verdict"] == "better" else "but"
        headline += f", {joint} {_VERDICTS[row['verdict']]} the baseline, {info.baseline}"
        lines.append(_difference_line(row, info))
    # Among many candidates, the baseline's row may be far down the standings.
    lines += [
        f"The baseline, {row['bot']}, is ranked {row['rank']:,} of {info.candidates:,}."
        for row in rated[1:]
        if row["bot"] == info.baseline
    ]
    return Answer(headline, lines)


def _doubts(summary: Summary, info: Manifest) -> list[str]:
    """What a reader should know before trusting the answer."""
    lines, out = [], summary.faults.disqualified
    if info.status != "complete":
        state = "was still playing" if info.status == "running" else "stopped before its end"
        lines.append(f"The run {state}, so these are the results so far.")
    if out:
        lines.append(f"Disqualified: {_some(list(out))}.")
    if faulty := [bot for bot in info.bots if bot not in out and summary.faults.of(bot)]:
        lines.append(f"These had faults, which count in their results: {_some(faulty)}.")
    return lines


def answer(summary: Summary, info: Manifest) -> Answer:
    has_rate = (pl.col("hands") > 0) & ~pl.col("disqualified") & pl.col("rate").is_not_null()
    rated = summary.standings.filter(has_rate).rows(named=True)
    if not rated:
        found = Answer("No bot has a rate", [])
    elif info.format.drops_bots:
        found = _of_race(summary, info, rated)
    elif summary.comparisons.is_empty():
        found = _between_all(summary, info, rated)
    else:
        found = _against_baseline(summary, info, rated)
    return Answer(found.headline, found.lines + _doubts(summary, info))


def marks(summary: Summary, info: RunInfo) -> dict[str, str]:
    """A word or two for those bots that have a part of their own."""
    parts = {"winner": summary.ranking.rulings.winner, "baseline": info.baseline}
    return {
        bot: ", ".join(part for part in parts if parts[part] == bot)
        for bot in parts.values()
        if bot is not None
    }
