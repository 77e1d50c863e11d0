"""Ways to order the bots."""

import numpy as np

from tournament.records.run_info import Rulings, RunInfo
from tournament.stats.block_sums import BlockSums
from tournament.stats.rates import Counts, Flags, Floats

MAX_CYCLES = 10


class Ranking:
    """Which results count toward the standings, and how those are ordered: here all, by rate."""

    follows_rates = True  # So that the intervals say which other ranks a bot could have.
    rows_shown: int | None = None  # In the terminal, if the rest of a long table says little.

    def __init__(self, info: RunInfo, rulings: Rulings) -> None:
        self.info, self.rulings = info, rulings

    def rated_part(self, block_sums: BlockSums) -> BlockSums | None:
        return block_sums

    def is_watched(self) -> Flags:
        """For each candidate, whether it may have been stopped for what it showed."""
        return np.full(self.info.candidates, self.info.stops_early)

    def scores(self, merit: Floats, lasted: Floats) -> list[Floats]:
        """What to sort by: higher is better, and later scores break ties.

        `merit` is each bot's rate or its paired lead, and `lasted` is how many hands it played.
        """
        return [merit]

    def contenders(self, bots: list[str]) -> list[str]:
        """Those of the bots whose results against the baseline matter."""
        return bots


def instant_runoff(lineups: Counts, rates: Floats, bots: int) -> list[int]:
    """The bots, best first. Each time the worst of those left goes, and its tables with it.

    `rates` has a row for each line-up, and a column for each place in it.
    """
    left, gone = np.unique(lineups).tolist(), []
    # A column of results for each bot, in order, so that a round only has to clear a few cells.
    seats = np.bincount(lineups.ravel(), minlength=bots)
    order = lineups.ravel().argsort(kind="stable")
    turns = np.empty(lineups.shape, np.intp)
    turns.flat[order] = np.arange(lineups.size) - np.repeat(seats.cumsum() - seats, seats)
    results = np.zeros((seats.max(), bots))
    results[turns, lineups] = rates
    tables_of = np.split(order // lineups.shape[1], seats.cumsum()[:-1])
    stays = np.ones(len(lineups), bool)
    while len(left) > 1 and seats.any():
        means = results.sum(axis=0) / np.maximum(seats, 1)
        left = [left[index] for index in np.argsort(-means[left], kind="stable")]
        gone.append(left.pop())
        tables = np.unique(tables_of[gone[-1]][stays[tables_of[gone[-1]]]])
        stays[tables], results[turns[tables], lineups[tables]] = False, 0
        seats -= np.bincount(lineups[tables].ravel(), minlength=bots)
    return [*left, *reversed(gone)]


def _shortest_cycle(beats: Flags, first: int) -> list[int]:
    rings, seen = [beats[first]], beats[first].copy()
    while rings[-1].any() and not rings[-1][first]:
        rings.append(beats[rings[-1]].any(axis=0) & ~seen)
        seen |= rings[-1]
    if not rings[-1].any():
        return []
    path = [first]
    for ring in reversed(rings[:-1]):
        path.append(int((ring & beats[:, path[-1]]).argmax()))
    return [first, *reversed(path[1:])]


def cycles(beats: Flags) -> list[list[int]]:
    """The shortest cycle through each bot: each beats the next, and the last beats the first."""
    found: dict[frozenset[int], list[int]] = {}
    for bot in range(len(beats)):
        if cycle := _shortest_cycle(beats, bot):
            found.setdefault(frozenset(cycle), cycle)
    return sorted(found.values(), key=len)[:MAX_CYCLES]
