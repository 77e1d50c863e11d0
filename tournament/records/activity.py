"""How long bots take, and what is going on while a run plays. None of it repeats."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class BotTime:
    """The time that one bot took over some decisions."""

    decisions: int = 0
    seconds: float = 0.0
    slowest: float = 0.0  # The seconds of one decision.
    waited: float = 0.0  # Those of the seconds in which it had no use for a processor.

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
    first_seating: int | None = None  # If the hands are those of only a part of their row.
