"""What a task and a block cost the dispatcher, and from that how many cores it could feed."""

import math
import tempfile
import time
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from common import run_tournament

from tournament.cluster.pools import Pools
from tournament.cluster.ray_pool import RayPool
from tournament.execute import pace
from tournament.execute.run_loop import play_run
from tournament.planning.plan import make_plan
from tournament.records.activity import Status
from tournament.records.blocks import default_max_block

W1: dict[str, Any] = {"bots": ["random", "random"], "seed": 1, "record": "none", "max_block": 1}


class Stopwatch:
    """The processor time of all the main process's threads, from the first block to the last."""

    def __init__(self) -> None:
        self.first = self.last = 0.0

    def progress(self, status: Status | None) -> None:
        self.last = time.process_time()
        if status and status.workers:
            self.first = self.first or self.last

    def warn(self, message: str) -> None:
        raise SystemExit(message)

    note = warn


def measure(pools: Pools, blocks: int, task_seconds: float) -> tuple[int, int, float, float]:
    """Tasks, blocks, and the main process's seconds during play and after it."""
    plan, stopwatch = make_plan(None, W1 | {"hands": 64 * blocks}), Stopwatch()
    tasks = 0
    submit = RayPool.submit

    def counted(*arguments: Any) -> None:
        nonlocal tasks
        tasks += 1
        submit(*arguments)

    with (
        tempfile.TemporaryDirectory() as out,
        patch.object(pace, "TASK_SECONDS", task_seconds),
        patch.object(pace, "TASKS_A_SECOND", math.inf),
        patch.object(RayPool, "submit", counted),
    ):
        play_run(plan, Path(out), pools, stopwatch)
    return tasks, blocks, stopwatch.last - stopwatch.first, time.process_time() - stopwatch.last


def main() -> None:
    with Pools() as pools:  # One run is all tasks, and the other nearly all blocks.
        runs = np.array([measure(pools, 10_000, 0), measure(pools, 2_000_000, 0.25)])
    per_task, per_block = np.linalg.solve(runs[:, :2], runs[:, 2])
    print(f"a task: {per_task * 1e6:,.0f} µs; a block: {per_block * 1e6:.2f} µs")
    print(f"a block, in the tables after play: {runs[1, 3] / runs[1, 1] * 1e6:.2f} µs")
    spare = 1 - pace.TASKS_A_SECOND * per_task
    speed = run_tournament("bots=[random,random]", "hands=3e7", "cluster=inline").hands_per_second
    blocks = speed / (64 * default_max_block(64, needs_python=False))
    print(f"{pace.TASKS_A_SECOND} tasks a second leave {spare:.0%} of the main process")
    print(
        f"at {blocks:.0f} blocks a second each, that feeds {spare / per_block / blocks:,.0f} cores"
    )


if __name__ == "__main__":
    main()
