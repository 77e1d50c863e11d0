"""The two ways to fail, and help with wording them."""

import re
from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A config, file or argument cannot be used. Nothing was played or written."""


class RunError(RuntimeError):
    """A run broke, or failed a check."""


def quoted(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 80 else text[:77] + "..."


def did_you_mean(name: object, known: Iterable[str]) -> str:
    """A sentence to add to a message, or nothing."""
    lowered = {choice.lower(): choice for choice in known}
    close = get_close_matches(str(name).lower()[:100], lowered, n=1)
    return f" Did you mean {lowered[close[0]]!r}?" if close else ""


def unknown(kind: str, name: object, known: Iterable[str], more: str = "") -> InputError:
    """The error for a name that is not one of `known`."""
    choices = sorted(known)
    listing = f" Choose from {', '.join(choices)}{more}." if choices else " There are none."
    return InputError(f"unknown {kind} {quoted(name)}.{did_you_mean(name, choices) or listing}")


def harmless(text: str) -> str:
    """A bot's text must not drive the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda match: ascii(match[0])[1:-1], text)
