"""The last audits of a run that stops early, and so never reaches the block that has them."""

from collections.abc import Iterator
from contextlib import suppress

from tournament.cluster.pools import Pool
from tournament.execute.audit_schedule import AuditSchedule
from tournament.execute.bot_messages import BotMessages
from tournament.execute.dispatcher import play
from tournament.records.incidents import Incident
from tournament.worker.job import Job
from tournament.worker.tasks import Played


def audit_at_the_end(
    job: Job, pool: Pool, audits: AuditSchedule, disqualified: list[Incident], messages: BotMessages
) -> bool:
    """Says whether any was due. The rows' results are dropped, and what bots print in them."""
    out = [job.info.bots.index(ruling.bot) for ruling in disqualified]
    if (requests := audits.closing_requests(out)) is None:
        return False
    length = int(requests["hands"].sum())
    with messages.muted():
        for _ in play(job, pool, iter([requests]), length, {}, audits=audits):
            pass
    return True


def audit_the_rest(audits: AuditSchedule, results: Iterator[Played | None]) -> None:
    """After a finding, bots that have had no audit get theirs, so that play starts over once."""
    blocks: set[int] = set()
    with suppress(StopIteration):
        while not audits.has_seen_all and len(blocks) < 3:
            if played := next(results):
                blocks.update(played.batch.rows["block"].tolist())
