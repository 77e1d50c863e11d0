"""Which faults of a bot are the same error."""

import re
from functools import lru_cache

# Of one kind, for each bot. The faults of any further errors are counted together.
MAX_ERRORS = 20
OTHER_ERRORS = "other"
_MAX_WORDINGS = 3  # At one place, so that an error with a random message crowds out no other.
_FRAME = re.compile(r'^[ |]*File "(.*)", line (\d+)', re.MULTILINE)
_LIBRARY = re.compile(r"site-packages/|dist-packages/|/lib/python3|^<frozen")
_VALUE = r"""\B'[^']*'?|\B"[^"]*"?|0x[0-9a-f]+|\b(?:[2-9TJQKA][cdhs])+\b|-?\d[\d.]*(?:e[-+]?\d+)?"""
_VALUES = re.compile(rf"(?:(?:{_VALUE})[, ]*)+")
_LONGEST_WORDING = 80


def wording_of(message: str) -> str:
    """The start of a message, less its numbers, cards and quoted text, and any list of moves."""
    first = message[: 5 * _LONGEST_WORDING].partition("\n")[0].partition(" Legal: ")[0]
    return _without_values(first)


@lru_cache(1024)  # The search takes half as long as all the rest of a fault.
def _without_values(line: str) -> str:
    return _VALUES.sub("#", line)[:_LONGEST_WORDING]


def place_of(traceback: str) -> str:
    """The last line of the user's own code."""
    own = [frame for frame in _FRAME.findall(traceback) if not _LIBRARY.search(frame[0])]
    return f"{own[-1][0].rpartition('/')[2]}:{own[-1][1]}" if own else ""


def error_of(kind: str, message: str, traceback: str) -> str:
    """What faults of one error have alike: a line for the place, and a line for the wording."""
    # A bot that runs out of time or memory is stopped wherever it happens to be.
    place = place_of(traceback) if kind in ("exception", "crash") else ""
    name = message.partition(":")[0][:_LONGEST_WORDING] if kind == "exception" else ""
    return f"{wording_of(name)} at {place}\n{wording_of(message)}"


def is_pooled(error: str) -> bool:
    """Whether it stands for all the further wordings at its place."""
    return "\n" not in error


class KnownErrors:
    """The errors of one kind that one bot has made, up to the limits."""

    def __init__(self) -> None:
        self._known: list[str] = []

    def admit(self, error: str) -> tuple[str, bool]:
        """The error to count a fault under, and whether that is new."""
        if error in ("", OTHER_ERRORS):
            return OTHER_ERRORS, False
        if error not in self._known:
            place = error.partition("\n")[0]
            wordings = sum(known.startswith(f"{place}\n") for known in self._known)
            if wordings >= _MAX_WORDINGS and not place.endswith(" at "):
                error = place
        if error in self._known:
            return error, False
        if len(self._known) >= MAX_ERRORS:
            return OTHER_ERRORS, False
        self._known.append(error)
        return error, True
