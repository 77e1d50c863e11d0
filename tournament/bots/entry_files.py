"""From the path of a bot's file or folder to its entry."""

import glob
import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from tournament.bots.files.nesting import POSSIBLE, SURE, UNLIKELY, name_of, nested_entry
from tournament.bots.files.signs import are_only_scripts, defining_bots
from tournament.bots.files.zips import unpacked
from tournament.bots.kinds.registry import KINDS, file_kinds
from tournament.bots.protocols import mit_entry, pypoker
from tournament.bots.spec import BotKind, Entry
from tournament.config.yaml_file import read_entry
from tournament.errors import InputError, did_you_mean

# A project has these above its code, and so they are no sign of a bot.
_PROJECT_FILES = {"setup", "conftest", "noxfile", "__init__"}
_COMPILED_SOURCES = (".c", ".cc", ".cpp", ".cxx", ".rs")


def is_yaml(path: Path) -> bool:
    return path.suffix.lower() in (".yaml", ".yml")


def kind_of_file(word: str | Path) -> BotKind | None:
    """The kind that has files with this suffix."""
    return next((kind for kind in file_kinds() if kind.has_suffix(kind.split(str(word))[0])), None)


def may_be_bot(path: Path) -> bool:
    return any(kind.may_be_bot(path) for kind in file_kinds())


def suffixes() -> str:
    """The suffixes of the bots' files that users write, worded for a message."""
    return " or ".join(kind.suffix for kind in file_kinds() if kind.is_users_own)


def _listed(folder: Path, is_wanted: Callable[[Path], object]) -> list[Path]:
    """Without hidden files, such as the `._bot.py` that a Mac puts beside `bot.py`."""
    return sorted(filter(is_wanted, folder.glob("[!.]*")))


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


def likeliest_kind(word: str, folder: Path) -> BotKind:
    """The kind of a file, or the first with a file in a folder. Failing that, the first of all."""
    path = folder / os.path.expanduser(word)
    if os.path.isdir(path):
        found = next((kind for kind in file_kinds() if _listed(path, kind.may_be_bot)), None)
    else:
        found = kind_of_file(word)
    return found or file_kinds()[0]


def file_entry(kind: BotKind, word: str, folder: Path) -> tuple[str, Entry]:
    """The name and the entry of the bot whose file or folder `word` is."""
    given, inner_name = kind.split(word)
    path = Path(os.path.abspath(folder / os.path.expanduser(given)))
    with unpacked(path) as files:
        name, entry = _entry_on_disk(kind, files.on_disk(path), inner_name)
        return name, files.entry_as_named(entry)


def _work_in(folder: Path) -> str | None:
    """The command that makes this folder a bot. An exploit's holds other bots until it does."""
    marks = {"solve": "solve.json", "exploit": "setup/attempt.json"}
    return next((work for work, mark in marks.items() if os.path.isfile(folder / mark)), None)


def _advice_on_building(files: list[Path]) -> str:
    if not any(file.suffix.lower() in _COMPILED_SOURCES for file in files):
        return ""
    return (
        " Source code must be built first. Enter the .so that you build with the header in "
        "`tournament --include`, or write a bot.yaml with `build`, and `library` or `command`."
    )


def _folder_entry(kind: BotKind, path: Path) -> Entry:
    files = _listed(path, kind.may_be_bot)
    main = [file for file in files if file.stem in ("bot", name_of(path))]
    main = main or [file for file in files if file.stem.lower() == "bot"]
    for start in pypoker.MARKS:
        main = main or [file for file in files if _has_line(file, [start])]
    main = main or (files if len(files) == 1 else defining_bots(files))
    if not main and (work := _work_in(path)):
        raise InputError(f"the {work} in {path} has not finished. `tournament resume` goes on.")
    if len(main) != 1:
        raise InputError(
            f"the folder {path} must hold its bot in bot{kind.suffix} or "
            f"its only {kind.suffix} that defines one, or have a bot.yaml."
            + ("" if files else _advice_on_building(_listed(path, Path.is_file)))
        )
    return {kind.key: str(main[0]), "files": ["."]}


def _entry_on_disk(kind: BotKind, path: Path, inner_name: str) -> tuple[str, Entry]:
    if path.is_dir():
        return name_of(path), nested_entry(path, _likelihood_by_code, partial(_folder_entry, kind))
    if not path.is_file():
        beside = [file.name for file in _listed(path.parent, kind.has_suffix)]
        raise InputError(f"the bot file {path} does not exist.{did_you_mean(path.name, beside)}")
    if not kind.has_suffix(path):
        raise InputError(
            f"{path} is not a bot: give a {suffixes()} file, a .yaml file, a zip or a folder."
            + _advice_on_building([path])
        )
    return path.stem, {kind.key: f"{path}:{inner_name}" if inner_name else str(path)}


def _has_line(path: Path, starts: list[str]) -> bool:
    """Whether a line starts with one of these patterns. A file that cannot be read may well."""
    with suppress(OSError), path.open("rb") as file:
        return bool(re.search(rf"(?mi)^[^\w\n]*({'|'.join(starts)})".encode(), file.read(1 << 16)))
    return True


def described_in(folder: Path) -> Entry | None:
    """What a folder's own YAML file, or its commands.json, says its bot is. Others are data."""
    code = [file.stem.lower() for file in _listed(folder, may_be_bot)]
    marks = [set(kind.marking_keys) for kind in KINDS if kind.marking_keys]
    files, likely = _listed(folder, is_yaml), ("bot", name_of(folder).lower())
    for path in sorted(files, key=lambda path: path.stem.lower() not in likely)[:10]:
        is_named_bot = path.stem.lower() == "bot"
        is_own = is_named_bot and "bot" not in code
        if is_own and code:
            is_own = _has_line(path, [rf"{key}\W*:" for keys in marks for key in keys])
        try:
            content = read_entry(path)
        except InputError:
            # To pass over it would be to play the bot without its settings.
            lines = [rf"{kind.key}\W*:.*{re.escape(kind.suffix)}" for kind in file_kinds()]
            if is_own or (is_named_bot and _has_line(path, lines)):
                raise
            continue
        names_code = any(kind.suffix in str(content.get(kind.key)).lower() for kind in file_kinds())
        if is_own or (is_named_bot and names_code) or any(keys <= content.keys() for keys in marks):
            return {"files": ["."]} | content
    return mit_entry.entry_in(folder, may_be_data=bool(code))


def _likelihood_by_code(folder: Path) -> int:
    files = _listed(folder, may_be_bot)
    names = {file.stem.lower() for file in files}
    if "bot" in names or (not files and _work_in(folder)):
        return SURE
    if names <= _PROJECT_FILES:
        return 0
    return UNLIKELY if are_only_scripts(files) else POSSIBLE


def likelihood_of_bot(folder: Path) -> int:
    """How plainly the folder itself holds a bot, for `nested_entry`."""
    return _likelihood_by_code(folder) if described_in(folder) is None else SURE
