"""The command line's `FILE.yaml` and `key=value` arguments."""

import math
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from tournament.config.as_typed import Unquoted, is_about_bots
from tournament.config.groups import SEARCH_PATH, SearchPath
from tournament.config.hydra_api import MAX_SWEEP, is_sweep_call, parse_values, unreadable
from tournament.config.interpolation import marked
from tournament.errors import InputError, quoted, unknown

_FOLDER_OPTIONS = ("--config-dir", "-cd", "--config-path", "-cp")


@dataclass(frozen=True)
class Arguments:
    """What a command line gave: perhaps a config file, and the values of some keys."""

    file: Path | None
    choices: dict[str, list[Any]]  # More than one value for a key is a sweep.

    def swept(self) -> list[str]:
        return [key for key, values in self.choices.items() if len(values) > 1]

    def combinations(self) -> list[dict[str, Any]]:
        if math.prod(map(len, self.choices.values())) > MAX_SWEEP:
            raise InputError(f"the sweep has over {MAX_SWEEP:,} runs. Split it up.")
        rows = product(*self.choices.values())
        return [dict(zip(self.choices, row, strict=True)) for row in rows]

    def single(self) -> dict[str, Any]:
        for key in self.swept():
            raise InputError(
                f"{key} has several values. Write numbers as 1000 or 0.5 and a list as [a,b], "
                "or use `tournament run -m` for a run with each. Text with commas needs quotes of "
                f"its own: \"{key}='a,b'\"."
            )
        return self.combinations()[0]


def parse_arguments(words: Sequence[str], multirun: bool = False) -> Arguments:
    file = None
    sources: dict[str, str] = {}
    words, folders, name = _config_options(words)
    for word in words:
        key, equals, source = word.partition("=")
        if re.fullmatch(r"~[^/]+", key) and not _is_file(word):
            sources.pop(key[1:], None)
            sources[key] = source if equals else "null"
            continue
        if not equals or ("/" in key and not _is_in(folders, key)) or _is_file(word):
            if _is_file(os.path.join(word, "config.yaml")):
                raise InputError(f"{word} is a folder. Did you mean {Path(word, 'config.yaml')}?")
            if word.lower().endswith(".py"):
                raise InputError(f"{word} is a bot. Enter it as in 'bots=[tight,{word}]'.")
            if word in ("-m", "--multirun"):
                raise InputError("-m belongs to the command. From Python, call run in a loop.")
            if file is not None or not (_is_file(word) or word.lower().endswith((".yaml", ".yml"))):
                raise InputError(
                    f"cannot use {quoted(word)}. Give one config file, then key=value pairs, with "
                    "quotes round any that holds spaces or brackets: 'bots=[tight,loose]'."
                )
            file = Path(word).expanduser()
            continue
        key = key.lstrip("+").strip()
        if key in ("bots", "field", "variant") and "]" not in source and not _is_file(source):
            _unbracket(key, source)  # The shell may have cut the list at a space.
        sources.pop(key, None)
        sources[key] = source
    file = _primary(file, folders, name)
    search = SearchPath.of(file, folders)
    choices = {key: marked(_values(key, text, multirun, search)) for key, text in sources.items()}
    return Arguments(file, choices | {SEARCH_PATH: [folders]} if folders else choices)


def _config_options(words: Sequence[str]) -> tuple[list[str], list[str], str | None]:
    """The other words, the folders from `--config-dir`, and the `--config-name`."""
    others, folders, name = [], [], None
    remaining = iter(words)
    for word in remaining:
        option, equals, value = word.partition("=")
        if option not in (*_FOLDER_OPTIONS, "--config-name", "-cn"):
            others.append(word)
        elif not (value := value if equals else next(remaining, "")):
            raise InputError(f"{option} needs a value.")
        elif option in _FOLDER_OPTIONS:
            folders.append(value)
        else:
            name = value
    return others, folders, name


def _is_in(folders: list[str], group: str) -> bool:
    return any(os.path.isdir(os.path.join(folder, group)) for folder in folders)


def _primary(file: Path | None, folders: list[str], name: str | None) -> Path | None:
    if name is None:
        return file
    if file is not None:
        raise InputError(f"give either {file} or --config-name, and not both.")
    search = SearchPath.of(None, folders or ["."])
    if (found := search.find(name)) is None:
        names = [path.stem for folder in search.folders for path in folder.glob("*.yaml")]
        raise unknown("--config-name", name, names)
    return found


def parse_keys(words: Sequence[str], command: str) -> dict[str, Any]:
    """The `key=value` arguments of a command that reads its config from a run's folder."""
    arguments = parse_arguments(words)
    if arguments.file is not None:
        raise InputError(f"{command} takes one run's folder, and reads the config in it.")
    return arguments.single()


def _is_file(word: str) -> bool:
    # Unlike Path's methods, these raise nothing for a word that is too long to be a path.
    return os.path.exists(Path(word)) and not os.path.isdir(Path(word))


