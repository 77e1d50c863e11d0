"""Ending matchups once their question is answered."""

from abc import ABC, abstractmethod

import numpy as np

from tournament.records.rows import Rows, joined
from tournament.records.run_info import Rulings, RunInfo
from tournament.stats.block_sums import BlockSums
from tournament.stats.rates import (
    Counts,
    Evidence,
    Flags,
    Floats,
    Rates,
    paired,
    verdicts,
)

REVISION = 2  # Raise it with any change to when a matchup stops or a race drops a candidate.


def look_after(block: int) -> int:
    """The block of the next look. Spacing them out saves time, and adds at most 2% more hands."""
    step = 1 if block < 64 else 1 << max(block.bit_length() - 8, 2)
    return (block // step + 1) * step


class Stopper(ABC):
    """Says which matchups play on. Give it every row before block `next_look`, then call `look`."""

    def __init__(self, info: RunInfo, first_block: int) -> None:
        self._info = info
        self.playing: Flags = np.ones(info.matchups, bool)
        self.next_look = look_after(first_block)
        self.winner: str | None = None
        self.confirmed_from: int | None = None
        self.cut = 0
        self._held: list[Rows] = []

    @property
    def rulings(self) -> Rulings:
        unanswered = int(self.playing.sum()) if self._info.stops_early else 0
        return Rulings(self.winner, self.confirmed_from, self.cut, unanswered)

    def add(self, rows: Rows) -> None:
        self._held.append(rows)

    def look(self) -> None:
        held, self._held = self._held, []
        if held:
            self._judge(BlockSums(joined(held), self._info))
        self.next_look = look_after(self.next_look)

    def keep_to(self, matchups: Counts) -> None:
        """Stop all other matchups, which have lost a bot to disqualification."""
        self.playing &= np.isin(np.arange(len(self.playing)), matchups)

    def overrule(self, playing: Flags, last_blocks: Counts, winner: str | None) -> None:
        """Take a saved run's rulings. `last_blocks` says how long each matchup lasted."""
        self.playing, self.winner = playing, winner

    @abstractmethod
    def _judge(self, block_sums: BlockSums) -> None:
        """Take in the blocks since the last look, and say in `playing` which matchups go on."""

    def _is_answered(self, evidence: Evidence, tests: int) -> Flags:
        info, is_answered = self._info, np.zeros(evidence.mean.shape, bool)
        is_due = evidence.may_stop
        if is_due.any() and info.precision is not None:
            is_answered |= evidence.half_width(True) * info.scale <= info.precision
        if is_due.any() and info.decided:
            half = evidence.half_width(True, tests)
            is_answered |= verdicts(evidence.mean, half, info.margin / info.scale) != "undecided"
        return is_answered & is_due


class MatchupStopper(Stopper):
    """A round robin's matchup ends once the rate of every bot at its table is known."""

    def __init__(self, info: RunInfo, first_block: int, seats: int) -> None:
        super().__init__(info, first_block)
        self._rates = Rates(info, info.matchups * seats, top_prize=info.top_prize)
        rates_at_table = min(len(info.bots), seats)
        self._tests = info.matchups * (1 if rates_at_table == 2 else rates_at_table)

    def _judge(self, block_sums: BlockSums) -> None:
        is_same = block_sums.bots[:, :, None] == block_sums.bots[:, None, :]

        def by_bot_at_table(each: Floats) -> Floats:
            sums = np.where(is_same, each[:, None, :], 0).sum(axis=2)
            return block_sums.by_matchup(sums / is_same.sum(axis=2))

        self._rates.add(block_sums.scores(by_bot_at_table), block_sums.matches)
        is_answered = self._is_answered(self._rates.evidence(), self._tests)
        self.playing &= ~is_answered.reshape(len(self.playing), -1).all(axis=1)


class CandidateStopper(Stopper):
    """A candidate stops once its lead over the baseline is known, or with none its own rate."""

    def __init__(self, info: RunInfo, first_block: int) -> None:
        super().__init__(info, first_block)
        self._rates = Rates(info, info.candidates)
        self._baseline = info.baseline_index
        self._seated: Flags = np.ones(info.candidates, bool)

    def keep_to(self, matchups: Counts) -> None:
        tables = len(self.playing) // len(self._seated)
        is_left = np.isin(np.arange(len(self._seated)), matchups // tables)
        if self._baseline is not None and not is_left[self._baseline]:
            self._baseline, self._rates = None, Rates(self._info, len(self._seated))
        self._seat(self._seated & is_left)

    def overrule(self, playing: Flags, last_blocks: Counts, winner: str | None) -> None:
        self._seat(np.asarray(playing.reshape(len(self._seated), -1).any(axis=1)))

    def _seat(self, candidates: Flags) -> None:
        self._seated = candidates
        self.playing = candidates.repeat(len(self.playing) // len(candidates))

    def _judge(self, block_sums: BlockSums) -> None:
        scores, baseline = block_sums.scores(block_sums.by_bot), self._baseline
        if baseline is not None:
            scores = paired(scores, scores[:, [baseline]])
        self._rates.add(scores, block_sums.matches)
        seated = self._seated & ~self._is_answered(self._rates.evidence(), len(self._seated) - 1)
        self._seat(seated & (baseline is None or np.delete(seated, baseline).any()))
