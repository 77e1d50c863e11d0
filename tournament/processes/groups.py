"""The process groups of our children, which end with us and share our memory limit."""

from pathlib import Path

from tournament.processes.memory_guard import MemoryGuard
from tournament.processes.process_reaper import ProcessReaper


class ProcessGroups:
    """Every group that is running, and the folders that they work in. Close it when done."""

    def __init__(self, most_memory: int | None) -> None:
        self.most_memory = most_memory
        self._reaper = ProcessReaper()
        self._guard = MemoryGuard(most_memory) if most_memory else None

    def new_folder(self) -> Path:
        return self._reaper.new_folder()

    def watch(self, group: int) -> None:
        self._reaper.watch(group)
        if self._guard is not None:
            self._guard.watch(group)

    def release(self, group: int) -> bool:
        """Forget a group before its number is used again. True if it was killed for its size."""
        self._reaper.release(group)
        return self._guard is not None and self._guard.release(group)

    def close(self) -> None:
        if self._guard is not None:
            self._guard.close()
        self._reaper.close()
