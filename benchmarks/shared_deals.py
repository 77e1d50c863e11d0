"""Runs whose matchups share their deals, on one core, in turn with the last release.

The keys are the defaults, but for `cluster=inline`. *Play* is the whole command's processor time,
less that of starting up and of the report.
"""

import re
import sys
import tempfile
from pathlib import Path
from statistics import median

from common import ROUNDS, keep_to_one_core
from release import COMMIT, ROOT, check_digests, idle_seconds, release_python, timed_run

SEVEN = "bots=[folder,caller,raiser,random,tight,loose,equity]"
GRID = "bots.my_bot.grid={raise_above:" + str([(20 + step) / 40 for step in range(16)]) + "}"


def readme_bot() -> str:
    found = re.search(r"file=my_bot.py\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    assert found
    return found[1]


def compare(name: str, words: list[str], release: list[str], rounds: int) -> None:
    pythons = [sys.executable], release
    our_idle, their_idle = (idle_seconds(python, *words) for python in pythons)
    pairs = [[timed_run(python, *words) for python in pythons] for _ in range(rounds)]
    check_digests(name, [run for pair in pairs for run in pair])
    print(f"{name}: {pairs[0][0].hands:,} hands, with the digest of {COMMIT}")
    for part, ours, theirs in ("play", our_idle, their_idle), ("whole command", 0.0, 0.0):
        seconds = median(now.cpu_seconds - ours for now, _ in pairs)
        ratio = median(
            (then.cpu_seconds - theirs) / (now.cpu_seconds - ours) for now, then in pairs
        )
        print(f"  {part}: {seconds:.2f} s, {ratio:.1f} times as fast", flush=True)


def main() -> None:
    if (release := release_python()) is None:
        return
    keep_to_one_core()
    compare("A round robin of seven", [SEVEN], release, ROUNDS)
    with tempfile.TemporaryDirectory() as scratch:
        (bot := Path(scratch, "my_bot.py")).write_text(readme_bot())
        # Once is enough of a run that takes the release most of a minute.
        compare("A gauntlet of 16", ["format=gauntlet", f"bots=[{bot}]", GRID], release, 1)


if __name__ == "__main__":
    main()
