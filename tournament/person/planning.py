"""The plan of a person's session: one table, at which no deal is played twice."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import count, cycle, islice
from pathlib import Path
from typing import Any

from tournament.bots.files.zips import unpacking_once
from tournament.bots.kinds.person import PersonSpec
from tournament.bots.roster import roster
from tournament.bots.spec import Entry
from tournament.config.schema import WAITING_DEFAULTS, RunConfig, StopConfig
from tournament.errors import InputError
from tournament.formats.registry import FORMATS
from tournament.games.mixes import GameOrMix
from tournament.games.structure import games_of
from tournament.planning.merge import merge
from tournament.planning.plan import Plan, plan_of
from tournament.planning.sizing import UNLIMITED
from tournament.records.blocks import Blocks
from tournament.records.stream_keys import fresh_seed
from tournament.records.words import counted
from tournament.worker.job import Job

_FIXED = {
    "duplicate": (False, "you would be dealt cards that you have seen"),
    "record": ("all", "every hand is kept"),
    "max_block": (1, "each match is saved as a block"),
}


def _check_keys(config: RunConfig, overrides: Mapping[str, Any]) -> None:
    facts = FORMATS[config.format["name"]].facts
    if facts.has_events or facts.has_field:
        raise InputError(f"play has no format={facts.name}. It takes round_robin or ring.")
    for key, (value, why) in _FIXED.items():
        if overrides.get(key) is not None and getattr(config, key) != value:
            raise InputError(f"play has {key}={str(value).lower()}: {why}.")
    if config.luck == "fitted":
        raise InputError("play has no luck=fitted. It takes luck=true or luck=false.")
    if config.stop != StopConfig() or config.fail_if_worse:
        raise InputError("play has no stop or fail_if_worse: it ends when you quit, or at hands.")


def _free_name(name: str, taken: Mapping[str, Entry]) -> str:
    names = (name if copy == 1 else f"{name[:90]}_{copy}" for copy in count(1))
    return next(free for free in names if free not in taken)


def _seated(config: RunConfig, played: GameOrMix) -> RunConfig:
    """The config with an entry for each seat. The bots repeat if there are more seats than bots."""
    entrants, games = roster(config), games_of(played)
    seats = len(entrants) + 1
    if "seats" in (config.defaulted or ()) and not isinstance(config.stack, list):
        seats = max(seats, *(game.seats[0] for game in games))
    elif (seats := config.seats or len(config.stack)) <= len(entrants):
        raise InputError(
            f"you and {counted(len(entrants), 'bot')} need {len(entrants) + 1} seats, and the "
            f"table has {seats}."
        )
    bots = dict(config.bots)
    for entrant in islice(cycle(entrants), seats - 1 - len(entrants)):
        bots[_free_name(entrant.family, bots)] = entrant.entry
    bots[_free_name("person", bots)] = {PersonSpec.key: True}
    return replace(config, seats=seats, bots=dict(sorted(bots.items())))


def person_in(job: Job) -> int:
    """The person's number among the entrants."""
    return [isinstance(bot, PersonSpec) for bot in job.bots.values()].index(True)


@unpacking_once()
def plan_session(bots: Any, file: Path | None, overrides: Mapping[str, Any]) -> Plan:
    """Each of its blocks is a match with one seating. Raises InputError."""
    if "bots" in overrides:
        raise InputError("name the bots first, as in `tournament play tight my_bot.py`.")
    seed = fresh_seed()
    config, played = merge(file, {"bots": bots, **overrides}, seed=seed)
    _check_keys(config, overrides)
    if "seed" not in overrides:  # A file's seed has dealt hands that may have been looked at.
        config = replace(config, seed=None)
    config = replace(
        _seated(config, played),
        duplicate=False,
        record="all",
        max_block=1,
        luck=True if config.luck is None else config.luck,
        baseline=None,
        on_bad_entry="refuse",
        defaulted={k: v for k, v in (config.defaulted or {}).items() if k not in WAITING_DEFAULTS},
    )
    plan = plan_of(config, played, file, seed)
    # A bot that crashes or hangs must not take the terminal with it, nor read what is typed.
    job = plan.job.with_isolated(n for n, bot in plan.job.in_process.items() if bot.can_run_apart)
    length = job.dealing.match_length
    job = replace(
        job,
        blocks=Blocks(job.blocks.length, length, 1),
        info=replace(job.info, match_size=length, waiting=[]),
        longest_recorded=UNLIMITED,
        keeps_moves=True,
    )
    return replace(plan, job=job, notes=[] if job.waits else plan.notes)
