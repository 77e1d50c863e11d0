"""From the path of a bot's file or folder to its entry."""

import glob
import os
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from tournament.config.yaml_file import read_entry
from tournament.errors import InputError, did_you_mean

Entry = dict[str, Any]  # `builtin`, `file` or `command`, and the settings.


def is_yaml(path: Path) -> bool:
    return path.suffix.lower() in (".yaml", ".yml")


def is_python(path: Path) -> bool:
    return path.suffix.lower() == ".py"


def _listed(folder: Path, is_wanted: Callable[[Path], bool]) -> list[Path]:
    return sorted(filter(is_wanted, folder.glob("*")))


def matching(folder: Path, pattern: str) -> list[Path]:
    """What fits a glob, relative to `folder`. A folder that is named `[v2]` stands for itself."""
    found = [Path()]
    for part in Path(os.path.expanduser(pattern)).parts:
        deeper = []
        for path in found:
            is_literal = os.path.lexists(folder / path / part)
            names = [part] if is_literal else glob.glob(part, root_dir=folder / path)
            deeper += [path / name for name in names]
        found = deeper
    if pattern.endswith("/"):
        found = [path for path in found if (folder / path).is_dir()]
    return sorted(found, key=str)


def split_class(file: str) -> tuple[Path, str | None]:
    """The path and the class in `file.py:Class`."""
    match = re.fullmatch(r"(.*\.py):(\w+)", file, re.DOTALL | re.IGNORECASE)
    return (Path(match[1]), match[2]) if match else (Path(file), None)


def home_of(bot_class: type) -> str:
    file = getattr(sys.modules.get(bot_class.__module__), "__file__", None)
    if bot_class.__module__ == "__main__" or file is None:
        raise InputError(
            f"{bot_class.__name__} must be in a file of its own, which the run can keep and its "
            "workers can load. In a notebook, start its cell with `%%writefile my_bot.py`."
        )
    return f"{file}:{bot_class.__name__}"


def python_entry(word: str, folder: Path) -> tuple[str, Entry]:
    given, class_name = split_class(word)
    path = Path(os.path.abspath(folder / os.path.expanduser(given)))
    if path.is_dir():
        scripts = _listed(path, is_python)
        main = [script for script in scripts if script.stem in ("bot", path.name)]
        main = main or [script for script in scripts if script.stem.lower() == "bot"] or scripts
        if len(main) != 1:
            raise InputError(
                f"the folder {path} must hold its bot in bot.py or "
                "its only .py, or have a bot.yaml."
            )
        return path.name, {"file": str(main[0]), "files": ["."]}
    if not path.is_file():
        beside = [file.name for file in _listed(path.parent, is_python)]
        raise InputError(f"the bot file {path} does not exist.{did_you_mean(path.name, beside)}")
    if not is_python(path):
        raise InputError(f"{path} is not a bot: give a .py file, a .yaml file or a folder.")
    return path.stem, {"file": f"{path}:{class_name}" if class_name else str(path)}


def _has_line(path: Path, start: bytes) -> bool:
    """In a file that may be no valid YAML. One that cannot be opened may well have it."""
    with suppress(OSError), path.open("rb") as file:
        return bool(re.search(rb"(?mi)^[^\w\n]*" + start, file.read(1 << 16)))
    return True


def described_in(folder: Path) -> dict[str, Any] | None:
    """What a folder's own YAML file says its bot is. Another YAML file is just the bot's data."""
    scripts = [script.stem.lower() for script in _listed(folder, is_python)]
    files, likely = _listed(folder, is_yaml), ("bot", folder.name.lower())
    for path in sorted(files, key=lambda path: path.stem.lower() not in likely)[:10]:
        is_named_bot = path.stem.lower() == "bot"
        is_own = is_named_bot and "bot" not in scripts
        if is_own and scripts:
            is_own = _has_line(path, rb"(command|protocol)\W*:")
        try:
            content = read_entry(path)
        except InputError:
            # To pass over it would be to play the bot without its settings.
            if is_own or (is_named_bot and _has_line(path, rb"file\W*:.*\.py")):
                raise
            continue
        names_code = is_named_bot and ".py" in str(content.get("file")).lower()
        if is_own or names_code or {"command", "protocol"} <= content.keys():
            return {"files": ["."]} | content
    return None
