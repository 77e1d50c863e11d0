"""A run's results as plain text."""

import math
import unicodedata
from collections.abc import Sequence

from engine_ext.bindings.game import Game
from tournament.execute.conduct import Outcome
from tournament.execute.plan import Plan
from tournament.stats.standings import Summary

MAX_GRID_BOTS = 10
MAX_CLOSE_PAIRS = 10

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
    rows = [["rank", "bot", unit, "95% interval", "hands", "chips"]]
    for row in summary.standings.iter_rows(named=True):
        known = math.isfinite(row["ci_low"])
        interval = f"{row['ci_low']:+,.1f} to {row['ci_high']:+,.1f}" if known else "too few hands"
        rate, hands, chips = f"{row['rate']:+,.1f}", f"{row['hands']:,}", f"{row['chips']:+,}"
        rows.append([str(row["rank"]), row["bot"], rate, interval, hands, chips])
    return columns(rows, "><>>>>")


def _grid(summary: Summary, unit: str, seats: int) -> list[str]:
    names = summary.standings["bot"].to_list()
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


def results(plan: Plan, outcome: Outcome) -> str:
    manifest, summary = outcome.manifest, outcome.summary
    unit = {"big blinds": "bb", "small bets": "sb"}.get(manifest.unit, manifest.unit) + "/100"
    if not summary.standings["hands"].sum():
        return f"Interrupted before every matchup had played a block.\nSaved in {outcome.folder}"
    sections = [_standings(summary, unit)]
    # With one line-up, the grid would only repeat the standings.
    if 2 < len(manifest.bots) <= MAX_GRID_BOTS and manifest.matchups > 1:
        sections.append(_grid(summary, unit, len(plan.job.stacks)))
    if len(manifest.bots) > 1:
        sections.append(_verdicts(summary, unit))
    played = f"{counted(manifest.hands_played, 'hand')} in {manifest.play_seconds:.1f} s"
    if manifest.status != "complete":
        played = f"Interrupted after {played}"
    sections.append(
        [f"{played}, digest {(manifest.digest or '')[:16]}", f"Saved in {outcome.folder}"]
    )
    return "\n\n".join("\n".join(lines) for lines in sections)
