"""The record of a bot's fault."""

from dataclasses import dataclass

from tournament.records.distinct_errors import error_of
from tournament.records.secrets import without_secrets

KEPT = 100  # Incidents with their text, of each kind for each bot, and then each new error.
DISQUALIFIED = "disqualified"  # Not a fault, but what follows from too many.
MISSED = "missed"  # A decision for which a failed constructor or a spent bank left no bot to ask.
# What the bot did, and which limit that counts toward besides the one on all faults.
KINDS = {
    "exception": ("raised an exception", ""),
    "illegal_action": ("chose an illegal action", ""),
    "wrong_type": ("returned the wrong type", ""),
    "timeout": ("ran out of time", "timeouts"),
    "bank": ("used up its time for a match", "timeouts"),
    "nonsense": ("broke its protocol", "crashes"),
    "hang": ("hung its process", "crashes"),
    "crash": ("crashed its process", "crashes"),
    "memory": ("used too much memory", "crashes"),
    MISSED: ("missed a decision", ""),
}
EXCUSED_KINDS = ("timeout", "bank", "memory")  # They depend on the machine, and so may not repeat.
_LONGEST_TEXT = 4000


@dataclass(frozen=True)
class Incident:
    """One fault of a bot, or a count of faults that are too many to keep."""

    bot: str
    kind: str
    block: int
    matchup: int
    hand: int = -1
    seat: int = -1
    step: int = -1  # With the hand and the seat, this names one call of a bot.
    is_excused: bool = False  # Whoever plays the block again must not make that call.
    count: int = 1  # Faults past those that are kept are only counted.
    message: str = ""
    traceback: str = ""
    entry: int = -1  # How many the hand's log had by then: one for each card, and each other event.
    error: str = ""  # What it has alike with the other faults of the same error, if that is known.

    @property
    def row(self) -> tuple[int, int]:
        return self.block, self.matchup

    @property
    def turn(self) -> tuple[int, int, int, bool]:
        """Sorts incidents in the order of play, which is not that of their hands' numbers."""
        return self.block, self.matchup, max(self.step, -1 - self.step), self.step >= 0

    @property
    def known_error(self) -> str:
        """A crash has only its text, as has any fault that format 3 saved."""
        if self.error or not self.message:
            return self.error
        return error_of(self.kind, self.message, self.traceback)

    @property
    def headline(self) -> str:
        when = f"in hand {self.hand}" if self.hand >= 0 else "as it loaded"
        return f"the bot {self.bot} {KINDS[self.kind][0]} {when}"

    @property
    def story(self) -> str:
        return f"{self.headline}:\n{self.traceback or self.message}"


def clipped(text: str) -> str:
    """A bot's text, short enough to keep, fit to be written as UTF-8, and with no secret in it."""
    text = without_secrets(text.encode(errors="backslashreplace")).decode(errors="replace")
    if len(text) > _LONGEST_TEXT:
        text = f"{text[: _LONGEST_TEXT // 2]}\n...\n{text[-_LONGEST_TEXT // 2 :]}"
    return text
