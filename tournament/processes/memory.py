"""How much memory processes use, and keeping a worker's programs within `cluster.memory`."""

import os
import signal
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress

import psutil

from tournament.processes.limits import usable_memory

_POLL_SECONDS = 0.05
_REST = 50  # It rests this many times as long as a look took, to leave the core to the bots.


def private_memory(process: int | None = None) -> int:
    """In bytes, less mapped files where the system tells of them. It is 0 for one that has gone."""
    try:
        memory = psutil.Process(process).memory_info()
    except psutil.Error:
        return 0
    return int(memory.rss - getattr(memory, "shared", 0))


def half_the_memory() -> int:
    """The limit where one bot runs outside any worker."""
    return usable_memory() // 2


def _own_share(process: int) -> int:
    """Like `private_memory`, but slower, and a page that forks share is divided among them."""
    try:
        facts = psutil.Process(process).memory_full_info()
    except psutil.Error:  # On macOS only root may ask.
        return private_memory(process)
    return min(private_memory(process), getattr(facts, "pss", facts.uss))


class MemoryGuard:
    """A thread that kills the largest program's process group once all together are too large."""

    def __init__(self, most: int) -> None:
        self.most = most
        self._groups: set[int] = set()
        self._killed: set[int] = set()
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def watch(self, group: int) -> None:
        with self._lock:
            self._groups.add(group)

    def release(self, group: int) -> bool:
        """Forget a group. True if it was killed for its size."""
        with self._lock:
            was_killed = group in self._killed
            self._groups.discard(group)
            self._killed.discard(group)
        return was_killed

    def close(self) -> None:
        self._closed.set()
        self._thread.join()

    def _run(self) -> None:
        taken = 0.0
        while not self._closed.wait(max(_POLL_SECONDS, _REST * taken)):
            began = time.thread_time()
            members = self._members()
            if self._too_large(members, private_memory) and (
                group := self._too_large(members, _own_share)
            ):
                self._kill(group)
            taken = time.thread_time() - began

    def _members(self) -> dict[int, list[int]]:
        with self._lock:
            groups = self._groups - self._killed
        members = defaultdict(list)
        for process in psutil.pids() if groups else ():
            with suppress(OSError):
                if (group := os.getpgid(process)) in groups:
                    members[group].append(process)
        return members

    def _too_large(self, members: dict[int, list[int]], size: Callable[[int], int]) -> int | None:
        """The group to blame. If the worker itself is the largest, crash recovery ends it."""
        sizes = {group: sum(map(size, each)) for group, each in members.items()}
        own = private_memory(os.getpid())
        if own + sum(sizes.values()) <= self.most or sum(sizes.values()) <= own:
            return None
        return max(sizes, key=sizes.__getitem__)

    def _kill(self, group: int) -> None:
        with self._lock, suppress(OSError):
            if group in self._groups:
                self._killed.add(group)
                os.killpg(group, signal.SIGKILL)
