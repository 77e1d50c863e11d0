"""The cores and memory that this process may use, which are often less than its machine has.

Ray and psutil look at the machine, or at the top cgroup alone, whereas SLURM and systemd set their
limits further down.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

_OWN_PROCESS = Path("/proc/self")


def usable_cores() -> int:
    """The least that CPU affinity, any cgroup and SLURM allow, in whole cores."""
    has_affinity = hasattr(os, "sched_getaffinity")  # macOS has none.
    limits = [len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1]
    for group in _cgroups("cpu"):
        words = _words(group / "cpu.max")
        words = words or _words(group / "cpu.cfs_quota_us") + _words(group / "cpu.cfs_period_us")
        with suppress(ValueError):  # Where there is no quota, it is `max` or -1.
            quota, period = map(int, words)
            if quota > 0:
                limits.append(max(quota // period, 1))
    return min(limits + _slurm_cores())


def usable_memory() -> int:
    """The least that the machine, any cgroup and SLURM allow, in bytes."""
    return min(limit for limit, _ in _memory_limits())


def spare_memory() -> int:
    """How much of the usable memory no process has taken yet, in bytes."""
    return max(min(limit - used for limit, used in _memory_limits()), 0)


def _memory_limits() -> Iterator[tuple[int, int]]:
    """Each limit, and how much of it is used. Cached files give way, and so do not count."""
    machine = psutil.virtual_memory()
    yield machine.total, machine.total - machine.available
    for group in _cgroups("memory"):
        words = _words(group / "memory.stat")
        facts = dict(zip(words[::2], words[1::2], strict=False))
        used = int(facts.get("anon") or facts.get("total_rss") or 0)
        limits = [facts.get("hierarchical_memory_limit", "")]  # It may be a hidden parent's.
        for name in ("memory.max", "memory.high", "memory.limit_in_bytes"):
            limits += _words(group / name)
        yield from ((int(limit), used) for limit in limits if limit.isdecimal())
    # A site may leave it to its jobs to keep to what they asked for.
    cores, gpus = min(_slurm_cores(), default=0), _variable("SLURM_GPUS_ON_NODE")
    for unit, count in ("NODE", 1), ("CPU", cores), ("GPU", gpus):
        if megabytes := _variable(f"SLURM_MEM_PER_{unit}") * count:
            yield megabytes << 20, 0


def _slurm_cores() -> list[int]:
    return list(filter(None, map(_variable, ["SLURM_CPUS_ON_NODE", "SLURM_CPUS_PER_TASK"])))


def _variable(name: str) -> int:
    value = os.environ.get(name, "")
    return int(value) if value.isdecimal() else 0


def _cgroups(controller: str) -> Iterator[Path]:
    """The folders of this process's cgroup and of all that hold it, in version 1 and version 2."""
    own = {}  # By the type of their file system.
    for line in _text(_OWN_PROCESS / "cgroup").splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            own["cgroup" if controllers else "cgroup2"] = Path(path)
    for line in _text(_OWN_PROCESS / "mountinfo").splitlines():
        mount, _, system = line.partition(" - ")
        kind, options = system.partition(" ")[0], system.rpartition(" ")[2].split(",")
        if kind in own and (kind == "cgroup2" or controller in options):
            # A container may have only its own part of the tree mounted.
            top, folder = (Path(_unescaped(word)) for word in mount.split(" ")[3:5])
            if own[kind].is_relative_to(top):
                inner = own[kind].relative_to(top)
                yield from (folder / each for each in (inner, *inner.parents))


def _unescaped(word: str) -> str:
    """The list of mounts has a path's spaces and backslashes in octal."""
    return re.sub(r"\\([0-7]{3})", lambda match: chr(int(match[1], 8)), word)


def _words(file: Path) -> list[str]:
    return _text(file).split()


def _text(file: Path) -> str:
    """Empty where the system has no such file."""
    try:
        return os.fsdecode(file.read_bytes())
    except OSError:
        return ""
