"""What a recorded hand costs the main process, beside what it costs to play and record it."""

import resource
import sys
import tempfile
from pathlib import Path

from dispatch_cost import Stopwatch

from tournament.cluster.pools import Pools
from tournament.execute.run_loop import play_run
from tournament.planning.plan import make_plan

HANDS = 3_000_000
W1 = {"bots": ["random", "random"], "seed": 1, "duplicate": False, "luck": False, "record": "all"}


def measure(cluster: str) -> float:
    """The main process's seconds a hand. With `inline`, that is all the work."""
    plan, stopwatch = make_plan(None, W1 | {"hands": HANDS, "cluster": cluster}), Stopwatch()
    with Pools() as pools, tempfile.TemporaryDirectory() as out:
        manifest = play_run(plan, Path(out), pools, stopwatch).manifest
        sizes = [path.stat().st_size for path in Path(out).glob("hands/*")]
    seconds = (stopwatch.last - stopwatch.first) / HANDS
    usage = resource.getrusage(resource.RUSAGE_SELF)
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(
        f"cluster={cluster}: {seconds * 1e6:.2f} µs a hand in the main process, "
        f"{HANDS / manifest.play_seconds:,.0f} hands a second, {peak:.0f} MiB at most so far, "
        f"{len(sizes)} files, {sum(sizes) / HANDS:.0f} bytes a hand",
        flush=True,
    )
    return seconds


if __name__ == "__main__":
    on_workers, alone = measure("local"), measure("inline")
    print(f"with workers, the main process does {on_workers / alone:.1%} of the work")
