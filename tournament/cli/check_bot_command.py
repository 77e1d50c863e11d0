"""tournament check-bot"""

import math
from argparse import Namespace

from tournament.bots.policy_check import PolicyCheck
from tournament.config.overrides import parse_arguments
from tournament.execute.bot_messages import BotMessages
from tournament.execute.check_bot import SECONDS, check_bot, plan_bot_check
from tournament.records.activity import BotTime
from tournament.records.words import counted, duration
from tournament.report.findings import deeds
from tournament.report.heading import structure_words
from tournament.report.progress import Console

_REPEATS = {
    True: "yes",
    False: "no. Look for state outside the bot's object, the time, or a generator with no seed",
    None: "not known, since it finished no block",
}


def _speed(time: BotTime, is_native: bool) -> str:
    if not time.decisions:
        return "not measured, for a built-in bot" if is_native else "not measured"
    mean, slowest = duration(time.mean), duration(time.slowest)
    return f"{mean} on average and {slowest} at most, over {counted(time.decisions, 'decision')}"


def _policy_words(check: PolicyCheck | str) -> str:
    if isinstance(check, str):
        return check
    if check.depends_on_more:
        return (
            "it depends on more than obs, so `exploit` cannot rely on it. Look for a use of "
            f"self.rng, of the time, or of what it remembers. {check.depends_on_more}"
        )
    if check.depends_on_samples:
        return (
            "it varies with the random samples of obs.equity(), obs.sample_hand() or a loaded "
            "bot's act, so the same cards and bets do not always get the same one. "
            f"{check.depends_on_samples}"
        )
    tried = f", in all {counted(check.decisions, 'decision')} tried" if check.decisions else ""
    return f"stated, and it depends on obs alone{tried}"


def main(options: Namespace) -> int:
    arguments = parse_arguments(options.words)
    overrides = arguments.single()
    name, plan = plan_bot_check(options.bot, arguments.file, overrides)
    with Console() as console:
        for warning in plan.warnings:
            console.warn(warning)
        seconds = math.inf if plan.job.info.length_key in overrides else SECONDS
        result = check_bot(name, plan, seconds, BotMessages(plan.job, console))
    faults = result.faults.of(name)
    table = structure_words(plan.job.structure)
    print(f"{name} played {counted(result.hands, 'hand')} of {table}")
    print(f"Faults: {f'it {deeds(faults)}' if faults else 'none'}")
    print(f"Time per decision: {_speed(result.time, name not in plan.job.user_bots)}")
    if plan.job.waits:
        print("Repeats itself: not checked, since a bot that waits is asked nothing twice")
        return 0 if result.hands and not faults else 1
    print(f"Repeats itself: {_REPEATS[result.repeats]}")
    if (policy := result.policy) is not None:
        print(f"Policy: {_policy_words(policy)}")
    is_sound = policy is None or (isinstance(policy, PolicyCheck) and not policy.depends_on_more)
    return 0 if result.repeats and is_sound and not faults else 1
