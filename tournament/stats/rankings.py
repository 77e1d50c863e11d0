"""Ways to order the bots."""

import numpy as np

from tournament.records.run_info import Rulings, RunInfo
from tournament.stats.block_sums import BlockSums, add_up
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
    while len(left) > 1 and len(lineups):
        seats = add_up(lineups, np.ones(1), bots)
        means = add_up(lineups, rates, bots) / np.maximum(seats, 1)
        left = [left[index] for index in np.argsort(-means[left], kind="stable")]
        gone.append(left.pop())
        stays = (lineups != gone[-1]).all(axis=1)
        lineups, rates = lineups[stays], rates[stays]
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
