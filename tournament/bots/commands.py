"""The commands in an entry, and running its `build`."""

import os
from pathlib import Path
from typing import Any

import engine_ext.bots
from tournament.bots.spec import BotContext
from tournament.config import checks
from tournament.processes.faults import Reported
from tournament.processes.process import Process, is_passed_on

INCLUDE = Path(engine_ext.bots.__file__).parent  # It has poker_bot.h and poker_bot.rs.
_FOR_COMPILERS = "CPATH", "LIBRARY_PATH", "CARGO_HOME", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN"


def checked_words(label: str, value: Any) -> list[str]:
    if isinstance(value, str):
        raise checks.refuse(
            label, "a list of arguments, since no shell reads it: [./bot, --fast]", value
        )
    words = checks.list_of(checks.plain, 1, 1000)(label, value)
    for word in words:
        if not isinstance(word, str | int | float) or "\0" in str(word):
            raise checks.refuse(f"each of {label}", "text or a number", word)
    return [str(word).lower() if isinstance(word, bool) else str(word) for word in words]


def arguments_in(words: list[str], root: Path) -> tuple[list[str], list[str]]:
    """The words as they must read in a copy of the folder, and those that name a part of it."""
    read: list[str] = []
    named = []
    for word in words:
        is_path = bool(word) and not os.path.isabs(word) and os.path.exists(root / word)
        # What lies outside, or is hidden like a .venv, would not work in a copy.
        is_apart = any(part.startswith(".") for part in Path(word).parts)
        if is_path and is_apart:
            word = os.path.abspath(root / word)
        elif is_path:
            named.append(word)
            word = f"./{word}" if not read and "/" not in word and (root / word).is_file() else word
        read.append(word)
    return read, named


def run_build(command: list[str], folder: Path, context: BotContext) -> None:
    """Raises Reported or OutOfTime."""
    names = [name for name in os.environ if is_passed_on(name) or name in _FOR_COMPILERS]
    environment = {name: os.environ[name] for name in names}
    environment["CPATH"] = os.pathsep.join(filter(None, [str(INCLUDE), environment.get("CPATH")]))
    environment["POKER_INCLUDE"] = str(INCLUDE)
    process = Process.start(command, folder, context.groups, environment=environment)
    try:
        with process.turn(context.clock.load_seconds):
            process.finish()
    except Reported as fault:
        raise Reported("crash", f"its build failed, and {fault.details}") from None
