"""Formats whose stacks carry over, beside a round robin of the same bots and seats."""

from statistics import median

from common import ROUNDS, long_enough, run_tournament

SECONDS = 1.5
QUIET = ["cluster=inline", "record=none"]
TABLES = [("random,random", 2), ("random,random", 6), ("tight,loose", 2), ("tight,loose", 9)]
FORMATS = {  # The key that sets each one's length, and a short length to try first.
    "round_robin": ("hands", 200_000),
    "ring": ("hands", 200_000),
    "sit_and_go": ("format.events", 10_000),
    "multi_table": ("format.events", 500),
}


def shares_of_a_round_robin() -> None:
    print(f"{'bots':<15}{'seats':>5}" + "".join(f"{name:>13}" for name in FORMATS))
    for bots, seats in TABLES:
        words = [*QUIET, f"bots=[{bots}]", f"seats={seats}"]
        runs = [
            long_enough([*words, f"format={name}"], SECONDS, length, key)
            for name, (key, length) in FORMATS.items()
        ]
        # Taking turns, so that a busy spell slows all.
        rounds = [[run_tournament(*run).hands_per_second for run in runs] for _ in range(ROUNDS)]
        shares = [median(each[n] / each[0] for each in rounds) for n in range(1, len(runs))]
        cells = f"{median(each[0] for each in rounds):>13,.0f}"
        print(f"{bots:<15}{seats:>5}{cells}" + "".join(f"{s:>13.0%}" for s in shares), flush=True)


def cost_by_size() -> None:
    print(f"\n{'entrants':>8}{'events':>8}{'hands':>12}{'hands/s':>12}{'MiB':>6}")
    for entrants in (100, 1000, 10_000):
        events = 200_000 // entrants
        size = ["format=multi_table", f"format.entrants={entrants}", f"format.events={events}"]
        run = run_tournament(*QUIET, "bots=[tight,loose]", *size)
        figures = f"{run.hands:>12,}{run.hands_per_second:>12,.0f}{run.peak_mib:>6.0f}"
        print(f"{entrants:>8,}{events:>8,}{figures}", flush=True)


if __name__ == "__main__":
    shares_of_a_round_robin()
    cost_by_size()
