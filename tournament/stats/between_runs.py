"""The difference between a bot's rates in two runs."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from tournament.records.run_info import RunInfo
from tournament.stats.block_sums import BlockSums
from tournament.stats.rates import Counts, Evidence, Floats, Rates, Scores


class BlockSeries:
    """Some bots' results in each block of a run, in its unit."""

    def __init__(self, block_sums_of: Iterable[BlockSums], info: RunInfo, bots: list[str]) -> None:
        chosen = [info.bots.index(bot) for bot in bots]
        empty = np.zeros((0, len(chosen)))
        won, trials, swings, sizes = [empty], [empty], [empty], [np.zeros(0)]
        blocks = [np.zeros(0, np.int64)]
        for block_sums in block_sums_of:
            scores = block_sums.scores(block_sums.by_bot)[:, chosen]
            won.append(scores.won / info.unit_chips)
            trials.append(scores.trials)
            swings.append(scores.swing / info.unit_chips)
            sizes.append(np.rint(block_sums.matches * info.match_size))
            blocks.append(block_sums.blocks)
        self.won, self.trials = np.concatenate(won), np.concatenate(trials)
        self.ends: Counts = np.concatenate(sizes).cumsum().astype(np.int64)
        # Where each block lies among the deals is known only if none is missing.
        self.is_whole = bool((np.concatenate(blocks) == np.arange(len(self.ends))).all())
        # A block in which some of a bot's matchups had stopped would give a rate against the rest.
        seats = self.trials / np.diff(self.ends, prepend=0)[:, None]
        fewest = seats.max(axis=0, initial=0) * (1 - 1e-9) if info.stops_early else 0
        self._is_full = seats >= fewest
        self._swings = np.concatenate(swings) / np.where(seats, seats, 1)  # At one seat.
        presumed = math.ceil(info.presumed_risk / info.unit_chips)
        self.info = replace(info, unit_chips=1, presumed_risk=presumed)

    def swings(self, ends: Counts) -> Floats:
        """Each bot's largest swing so far, at the given ends of blocks."""
        return np.maximum.accumulate(self._swings)[self.ends.searchsorted(ends)]

    def stretches(self, ends: Counts) -> tuple[Floats, Floats, Floats]:
        """Winnings, trials and the number of unusable blocks, between the given ends of blocks."""
        lasts = self.ends.searchsorted(ends)
        parts = self.won, self.trials, ~self._is_full | (self.trials == 0)
        won, trials, flaws = (
            np.diff(part.cumsum(axis=0)[lasts], axis=0, prepend=0) for part in parts
        )
        return won, trials, flaws


def on_shared_deals(first: BlockSeries, second: BlockSeries) -> Evidence:
    """The second's rates less the first's, with the trials of one matchup.

    The runs must number their deals alike. Blocks that differ are joined until they agree.
    """
    ends = np.intersect1d(first.ends, second.ends)
    won, trials, flaws = first.stretches(ends)
    new_won, new_trials, new_flaws = second.stretches(ends)
    sizes = np.where(flaws + new_flaws == 0, np.diff(ends, prepend=0)[:, None], 0)
    leads = (new_won / np.maximum(new_trials, 1) - won / np.maximum(trials, 1)) * sizes
    swings = np.maximum(first.swings(ends), second.swings(ends))
    info = max(first.info, second.info, key=lambda each: each.presumed_risk * each.rivals)
    look = min(first.info.first_look, second.info.first_look)
    rates = Rates(replace(info, first_look=look), won.shape[1])
    scores = Scores(np.where(abs(leads) > 1e-6, leads, 0), sizes * 1.0, swings)
    rates.add(scores, np.diff(ends, prepend=0) / info.match_size)
    return rates.evidence()
