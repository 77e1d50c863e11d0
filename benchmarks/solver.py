"""Sampled CFR's speed, and what the built-in `solver` costs and wins."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import ROUNDS, keep_to_one_core, run_tournament

import tournament
from tournament.config.shipped import CONFIGS
from tournament.solve.problem import read_problem
from tournament.solve.solving import solver_for

ITERATIONS = 500_000
HANDS = 2_000_000
LOADING = """
import time, psutil
from tournament import load_bot, start_hand
bot, view, process = load_bot("solver"), start_hand("holdem").view(), psutil.Process()
memory, began = process.memory_info().rss, time.process_time()
bot.policy(view)
print(time.process_time() - began, process.memory_info().rss - memory)
"""


def iterations_per_second() -> float:
    """On the default tree, once the first iterations have made the strategies sensible."""
    solver = solver_for(read_problem(None, {"seed": 1}))
    solver.run(ITERATIONS)
    began = time.process_time()
    solver.run(ROUNDS * ITERATIONS)
    return ROUNDS * ITERATIONS / (time.process_time() - began)


def winnings(rival: str) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        keys = {"cluster": "inline", "record": "none", "report": False, "progress": False}
        run = tournament.run(
            bots=["solver", rival], hands=HANDS, seed=1, out=Path(scratch, "run"), **keys
        )
        row = run.standings.filter(bot="solver").row(0, named=True)
    return f"{row['rate']:+.1f} bb/100 ({row['ci_low']:+.1f} to {row['ci_high']:+.1f})"


def main() -> None:
    keep_to_one_core()
    keys = "cluster=inline", "record=none"
    plain = run_tournament("bots=[random,random]", "hands=1e7", *keys).hands_per_second
    speed = iterations_per_second()
    print(f"sampled CFR: {speed:,.0f} iterations a second, each {plain / speed:.0f} random hands")
    speed = run_tournament("bots=[solver,solver]", "hands=5e5", *keys).hands_per_second
    print(f"solver against itself: {speed:,.0f} hands a second, {speed / plain:.1%} of random's")
    seconds, memory = map(float, subprocess.check_output([sys.executable, "-c", LOADING]).split())
    size = (CONFIGS / "solver/bot.strategy").stat().st_size
    print(f"its file: {size / 1e6:.1f} MB, loaded in {seconds:.2f} s and {memory / 1e6:.0f} MB")
    for rival in ("tight", "loose", "equity"):
        print(f"against {rival}: {winnings(rival)}")


if __name__ == "__main__":
    main()
