"""The time to start, two workers against one, and the time and memory of long runs."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from common import ROUNDS, run_tournament

W1 = "bots=[random,random]"
RUNS = {  # With the shorter run's hands in each matchup.
    "2 bots": ([W1], 10**8),
    "200 bots": ([f"bots=[{','.join(['random'] * 200)}]"], 1024),
    "record=all": ([W1, "record=all"], 10**6),
}


def help_seconds() -> float:
    began = time.perf_counter()
    subprocess.run([sys.executable, "-m", "tournament", "--help"], capture_output=True, check=True)
    return time.perf_counter() - began


def start_up() -> None:
    short = ["bots=[tight,loose]", "hands=1000", "cluster=inline"]
    print(f"1,000 hands: {median(run_tournament(*short).seconds for _ in range(9)):.2f} s")
    print(f"--help: {median(help_seconds() for _ in range(9)):.3f} s", flush=True)


def pace(*words: str) -> float:
    return run_tournament(W1, *words).hands_per_second


def two_apart() -> float:
    """Two inline runs at once share nothing, and so show what the machine allows."""
    with ThreadPoolExecutor(2) as threads:
        return sum(threads.map(pace, ["hands=5e7"] * 2, ["cluster=inline"] * 2))


def two_workers() -> None:
    rounds = [
        (pace("hands=1e8", "cluster=inline"), pace("hands=1e8", "cluster.workers=2"), two_apart())
        for _ in range(ROUNDS)
    ]
    for index, name in enumerate(["two workers", "two inline runs at once"], 1):
        ratios = [speeds[index] / speeds[0] for speeds in rounds]
        spread = f"{min(ratios):.2f} to {max(ratios):.2f}"
        print(f"{name} / one inline: {median(ratios):.2f} ({spread})", flush=True)


def growth() -> None:
    print(f"{'run':<12}{'hands':>15}{'seconds':>9}{'hands/s in play':>17}{'peak MiB':>10}")
    for name, (words, hands) in RUNS.items():
        for times in (1, 10):
            run = run_tournament(*words, f"hands={hands * times}")
            figures = f"{run.seconds:>9.0f}{run.hands_per_second:>17,.0f}{run.peak_mib:>10.0f}"
            print(f"{name:<12}{run.hands:>15,}{figures}", flush=True)


if __name__ == "__main__":
    start_up()
    two_workers()
    growth()
