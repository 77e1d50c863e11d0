"""From the path of a bot's file or folder to its entry."""

import os
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from tournament.config.yaml_file import read_yaml
from tournament.errors import InputError, did_you_mean

Entry = dict[str, Any]  # `builtin`, `file` or `command`, and the settings.


def split_class(file: str) -> tuple[Path, str | None]:
    """The path and the class in `file.py:Class`."""
    match = re.fullmatch(r"(.*\.py):(\w+)", file, re.DOTALL)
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
        scripts = sorted(path.glob("*.py"))
        main = [script for script in scripts if script.stem in ("bot", path.name)] or scripts
        if len(main) != 1:
            raise InputError(
                f"the folder {path} must hold its bot in bot.py or "
                "its only .py, or have a bot.yaml."
            )
        return path.name, {"file": str(main[0]), "files": ["."]}
    if not path.is_file():
        beside = [file.name for file in path.parent.glob("*.py")]
        raise InputError(f"the bot file {path} does not exist.{did_you_mean(path.name, beside)}")
    if path.suffix != ".py":
        raise InputError(f"{path} is not a bot: give a .py file, a .yaml file or a folder.")
    return path.stem, {"file": f"{path}:{class_name}" if class_name else str(path)}


def described_in(folder: Path) -> dict[str, Any] | None:
    """What a folder's own YAML file says its bot is. Another YAML file is just the bot's data."""
    files = sorted(path for suffix in ("yaml", "yml") for path in folder.glob(f"*.{suffix}"))
    for path in sorted(files, key=lambda path: path.stem not in ("bot", folder.name))[:10]:
        is_own = path.stem == "bot" and not (folder / "bot.py").exists()
        if is_own and any(folder.glob("*.py")):
            with suppress(OSError), path.open("rb") as file:
                is_own = bool(re.search(rb"(?m)^\W*(command|protocol)\W*:", file.read(1 << 16)))
        with suppress(*[InputError] * (not is_own)):
            content = read_yaml(path)
            names_code = path.stem == "bot" and ".py" in str(content.get("file"))
            if is_own or names_code or {"command", "protocol"} <= content.keys():
                return {"files": ["."]} | content
    return None
