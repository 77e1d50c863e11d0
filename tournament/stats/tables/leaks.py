"""Where a bot wins and loses: its chips broken down in several ways, and a tracker's figures.

The rates are of plain chips. The luck that an estimator measures averages zero over all hands, but
not over those with aces, or those that reached a showdown.
"""

from dataclasses import replace
from functools import cache

import numpy as np
import polars as pl

from engine_ext.play.leak_counts import FIRST_OPPONENT, TRACKED, UNCOUNTED, cell_names
from tournament.bots.roster import IN_FIELD
from tournament.records.run_info import RunInfo
from tournament.stats.leak_sums import (
    BLOCKS,
    CHIPS,
    DIFFERING,
    HANDS,
    OTHERS_CHIPS,
    OTHERS_HANDS,
    PRODUCTS,
    LeakSums,
)
from tournament.stats.rates import Counts, Evidence, Floats, interval_columns, unseen_variance
from tournament.stats.totals import RateTotals

BREAKDOWNS = ("starting_hand", "position", "opponent", "street", "pot", "last_bet")
NOT_COUNTED = "not counted"
LEAK_COLUMNS = ["bot", "by", "value", "hands", "rate", "ci_low", "ci_high"]
# A cell's `gap` is its rate less that of the other bots at the same tables in the same cell, or
# for an opponent just its rate. `gap_margin` holds for all of a bot's cells at once.
_SCHEMA = {
    **dict.fromkeys(LEAK_COLUMNS[:3], pl.String),
    "hands": pl.Int64,
    **dict.fromkeys(LEAK_COLUMNS[4:], pl.Float64),
    **dict.fromkeys(["chips", "others_hands"], pl.Int64),
    **dict.fromkeys(["others_rate", "gap", "gap_error", "gap_margin"], pl.Float64),
}


def no_leaks() -> pl.DataFrame:
    return pl.DataFrame(schema=_SCHEMA)


def why_no_leaks(info: RunInfo) -> str | None:
    """A sentence, if the run has no breakdowns."""
    if info.format.rates_prizes:
        return "An event pays for places, and not for chips, so its hands are not broken down."
    if info.leaks is None:
        return "This run was saved by a release that counted no leaks. Run it with leaks=true."
    if not info.leaks:
        return "This run did not count its leaks. Run it again with leaks=true."
    return None


@cache
def _cells(opponents: tuple[str, ...]) -> tuple[Counts, pl.DataFrame]:
    """The cells in the table's order, and the `by` and `value` of each."""
    names = cell_names() | {"opponent": dict(enumerate(opponents, FIRST_OPPONENT))}
    listed = [(by, names[by] | {UNCOUNTED: NOT_COUNTED}) for by in BREAKDOWNS]
    words = {
        "by": [by for by, cells in listed for _ in cells],
        "value": [value for _, cells in listed for value in cells.values()],
    }
    return np.array([cell for _, cells in listed for cell in cells]), pl.DataFrame(words)


def _variance(sums: Floats, weights: list[Floats]) -> Floats:
    """The sum over blocks of the square of this mix of their first totals."""
    return np.asarray(
        sum(
            weights[left] * weights[right] * sums[index] * (1 if left == right else 2)
            for (left, right), index in PRODUCTS.items()
            if right < len(weights)
        )
    )


def _evidence(sums: Floats, whole: Evidence, swing: Floats) -> tuple[Evidence, Evidence]:
    """Of each cell's rate, and of its gap. `whole` is of its bot's rate, and `swing` in chips.

    A cell's few hands may not have met a big pot yet, so each gets the whole run's allowance.
    """
    hands, theirs = sums[HANDS], np.maximum(sums[OTHERS_HANDS], 1)
    mean, their_mean = sums[CHIPS] / hands, sums[OTHERS_CHIPS] / theirs
    weights = [1 / hands, -mean / hands, -1 / theirs, their_mean / theirs]
    own = replace(
        whole,
        mean=mean,
        variance=_variance(sums, weights[:2]),
        swing=swing / hands,
        concentration=sums[PRODUCTS[HANDS, HANDS]] / hands**2,
        blocks=sums[BLOCKS],
        differing=sums[DIFFERING],
        trials=hands,
    )
    fewest = np.where(sums[OTHERS_HANDS] > 0, np.minimum(hands, theirs), hands)
    their_concentration = sums[PRODUCTS[OTHERS_HANDS, OTHERS_HANDS]] / theirs**2
    return own, replace(
        own,
        mean=mean - their_mean,
        variance=_variance(sums, weights),
        swing=swing / fewest,
        concentration=np.maximum(own.concentration, their_concentration),
        trials=fewest,
    )


def leak_table(
    leak_sums: LeakSums, totals: RateTotals, info: RunInfo, order: list[int]
) -> pl.DataFrame:
    """A row for each cell in which a candidate has hands. `totals` are the candidates' own."""
    cells, words = _cells(tuple(name.removesuffix(IN_FIELD) for name in info.bots))
    ranks, index = np.nonzero(leak_sums.sums[:, :, HANDS][np.ix_(np.array(order), cells)])
    if not len(index):
        return no_leaks()
    bots, cells = np.array(order)[ranks], cells[index]
    sums, whole = leak_sums.sums[bots, cells].T, totals.evidence()[bots]
    swing = whole.swing * totals.hands[bots]
    # A deal is played in each of a bot's matchups, and an opponent has only its share of those.
    is_opponent = cells >= FIRST_OPPONENT
    if info.seats == 2:
        swing = np.where(is_opponent, whole.swing * sums[HANDS], swing)
    own, gap = _evidence(sums, whole, swing)
    is_known, has_others = cells != UNCOUNTED, sums[OTHERS_HANDS] > 0
    has_gap = is_known & (has_others | is_opponent)
    with np.errstate(divide="ignore", invalid="ignore"):
        half = np.where(is_known, own.half_width(info.is_watched), np.inf)
        margin = gap.half_width(info.is_watched, int(np.bincount(bots).max()))
    gaps = {
        "gap": gap.mean,
        "gap_error": np.sqrt(gap.seen_variance + unseen_variance(gap.swing)),
        "gap_margin": margin,
    }
    columns = {
        "bot": pl.Series(info.bots).gather(bots),
        **words[index].to_dict(),
        "hands": sums[HANDS].astype(np.int64),
        **interval_columns(own.mean, half, info.scale),
        "chips": sums[CHIPS].astype(np.int64),
        "others_hands": sums[OTHERS_HANDS].astype(np.int64),
        "others_rate": np.where(has_others, own.mean - gap.mean, np.nan) * info.scale,
        **{name: np.where(has_gap, part, np.nan) * info.scale for name, part in gaps.items()},
    }
    return pl.DataFrame(columns, nan_to_null=True)


def with_tracked(play: pl.DataFrame, leak_sums: LeakSums | None, info: RunInfo) -> pl.DataFrame:
    """The table of play, with the share of its chances that each bot took, for each figure."""
    shares = np.full((len(TRACKED), len(play)), np.nan)
    if leak_sums is not None:
        numbers = {name: number for number, name in enumerate(info.bots)}
        sums = leak_sums.sums[:, list(TRACKED.values())][[numbers[bot] for bot in play["bot"]]].T
        shares = sums[CHIPS] / np.where(sums[HANDS] > 0, sums[HANDS], np.nan)
    return play.hstack(pl.DataFrame(dict(zip(TRACKED, shares, strict=True)), nan_to_null=True))
