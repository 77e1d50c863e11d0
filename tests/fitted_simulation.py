"""Runs with luck=fitted, through the real dispatcher and scoring, but without their folders."""

from contextlib import closing
from dataclasses import replace
from itertools import compress

from tournament.cluster.pools import InlinePool
from tournament.execute.dispatcher import play
from tournament.execute.fitted.scoring import Scoring
from tournament.execute.scheduler import Scheduler
from tournament.records.rows import joined
from tournament.records.stream_keys import stream_key
from tournament.store.moves import Moves


def with_seed(job, seed):
    keys = tuple(stream_key(seed, name) for name in ("deck", "bots", "order", "luck"))
    return replace(job, dealing=replace(job.dealing, keys=keys))


def fitted_rows(job, seed, later=None):
    """A run's rows. `later` is a job whose bots take the same seats for the second half."""
    scheduler, taken = Scheduler(job), []
    halves = [(job, job.blocks.count // 2), (later, None)] if later else [(job, None)]
    for half, below in halves:
        _play(with_seed(half, seed), scheduler, below, taken)
    return joined([moves.batch.rows for moves in taken])


def _play(job, scheduler, below, taken):
    def past(block, _):
        return [moves for moves in taken if moves.batch.rows["block"][0] < block]

    pool = InlinePool()
    scoring, invalidations = Scoring(job, pool, past), scheduler.invalidations
    with pool.working_on(job, lambda _: None):
        requests = scheduler.requests(below=below)
        results = play(job, scoring.pool, requests, job.length, {}, scheduler.wanted)
        with closing(scoring.scored(results)) as scored:
            for played in filter(None, scored):
                batch, is_taken = scheduler.accept(played.batch)
                if len(batch):
                    taken.append(Moves(batch, list(compress(played.moves, is_taken))))
                if scheduler.invalidations > invalidations:
                    break
    assert not scheduler.disqualified
