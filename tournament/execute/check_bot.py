"""A short test of one bot: its faults, its speed, and whether it repeats itself."""

import time
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tournament.bots.meter import half_the_memory
from tournament.config.layers import merge
from tournament.config.roster import roster
from tournament.config.schema import CARRYING_FORMATS
from tournament.errors import InputError
from tournament.execute.replaying import add_excused, for_replay
from tournament.execute.scheduler import Director
from tournament.planning.plan import Plan, make_plan
from tournament.records.rows import Results, Rows, differing, hands_dealt, tickets_of
from tournament.stats.faults import Faults
from tournament.worker.crash_recovery import Supervisor
from tournament.worker.job import Job
from tournament.worker.tasks import Known, Played, Task, Tell

SECONDS = 10.0  # Then the test is cut short, unless `hands` is given.
_OPPONENTS = {f"(against {name})": name for name in ("caller", "random", "tight")}
_DEFAULTS = {
    "seed": 1,
    "disqualify.crashes": 2,
    "disqualify.timeouts": 2,
}


@dataclass(frozen=True)
class Checkup:
    hands: int
    faults: Faults
    decisions: int  # Those that were timed. A built-in bot has none.
    seconds: float
    slowest: float
    repeats: bool | None  # None if no block was finished.


def plan_checkup(bot: str, file: Path | None, overrides: Mapping[str, Any]) -> tuple[str, Plan]:
    """The bot's name, and a short run of it and a few built-in bots."""
    if "bots" in overrides:
        raise InputError("check-bot picks the opponents itself, so bots cannot be set.")
    chosen = {key: overrides[key] for key in ("format", "experiment") if key in overrides}
    config = merge(file, {"bots": [bot], **chosen})[0]
    names = [each.name for each in roster(config) if each.key == "bots"]
    if len(names) != 1:
        raise InputError(f"check-bot takes one bot, and {bot} stands for {len(names)}.")
    fixed: dict[str, Any] = {
        "bots": [bot, _OPPONENTS],
        "cluster": "local",
        "record": "none",
        "luck": False,
    }
    fixed |= {"field": None, "baseline": None, "fail_if_worse": None}
    fixed |= {"stop.precision": None, "stop.decided": None}
    if config.format.name not in CARRYING_FORMATS:
        fixed["format"] = "round_robin"
    length = {"format.events": 8} if config.format.has_events else {"hands": 400, "match_length": 8}
    plan = make_plan(file, {**_DEFAULTS, **length, **overrides, **fixed})
    return next((name for name in plan.job.bots if name not in _OPPONENTS), names[0]), plan


def _play(supervisor: Supervisor, tickets: Rows, known: Known, tell: Tell) -> Results:
    for message in supervisor.play(Task(tickets, 0, known)):
        if isinstance(message, Played):
            return message.batch
        tell(message)
    raise AssertionError


def _first_time(
    job: Job, entrant: int, supervisor: Supervisor, seconds: float, tell: Tell
) -> list[Results]:
    director, batches = Director(job), []
    for news in supervisor.load():
        tell(news)
    deadline = time.monotonic() + seconds
    for tickets in director.tickets():
        for index in np.flatnonzero((tickets["bots"] == entrant).any(axis=1)):
            batches.append(
                director.accept(_play(supervisor, tickets[index : index + 1], {}, tell))[0]
            )
            if director.disqualified or time.monotonic() > deadline:
                return batches
    return batches


def check_up(name: str, plan: Plan, seconds: float, tell: Tell) -> Checkup:
    job, entrant = plan.job, list(plan.job.bots).index(name)
    memory = plan.config.cluster.memory or half_the_memory()
    with closing(Supervisor(job, memory, is_metered=True)) as supervisor:
        batches = _first_time(job, entrant, supervisor, seconds, tell)
        reading = supervisor.readings[entrant].copy()
    known: Known = {}
    same = []
    with closing(Supervisor(for_replay(job, range(0)), memory)) as supervisor:
        # In a new process and backwards, which shows up any state outside the bot's object.
        for batch in reversed(batches):
            if batch.rows["hands"][0]:
                add_excused(known, batch)
                again = _play(supervisor, tickets_of(batch.rows), known, lambda _: None)
                same.append(not differing(again.rows, batch.rows).any())
    return Checkup(
        sum(hands_dealt(batch.rows) for batch in batches),
        Faults(incident for batch in batches for incident in batch.incidents),
        int(reading["decisions"]),
        float(reading["seconds"]),
        float(reading["slowest"]),
        all(same) if same else None,
    )
