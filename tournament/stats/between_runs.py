"""The difference between a bot's rates in two runs."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from engine_ext.estimators.estimator import PER_BET
from tournament.records.rows import has
from tournament.records.run_info import RunInfo
from tournament.stats.blending import blended_leads
from tournament.stats.block_sums import BlockSums
from tournament.stats.rates import Counts, Evidence, Flags, Floats, Rates, Scores


def _fitting_adds(block_sums: BlockSums, info: RunInfo) -> Floats:
    """By bot and in the run's unit, its results less those that `luck=true` would give."""
    rows = block_sums.rows
    added = rows["luck"] - rows["fitted"] if has(rows, "fitted") else 0 * rows["chips"]
    return np.asarray(block_sums.by_bot(added) * (info.units_a_bet / PER_BET))


class BlockSeries:
    """Some bots' results in each block of a run, in its unit.

    `won` never has a fitted adjustment. What that would add to it is in `fitting`.
    """

    def __init__(self, block_sums_of: Iterable[BlockSums], info: RunInfo, bots: list[str]) -> None:
        chosen = [info.bots.index(bot) for bot in bots]
        empty = np.zeros((0, len(chosen)))
        won, fitting, trials, swings, sizes = [empty], [empty], [empty], [empty], [np.zeros(0)]
        blocks = [np.zeros(0, np.int64)]
        for block_sums in block_sums_of:
            scores = block_sums.scores(block_sums.by_bot)[:, chosen]
            fitting.append(_fitting_adds(block_sums, info)[:, chosen])
            won.append(scores.won / info.unit_chips - fitting[-1])
            trials.append(scores.trials)
            swings.append(scores.swing / info.unit_chips)
            sizes.append(np.rint(block_sums.matches * info.match_size))
            blocks.append(block_sums.blocks)
        self.won, self.trials = np.concatenate(won), np.concatenate(trials)
        self.fitting = np.concatenate(fitting)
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

    def stretches(self, ends: Counts) -> tuple[Floats, Floats, Flags]:
        """The rate, what fitting adds to it, and if it is usable, between these ends of blocks."""
        lasts = self.ends.searchsorted(ends)
        parts = self.won, self.fitting, self.trials, ~self._is_full | (self.trials == 0)
        won, fitting, trials, flaws = (
            np.diff(part.cumsum(axis=0)[lasts], axis=0, prepend=0) for part in parts
        )
        return won / np.maximum(trials, 1), fitting / np.maximum(trials, 1), flaws == 0


def on_shared_deals(first: BlockSeries, second: BlockSeries) -> Evidence:
    """The second's rates less the first's, with the trials of one matchup.

    The runs must number their deals alike. Blocks that differ are joined until they agree.
    """
    ends = np.intersect1d(first.ends, second.ends)
    old, old_fitting, is_usable = first.stretches(ends)
    new, new_fitting, is_new_usable = second.stretches(ends)
    sizes = np.where(is_usable & is_new_usable, np.diff(ends, prepend=0)[:, None], 0.0)
    leads = blended_leads(old * sizes, new * sizes, (new_fitting - old_fitting) * sizes, sizes)
    differs = abs(new - old) * sizes > 1e-6  # The stand-ins' noise is no sign that the bots do.
    swings = np.maximum(first.swings(ends), second.swings(ends))
    info = max(first.info, second.info, key=lambda each: each.presumed_risk * each.rivals)
    look = min(first.info.first_look, second.info.first_look)
    rates = Rates(replace(info, first_look=look), old.shape[1])
    scores = Scores(np.where(abs(leads) > 1e-6, leads, 0), sizes, swings)
    rates.add(scores, np.diff(ends, prepend=0) / info.match_size, differs.astype(float))
    return rates.evidence()
