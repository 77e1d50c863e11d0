"""The standings and matchups of a ledger, in memory that does not grow with it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from tournament.stats.faults import Faults
from tournament.stats.rates import Counts, Floats, Rates, margin
from tournament.store.rows import Rows, joined, regroup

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
    faults: Faults

    @property
    def incidents(self) -> pl.DataFrame:
        return self.faults.table


def _whole_blocks(
    ledger: Iterable[Rows], bots: int, matchups: int, is_complete: bool
) -> Iterator[Rows]:
    held: list[Rows] = []
    # Cut at fixed places, so that float sums do not depend on when segments were written.
    for piece in regroup(ledger, matchups * max(1, _CELLS // max(matchups, bots * bots))):
        rows = joined([*held, piece])
        end = len(rows)
        if rows["matchup"][-1] != matchups - 1:
            end = int(rows["block"].searchsorted(rows["block"][-1]))
        held = [rows[end:]] * (end < len(rows))
        if end:
            yield rows[:end]
    if is_complete:
        yield from held


def _sums(rows: Rows, bots: int, by_opponent: bool) -> tuple[Counts, Counts]:
    """Chips and hands for each block. Matchups share deals, so only such sums are independent."""
    lineup, won = rows["bots"], rows["chips"]
    block = np.unique(rows["block"], return_inverse=True)[1]
    chips = np.zeros((block[-1] + 1, bots * bots if by_opponent else bots), np.int64)
    hands = np.zeros_like(chips)

    def add(column: Counts, counted: Counts | int) -> None:
        np.add.at(chips, (block[:, None], column), won * counted)
        np.add.at(hands, (block[:, None], column), rows["hands"][:, None] * counted)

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
    halves = margin(own[:, None] + own - 2 * covariance, rates.concentration.max(keepdims=True))
    rate = rates.per_hand
    order = [bot for bot in np.argsort(-rate, kind="stable").tolist() if rates.hands[bot]]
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
    faults: Faults,
    is_complete: bool,
) -> Summary:
    """`ledger` is read twice. A block counts once every matchup has played it."""
    bots = len(names)
    # With a single bot left there is nobody to be fair to, and what was played may as well show.
    out = [names.index(name) for name in faults.disqualified if bots - len(faults.disqualified) > 1]

    def counted() -> Iterator[Rows]:
        for rows in _whole_blocks(ledger(), bots, matchups, is_complete):
            if len(fair := rows[~np.isin(rows["bots"], out).any(axis=1)] if out else rows):
                yield fair

    overall, pairs = Rates(bots), Rates(bots * bots)
    covariance = np.zeros((bots, bots))
    for rows in counted():
        overall.count(*_sums(rows, bots, by_opponent=False))
        pairs.count(*_sums(rows, bots, by_opponent=True))
    for rows in counted():
        errors = overall.spread(*_sums(rows, bots, by_opponent=False))
        covariance += np.einsum("bi,bj->ij", errors, errors)
        pairs.spread(*_sums(rows, bots, by_opponent=True))

    is_out = pl.col("bot").is_in(list(faults.disqualified))
    standings = (
        pl.DataFrame({"bot": names} | _columns(overall, unit_chips))
        .with_columns(
            pl.when(~is_out | (pl.col("hands") > 0)).then(pl.col("rate", "ci_low", "ci_high")),
            unit=pl.lit(unit),
            faults=pl.Series([faults.of(name).total() for name in names], dtype=pl.Int64),
            disqualified=is_out,
        )
        .sort("disqualified", "rate", descending=[False, True], maintain_order=True)
        .insert_column(1, pl.Series("rank", range(1, bots + 1), pl.Int64))
    )
    rank = {name: index for index, name in enumerate(standings["bot"])}
    pair_names = {"bot": [name for name in names for _ in names], "opponent": names * bots}
    table = (
        pl.DataFrame(pair_names | _columns(pairs, unit_chips))
        .filter(pl.col("hands") > 0)
        .sort(pl.col("bot").replace_strict(rank), pl.col("opponent").replace_strict(rank))
    )
    too_close = _too_close(names, overall, covariance, 100 / unit_chips)
    return Summary(standings, table, too_close, faults)
