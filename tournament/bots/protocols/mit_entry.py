"""The folder of an MIT Pokerbots entry: its commands, and the game that its skeleton is for."""

import json
import re
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, Self

from tournament.bots.files.search import MAX_FILES, files_under
from tournament.bots.settings import entry_folder
from tournament.config.as_typed import text_of
from tournament.errors import InputError

COMMANDS_FILE = "commands.json"
STOCK_STACK, STOCK_HANDS = 400, 1000
_MOST_BYTES = 1 << 16  # Of that file, and of what is read from each of the skeleton's.
# The skeleton's files that hold its rules, in Python, Java and C++.
_RULE_FILES = re.compile(r"(?i)(states?|roundstate|actions|actiontype|constants)\.(py|java|hp*)")
_COMMENT = re.compile(r"(?s)(?:#|//)[^\n]*|/\*.*?(?:\*/|\Z)|('''|\"\"\").*?(?:\1|\Z)")
# The years whose skeletons wait for messages, or give answers, that plain hold'em does not have.
_TWISTS = {
    r"\bNUM_BOARDS\b": "three boards (2021)",
    r"\bBidAction\b|\bBID(_ACTION_TYPE)?\b": "an auction (2024)",
    r"\bbounties\b": "bounties (2025)",
    r"\bDiscardAction\b|\bDISCARD(_ACTION_TYPE)?\b": "discards (2026)",
}


def entry_in(folder: Path, may_be_data: bool) -> dict[str, Any] | None:
    """The entry that a folder's commands.json describes, if it has one. Raises InputError.

    Beside a bot of another kind, a file of that name may be its data.
    """
    path = folder / COMMANDS_FILE
    try:
        return _entry(path) if path.is_file() else None
    except InputError:
        if may_be_data and not _rule_files(folder):
            return None
        raise


def with_commands(entry: dict[str, Any], folder: Path) -> dict[str, Any]:
    """An entry that says `protocol: mit` and gives no command takes those of its commands.json."""
    if str(text_of(entry.get("protocol"))) != "mit" or entry.keys() & {"command", "file"}:
        return entry
    return _entry(entry_folder(entry, folder) / COMMANDS_FILE) | entry


def _entry(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            text = file.read(_MOST_BYTES + 1)
        if len(text) > _MOST_BYTES:
            raise ValueError(f"it is over {_MOST_BYTES:,} bytes")
        commands = json.loads(text)
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"cannot read {path}: {error}.") from None
    match commands:
        case {"run": [_, *_] as run} if isinstance(build := commands.get("build", []), list):
            return {"command": run, "protocol": "mit", "build": build, "files": ["."]}
    example = '{"build": [], "run": ["python3", "player.py"]}'
    raise InputError(f"{path} must give two lists of arguments, as in {example}.")


@dataclass(frozen=True)
class Skeleton:
    """The game that is compiled into an entry, since the protocol never says what it is."""

    stack: int
    blinds: tuple[int, int]
    hands: int
    twist: str | None  # What it has that plain hold'em lacks.

    @classmethod
    def of(cls, folder: Path) -> Self:
        """What is not found in its source is taken to be as in the stock engine."""
        code = "\n".join(map(_code_of, _rule_files(folder)))

        def constant(name: str, stock: int) -> int:
            found = re.search(rf"\b{name} *= *([1-9][0-9]{{0,8}})\b", code)
            return int(found[1]) if found else stock

        return cls(
            stack=constant("STARTING_STACK", STOCK_STACK),
            blinds=(constant("SMALL_BLIND", 1), constant("BIG_BLIND", 2)),
            hands=constant("NUM_ROUNDS", STOCK_HANDS),
            twist=next((twist for mark, twist in _TWISTS.items() if re.search(mark, code)), None),
        )


def _rule_files(folder: Path) -> list[Path]:
    """Those of the shallowest skeleton. A deeper one may belong to an old bot that was left in."""
    files = [
        path
        for path in islice(files_under(folder), MAX_FILES)
        if path.parent.name == "skeleton" and _RULE_FILES.fullmatch(path.name)
    ]
    files.sort(key=lambda path: (len(path.parts), path))
    return [path for path in files if path.parent == files[0].parent]


def _code_of(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return _COMMENT.sub("", file.read(_MOST_BYTES).decode(errors="replace"))
    except OSError:
        return ""  # Copying the bot's files will say what is wrong.
