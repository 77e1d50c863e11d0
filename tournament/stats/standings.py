"""The standings and matchups of a ledger, in memory that does not grow with it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from tournament.stats.rates import Counts, Floats, Rates, margin
from tournament.store.rows import BLOCK, HANDS, Rows, bots_of, chips_of, regroup

_CELLS = 1 << 14  # Blocks times rates, at a time.


@dataclass(frozen=True)
class Gap:
    """How far one bot's rate is above another's, give or take."""

    ahead: str
    behind: str
    difference: float
    margin: float


@dataclass(frozen=True)
class Summary:
    standings: pl.DataFrame
    matchups: pl.DataFrame
    too_close: list[Gap]  # Pairs whose difference may be luck, nearest in rank first.


def _whole_blocks(ledger: Iterable[Rows], bots: int, matchups: int) -> Iterator[Rows]:
    # Cut at fixed places, so that float sums do not depend on when segments were written.
    for rows in regroup(ledger, matchups * max(1, _CELLS // max(matchups, bots * bots))):
        if len(rows) >= matchups:
            yield rows[: len(rows) // matchups * matchups]


def _sums(rows: Rows, bots: int, by_opponent: bool) -> tuple[Counts, Counts]:
    """Chips and hands for each block. Matchups share deals, so only such sums are independent."""
    lineup, won = bots_of(rows), chips_of(rows)
    block = rows[:, BLOCK] - rows[0, BLOCK]
    chips = np.zeros((block[-1] + 1, bots * bots if by_opponent else bots), np.int64)
    hands = np.zeros_like(chips)

    def add(column: Counts, counted: Counts | int) -> None:
        np.add.at(chips, (block[:, None], column), won * counted)
        np.add.at(hands, (block[:, None], column), rows[:, HANDS, None] * counted)

    if not by_opponent:
        add(lineup, 1)
        return chips, hands
    for place in range(lineup.shape[1]):
        opponent = lineup[:, place, None]
        is_new = (lineup[:, :place] != opponent).all(axis=1, keepdims=True)
        add(lineup * bots + opponent, is_new & (lineup != opponent))
    return chips, hands


def _columns(rates: Rates, unit_chips: int) -> dict[str, Counts | Floats]:
    rate = rates.chips * 100.0 / (np.maximum(rates.hands, 1) * float(unit_chips))
    half = margin(rates.variance, rates.concentration) * 100 / unit_chips
    return {
        "hands": rates.hands,
        "chips": rates.chips,
        "rate": rate,
        "ci_low": rate - half,
        "ci_high": rate + half,
    }


def _too_close(names: list[str], rates: Rates, covariance: Floats, scale: float) -> list[Gap]:
    own = np.diag(covariance)
    halves = margin(own[:, None] + own - 2 * covariance, rates.concentration[:1])
    rate = rates.per_hand
    order = np.argsort(-rate, kind="stable").tolist()
    return [
        Gap(names[i], names[j], (rate[i] - rate[j]) * scale, halves[i, j] * scale)
        for distance in range(1, len(order))
        for i, j in zip(order, order[distance:], strict=False)
        if rate[i] - rate[j] <= halves[i, j]
    ]


def summarize(
    ledger: Callable[[], Iterable[Rows]],
    names: list[str],
    matchups: int,
    unit: str,
    unit_chips: int,
) -> Summary:
    """`ledger` is read twice. A block counts once every matchup has played it."""
    bots = len(names)
    overall, pairs = Rates(bots), Rates(bots * bots)
    covariance = np.zeros((bots, bots))
    for rows in _whole_blocks(ledger(), bots, matchups):
        overall.count(*_sums(rows, bots, by_opponent=False))
        pairs.count(*_sums(rows, bots, by_opponent=True))
    for rows in _whole_blocks(ledger(), bots, matchups):
        errors = overall.spread(*_sums(rows, bots, by_opponent=False))
        covariance += np.einsum("bi,bj->ij", errors, errors)
        pairs.spread(*_sums(rows, bots, by_opponent=True))

    standings = (
        pl.DataFrame({"bot": names} | _columns(overall, unit_chips))
        .sort("rate", descending=True, maintain_order=True)
        .with_columns(unit=pl.lit(unit), faults=pl.lit(0, pl.Int64))
        .insert_column(1, pl.Series("rank", range(1, bots + 1), pl.Int64))
    )
    rank = {name: index for index, name in enumerate(standings["bot"])}
    pair_names = {"bot": [name for name in names for _ in names], "opponent": names * bots}
    table = (
        pl.DataFrame(pair_names | _columns(pairs, unit_chips))
        .filter(pl.col("hands") > 0)
        .sort(pl.col("bot").replace_strict(rank), pl.col("opponent").replace_strict(rank))
    )
    return Summary(standings, table, _too_close(names, overall, covariance, 100 / unit_chips))
