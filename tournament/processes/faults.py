"""What can go wrong in a child process, and the words for it."""

import re
import signal

from engine_ext.bindings.values import Unfit

_QUOTED_OUTPUT = 2000  # Characters.
# After a panic's message Rust may print the whole stack, and little of that is the bot's.
_RUST_STACK = re.compile(
    r"^(?:stack backtrace:|.*\npanic in a function that cannot unwind)\n(?s:.*)", re.MULTILINE
)


class Reported(Exception):
    """A fault in another process."""

    def __init__(self, kind: str, message: str, details: str = "") -> None:
        super().__init__(message)
        self.kind, self.details = kind, details or message


class ProgramFault(Reported, Unfit):
    """A fault that ends the process, so that the bot must be started again."""


def too_large(most_memory: int) -> str:
    return f"its process grew past {most_memory / 1e9:.2g} GB (cluster.memory)"


def last_lines(printed: str, count: int) -> list[str]:
    """Of what a process printed before it died."""
    return _RUST_STACK.sub("", printed)[-_QUOTED_OUTPUT:].strip().splitlines()[-count:]


def exit_words(status: int) -> str:
    if status < 0:
        return f"its process died of signal {-status} ({signal.strsignal(-status)})"
    return f"its process exited with status {status}"
