"""How far some steady work in this process has come."""

import time

from tournament.records.activity import Status


class Progress:
    """Times work that begins now, at `first` of its `total` steps."""

    def __init__(self, total: int, unit: str, first: int = 0, doing: str = "") -> None:
        self._total, self._unit, self._first, self._doing = total, unit, first, doing
        self._began = time.monotonic()

    def at(self, done: int) -> Status:
        seconds = time.monotonic() - self._began
        speed = (done - self._first) / max(seconds, 1e-6)
        return Status(
            doing=self._doing,
            done=done,
            of=self._total,
            unit=self._unit,
            seconds=seconds,
            speed=speed,
            seconds_left=(self._total - done) / speed if speed else None,
        )
