"""How much of a large cluster a run uses with `record=all`, in dispatch_simulation.py's time.

Each result has real packed hands or Parquet of its length, which the driver really writes. That
takes 3 GB under TMPDIR. The driver is charged its processor time, and not its waits for the disk.
"""

import argparse
import math
import resource
import sys
from contextlib import closing
from dataclasses import replace

from dispatch_cluster import Conditions
from dispatch_simulation import Case, SampledResults, simulate

from tournament.execute.scheduler import Scheduler
from tournament.worker.encoding import encoded
from tournament.worker.job import Job
from tournament.worker.spool import Piece, Spool
from tournament.worker.tasks import Played, Task
from tournament.worker.worker import Worker

HANDS = 60_000_000
HAND_SECONDS = {500: 0.001, 10_000: 0.05}  # By the number of workers.


class RecordedResults:
    """Gives each made-up result as many hands, which were really played, as a worker sends them."""

    def __init__(self, job: Job) -> None:
        self._job, self._results = job, SampledResults(job)
        self._pieces: dict[int, list[Piece]] = {}

    def _sample(self, hands: int) -> list[Piece]:
        if hands not in self._pieces:
            request = next(Scheduler(self._job).requests(1))
            request["hands"] = hands
            with closing(Worker(self._job, print)) as worker:
                played = encoded(self._job, worker.play(Task(request, math.inf)))
            self._pieces[hands] = list(played.hands.pieces())
        return self._pieces[hands]

    def __call__(self, task: Task, seconds: list[float]) -> Played:
        played = self._results(task, seconds)
        if played.part is not None:
            return played
        recorded = played.batch.rows["hands"]
        return replace(played, recorded=recorded, hands=Spool(self._sample(int(recorded.sum()))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int, nargs="+", choices=HAND_SECONDS)
    print(f"{'record':8}{'workers':>8}{'ms a hand':>11}{'use':>8}{'seconds':>9}{'driver':>8}")
    for workers in parser.parse_args().workers or HAND_SECONDS:
        conditions = Conditions(HAND_SECONDS[workers])
        for record in "none", "all":
            case = Case(record, conditions, HANDS // workers, {"record": record})
            results_for = RecordedResults if record == "all" else SampledResults
            found = simulate(case, workers, results_for=results_for)
            figures = f"{found.use:8.1%}{found.seconds:9,.0f}{found.driver_load:8.0%}"
            print(f"{record:8}{workers:8,}{conditions.hand_seconds * 1e3:11g}{figures}", flush=True)
    usage = resource.getrusage(resource.RUSAGE_SELF)
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"{peak:.0f} MiB at most, with the simulation's own")


if __name__ == "__main__":
    main()
