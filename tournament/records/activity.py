"""How long bots take, and what is going on while a run plays. None of it repeats."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self


@dataclass(frozen=True)
class BotTime:
    """The time that one bot took over some decisions."""

    decisions: int = 0
    seconds: float = 0.0
    slowest: float = 0.0  # The seconds of one decision.
    waited: float = 0.0  # Those of the seconds in which it had no use for a processor.

    @classmethod
    def from_saved(cls, saved: Mapping[str, Any]) -> Self:
        """The reverse of `asdict`. Raises KeyError, TypeError or ValueError."""
        seconds = (float(saved[key]) for key in ("seconds", "slowest", "waited"))
        return cls(int(saved["decisions"]), *seconds)

    @property
    def mean(self) -> float:
        return self.seconds / max(self.decisions, 1)

    def __add__(self, other: "BotTime") -> "BotTime":
        return BotTime(
            self.decisions + other.decisions,
            self.seconds + other.seconds,
            max(self.slowest, other.slowest),
            self.waited + other.waited,
        )


Times = dict[str, BotTime]  # By the bot's name.


def add_times(total: Times, more: Mapping[str, BotTime]) -> None:
    for bot, time in more.items():
        total[bot] = total[bot] + time if bot in total else time


@dataclass(frozen=True)
class Heartbeat:
    """What a worker says of work that it has not finished. It is shown, and never saved.

    Its counts are totals and not steps, so one that is lost or repeated does no harm.
    """

    hands: dict[tuple[int, int], int] = field(default_factory=dict)  # Done, by block and matchup.
    times: Times = field(default_factory=dict)
    waits_for: str = ""  # The bot whose call has been open the longest, if any is,
    waited: float = 0.0  # and for how many seconds.
    open_calls: int = 0  # If the worker keeps many open at once.
    text: str = ""  # A short sentence about anything else that holds the work up.
    seatings: range | None = None  # If the hands are those of only a part of their row.
    interval: float = 1.0  # The seconds until the next one.


@dataclass(frozen=True, kw_only=True)
class Status:
    """How a run stands, for a person who is watching it."""

    doing: str = ""  # If it is anything but playing new blocks.
    done: int
    of: int  # It falls as matchups stop.
    unit: str  # Of those two: hands or events.
    unfinished: int = 0  # The hands in unfinished blocks. If the unit is hands, `done` has them.
    seconds: float = 0.0
    speed: float = 0.0  # In the unit, for each second.
    seconds_left: float | None = None
    may_end_early: bool = False
    workers: int = 1
    busy: int = 1
    open_calls: int = 0
    slowest: tuple[str, float] | None = None  # A bot, and its mean seconds for a decision.
    leader: tuple[str, float] | None = None  # A bot and its rate.
    rate_unit: str = ""
    long_call: tuple[str, float] | None = None  # A bot, and the seconds so far of one call to it.
    text: str = ""
