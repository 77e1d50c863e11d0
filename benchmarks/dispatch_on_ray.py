"""The simulation's slow worker and slow bot, on a real local Ray with bots that sleep.

Use is the time that the hands should sleep, as a share of the time of all workers. It counts from
when all are ready, since a small machine takes long to start so many.
"""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from tournament.cluster.pools import Pools
from tournament.cluster.ray_pool import RayPool
from tournament.execute.run_loop import play_run
from tournament.planning.plan import make_plan
from tournament.worker.job import Job
from tournament.worker.tasks import Notify

WORKERS = 16
# The seconds of a hand, the hands for each worker, and the match's length.
CASES = {
    "One worker 20 times slower": (0.2, 400, 4),
    "A slow bot, 200 hands for each worker": (0.25, 200, 32),
    "The same, with long matches": (0.25, 50, 200),
}
working_on = RayPool.working_on


class Notes:
    """Prints what a run says of its workers."""

    def progress(self, status: object) -> None:
        """It is not shown."""

    def note(self, text: str) -> None:
        if "workers" in text:
            print("   ", text)

    def warn(self, message: str) -> None:
        raise SystemExit(message)


@contextmanager
def when_all_are_ready(pool: RayPool, job: Job, notify: Notify) -> Iterator[None]:
    with working_on(pool, job, notify):
        while pool.workers < WORKERS:
            pool.collect()
        yield


def measure(pools: Pools, name: str, folder: Path) -> float:
    seconds, hands_each, match_length = CASES[name]
    bot = {"file": str(Path(__file__).with_name("sleeper.py")), "seconds": seconds}
    if "slower" in name:
        bot["slow_mark"] = str(folder / "marks" / "slow")
    keys = {"hands": hands_each * WORKERS, "match_length": match_length, "clock.seconds": 30}
    keys |= {"seed": 1, "seats": 2, "cluster.workers": WORKERS}
    plan = make_plan(None, {"bots": {"sleeper": bot, "caller": "caller"}, "record": "none", **keys})
    for made in ("marks", "run"):  # Only now, so that the preflight cannot be the slow one.
        (folder / made).mkdir()
    manifest = play_run(plan, folder / "run", pools, Notes()).manifest
    if manifest.status != "complete":
        raise KeyboardInterrupt
    assert (folder / "marks" / "slow").exists() == ("slow_mark" in bot)
    return manifest.hands_played * seconds / (WORKERS * manifest.play_seconds)


def main() -> None:
    with Pools() as pools, patch.object(RayPool, "working_on", when_all_are_ready):
        for name in CASES:
            with tempfile.TemporaryDirectory() as folder:
                print(f"{name:40}{measure(pools, name, Path(folder)):6.1%}", file=pools.stdout)


if __name__ == "__main__":
    main()