def _values(key: str, source: str, multirun: bool, search: SearchPath) -> list[Any]:
    if key.startswith("~"):
        return parse_values(key, source)
    if is_about_bots(key) and key.split(".")[-2:-1] == ["grid"]:
        return _grids(key, source)
    is_path = key in ("out", "cluster.address") or _is_file(source)
    if is_sweep_call(source) and not is_path and (key == "baseline" or search.has_group(key)):
        if choice := re.fullmatch(r"\s*choice\((.*)\)\s*", source, re.DOTALL):
            parts = _split(key, choice[1]) or [""]
            return [value for part in parts for value in _values(key, part, True, search)]
        names = parse_values(key, source, lambda glob: glob.filter(search.options(key)))
        return [name if isinstance(name, list | dict) else str(name) for name in names]
    # Hydra's grammar refuses many a path, and reads others as numbers or sweeps.
    if key in ("out", "cluster.address", "baseline"):
        return [None if source == "null" else _unquote(source)]
    if key in ("bots", "field") and source != "null":
        lists = _split(key, source) if multirun else [source.strip()]
        return [[_unquote(item) for item in _split(key, _unbracket(key, each))] for each in lists]
    is_list = source.lstrip().startswith(("[", "{")) and not _is_file(source)
    is_list &= key != "variant" or "{" in source
    is_choice = key in ("variant", "format.schedule", "format.payouts") and source != "null"
    if (is_choice and not is_list) or (
        key.startswith(("bots.", "field.")) and key.endswith(".file")
    ):
        if not multirun and _is_file(source):
            return [source]
        if choice := re.fullmatch(r"choice\((.*)\)", source):
            source = choice[1]
        read = _games if key == "variant" else _unquote
        return [read(item) for item in _split(key, source)] or [""]
    values = parse_values(key, source)
    return _spelt_choices(values, source) if is_about_bots(key) else values


def _grids(key: str, source: str) -> list[Any]:
    """Several lists are a sweep of grids. A call such as `range(...)` is one grid's values."""
    if is_sweep_call(source) and not re.match(r"\s*choice\(\s*\[", source):
        return [source]  # It is read with those in files.
    return _spelt_choices(parse_values(key, source), source)


def call_values(key: str, source: str, options: Callable[[Any], list[str]]) -> list[Any]:
    """The values of a call such as `choice(1.10,1.20)`, each with its spelling."""
    return _spelt_choices(parse_values(key, source, options), source)


def _spelt_choices(values: list[Any], source: str) -> list[Any]:
    """Hydra gives the values alone, so each is paired with its part of the source here."""
    choice = re.fullmatch(r"\s*choice\((.*)\)\s*", source, re.DOTALL)
    parts = _parts(choice[1] if choice else source)
    if len(parts) != len(values) or (is_sweep_call(source) and not choice):
        return values
    spelt = []
    for value, part in zip(values, parts, strict=True):
        inner = _spelt(value, part)
        # To a setting that is text, [abc] is no list.
        spelt.append(Unquoted(part, inner) if isinstance(inner, list | dict) else inner)
    return spelt


def _spelt(value: Any, source: str) -> Any:
    if isinstance(value, str) or source == "null":
        return value
    if not isinstance(value, list | dict):
        return Unquoted(source, value)
    parts = _parts(source[1:-1])
    if len(parts) != len(value) or not source.startswith(("[", "{")):
        return value
    if isinstance(value, list):
        return [_spelt(item, part) for item, part in zip(value, parts, strict=True)]
    pairs = [re.split(r"(?<!\\):", part, maxsplit=1) for part in parts]
    return {
        _spelt(key, pair[0].strip()): _spelt(item, pair[-1].strip())
        for (key, item), pair in zip(value.items(), pairs, strict=True)
    }


def _parts(source: str) -> list[str]:
    """Cut at the commas that part values in Hydra's grammar."""
    parts, depth, start = [], 0, 0
    for token in re.finditer(r"""\\.|'(?:\\.|[^\\'])*'|"(?:\\.|[^\\"])*"|[][{}(),]""", source):
        if token[0] in ("[", "{", "("):
            depth += 1
        elif token[0] in ("]", "}", ")"):
            depth -= 1
        elif token[0] == "," and depth == 0:
            parts.append(source[start : token.start()].strip())
            start = token.end()
    return [*parts, source[start:].strip()]


def _games(word: str) -> str | list[str]:
    if not word.startswith("["):
        return _unquote(word)
    return [_unquote(item) for item in _split("variant", _unbracket("variant", word))]


def _unquote(word: str) -> str:
    return word[1:-1] if len(word) > 1 and word[0] == word[-1] and word[0] in "'\"" else word


def _unbracket(key: str, word: str) -> str:
    if re.match(r"\[[^][,]*\][^][,]*/", word):  # A path, such as [v2]/*.py.
        return word
    if word.startswith("[") and not word.endswith("]"):
        example = "holdem,razz" if key == "variant" else "tight,loose"
        raise InputError(f"{key}={word} lacks its `]`. Put quotes round it: '{key}=[{example}]'.")
    return word[1:-1] if word.startswith("[") else word


def _split(key: str, source: str) -> list[str]:
    """Cut at the commas outside brackets and quotes."""
    items, depth, quote = [""], 0, ""
    for character in source:
        if quote:
            quote = "" if character == quote else quote
        elif character in "'\"" and items[-1].rstrip()[-1:] in ("", "[", ","):
            quote = character
        elif character == "," and depth == 0:
            items.append("")
            continue
        else:
            depth += (character == "[") - (character == "]")
            if character == "{" and items[-1].endswith("$"):
                quote = "}"
        items[-1] += character
    if len(items) > 1 and not all(map(str.strip, items)):
        raise unreadable(key, source)
    return [item.strip() for item in items if item.strip()]
