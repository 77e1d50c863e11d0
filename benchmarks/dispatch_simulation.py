"""How much of a large cluster a run uses: the real driver, and workers in simulated time.

The dispatcher, scheduler, audit schedule and writer are the product's, and write a real folder.
Use is the time that the ledger's hands take an ordinary worker, as a share of all workers' time.
"""

import argparse
import math
import tempfile
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
from dispatch_cluster import Conditions, MakeResult, SimulatedPool

from tournament.execute import dispatcher
from tournament.execute.ahead import Ahead
from tournament.execute.audit_schedule import AuditSchedule
from tournament.execute.run_loop import begin
from tournament.execute.run_writer import RunWriter
from tournament.execute.scheduler import Scheduler
from tournament.execute.unused_workers import UnusedWorkers
from tournament.planning.plan import Plan, make_plan
from tournament.records.rows import REQUEST_COLUMNS, Results, table_of
from tournament.store.ledger import SEGMENT_SECONDS
from tournament.worker.job import Job
from tournament.worker.parts import Part
from tournament.worker.spool import Spool
from tournament.worker.tasks import Played, Task
from tournament.worker.worker import Worker

BOTS = [str(Path(__file__).with_name("plain.py")), "caller"]
FIVE_MINUTES = 300_000  # Hands for each worker, at a millisecond each.
WIDTH = 13_000  # About these bots' interval either side, times the root of their hands.
_SAMPLES = 32


@dataclass(frozen=True)
class Case:
    """A run, and the cluster that it is played on."""

    name: str
    conditions: Conditions
    hands_each: int = FIVE_MINUTES  # For each worker.
    keys: dict[str, Any] = field(default_factory=dict)
    stops: bool = False  # By a stopping rule, after about that many hands.


CASES = {
    "alike": Case("All alike, 1 ms a hand", Conditions(0.001)),
    "slow_worker": Case("One worker 20 times slower", Conditions(0.001, slowdown=20)),
    "stalls": Case(
        "Each stalls for 60 s once in four hours", Conditions(0.001, stalls_every=4 * 3600)
    ),
    "slow_bot": Case("1 s a hand, 200 hands for each worker", Conditions(1), 200),
    "long_matches": Case(
        "The same with match_length=1000", Conditions(1), 200, {"match_length": 1000}
    ),
    "lost_nodes": Case(
        "A node of 16 lost every two minutes", Conditions(0.001, loses_node_every=120)
    ),
    "stopping": Case(
        "A stopping rule, and the stalls", Conditions(0.001, stalls_every=4 * 3600), stops=True
    ),
}


@dataclass(frozen=True)
class Reading:
    """What came of one simulated run."""

    use: float
    seconds: float
    driver_load: float  # The share of that time in which the driver was busy.
    notes: list[str]


class SampledResults:
    """Makes up results from a few rows of each size that have really been played."""

    def __init__(self, job: Job) -> None:
        self._job = replace(job, recorded=range(0))
        self._row_type = job.row_type
        self._samples: dict[int, list[tuple[bytes, bytes]]] = {}

    def _sample(self, hands: int) -> list[tuple[bytes, bytes]]:
        """Each row, with its counts of leaks."""
        if hands not in self._samples:
            requests = next(Scheduler(self._job).requests(1)).repeat(_SAMPLES)
            requests["hands"] = hands
            requests["block"] = np.arange(_SAMPLES) * (self._job.blocks.count // _SAMPLES)
            with closing(Worker(self._job, print)) as worker:
                played = worker.play(Task(requests, math.inf))
            rows = (row.tobytes() for row in played.batch.rows)
            self._samples[hands] = list(zip_longest(rows, played.leaks, fillvalue=b""))
        return self._samples[hands]

    def __call__(self, task: Task, seconds: list[float]) -> Played:
        requests = task.requests[: len(seconds)]
        if task.seatings:
            request = tuple(table_of(requests, REQUEST_COLUMNS)[0].tolist())
            return Played.of_part(self._job, Part(request, task.seatings, b"", 0, [], seconds[0]))
        sizes = zip(requests["block"].tolist(), requests["hands"].tolist(), strict=True)
        chosen = [self._sample(hands)[block % _SAMPLES] for block, hands in sizes]
        content = b"".join(row for row, _ in chosen)
        leaks = [counts for _, counts in chosen if self._job.counts_leaks]
        rows = np.frombuffer(bytearray(content), self._row_type)
        rows["block"] = requests["block"]
        recorded = np.zeros(len(rows), np.int64)
        return Played(Results(rows, []), np.array(seconds), recorded, Spool(), leaks=leaks)


def plan_for(case: Case, workers: int) -> Plan:
    hands = case.hands_each * workers
    keys = {"bots": BOTS, "seed": 1, "record": "none", "hands": hands} | case.keys
    if case.stops:
        keys |= {"hands": 100 * hands, "stop.precision": WIDTH / math.sqrt(hands)}
    return make_plan(None, keys)


def simulate(
    case: Case,
    workers: int,
    is_charged: bool = True,
    results_for: Callable[[Job], MakeResult] = SampledResults,
) -> Reading:
    """Without `is_charged`, the driver's own work takes no time, so the reading repeats."""
    plan = plan_for(case, workers)
    job, notes = plan.job, list[str]()
    with tempfile.TemporaryDirectory() as folder:
        writer = RunWriter(job, Path(folder), begin(plan, Path(folder)))
        writer.open(notes.append)
        pool = SimulatedPool(job, workers, case.conditions, results_for(job), is_charged)
        scheduler, saved_at = writer.scheduler, 0.0
        results = dispatcher.play(
            job,
            pool,
            scheduler.requests(),
            scheduler.length_ahead,
            {},
            scheduler.wanted,
            AuditSchedule(job, print),
            ahead=Ahead(job, writer.pending, pool.clock),
            unused=UnusedWorkers(job, notes.append, pool.clock),
            clock=pool.clock,
        )
        with closing(writer.pending), closing(results):
            for played in filter(None, results):
                writer.add(played)
                if pool.clock() - saved_at >= SEGMENT_SECONDS:
                    writer.save()
                    saved_at = pool.clock()
                if scheduler.invalidations:  # The one matchup has stopped.
                    break
            writer.save()
            seconds = pool.clock()
    use = writer.length * case.conditions.hand_seconds / (workers * seconds)
    return Reading(use, seconds, pool.driver_seconds / seconds, notes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int, nargs="+", default=[500, 10_000])
    parser.add_argument("--cases", choices=CASES, nargs="+", default=list(CASES))
    arguments = parser.parse_args()
    print(f"{'':44}{'workers':>8}{'use':>8}{'seconds':>9}{'driver':>8}")
    for workers in arguments.workers:
        for case in map(CASES.__getitem__, arguments.cases):
            found = simulate(case, workers)
            figures = f"{found.use:8.1%}{found.seconds:9,.0f}{found.driver_load:8.0%}"
            print(f"{case.name:44}{workers:8,}{figures}", *found.notes, sep="\n    ", flush=True)


if __name__ == "__main__":
    main()
