"""A short test of one bot: its faults, its speed, and whether it repeats itself."""

import time
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tournament.bots.policy_check import PolicyCheck, check_policy
from tournament.bots.roster import roster
from tournament.config.groups import SEARCH_PATH
from tournament.errors import InputError
from tournament.execute.replaying import for_replay, replay_on
from tournament.execute.scheduler import Scheduler
from tournament.formats.registry import DEFAULT_FORMAT, FORMATS
from tournament.planning.merge import merge
from tournament.planning.plan import Plan, make_plan
from tournament.processes.memory import half_the_memory
from tournament.records.activity import BotTime, Times, add_times
from tournament.records.rows import Results, differing, hands_dealt
from tournament.stats.faults import Faults
from tournament.worker.crash_recovery import CrashRecovery
from tournament.worker.job import Job
from tournament.worker.tasks import Notify, Task

SECONDS = 10.0  # Then the test is cut short, unless `hands` is given.
_OPPONENTS = {f"(against {name})": name for name in ("caller", "random", "tight")}
_DEFAULTS = {"seed": 1, "disqualify.crashes": 2, "disqualify.timeouts": 2}


@dataclass(frozen=True)
class BotCheck:
    """What a short test of one bot found."""

    hands: int
    faults: Faults
    time: BotTime  # A built-in bot is not timed.
    repeats: bool | None  # None if no block was finished, or the bot waits and so is asked once.
    policy: PolicyCheck | str | None  # Or why it could not be asked. None if it states none.


def plan_bot_check(bot: str, file: Path | None, overrides: Mapping[str, Any]) -> tuple[str, Plan]:
    """The bot's name, and a short run of it and a few built-in bots."""
    if "bots" in overrides:
        raise InputError("check-bot picks the opponents itself, so bots cannot be set.")
    chosen = {
        key: overrides[key] for key in ("format", "experiment", SEARCH_PATH) if key in overrides
    }
    config = merge(file, {"bots": [bot], **chosen})[0]
    names = [each.name for each in roster(config) if each.key == "bots"]
    if len(names) != 1:
        raise InputError(f"check-bot takes one bot, and {bot} stands for {len(names)}.")
    fixed: dict[str, Any] = {"bots": [bot, _OPPONENTS], "cluster": "local", "record": "none"}
    fixed |= {"luck": False, "field": None, "baseline": None, "fail_if_worse": None}
    fixed |= {"stop.precision": None, "stop.decided": None}
    facts = FORMATS[config.format["name"]].facts
    if not facts.carries_stacks:
        fixed["format"] = DEFAULT_FORMAT
    length = {"format.events": 8} if facts.has_events else {"hands": 400, "match_length": 8}
    plan = make_plan(file, {**_DEFAULTS, **length, **overrides, **fixed})
    if plan.job.waits:  # It must not meet the same deals in every check.
        plan = make_plan(file, {**_DEFAULTS, "seed": None, **length, **overrides, **fixed})
    return next((name for name in plan.job.bots if name not in _OPPONENTS), names[0]), plan


def _first_time(
    job: Job, entrant: int, recovery: CrashRecovery, seconds: float, notify: Notify
) -> tuple[list[Results], Times]:
    scheduler, batches, times = Scheduler(job), [], Times()
    for message in recovery.load():
        notify(message)
    deadline = time.monotonic() + seconds
    for requests in scheduler.requests():
        for index in np.flatnonzero((requests["bots"] == entrant).any(axis=1)):
            task = Task(requests[index : index + 1], 0, may_batch=False)
            played = recovery.result_of(task, notify)
            add_times(times, played.times)
            batches.append(scheduler.accept(played.batch)[0])
            if scheduler.disqualified or time.monotonic() > deadline:
                return batches, times
    return batches, times


def _policy(name: str, job: Job) -> PolicyCheck | str | None:
    if not job.bots[name].states_policy or job.waits:
        return None
    try:
        with closing(job.context()) as context:
            return check_policy(name, job.bots[name], context)
    except InputError as error:
        return str(error)


def check_bot(name: str, plan: Plan, seconds: float, notify: Notify) -> BotCheck:
    job, entrant = plan.job, list(plan.job.bots).index(name)
    memory = plan.config.cluster.memory or half_the_memory()
    with closing(CrashRecovery(job, memory)) as recovery:
        batches, times = _first_time(job, entrant, recovery, seconds, notify)
    same = []
    with closing(CrashRecovery(for_replay(job, range(0)), memory)) as recovery:
        # In a new process and backwards, which shows up any state outside the bot's object.
        for batch in reversed(batches):
            if batch.rows["hands"][0] and not job.waits:
                again = replay_on(recovery, batch).batch
                same.append(not differing(again.rows, batch.rows).any())
    return BotCheck(
        sum(hands_dealt(batch.rows) for batch in batches),
        Faults(incident for batch in batches for incident in batch.incidents),
        times.get(name, BotTime()),
        all(same) if same else None,
        _policy(name, job),
    )
