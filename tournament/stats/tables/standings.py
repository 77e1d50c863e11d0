"""The tables of results that follow from a ledger."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from tournament.bots.roster import IN_FIELD
from tournament.records.activity import Times
from tournament.records.rows import Results, Rows
from tournament.records.run_info import RunInfo
from tournament.stats.block_sums import BlockSums, block_sums_of
from tournament.stats.faults import Faults
from tournament.stats.leak_sums import LeakSums
from tournament.stats.rankings import Ranking, cycles, instant_runoff
from tournament.stats.rates import Evidence, Flags, Floats, interval_columns, verdicts
from tournament.stats.tables.leaks import leak_table, no_leaks, why_no_leaks, with_tracked
from tournament.stats.tables.open_verdicts import OPEN_VERDICTS, open_verdicts
from tournament.stats.tables.partings import no_partings
from tournament.stats.tables.places import Finishes
from tournament.stats.totals import Totals
from tournament.stats.unrated import without_rates
from tournament.stats.worth import likely_share, worth


@dataclass(frozen=True)
class Gap:
    """How far one bot's rate is above another's, give or take."""

    ahead: str
    behind: str
    difference: float
    margin: float


@dataclass(frozen=True)
class Summary:
    """What follows from a run's ledger: the main tables, and what any other is made from."""

    standings: pl.DataFrame
    matchups: pl.DataFrame
    comparisons: pl.DataFrame
    play: pl.DataFrame
    positions: pl.DataFrame
    games: pl.DataFrame
    finishes: pl.DataFrame
    timeline: pl.DataFrame
    worth: pl.DataFrame
    open_verdicts: pl.DataFrame
    # Pairs whose difference may be luck, nearest in rank first, with the columns of a Gap.
    too_close: pl.DataFrame
    cycles: list[list[str]]
    # If candidates stopped at different times, the one that lasted, and each one's lead over it.
    yardstick: str | None
    leads: pl.DataFrame
    unmeasured: list[str]  # Bots with too few blocks to be set against the baseline.
    alike: list[str]  # Bots whose results differ from the baseline's on too few deals.
    faults: Faults
    ranking: Ranking
    # Each call of these reads the ledger again.
    ledger: Callable[[], Iterable[Results]]
    block_sums: Callable[[], Iterator[BlockSums]]  # Of the rows that the standings count.
    leaks: pl.DataFrame = field(default_factory=no_leaks)  # With more columns than `run.leaks`.
    times: Times = field(default_factory=dict)  # These alone do not follow from the ledger.
    share_if_fitted: float = 1.0  # A guess at the share of the hands that luck=fitted would need.
    partings: pl.DataFrame = field(default_factory=no_partings)  # These follow from the moves.

    @property
    def info(self) -> RunInfo:
        return self.ranking.info


