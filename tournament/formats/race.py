"""A race: a gauntlet that drops the worse candidates as it goes."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from tournament.errors import InputError
from tournament.formats.gauntlet import Gauntlet
from tournament.formats.pairing import Pairing
from tournament.records.blocks import Blocks
from tournament.records.run_info import FormatFacts, RunInfo
from tournament.records.words import counted
from tournament.stats.block_sums import BlockSums
from tournament.stats.rankings import Ranking
from tournament.stats.rates import Counts, Flags, Floats, Rates, all_paired
from tournament.stats.stopping import CandidateStopper, Stopper, look_after

if TYPE_CHECKING:  # It takes Polars, which a worker does without.
    from tournament.stats.tables.standings import Summary

FEWEST_BLOCKS = 20
SELECTION = 0.75  # Of `hands`, at most. The rest is for the winner.
# All may play this share of `hands`, half of them twice that, and so on down to the finalists. A
# hundred candidates then take under a fifth of a gauntlet's hands.
HEATS = 0.045
FINALISTS = 10


class RaceStopper(CandidateStopper):
    """Drops candidates that trail the leader, and then lets the winner play fresh deals."""

    def __init__(self, info: RunInfo, first_block: int, blocks: Blocks) -> None:
        super().__init__(info, first_block)
        self._blocks = blocks
        self._leads = Rates(info, info.candidates, info.candidates)
        self._own = Rates(info, info.candidates)
        self._reserves: list[int] = []  # Those that were dropped, the last to go first.

    def keep_to(self, matchups: Counts) -> None:
        super().keep_to(matchups)
        left = matchups // (len(self.playing) // len(self._seated))
        self._reserves = [bot for bot in self._reserves if bot in left]
        is_lost = self.winner is not None and self._info.bots.index(self.winner) not in left
        if is_lost or (self.winner is None and not self._seated.any()):
            self.winner = self.confirmed_from = None
            self._rates = Rates(self._info, len(self._seated))
            self._seat_only(self._reserves[:1])

    def _judge(self, block_sums: BlockSums) -> None:
        start = self._blocks.start
        if self.confirmed_from is None:
            self._select(block_sums)
        elif self._info.stops_early:
            super()._judge(block_sums)
        elif start(self.next_look) >= 2 * start(self.confirmed_from):
            self._seat_only([])

    def _select(self, block_sums: BlockSums) -> None:
        scores = block_sums.scores(block_sums.by_bot)
        self._own.add(scores, block_sums.matches)
        self._leads.add(all_paired(scores), block_sums.matches)
        racing = np.flatnonzero(self._seated)
        if not len(racing):
            return
        racing = racing[np.argsort(-self._own.evidence().mean[racing], kind="stable")]
        before = racing.tolist()
        leader, leads = racing[0], self._leads.evidence(racing[0])
        if leads.may_stop[leader]:
            # It stays only while it could be better than the leader by the margin.
            most = (leads.half_width(True) - leads.mean) * self._info.scale
            racing = racing[(most[racing] >= self._info.margin) | (racing == leader)]
        share = self._blocks.start(look_after(self.next_look)) / self._blocks.length
        places = 1 if share > SELECTION else max(FINALISTS, int(len(self._seated) * HEATS / share))
        self.cut += len(racing[places:])
        racing = racing[:places]
        self._reserves[:0] = [bot for bot in before if bot not in racing]
        self._seat_only(racing.tolist())
        if len(racing) == 1:
            self._pick(int(leader))
            self.confirmed_from = self.next_look

    def _pick(self, winner: int) -> None:
        """From now on the winner plays, with no other candidate but the baseline."""
        self.winner = self._info.bots[winner]
        if self._baseline == winner:
            self._baseline = None
        self._seat_only([winner] if self._baseline is None else [winner, self._baseline])

    def _seat_only(self, candidates: list[int]) -> None:
        self._seat(np.isin(np.arange(self._info.candidates), candidates))

    def overrule(self, playing: Flags, last_blocks: Counts, winner: str | None) -> None:
        super().overrule(playing, last_blocks, winner)
        info = self._info
        if self.winner == info.baseline:
            self._baseline = info.baseline_index
        lasted = last_blocks.reshape(info.candidates, -1).max(axis=1)
        order = np.lexsort((-self._own.evidence().mean, -lasted)).tolist()
        if winner is None:
            self.winner, self._reserves = None, [bot for bot in order if not self._seated[bot]]
        else:
            self._pick(info.bots.index(winner))
            self._reserves = [bot for bot in order if info.bots[bot] != winner]


class RaceRanking(Ranking):
    """Puts the winner first, rated on its fresh deals, and the rest in the order they lasted."""

    follows_rates = False
    rows_shown = 10

    def rated_part(self, block_sums: BlockSums) -> BlockSums | None:
        """All but the winner's results in the blocks that it was picked on, which flatter it."""
        if self.rulings.winner is None:
            return block_sums
        is_winner = block_sums.bots[:, 0] == self.info.bots.index(self.rulings.winner)
        is_fresh = block_sums.rows["block"] >= self.rulings.confirmed_from
        rows = block_sums.rows[~is_winner | is_fresh]
        return BlockSums(rows, self.info) if len(rows) else None

    def is_watched(self) -> Flags:
        """Only the winner plays a number of hands that was fixed beforehand."""
        return super().is_watched() | ~self._is_winner()

    def scores(self, merit: Floats, lasted: Floats) -> list[Floats]:
        return [self._is_winner().astype(float), lasted, merit]

    def contenders(self, bots: list[str]) -> list[str]:
        """Only the winner, since a race is expected to have losers."""
        return [bot for bot in bots if bot == self.rulings.winner]

    def _is_winner(self) -> Flags:
        candidates = self.info.bots[: self.info.candidates]
        return np.array([bot == self.rulings.winner for bot in candidates])


class Race(Gauntlet):
    """A gauntlet that drops candidates until one is left, and confirms that on fresh deals."""

    name = "race"
    ranking = RaceRanking
    needs_baseline = False

    @property
    def facts(self) -> FormatFacts:
        return replace(super().facts, drops_bots=True, rulings_follow_length=True)

    def check(self, info: RunInfo, pairing: Pairing, blocks: Blocks) -> None:
        if info.candidates < 2:
            raise InputError("a race needs two or more bots. Add some, or give the bot a grid.")
        if blocks.count < FEWEST_BLOCKS:
            raise InputError(
                f"a race needs {FEWEST_BLOCKS} blocks. Raise hands to "
                f"{FEWEST_BLOCKS * blocks.match_size:,} or more, or lower match_length."
            )

    def stopper(self, info: RunInfo, blocks: Blocks, places: int, first_block: int) -> Stopper:
        return RaceStopper(info, first_block, blocks)

    def conclusion(self, summary: "Summary", info: RunInfo) -> list[str]:
        rulings, best = summary.ranking.rulings, summary.standings.row(0, named=True)
        if rulings.winner != best["bot"] or best["disqualified"]:
            return ["The race has not picked a winner."]
        lines = [
            f"{best['bot']} wins{', and is the baseline' if best['bot'] == info.baseline else ''}.",
            f"Its rate is from {counted(best['hands'], 'fresh hand')}, played after it was picked.",
            "The others are in the order that they lasted, with their rates until they were "
            "dropped.",
        ]
        if rulings.cut:
            lines.append(
                f"{rulings.cut} of them went for lack of hands, and were not shown to be worse. "
                "For a surer pick, raise hands or stop.margin."
            )
        return lines
