"""Running the command, and the peers beside it."""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

PEERS = Path(__file__).resolve().with_name("peers.py")
ROUNDS = 3
ONE_CORE = ["cluster=inline", "luck=false", "duplicate=false", "record=none"]


@dataclass(frozen=True)
class Reading:
    """What was measured in one run, of ours or of a peer."""

    hands_per_second: float
    decisions_per_hand: float
    peak_mib: float = 0.0
    hands: int = 0
    seconds: float = 0.0  # Of the whole command.


def run_tournament(*words: str) -> Reading:
    """One `tournament run`, in a process of its own. The memory is its largest process's."""
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile() as log:
        out = Path(scratch, "run")
        command = [sys.executable, "-m", "tournament", "run", "seed=1", f"out={out}", *words]
        began = time.perf_counter()
        process = subprocess.Popen(command, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            log.seek(0)
            sys.exit(log.read().decode())
        manifest = json.loads((out / "manifest.json").read_text())
    hands = manifest["hands_played"]
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    pace = hands / manifest["play_seconds"]
    return Reading(pace, manifest["decisions"] / hands, peak, hands, seconds)


def children_seconds() -> float:
    """The processor time of this process's children that have ended."""
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def long_enough(words: list[str], seconds: float, length: int, key: str = "hands") -> list[str]:
    """The same run, to last so many seconds. It is tried first with that `length` for its `key`."""
    trial = run_tournament(*words, f"{key}={length}")
    return [*words, f"{key}={round(length * seconds * trial.hands_per_second / trial.hands)}"]


def ratio(ours: list[float], theirs: list[float], form: str) -> str:
    """The median, over speeds that were measured in turn. A peer that is missing has none."""
    ratios = [a / b for a, b in zip(ours, theirs, strict=False)]
    return format(median(ratios), form) if ratios else "-"


def run_peer(peer: str, workload: str, seconds: float) -> Reading | None:
    """Time a peer on one workload. Returns None if the peer is not installed."""
    choice = ["--peer", peer, "--workload", workload, "--seconds", str(seconds), "--json"]
    row = json.loads(subprocess.check_output([sys.executable, PEERS, *choice]))
    if "skipped" in row:
        return None
    return Reading(row["hands_per_cpu_second"], row["decisions_per_hand"])


def keep_to_one_core() -> None:
    """Pin this process and its children to one core, so that no library's threads help out."""
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
