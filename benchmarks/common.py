"""Running the command, and the peers beside it."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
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
    cpu_seconds: float = 0.0  # Of all its processes.
    digest: str = ""


def run_tournament(
    *words: str, python: Sequence[str] = (sys.executable,), env: Mapping[str, str] | None = None
) -> Reading:
    """One `tournament run`, in a process of its own. The memory is its largest process's."""
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile() as log:
        out = Path(scratch, "run")
        command = [*python, "-m", "tournament", "run", "seed=1", f"out={out}", *words]
        began = time.perf_counter()
        process = subprocess.Popen(command, cwd=scratch, env=env, stdout=log, stderr=log)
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
    decisions, cpu_seconds = manifest["decisions"] / hands, usage.ru_utime + usage.ru_stime
    return Reading(pace, decisions, peak, hands, seconds, cpu_seconds, manifest["digest"])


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


def check_same_work(name: str, ours: Reading, floor: Reading) -> None:
    if abs(ours.decisions_per_hand / floor.decisions_per_hand - 1) >= 0.01:
        sys.exit(f"{name} is not the floor's work: {ours.decisions_per_hand:.2f} decisions a hand.")


def keep_to_one_core() -> None:
    """Pin this process and its children to one core, so that no library's threads help out."""
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
