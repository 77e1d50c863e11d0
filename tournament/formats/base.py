"""What a format is."""

from abc import ABC
from dataclasses import replace

from tournament.formats.pairing import Pairing
from tournament.formats.stacks import Stacks
from tournament.records.blocks import Blocks
from tournament.records.run_info import FormatFacts, RunInfo
from tournament.records.words import counted
from tournament.stats.rankings import Ranking
from tournament.stats.stopping import MatchupStopper, Stopper
from tournament.stats.tables.standings import Summary


class Format(ABC):
    """A way to run a tournament: a pairing, a way with stacks, a stopper and a ranking.

    A subclass must give a name and a pairing. It holds no state, so one object serves every run.
    """

    name: str
    stacks: type[Stacks] = Stacks
    ranking: type[Ranking] = Ranking

    @property
    def facts(self) -> FormatFacts:
        return replace(self.stacks.facts, name=self.name)

    @property
    def title(self) -> str:
        return self.name.replace("_", " ")

    def stopper(
        self, info: RunInfo, blocks: Blocks, places: int, first_block: int
    ) -> Stopper | None:
        """None if every matchup plays to its end. A line-up has `places` bots."""
        return MatchupStopper(info, first_block, places) if info.stops_early else None

    def heading(self, info: RunInfo, pairing: Pairing, length: int) -> str:
        """Who plays and for how long, in a line."""
        most = "up to " if info.is_watched else ""
        size = f"{counted(pairing.matchups, 'matchup')} of {most}{counted(length, 'hand')}"
        if pairing.is_sampled:
            size += f", sampled from {pairing.possible:,} line-ups"
        return f"{self.players(info)}, {size}"

    def players(self, info: RunInfo) -> str:
        """Who plays, in words."""
        return counted(len(info.bots), "bot")

    def conclusion(self, summary: Summary, info: RunInfo) -> list[str]:
        """Sentences to print in place of those on which bots can be told apart."""
        return []
