"""Auditing the other bots of a run with a waiting bot, before that is asked anything.

An audit in mid-run would ask it twice, and a start over would throw its answers away.
"""

from dataclasses import replace

from tournament.bots.kinds.builtin import BuiltinBot
from tournament.cluster.pools import Pool
from tournament.execute.audit_schedule import AuditSchedule
from tournament.execute.dispatcher import play
from tournament.execute.scheduler import Scheduler
from tournament.records.blocks import Blocks
from tournament.records.stream_keys import stream_key
from tournament.worker.job import Job
from tournament.worker.tasks import Findings, Notify

_DEALS = 16


def _trial_of(job: Job) -> Job:
    """One block on other cards, with `random` in place of each waiting bot."""
    stand_in = BuiltinBot(strategy="random")
    bots = {name: stand_in if bot.waits else bot for name, bot in job.bots.items()}
    deck, *others = job.dealing.keys
    dealing = replace(job.dealing, keys=(stream_key(deck, "audit"), *others))  # type: ignore[arg-type]
    size = job.blocks.match_size
    if not job.info.format.has_events:
        dealing, size = replace(dealing, match_length=_DEALS), _DEALS * job.places
    job = replace(job, recorded=range(0), stops_at_fault=False, keeps_moves=False)
    return replace(job, bots=bots, dealing=dealing, blocks=Blocks(size, size, 1))


def audit_early(job: Job, pool: Pool, notify: Notify) -> Findings:
    trial = _trial_of(job)
    audits = AuditSchedule(trial, notify)
    with pool.working_on(trial, notify):
        for requests in Scheduler(trial).requests():
            for entrant in trial.audited:
                own = requests[(requests["bots"] == entrant).any(axis=1)][:1]
                for _ in play(trial, pool, iter([own]), int(own["hands"].sum()), {}, audits=audits):
                    pass
            if audits.has_seen_all:
                break
    # Each call is seeded in such a run, so bots that use the global generators need nothing more.
    return replace(audits.findings, use_globals=set())
