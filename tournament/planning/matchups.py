"""From a config to who meets whom, and on what terms."""

from engine_ext.bindings.spec import BUY_IN, EventRules, RingRules, Structure
from tournament.bots.roster import Entrant
from tournament.config.schema import MAX_MATCHUPS, RunConfig
from tournament.errors import InputError, unknown
from tournament.formats.events import EventLineups
from tournament.formats.gauntlet import AgainstField
from tournament.formats.pairing import Pairing
from tournament.formats.registry import FORMATS
from tournament.formats.round_robin import DEFAULT_MATCHUPS, AllTables, default_max_matchups
from tournament.games.structure import entrants_of
from tournament.records.blocks import Blocks
from tournament.records.run_info import RunInfo
from tournament.stats.race import FEWEST_RACE_BLOCKS
from tournament.stats.risk import presumed_risk


def line_up(config: RunConfig, entrants: list[Entrant], key: int) -> Pairing:
    assert config.seats is not None
    field = sum(entrant.key == "field" for entrant in entrants)
    candidates, most = len(entrants) - field, config.format.max_matchups
    if config.format.has_events:
        return EventLineups(candidates, min(candidates, entrants_of(config)), key)
    if not field:
        most = most or default_max_matchups(candidates, config.seats)
        if config.seats > 2:  # Heads-up there is no limit: all pairs play.
            config.format.max_matchups = most
        return AllTables(candidates, config.seats, most, key)
    config.format.max_matchups = most or max(DEFAULT_MATCHUPS, field)
    tables = AllTables(field, config.seats - 1, config.format.max_matchups, key)
    if candidates * tables.matchups > MAX_MATCHUPS:
        raise InputError(f"a run takes {MAX_MATCHUPS:,} matchups. Lower format.max_matchups.")
    return AgainstField(candidates, tables)


def run_info_of(
    config: RunConfig,
    entrants: list[Entrant],
    lineups: Pairing,
    blocks: Blocks,
    structure: Structure,
    rules: RingRules | EventRules | None,
) -> RunInfo:
    """Raises InputError if they make no sense."""
    candidates = [entrant for entrant in entrants if entrant.key == "bots"]
    names = [candidate.name for candidate in candidates]
    if config.baseline not in (None, *names):
        raise unknown("baseline", config.baseline, names, ". It must be one of bots")
    stakes = structure.first.stakes
    has_blinds = all(game.stakes.blinds for game in structure.firsts)
    info = RunInfo(
        bots=[entrant.name for entrant in entrants],
        matchups=lineups.matchups,
        unit="big blinds" if has_blinds else "small bets" if stakes.small_bet else "points",
        unit_chips=stakes.small_bet or 1,
        format=FORMATS[config.format.name].facts,
        field_size=len(entrants) - len(candidates),
        match_size=blocks.match_size,
        luck=bool(config.luck),
        baseline=config.baseline if len(candidates) > 1 else None,
        precision=config.stop.precision,
        decided=config.stop.decided,
        margin=config.stop.margin,
        fault_share=config.disqualify.share if config.disqualify.faults is None else None,
        games=list(structure.names) * structure.is_mixed,
        seats=len(structure.stacks),
    )
    if isinstance(rules, EventRules):
        info.unit, info.unit_chips = "percent", BUY_IN
        info.entrants = rules.entrants
        info.prizes = [prize / BUY_IN for prize in rules.prizes]
    else:
        info.presumed_risk = presumed_risk(structure)
    for candidate in candidates:
        if candidate.swept:
            info.grids.setdefault(candidate.family, {})[candidate.name] = candidate.swept
    _check_run_info(config, info, lineups, blocks)
    return info


def _check_run_info(config: RunConfig, info: RunInfo, lineups: Pairing, blocks: Blocks) -> None:
    if info.entrants and info.stops_early and lineups.is_sampled:
        raise InputError(
            f"stop needs every bot in every event, and {info.entrants} entrants leave some "
            "out. Raise format.entrants, or enter fewer bots."
        )
    if config.fail_if_worse and info.baseline is None:
        raise InputError("fail_if_worse needs a baseline, and another bot to set against it.")
    if info.stops_early and isinstance(lineups, AllTables) and lineups.is_sampled:
        raise InputError(
            f"stop needs matchups that keep their line-ups, and these are sampled from "
            f"{lineups.possible:,}. Raise format.max_matchups to that, or use format=gauntlet."
        )
    if info.format.drops_bots and info.candidates < 2:
        raise InputError("a race needs two or more bots. Add some, or give the bot a grid.")
    if info.format.drops_bots and blocks.count < FEWEST_RACE_BLOCKS:
        raise InputError(
            f"a race needs {FEWEST_RACE_BLOCKS} blocks. Raise hands to "
            f"{FEWEST_RACE_BLOCKS * blocks.match_size:,} or more, or lower match_length."
        )
