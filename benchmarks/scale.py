"""Two workers against one, and the time and memory of runs and of ones ten times as long."""

from statistics import median

from common import run_tournament

ROUNDS = 3
W1 = "bots=[random,random]"
RUNS = {  # With the shorter run's hands in each matchup.
    "2 bots": ([W1], 10**8),
    "200 bots": ([f"bots=[{','.join(['random'] * 200)}]"], 1024),
    "record=all": ([W1, "record=all"], 10**6),
}


def two_workers() -> None:
    clusters = ["cluster=inline", "cluster.workers=1", "cluster.workers=2"]
    rounds = [
        [run_tournament(W1, "hands=1e8", cluster).hands_per_second for cluster in clusters]
        for _ in range(ROUNDS)
    ]
    for index, name in enumerate(["inline", "one worker"]):
        ratios = [speeds[2] / speeds[index] for speeds in rounds]
        spread = f"{min(ratios):.2f} to {max(ratios):.2f}"
        print(f"two workers / {name}: {median(ratios):.2f} ({spread})", flush=True)


def growth() -> None:
    print(f"{'run':<12}{'hands':>15}{'seconds':>9}{'hands/s in play':>17}{'peak MiB':>10}")
    for name, (words, hands) in RUNS.items():
        for times in (1, 10):
            run = run_tournament(*words, f"hands={hands * times}")
            figures = f"{run.seconds:>9.0f}{run.hands_per_second:>17,.0f}{run.peak_mib:>10.0f}"
            print(f"{name:<12}{run.hands:>15,}{figures}", flush=True)


if __name__ == "__main__":
    two_workers()
    growth()
