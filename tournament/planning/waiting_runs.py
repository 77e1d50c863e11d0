"""The defaults of a run with a waiting bot, which is short and gives that bot no deal twice."""

import math
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from engine_ext.bindings.spec import Structure
from tournament.bots.spec import BotSpec
from tournament.config.schema import WAITING_DEFAULTS, RunConfig
from tournament.formats.stacks import Stacks
from tournament.records.run_info import FIRST_LOOK, FormatFacts, RunInfo
from tournament.stats.rates import FEWEST_BLOCKS, FEWEST_TRIALS
from tournament.stats.risk import capped_risk
from tournament.worker.job import Job

HANDS = 1000
HANDS_TO_AN_INTERVAL = 200
HANDS_TO_A_STOP = 1000
BLOCK_HANDS = HANDS_TO_AN_INTERVAL // FEWEST_BLOCKS  # At most.
EARLIEST_LOOK = 20  # Blocks. The confidence sequence is 4.7 standard errors wide there.


def _match_length(structure: Structure, game_hands: int, has_memory: bool) -> int:
    """Seatings are played side by side, so they are one hand long unless something carries over."""
    length = BLOCK_HANDS // len(structure.stacks) if has_memory else 1
    # Where a game lasts several hands, a short run would miss the later games but for whole turns.
    cycle = game_hands * len(structure.names) if game_hands > 1 else 1
    return -(-length // cycle) * cycle


def _events(config: RunConfig, bots: int) -> int:
    """The fewest that give each bot an interval, and as many entries as the others."""
    assert config.seats is not None
    entrants: int = config.format["entrants"] or config.seats
    places = min(bots, entrants)
    blocks = (FEWEST_BLOCKS + 1) * (places if config.duplicate else 1)
    turn = bots // math.gcd(bots, entrants)  # So many events give all bots the same entries.
    return -(-max(blocks, -(-FEWEST_TRIALS * bots // entrants)) // turn) * turn


def with_waiting_defaults(
    config: RunConfig, facts: FormatFacts, structure: Structure, bots: Collection[BotSpec]
) -> RunConfig:
    """The config with those of `WAITING_DEFAULTS` that have not been given."""
    unset = {key for key, value in (config.defaulted or {}).items() if value is None}

    def fill(config: RunConfig, **values: Any) -> RunConfig:
        return replace(config, **{key: value for key, value in values.items() if key in unset})

    config = fill(config, duplicate=False)
    config = fill(config, share_deals=config.duplicate)
    if facts.has_events:
        if "format.events" in unset:
            config = replace(config, format=config.format | {"events": _events(config, len(bots))})
        return fill(config, max_block=1)
    if structure.is_mixed:
        config = fill(config, game_hands=1)
    has_memory = facts.carries_stacks or any(bot.learns for bot in bots)
    game_hands = (config.game_hands or 1) if structure.is_mixed else 1
    length = config.match_length or _match_length(structure, game_hands, has_memory)
    max_block = max(1, BLOCK_HANDS // (length * len(structure.stacks)))
    return fill(config, hands=HANDS, match_length=length, max_block=max_block)


def measured_as_short(info: RunInfo, stacks: Stacks) -> RunInfo:
    """The run's facts, with the earlier stop and the greater caution that few hands call for."""
    blocks = HANDS_TO_A_STOP // (info.match_size * stacks.hands_each)
    info = replace(info, first_look=min(max(blocks, EARLIEST_LOOK), FIRST_LOOK))
    if info.format.rates_prizes:
        return info
    return replace(info, presumed_risk=max(info.presumed_risk, capped_risk(stacks.structure)))


def _sits_twice(job: Job) -> bool:
    """Whether some table has two seats of one waiting bot, or of two entries of its files."""
    files = [bot.sources.identity if bot.waits else None for bot in job.bots.values()]
    for lineup in job.pairing.lineups(np.arange(job.pairing.matchups)).tolist():
        seated = [files[bot] for bot in lineup if files[bot]]
        if len(set(seated)) < len(seated):
            return True
    return job.stacks.players > job.places


def waiting_notes(config: RunConfig, job: Job, is_seed_given: bool) -> Iterator[str]:
    """What was chosen for the run, and how a bot may yet learn more of a deal than its share."""
    name, *more = (name for name, bot in job.bots.items() if bot.waits)
    who = f"{name} and {len(more)} more are waiting bots" if more else f"{name} is a waiting bot"
    taken = config.defaulted or {}
    chosen = " ".join(f"{key}={taken[key]}".lower() for key in WAITING_DEFAULTS if key in taken)
    yield f"{who}, so these are the defaults: {chosen}" if chosen else f"{who}."
    if config.duplicate or (config.share_deals and job.pairing.matchups > 1):
        yield "Deals are played more than once, which is fair only if no bot remembers them."
    else:
        yield (
            "No deal is played twice, since a service's memory cannot be checked. If it keeps "
            "none, duplicate=true gives narrower intervals."
        )
        if is_seed_given:
            yield "Another run with this seed may have had these deals. For new ones: seed=null"
    if _sits_twice(job):
        yield (
            "One waiting bot has several seats at a table, so its service sees several hands of a "
            "deal. It has one as a candidate in format=gauntlet, or with a bot for every seat."
        )
