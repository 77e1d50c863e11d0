"""A ring game: a cash table whose stacks carry over."""

from typing import ClassVar

import polars as pl

from tournament.formats.round_robin import RoundRobin
from tournament.formats.stacks import Stacks
from tournament.records.run_info import FormatFacts, RunInfo
from tournament.stats.tables.standings import Summary


class RingStacks(Stacks):
    """Stacks last for a match, in which players rebuy, come and go, and may pay rake."""

    facts = FormatFacts(carries_stacks=True, has_cashier=True, players_sit_out=True)
    columns: ClassVar = Stacks.columns | {"buy-ins": ("buy_ins", ","), "rake": ("rake", ",")}

    @staticmethod
    def notes(summary: Summary) -> list[str]:
        hands = summary.standings.filter(~pl.col("disqualified"))["bot", "hands"].rows()
        most = max((count for _, count in hands), default=0)
        return [
            f"{bot} was dealt under half the hands of another bot, and is rated on those alone."
            for bot, count in hands
            if 0 < 2 * count < most
        ]


class Ring(RoundRobin):
    """A round robin of cash tables."""

    name = "ring"
    title = "ring game"
    stacks = RingStacks

    def players(self, info: RunInfo) -> str:
        return f"{self.title} of {super().players(info)}"
