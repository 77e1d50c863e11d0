"""A race: a gauntlet that drops the worse candidates as it goes."""

from dataclasses import replace

from tournament.errors import InputError
from tournament.formats.gauntlet import Gauntlet
from tournament.formats.pairing import Pairing
from tournament.records.blocks import Blocks
from tournament.records.run_info import FormatFacts, RunInfo
from tournament.records.words import counted
from tournament.stats.race import RaceRanking, RaceStopper
from tournament.stats.stopping import Stopper
from tournament.stats.tables.standings import Summary

FEWEST_BLOCKS = 20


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

    def conclusion(self, summary: Summary, info: RunInfo) -> list[str]:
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
