"""How many plain hands one hand is worth under each luck adjustment, and what that costs.

Name some rows to run only those: `python benchmarks/luck.py loose six slow_mixer`.
"""

import argparse
import io
import multiprocessing
import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stderr
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import tournament
from tournament.records.rows import Results, Rows, has, joined, luck_column_of
from tournament.stats.block_sums import BlockSums
from tournament.stats.faults import Faults
from tournament.stats.tables.standings import summarize
from tournament.store.ledger import read_ledger
from tournament.store.manifest import Manifest, read_manifest

BOTS = Path(__file__).resolve().with_name("luck_bots")
PRECISION = 25  # In bb/100, for the slow bots.
MAX_BLOCK = 1  # Many small blocks pin a variance down better than a few large ones.


def against_tight(bot: object, **keys: Any) -> dict[str, Any]:
    is_file = isinstance(bot, str) and ".py" in bot
    return {"bots": {"tight": "tight", "other": f"{BOTS}/{bot}" if is_file else bot}, **keys}


ROWS = {
    "loose": against_tight("loose"),
    "equity": against_tight("equity"),
    "six": against_tight("loose", seats=6),
    "mixer": against_tight("mixer.py:Mixer"),
    "stated_mixer": against_tight("mixer.py:StatedMixer"),
    "solver": against_tight("solver"),
    "close": against_tight({"builtin": "tight", "value": 0.64}),
    "omaha": against_tight("loose", variant="omaha"),
    "stud7": against_tight("loose", variant="stud7"),
    "novice": against_tight("held_out.py:Novice"),
    "sampler": against_tight("held_out.py:Sampler"),
    "tilter": against_tight("held_out.py:Tilter", match_length=50),
    "two_python": {"bots": [f"{BOTS}/held_out.py:Novice", f"{BOTS}/held_out.py:Sampler"]},
    "random": against_tight("random"),
    "fixed": against_tight("loose", limit="fixed"),
    "baseball": against_tight("loose", variant="baseball"),
    "deuce_triple": against_tight("loose", variant="deuce_triple"),
    "rollover": against_tight("loose", variant="rollover"),
}
SLOW_ROWS = {
    "slow_loose": against_tight("slow.py:SlowLoose"),
    "slow_mixer": against_tight("slow.py:SlowMixer"),
}


@dataclass(frozen=True)
class Measured:
    """One run, with what it cost."""

    manifest: Manifest
    rows: Rows
    cpu_seconds: float
    peak_mib: float

    @property
    def microseconds(self) -> float:
        return self.cpu_seconds / self.manifest.hands_played * 1e6


def measure(**keys: Any) -> Measured:
    keys = {"cluster": "inline", "record": "none", "report": False} | keys
    with tempfile.TemporaryDirectory() as out, redirect_stderr(io.StringIO()):
        tournament.run(**keys | {"hands": 24, "out": f"{out}/imports"})
        began = time.process_time()
        path = tournament.run(**keys, out=f"{out}/run").path
        seconds = time.process_time() - began
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        mib = peak / (2**20 if sys.platform == "darwin" else 2**10)
        rows = joined([batch.rows for batch in read_ledger(path)])
        return Measured(read_manifest(path), rows, seconds, mib)


def worth(run: Measured, column: str | None) -> str:
    """What the run would have said with this column as its luck, and the standard error of that."""
    rows, info = run.rows.copy(), run.manifest
    if column and not has(rows, column):
        return "-"
    rows[luck_column_of(rows.dtype.names or ())] = rows[column] if column else 0
    summary = summarize(lambda: [Results(rows, [])], info.ranking, Faults(), is_complete=True)
    times = summary.worth.filter(bot=info.bots[0])["for_rate"].item()
    sums = BlockSums(rows, info)
    won, hands, plain = (sums.by_bot(x)[:, 0] for x in (sums.won, sums.trials, rows["squares"]))
    squares = (won - hands * won.sum() / hands.sum()) ** 2
    # It is a ratio of two sums over blocks, so the delta method gives its error.
    error = times * np.linalg.norm(plain / plain.sum() - squares / squares.sum())
    return f"{times:.1f} ± {error:.1f}"


def worth_cells(keys: dict[str, Any]) -> list[str]:
    cards, fitted = (measure(**keys, luck=luck) for luck in (True, "fitted"))
    if cards.manifest.digest != fitted.manifest.digest:
        raise SystemExit("luck=fitted changed the play.")
    cells = [worth(fitted, column) for column in (None, "luck", "fitted")]
    if cards.manifest.decision_times:  # A Python bot's own time varies by more than this cost.
        cells.append("-")
    else:
        cells.append(f"{cards.microseconds - measure(**keys, luck=False).microseconds:.1f}")
    cells.append(f"{fitted.microseconds - cards.microseconds:.0f}")
    return [*cells, f"{fitted.peak_mib - cards.peak_mib:.0f} of {fitted.peak_mib:.0f}"]


def slow_cells(keys: dict[str, Any]) -> Iterator[str]:
    for luck in (True, "fitted"):
        run = measure(**keys, hands=10**7, luck=luck, stop={"precision": PRECISION})
        yield f"{run.manifest.hands_played:,}"
        yield f"{run.cpu_seconds:.1f}"


def show(name: str, *cells: str) -> None:
    print(f"{name:<14}" + "".join(f"{cell:>14}" for cell in cells), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", help=f"of {', '.join([*ROWS, *SLOW_ROWS])}")
    parser.add_argument("--hands", type=int, default=200_000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    names, seed = options.rows or [*ROWS, *SLOW_ROWS], {"seed": options.seed}
    if unknown := [name for name in names if name not in ROWS | SLOW_ROWS]:
        parser.error(f"there is no row named {unknown[0]}. See --help.")
    if chosen := [name for name in names if name in ROWS]:
        print("Plain hands that one is worth, and the CPU time a hand and the memory that it adds:")
        show("", "duplicate", "luck=true", "luck=fitted", "true, µs", "fitted, µs", "fitted, MiB")
        for name in chosen:
            keys = {"max_block": MAX_BLOCK, "hands": options.hands} | ROWS[name] | seed
            # Each has a process of its own, so that the peak memory is this row's.
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                show(name, *pool.submit(worth_cells, keys).result())
    if chosen := [name for name in names if name in SLOW_ROWS]:
        print(f"Until stop.precision={PRECISION}, for a bot that takes 1 ms a decision:")
        show("", "true, hands", "CPU seconds", "fitted, hands", "CPU seconds")
        for name in chosen:
            show(name, *slow_cells(SLOW_ROWS[name] | seed))


if __name__ == "__main__":
    main()
