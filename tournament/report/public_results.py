"""A run's results, made again from those facts alone that anyone may know.

Every field is named here, so one that is added elsewhere stays private until it is added here too.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from itertools import count
from typing import Any

import polars as pl

from tournament.bots.roster import IN_FIELD
from tournament.records.incidents import DISQUALIFIED, Incident
from tournament.stats.faults import Faults
from tournament.stats.tables.standings import Summary
from tournament.store.manifest import Manifest

# A result with the luck taken out follows from hidden cards too, so none is told of fewer hands.
FEWEST_HANDS = 100
_OPEN_FACTS = (
    *("matchups", "unit", "unit_chips", "format", "field_size", "match_size", "shares_deals"),
    *("luck", "precision", "decided", "margin", "games", "entrants", "seats", "prizes"),
    *("status", "hands_played", "units_a_bet", "estimator", "asks_fitted", "not_fitted"),
    *("started", "hands_added"),
)
_NAME_COLUMNS = ("bot", "opponent", "baseline", "rival")


def public_names(summary: Summary, config: Mapping[str, Any]) -> dict[str, str]:
    """A name for each bot. A grid's bots are named by their settings, so they get numbers."""
    entries = [item for key in ("bots", "field") for item in (config.get(key) or {}).items()]
    names = {name: name for name, entry in entries if "grid" not in entry}
    families = sorted((name for name, entry in entries if "grid" in entry), key=len, reverse=True)
    taken, numbers = set(names), {family: count(1) for family in [*families, "bot"]}
    # They are numbered by rank, since the grid's own order would tell of the values.
    for bot in [*summary.standings["bot"], *summary.info.bots]:
        if bot not in names and (name := bot.removesuffix(IN_FIELD)) not in names:
            family = next((each for each in families if name.startswith(f"{each}(")), "bot")
            free = (f"{family} #{number}" for number in numbers[family])
            names[name] = next(each for each in free if each not in taken)
    for bot in summary.info.bots:
        if bot not in names:
            names[bot] = names[bot.removesuffix(IN_FIELD)] + IN_FIELD
    return names


def renamed(table: pl.DataFrame, names: dict[str, str]) -> pl.DataFrame:
    columns = [pl.col(name).cast(pl.String) for name in _NAME_COLUMNS if name in table]
    return table.with_columns(each.replace_strict(names, default="") for each in columns)


def _counted_faults(summary: Summary, names: dict[str, str]) -> Faults:
    """How many there were of each kind, with no message."""
    faults = Faults()
    for bot in summary.info.bots:
        kinds: Counter[str] = summary.faults.of(bot)
        for kind, times in kinds.items():
            faults.add(Incident(names[bot], kind, 0, 0, count=times))
        if bot in summary.faults.disqualified:
            faults.add(Incident(names[bot], DISQUALIFIED, 0, 0, message="it had too many faults"))
        faults.hands[names[bot]] = summary.faults.hands.get(bot, 0)
    return faults


def _coarse(timeline: pl.DataFrame) -> pl.DataFrame:
    hands = pl.col("hands")
    stretch = (hands.max() - hands) // FEWEST_HANDS
    is_kept = stretch.is_last_distinct() & ((hands >= FEWEST_HANDS) | (hands == hands.max()))
    return timeline.filter(is_kept.over("bot") | (hands == 0))


def public_results(
    summary: Summary, manifest: Manifest, names: dict[str, str]
) -> tuple[Summary, Manifest]:
    def name(bot: str | None) -> str | None:
        return bot and names[bot]

    rulings = summary.ranking.rulings
    info = Manifest(
        bots=[names[bot] for bot in manifest.bots],
        baseline=name(manifest.baseline),
        rulings=replace(rulings, winner=name(rulings.winner)),
        **{fact: getattr(manifest, fact) for fact in _OPEN_FACTS},
    )
    public = Summary(
        standings=renamed(summary.standings, names),
        matchups=renamed(summary.matchups, names),
        comparisons=renamed(summary.comparisons, names),
        play=renamed(summary.play, names),
        positions=renamed(summary.positions, names),
        games=renamed(summary.games, names),
        finishes=renamed(summary.finishes, names),
        timeline=renamed(_coarse(summary.timeline), names),
        worth=renamed(summary.worth, names),
        open_verdicts=renamed(summary.open_verdicts, names),
        leads=renamed(summary.leads, names),
        too_close=summary.too_close.with_columns(pl.col("ahead", "behind").replace(names)),
        cycles=[[names[bot] for bot in cycle] for cycle in summary.cycles],
        yardstick=name(summary.yardstick),
        unmeasured=[names[bot] for bot in summary.unmeasured],
        alike=[names[bot] for bot in summary.alike],
        faults=_counted_faults(summary, names),
        ranking=info.ranking,
        ledger=summary.ledger,  # For the places of events, which go by the bots' numbers.
        block_sums=summary.block_sums,
    )
    return public, info