class _Ranked:
    """Ranks the bots from a ledger's totals, and makes the tables that share that order."""

    def __init__(self, totals: Totals, info: RunInfo, faults: Faults) -> None:
        self._totals, self._info, self._faults = totals, info, faults
        self._names = info.bots[: info.candidates]
        self._own, self._pairs = totals.bots.evidence(), totals.pairs.evidence()
        self._gaps = totals.gaps
        self._is_out: Flags = np.isin(self._names, list(faults.disqualified))
        self._is_rated = ~self._is_out & (totals.bots.hands > 0)
        self._never_sat = (totals.bots.hands == 0) & info.format.players_sit_out
        ranking = totals.ranking
        self._is_winner: Flags = np.array(self._names) == ranking.rulings.winner
        self._is_watched = ranking.is_watched()
        lasted = np.where(self._is_out, 0, np.diag(self._gaps.trials))
        self.yardstick: int | None = None
        if info.format.has_field and lasted[lasted > 0].min(initial=lasted.max()) < lasted.max():
            is_baseline = np.array(self._names) == info.baseline
            self.yardstick = int(np.lexsort((is_baseline, self._is_winner, lasted))[-1])
        merit = self._own.mean if self.yardstick is None else self._gaps.mean[:, self.yardstick]
        scores = reversed(ranking.scores(merit, lasted))
        keys = *(-score for score in scores), self._never_sat, self._is_out
        self.order: list[int] = np.lexsort(keys).tolist()
        self._rated_order = np.array([bot for bot in self.order if self._is_rated[bot]], np.int64)
        pairs = math.comb(int(self._is_rated.sum()), 2)
        self._gap_halves = self._gaps.half_width(info.is_watched, pairs)

    def _verdicts(self, mean: Floats, half_width: Floats) -> Any:
        return verdicts(mean, half_width, self._info.margin / self._info.scale)

    def standings(self, extra: pl.DataFrame) -> pl.DataFrame:
        """A row for each candidate, best first. `extra` has the format's own columns, by bot."""
        info, side, is_rated = self._info, self._totals.bots, self._is_rated
        ranks = np.argsort(self.order) + 1
        is_above = (self._gaps.mean > self._gap_halves) & np.outer(is_rated, is_rated)
        runoff = self._runoff()
        rates = interval_columns(self._own.mean, self._own.half_width(self._is_watched), info.scale)
        if info.format.rates_prizes:  # No more than the buy-in can be lost.
            low = rates["ci_low"]
            rates["ci_low"] = np.where(np.isinf(low), -np.inf, low.clip(-100))
        columns = {"bot": self._names, "rank": ranks, "hands": side.hands, "chips": side.chips}
        best = np.minimum(1 + is_above.sum(axis=0), ranks)
        worst = np.maximum(is_rated.sum() - is_above.sum(axis=1), ranks)
        has_rate = ~(self._is_out | self._never_sat) | (side.hands > 0)
        faults = [self._faults.of(name).total() for name in self._names]
        for name, values in rates.items():
            columns[name] = pl.Series(values).scatter(np.flatnonzero(~has_rate), None)
        columns.update(
            unit=[info.unit] * len(ranks),
            faults=pl.Series(faults, dtype=pl.Int64),
            disqualified=self._is_out,
            best_rank=np.where(self._is_out, ranks, best),
            worst_rank=np.where(self._is_out, ranks, worst),
            runoff_rank=pl.Series([runoff.get(bot) for bot in range(len(ranks))], dtype=pl.Int64),
            **extra.to_dict(),
        )
        return pl.DataFrame(columns)[self.order]

    def _runoff(self) -> dict[int, int]:
        """Each bot's run-off rank. None has one in a gauntlet, in events, or if line-ups change."""
        tables, bots = self._totals.matchups, len(self._names)
        has_tables = not self._info.format.has_field and not self._info.format.has_events
        if not has_tables or not tables.are_fixed or self._is_rated.sum() < 2:
            return {}
        lineups, rates = tables.lineups[tables.lengths > 0], tables.means[tables.lengths > 0]
        if not len(lineups):
            means = self._pairs.mean.reshape(bots, bots)
            lineups = np.argwhere(np.triu(self._totals.pairs.hands.reshape(bots, bots)))
            rates = means[lineups, lineups[:, ::-1]]
        return {bot: rank for rank, bot in enumerate(instant_runoff(lineups, rates, bots), 1)}

    def matchups(self) -> tuple[pl.DataFrame, list[list[str]]]:
        """The table of matchups, and the cycles of bots that beat one another."""
        info, side, pairs = self._info, self._totals.pairs, self._pairs
        bots, size = len(self._names), len(info.bots)
        chips, tests = side.chips.reshape(bots, size), int((side.hands > 0).sum())
        is_mirrored = not info.format.has_field and bool((chips == -chips.T).all())
        is_watched = self._is_watched.repeat(size)
        if is_mirrored:  # A pair's two rows are one test.
            tests //= 2
        said = self._verdicts(pairs.mean, pairs.half_width(is_watched, tests))
        opponents = [*self._names, *(name.removesuffix(IN_FIELD) for name in info.bots[bots:])]
        table = pl.DataFrame(
            {"bot": pl.Series(self._names).gather(np.arange(bots).repeat(size))}
            | {"opponent": pl.Series(opponents).gather(np.tile(np.arange(size), bots))}
            | {"hands": side.hands, "chips": side.chips}
            | interval_columns(pairs.mean, pairs.half_width(is_watched), info.scale)
            | {"verdict": said}
        )
        cells = np.add.outer(np.array(self.order) * size, [*self.order, *range(bots, size)]).ravel()
        found = []
        if is_mirrored:
            beats = (said == "better").reshape(bots, bots)[np.ix_(self.order, self.order)]
            found = [[self._names[self.order[bot]] for bot in cycle] for cycle in cycles(beats)]
        return table[cells[side.hands[cells] > 0]], found

    def leads(self) -> pl.DataFrame:
        """Each rated bot's lead over the yardstick, on the deals that they share."""
        leads = self._gaps[:, self.yardstick or 0]
        is_yardstick = np.arange(len(self._names)) == self.yardstick
        half = np.where(is_yardstick, 0, leads.half_width(self._info.is_watched))
        columns = interval_columns(leads.mean, half, self._info.scale)
        return pl.DataFrame({"bot": self._names} | columns)[np.flatnonzero(self._is_rated)]

    def comparisons(self) -> tuple[pl.DataFrame, list[str], list[str]]:
        """The table, the bots with too few blocks for it, and those with too few that differ."""
        info, names, baseline = self._info, np.array(self._names), self._info.baseline_index or 0
        # A race's winner is judged on its fresh deals alone.
        fresh, shared = self._totals.confirmed_lead.evidence(), self._gaps[:, baseline]
        parts = zip(vars(fresh).values(), vars(shared).values(), strict=True)
        leads = Evidence(*(np.where(self._is_winner, *pair) for pair in parts))
        own_half = leads.half_width(self._is_watched)
        half = leads.half_width(self._is_watched, len(names) - 1)
        if not info.stops_early:  # A winner has one test, on fresh deals.
            half = np.where(self._is_winner, own_half, half)
        table = pl.DataFrame(
            {"bot": self._names, "baseline": [info.baseline or ""] * len(names)}
            | interval_columns(leads.mean, own_half, info.scale, "difference")
            | {"verdict": self._verdicts(leads.mean, half), "hands": leads.trials.astype(np.int64)}
        )
        is_due = ~self._is_out & (names != info.baseline) & (info.baseline is not None)
        is_shown = is_due & (leads.trials > 0) & ~self._is_out[baseline]
        is_measured = is_shown & leads.has_blocks_enough
        return (
            table[[bot for bot in self.order if is_shown[bot]]],
            names[is_due & ~is_measured].tolist(),
            names[is_measured & ~leads.is_enough].tolist(),
        )

    def worth(self) -> pl.DataFrame:
        """The plain hands that one was worth, for each rate and each lead over the baseline."""
        own, baseline = self._own, self._info.baseline_index
        plain = self._totals.plain_hands.variance(own.trials)
        for_lead = np.full(len(plain), np.nan)
        if self._info.format.has_field and baseline is not None and self._is_rated[baseline]:
            leads, a_trial = self._gaps[:, baseline], plain * own.trials
            for_lead = worth((a_trial + a_trial[baseline]) / leads.trials.clip(1), leads)
        columns = {"bot": self._names, "for_rate": worth(plain, own), "for_difference": for_lead}
        columns["fell_back"] = self._totals.fall_backs.shares
        return pl.DataFrame(columns, nan_to_null=True)[self._rated_order]

    def open_verdicts(self) -> pl.DataFrame:
        """Those that `stop` looks at, or else those against the baseline or between neighbours."""
        info, order, names = self._info, self._rated_order, pl.Series(self._info.bots)
        format, baseline = info.format, info.baseline_index
        is_by_matchup = info.stops_early and not format.has_field
        # At larger tables, no pair has a matchup to itself.
        is_shared = len(order) > 2 and (info.entrants or info.seats) > 2
        is_over = info.stops_early and not self._totals.ranking.rulings.unanswered
        # A longer race is another race.
        if format.drops_bots or is_over or (is_by_matchup and is_shared):
            return pl.DataFrame(schema=OPEN_VERDICTS)
        bots, rivals, tests = order[:-1], order[1:], math.comb(len(order), 2)
        if is_by_matchup:
            bots, rivals = order[np.array(np.triu_indices(len(order), 1))]
            gaps = self._pairs[bots * len(names) + rivals]
            return open_verdicts(names[bots], names[rivals], gaps, tests, info)
        if baseline is not None and self._is_rated[baseline]:
            bots = order[order != baseline]
            rivals, tests = np.full(len(bots), baseline), len(self._names) - 1
        elif info.stops_early:
            return open_verdicts(names[order], None, self._own[order], len(self._names) - 1, info)
        return open_verdicts(names[bots], names[rivals], self._gaps[bots, rivals], tests, info)

    def too_close(self) -> pl.DataFrame:
        order = self._rated_order
        above, below = np.triu_indices(len(order), 1)
        nearest = (below - above).argsort(kind="stable")
        ahead, behind, names = order[above[nearest]], order[below[nearest]], pl.Series(self._names)
        columns: dict[str, Any] = {
            "ahead": names.gather(ahead),
            "behind": names.gather(behind),
            "difference": self._gaps.mean[ahead, behind] * self._info.scale,
            "margin": self._gap_halves[ahead, behind] * self._info.scale,
        }
        return pl.DataFrame(columns).filter(np.abs(columns["difference"]) <= columns["margin"])


