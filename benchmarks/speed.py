"""Hands per second of processor time, through `tournament run`, beside the peers and the release.

Name rows to measure only those.
"""

import sys
from statistics import median

from common import ONE_CORE, ROUNDS, check_same_work, keep_to_one_core, ratio, run_peer
from release import COMMIT, check_digests, idle_seconds, release_python, timed_run

W1 = ["limit=no_limit", "bots=[random,random]"]
CALLERS = ["seats=6", "bots=[caller,caller,caller,caller,caller,caller]"]
EIGHT = ["duplicate=true", "bots=[" + ",".join(["random"] * 8) + "]"]
WORKLOADS = {  # The peers' workload that each is set beside, the hands of a matchup, and the keys.
    "W1": ("W1", 15_000_000, W1),
    "W2": ("W2", 6_000_000, ["limit=no_limit", *CALLERS]),
    "W3": ("W3", 12_000_000, ["limit=fixed", "heads_up_cap=true", "bots=[random,random]"]),
    "W1, duplicate": ("W1", 1_000_000, [*W1, *EIGHT]),
    "Omaha": ("W2", 3_000_000, ["variant=omaha", *CALLERS]),
    "stud": ("W2", 2_000_000, ["variant=stud7", *CALLERS]),
    "tight, loose": ("W1", 6_000_000, ["bots=[tight,loose]"]),
    "record=all": ("W1", 600_000, [*W1, "record=all"]),
}
WITH_RELEASE = ["W1", "W2", "W3", "W1, duplicate"]
MORE_ROUNDS = 7  # For those, since the versions differ by less than a busy spell may cost.


def measure(name: str, release: list[str] | None) -> str:
    theirs, hands, keys = WORKLOADS[name]
    words = [*ONE_CORE, *keys, f"hands={hands}"]
    pythons = [[sys.executable], *([release] if release and name in WITH_RELEASE else [])]
    idle = [idle_seconds(python, *words) for python in pythons]
    speeds: dict[str, list[float]] = {"ours": [], "release": [], "floor": [], "openspiel": []}
    for _ in range(MORE_ROUNDS if name in WITH_RELEASE else ROUNDS):
        # They take turns, so that a busy spell slows every side.
        runs = [timed_run(python, *words) for python in pythons]
        check_digests(name, runs)
        for side, run, seconds in zip(speeds, runs, idle, strict=False):
            speeds[side].append(run.hands / (run.cpu_seconds - seconds))
        for peer, seconds in ("floor", 1.0), ("openspiel", 0.5):
            if reading := run_peer(peer, theirs, seconds):
                speeds[peer].append(reading.hands_per_second)
                if peer == "floor" and name in WITH_RELEASE:
                    check_same_work(name, runs[0], reading)
    line = f"{name:<14}{median(speeds['ours']):>12,.0f}"
    for side, form in ("floor", ".0%"), ("openspiel", ".1f"), ("release", ".2f"):
        line += f"{ratio(speeds['ours'], speeds[side], form):>13}"
    return f"{line}{runs[0].decisions_per_hand:>11.2f}"


def main() -> None:
    release = release_python()
    keep_to_one_core()
    titles = "".join(f"{title:>13}" for title in ("of floor", "x OpenSpiel", f"x {COMMIT}"))
    print(f"{'work':<14}{'hands/s':>12}{titles}{'decisions':>11}")
    for name in sys.argv[1:] or WORKLOADS:
        print(measure(name, release), flush=True)


if __name__ == "__main__":
    main()
