"""Ending matchups once their question is answered."""

import numpy as np

from tournament.records.rows import Rows, joined
from tournament.records.run_info import Terms
from tournament.stats.block_sums import Sheet
from tournament.stats.rates import (
    FIRST_LOOK,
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
    """Looks are spaced to spare the driver, at the price of 2% more hands or less."""
    step = 1 if block < 64 else 1 << max(block.bit_length() - 8, 2)
    return (block // step + 1) * step


class Stopper:
    """Give it every row before block `next_look`, and then call `look`."""

    def __init__(self, terms: Terms, first_block: int) -> None:
        self._terms = terms
        self.playing: Flags = np.ones(terms.matchups, bool)
        self.next_look = look_after(first_block)
        self.winner: str | None = None
        self.confirmed_from: int | None = None
        self.cut = 0
        self._held: list[Rows] = []

    def add(self, rows: Rows) -> None:
        self._held.append(rows)

    def look(self) -> None:
        held, self._held = self._held, []
        if held:
            self._judge(Sheet(joined(held), self._terms))
        self.next_look = look_after(self.next_look)

    def keep_to(self, matchups: Counts) -> None:
        """The others have lost a bot to disqualification."""
        self.playing &= np.isin(np.arange(len(self.playing)), matchups)

    def overrule(self, playing: Flags, last_blocks: Counts, winner: str | None) -> None:
        """Take a saved run's rulings. `last_blocks` says how long each matchup lasted."""
        self.playing, self.winner = playing, winner

    def _judge(self, sheet: Sheet) -> None:
        raise NotImplementedError

    def _is_answered(self, evidence: Evidence, tests: int) -> Flags:
        terms, is_answered = self._terms, np.zeros(evidence.mean.shape, bool)
        is_due: Flags = evidence.blocks >= FIRST_LOOK
        if is_due.any() and terms.precision is not None:
            is_answered |= evidence.half_width(True) * terms.scale <= terms.precision
        if is_due.any() and terms.decided:
            half = evidence.half_width(True, tests)
            is_answered |= verdicts(evidence.mean, half, terms.margin / terms.scale) != "undecided"
        return is_answered & is_due


class MatchupStopper(Stopper):
    """A round robin's matchup ends once the rate of every bot at its table is known."""

    def __init__(self, terms: Terms, first_block: int, seats: int) -> None:
        super().__init__(terms, first_block)
        self._rates = Rates(terms, terms.matchups * seats, top_prize=terms.top_prize)
        rates_at_table = min(len(terms.bots), seats)
        self._tests = terms.matchups * (1 if rates_at_table == 2 else rates_at_table)

    def _judge(self, sheet: Sheet) -> None:
        is_same = sheet.bots[:, :, None] == sheet.bots[:, None, :]

        def by_bot_at_table(each: Floats) -> Floats:
            return sheet.by_matchup((each[:, None, :] * is_same).sum(axis=2) / is_same.sum(axis=2))

        self._rates.add(sheet.scores(by_bot_at_table), sheet.matches)
        is_answered = self._is_answered(self._rates.evidence(), self._tests)
        self.playing &= ~is_answered.reshape(len(self.playing), -1).all(axis=1)


class CandidateStopper(Stopper):
    """A candidate stops once its lead over the baseline is known, or with none its own rate."""

    def __init__(self, terms: Terms, first_block: int) -> None:
        super().__init__(terms, first_block)
        self._rates = Rates(terms, terms.candidates)
        self._baseline = terms.baseline_index
        self._seated: Flags = np.ones(terms.candidates, bool)

    def keep_to(self, matchups: Counts) -> None:
        tables = len(self.playing) // len(self._seated)
        is_left = np.isin(np.arange(len(self._seated)), matchups // tables)
        if self._baseline is not None and not is_left[self._baseline]:
            self._baseline, self._rates = None, Rates(self._terms, len(self._seated))
        self._seat(self._seated & is_left)

    def overrule(self, playing: Flags, last_blocks: Counts, winner: str | None) -> None:
        self._seat(np.asarray(playing.reshape(len(self._seated), -1).any(axis=1)))

    def _seat(self, candidates: Flags) -> None:
        self._seated = candidates
        self.playing = candidates.repeat(len(self.playing) // len(candidates))

    def _judge(self, sheet: Sheet) -> None:
        scores, baseline = sheet.scores(sheet.by_bot), self._baseline
        if baseline is not None:
            scores = paired(scores, scores[:, [baseline]])
        self._rates.add(scores, sheet.matches)
        seated = self._seated & ~self._is_answered(self._rates.evidence(), len(self._seated) - 1)
        self._seat(seated & (baseline is None or np.delete(seated, baseline).any()))