def summarize(
    ledger: Callable[[], Iterable[Results]],
    ranking: Ranking,
    faults: Faults,
    is_complete: bool,
    times: Times | None = None,
    totals: Totals | None = None,
    leaks_of: Callable[[Iterable[Rows]], LeakSums] | None = None,
) -> Summary:
    """Work out a run's results. `ledger` is called for each of several passes over its rows.

    No pass is made for `totals` that are given. `leaks_of` is given the rows that count.
    """
    info = ranking.info

    def block_sums() -> Iterator[BlockSums]:
        rows = (batch.rows for batch in ledger())
        return block_sums_of(rows, info, faults.disqualified, is_complete)

    def rated() -> Iterator[BlockSums]:
        return filter(None, map(ranking.rated_part, block_sums()))

    totals = totals or Totals(block_sums, ranking)
    finishes = Finishes(ledger(), info, faults.disqualified)
    ranked = _Ranked(totals, info, faults)
    matchups, found = ranked.matchups()
    comparisons, unmeasured, alike = ranked.comparisons()
    everyone = [*ranked.order, *range(info.candidates, len(info.bots))]
    extra = finishes.columns() if info.format.has_events else totals.play_stats.cashier()
    leak_sums, leaks = leaks_of(part.rows for part in rated()) if leaks_of else None, no_leaks()
    if leak_sums is not None and not why_no_leaks(info):
        leaks = leak_table(leak_sums, totals.bots, info, ranked.order)
    summary = Summary(
        standings=ranked.standings(extra),
        matchups=matchups,
        comparisons=comparisons,
        play=with_tracked(totals.play_stats.play(everyone), leak_sums, info),
        positions=totals.play_stats.positions(everyone),
        games=totals.games.table(ranked.order),
        finishes=finishes.spread(ranked.order),
        timeline=totals.timeline.table(),
        worth=ranked.worth(),
        open_verdicts=ranked.open_verdicts(),
        too_close=ranked.too_close(),
        cycles=found,
        yardstick=None if ranked.yardstick is None else info.bots[ranked.yardstick],
        leads=ranked.leads(),
        unmeasured=unmeasured,
        alike=alike,
        faults=faults,
        ranking=ranking,
        ledger=ledger,
        block_sums=rated,
        leaks=leaks,
        times=times or {},
        share_if_fitted=likely_share(totals.bots.evidence()),
    )
    tables: dict[str, Any] = {
        name: without_rates(name, getattr(summary, name), info, faults.disqualified)
        for name in ("standings", "matchups", "play", "positions", "games", "leaks")
    }
    return replace(summary, **tables)
