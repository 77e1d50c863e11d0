"""From a config to what the statistics must know of its run."""

from tournament.bots.roster import Entrant
from tournament.config.schema import RunConfig
from tournament.errors import InputError, unknown
from tournament.formats.base import Format
from tournament.formats.pairing import Pairing
from tournament.formats.stacks import Stacks
from tournament.records.blocks import Blocks
from tournament.records.run_info import RunInfo


def run_info_of(
    config: RunConfig,
    entrants: list[Entrant],
    format: Format,
    pairing: Pairing,
    stacks: Stacks,
    blocks: Blocks,
) -> RunInfo:
    """Raises InputError if the run makes no sense."""
    structure = stacks.structure
    candidates = [entrant for entrant in entrants if entrant.key == "bots"]
    names = [candidate.name for candidate in candidates]
    if config.baseline not in (None, *names):
        raise unknown("baseline", config.baseline, names, ". It must be one of bots")
    stakes = structure.first.stakes
    has_blinds = all(game.stakes.blinds for game in structure.firsts)
    info = RunInfo(
        bots=[entrant.name for entrant in entrants],
        matchups=pairing.matchups,
        unit="big blinds" if has_blinds else "small bets" if stakes.small_bet else "points",
        unit_chips=stakes.small_bet or 1,
        format=format.facts,
        field_size=len(entrants) - len(candidates),
        match_size=blocks.match_size,
        luck=bool(config.luck),
        baseline=config.baseline if len(candidates) > 1 else None,
        precision=config.stop.precision,
        decided=config.stop.decided,
        margin=config.stop.margin,
        fault_share=config.disqualify.share if config.disqualify.faults is None else None,
        games=list(structure.names) if structure.is_mixed else [],
        seats=len(structure.stacks),
    )
    for candidate in candidates:
        if candidate.swept:
            info.grids.setdefault(candidate.family, {})[candidate.name] = candidate.swept
    info = stacks.measured(info)
    if config.fail_if_worse and info.baseline is None:
        raise InputError("fail_if_worse needs a baseline, and another bot to set against it.")
    format.check(info, pairing, blocks)
    return info
