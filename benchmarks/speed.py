"""Hands per second on one core, through `tournament run`, beside the peers in the same minute."""

import sys
from statistics import median

from common import ROUNDS, Reading, keep_to_one_core, run_peer, run_tournament

SECONDS = 2.5
ONE_CORE = ["cluster=inline", "luck=false", "duplicate=false", "record=none"]
W1 = ["limit=no_limit", "bots=[random,random]"]
CALLERS = ["seats=6", "bots=[caller,caller,caller,caller,caller,caller]"]
WORKLOADS = {  # With the peers' workload that each is set beside.
    "W1": ("W1", W1),
    "W2": ("W2", ["limit=no_limit", *CALLERS]),
    "W3": ("W3", ["limit=fixed", "heads_up_cap=true", "bots=[random,random]"]),
    "Omaha": ("W2", ["variant=omaha", *CALLERS]),
    "stud": ("W2", ["variant=stud7", *CALLERS]),
    "tight, loose": ("W1", ["bots=[tight,loose]"]),
    "record=all": ("W1", [*W1, "record=all"]),
}


def long_enough(words: list[str], trial: int = 300_000) -> list[str]:
    """The same run, with as many hands as last `SECONDS`."""
    pace = run_tournament(*ONE_CORE, *words, f"hands={trial}").hands_per_second
    return [*ONE_CORE, *words, f"hands={round(pace * SECONDS)}"]


def ratio(ours: list[Reading], theirs: list[Reading | None], form: str) -> str:
    pairs = zip(ours, theirs, strict=True)
    ratios = [a.hands_per_second / b.hands_per_second for a, b in pairs if b]
    return format(median(ratios), form) if ratios else "-"


def main() -> None:
    keep_to_one_core()
    print(f"{'work':<14}{'hands/s':>12}{'of floor':>10}{'x OpenSpiel':>13}{'decisions':>11}")
    for name, (theirs, words) in WORKLOADS.items():
        sized = long_enough(words)
        ours, floor, spiel = [], [], []
        # Taking turns, so that a busy spell slows both sides.
        for _ in range(ROUNDS):
            ours.append(run_tournament(*sized))
            floor.append(run_peer("floor", theirs, SECONDS))
            spiel.append(run_peer("openspiel", theirs, 1))
        decisions = ours[0].decisions_per_hand
        if name == theirs and floor[0] and abs(decisions / floor[0].decisions_per_hand - 1) > 0.01:
            sys.exit(f"{name} is not the floor's work: {decisions:.2f} decisions a hand.")
        speed = median(reading.hands_per_second for reading in ours)
        shares = f"{ratio(ours, floor, '.0%'):>10}{ratio(ours, spiel, '.1f'):>13}"
        print(f"{name:<14}{speed:>12,.0f}{shares}{decisions:>11.2f}", flush=True)


if __name__ == "__main__":
    main()
