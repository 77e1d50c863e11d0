"""Playing saved rows again, as they went the first time."""

from dataclasses import replace

from tournament.config.schema import MAX_SECONDS, ClockConfig
from tournament.execute.job import Job
from tournament.execute.tasks import Known
from tournament.formats.rows import Results

_LENIENCE = 10


def for_replay(job: Job, recorded: range) -> Job:
    """The calls that were late are known, so a slower machine must not make others late."""
    seconds = min(max(_LENIENCE * job.clock.seconds, 10), MAX_SECONDS)
    clock = ClockConfig(seconds, max(seconds, job.clock.load_seconds))
    return replace(job, recorded=recorded, clock=clock, dealing=replace(job.dealing, bank=None))


def add_excused(known: Known, batch: Results) -> None:
    for incident in batch.incidents:
        if incident.is_excused:
            known.setdefault(incident.row, []).append(incident)
