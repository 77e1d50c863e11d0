"""Reading and writing YAML as plain data. Nothing in a file is evaluated."""

import codecs
import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import yaml

from tournament.config.as_typed import Unquoted, is_about_bots, value_of
from tournament.config.checks import MAX_DEPTH
from tournament.config.sizes import MAX_FILE, MAX_SAVED, Size, size_of
from tournament.errors import InputError

SAVED_HEADER = "# To repeat this run: tournament run THIS_FILE"

_MOST_REMEMBERED, _LONGEST_REMEMBERED = 500, 10_000
_TAG = "tag:yaml.org,2002:"
# Numbers are read as they look. To YAML 1.1, 010 is 8, 1:2 is 62, and 1e6 is text.
_INT = re.compile(r"[-+]?[0-9]+(_[0-9]+)*$")
_FLOAT = re.compile(r"[-+]?([0-9]+(_[0-9]+)*\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$")
_INFINITY = re.compile(r"[-+]?\.inf$", re.IGNORECASE)
# Under these keys lie names and paths, so `out: 2024_01` is no number.
_TEXT_KEYS = ("out", "bots", "field", "baseline", "variant")

# Text that is pasted from a web page or a word processor has these. To YAML they are letters.
_ODD_SPACE = "[\u00a0\u2000-\u200b\u202f\u205f\u2060\u3000]"
_ODD_SPACE_IN_LAYOUT = re.compile(
    rf"(^[ -]*|[:,\[{{] *){_ODD_SPACE}|{_ODD_SPACE}( *$| *[#:,\]}}])", re.MULTILINE
)
_USE_SPACES = "Type ordinary spaces instead, or put quotes round text that should hold it"
_parsed: ContextVar[dict[str, yaml.Node | None] | None] = ContextVar("parsed", default=None)


class _Loader(yaml.SafeLoader):
    """A YAML parser that stops at a depth that Python's stack can bear."""

    depth = 0

    def compose_node(self, parent: yaml.Node | None, index: Any) -> yaml.Node:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise yaml.MarkedYAMLError(None, None, f"nested over {MAX_DEPTH} deep", self.get_mark())
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node


class _Reader:
    """Turns nodes into values, counting them, since aliases can multiply a small file."""

    def __init__(self, is_saved: bool, keeps_spelling: Callable[[str], bool]) -> None:
        self._is_saved = is_saved
        self._limit = MAX_SAVED if is_saved else MAX_FILE
        self._keeps_spelling = keeps_spelling
        self._is_keeping = False  # Under the outermost key that is being read.
        self._size = Size()

    def _count(self, node: yaml.Node, values: int) -> None:
        word = node.value if isinstance(node, yaml.ScalarNode) else ""
        self._size += Size(values, len(word))
        if self._size.exceeds(self._limit):
            raise _problem(node, f"over {self._limit}, with each alias counted in full")

    def _scalar(self, node: yaml.ScalarNode, as_text: bool) -> Any:
        word = node.value
        if not node.style and not self._is_saved and (odd := _ODD_SPACE_IN_LAYOUT.search(word)):
            raise _problem(node, _odd_space(odd[0]))
        value = _read_scalar(node, as_text)
        if self._is_keeping and not (as_text or isinstance(value, str) or word in ("", "null")):
            return Unquoted(word, value)
        return value

    def read(self, node: yaml.Node, depth: int = 0, as_text: bool = False) -> Any:
        self._count(node, 1)
        if depth > MAX_DEPTH:
            raise _problem(node, f"nested over {MAX_DEPTH} deep")
        if not node.tag.startswith(_TAG) or "python" in node.tag:
            raise _problem(node, f"the tag {node.tag} is not supported")
        if isinstance(node, yaml.SequenceNode):
            return [self.read(item, depth + 1, as_text) for item in node.value]
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, depth)
        assert isinstance(node, yaml.ScalarNode)
        return self._scalar(node, as_text)

    def _mapping(self, node: yaml.MappingNode, depth: int) -> dict[Any, Any]:
        merged: dict[Any, Any] = {}
        own: dict[Any, Any] = {}
        seen = set()
        for key_node, value_node in node.value:
            if not isinstance(key_node, yaml.ScalarNode):
                raise _problem(key_node, "a key must be plain text")
            self._count(key_node, 0)
            if depth == 0:
                self._is_keeping = self._keeps_spelling(key_node.value)
            # Numbers may be keys inside a bot's settings, but never the name of a bot or setting.
            is_number = depth > 2 and bool(_INT.match(key_node.value))
            key = self._scalar(key_node, as_text=not is_number)
            if key is None:
                key = key_node.value
            value = self.read(value_node, depth + 1, depth == 0 and key in _TEXT_KEYS)
            if key_node.tag == _TAG + "merge":
                for source in value if isinstance(value, list) else [value]:
                    if not isinstance(source, dict):
                        raise _problem(key_node, "<< takes a mapping")
                    merged = source | merged
            elif value_of(key) in seen:
                raise _problem(key_node, f"{key} is given twice")
            else:
                own[key] = value
                seen.add(value_of(key))
        return merged | own


def _problem(node: yaml.Node, problem: str) -> yaml.YAMLError:
    return yaml.MarkedYAMLError(None, None, problem, node.start_mark)


def _odd_space(text: str) -> str:
    space = re.findall(_ODD_SPACE, text)[0]
    return f"it has an invisible {unicodedata.name(space).lower()}. {_USE_SPACES}"


def _explained(error: yaml.MarkedYAMLError, text: str) -> str:
    """The line and the cause. PyYAML's words do not help with a character that cannot be seen."""
    cause = ", ".join(part for part in (error.context, error.problem) if part)
    if (mark := error.problem_mark) is None:
        return f": {cause}"
    if text[mark.index : mark.index + 1] == "\t":
        cause = f"it has a tab. {_USE_SPACES}"
    elif text.startswith("```", mark.index):
        cause = "``` marks a block of code on a web page. Delete those lines"
    elif isinstance(error, yaml.scanner.ScannerError | yaml.parser.ParserError):
        for number, line in enumerate(text.splitlines()[: mark.line + 1], 1):
            before_comment_or_quotes = re.split(r"(?:^| )#|['\"]", line)[0]
            if odd := _ODD_SPACE_IN_LAYOUT.search(before_comment_or_quotes):
                return f", line {number}: {_odd_space(odd[0])}"
    return f", line {mark.line + 1}: {cause}"


def _read_scalar(node: yaml.ScalarNode, as_text: bool) -> Any:
    word: str = node.value
    if node.tag == _TAG + "null":
        return None
    if node.style or as_text or len(word) > 100:
        return word
    if node.tag == _TAG + "bool":
        return word.lower() in ("true", "yes", "on")
    if _INT.match(word):
        return int(word)
    if _INFINITY.match(word):
        return float(word.replace(".", ""))
    return float(word) if _FLOAT.match(word) else word


def decode(data: bytes) -> str:
    """Text as editors save it: UTF-8, or anything that starts with a byte-order mark."""
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode("utf-16" if is_utf16 else "utf-8-sig")


@contextmanager
def parsing_once() -> Iterator[None]:
    """Meanwhile a text that is read again is not parsed again, which is nearly all of the work."""
    token = _parsed.set({})
    try:
        yield
    finally:
        _parsed.reset(token)


def _nodes(text: str) -> yaml.Node | None:
    if (parsed := _parsed.get()) is None:
        parsed = {}
    if text not in parsed:
        parsed[text] = yaml.compose(text, _Loader)
    return parsed[text]


def read_config(path: Path) -> dict[str, Any]:
    """A run's config file, in which the bots' settings keep their spelling."""
    return read_yaml(path, is_about_bots)


def read_entry(path: Path) -> dict[str, Any]:
    """The file of one bot, in which every value keeps its spelling."""
    return read_yaml(path, lambda _: True)


def read_yaml(
    path: Path, keeps_spelling: Callable[[str], bool] = lambda _: False
) -> dict[str, Any]:
    """The mapping in a file. Raises InputError, naming the file and line."""
    try:
        with path.open("rb") as file:
            data = file.read(len(SAVED_HEADER))
            is_saved = data == SAVED_HEADER.encode()
            most = (MAX_SAVED if is_saved else MAX_FILE).characters
            data += file.read(most)
        if len(data) > most:
            raise InputError(f"{path} is over {most >> 20} MiB, the most that a config may be.")
        text = decode(data)
        node = _nodes(text)
        content = {} if node is None else _Reader(is_saved, keeps_spelling).read(node)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except yaml.MarkedYAMLError as error:
        raise InputError(f"{path}{_explained(error, text)}.") from None
    except yaml.YAMLError as error:
        raise InputError(f"{path}: {str(error).splitlines()[0]}.") from None
    if not isinstance(content, dict):
        raise InputError(f"{path} must hold lines of the form `key: value`.")
    return content


class _Dumper(yaml.SafeDumper):
    """A YAML writer that uses no aliases, but writes a value out each time that it occurs."""

    def ignore_aliases(self, data: Any) -> bool:
        return True


def _write_text(dumper: _Dumper, word: str) -> yaml.Node:
    style = None
    if not word.isprintable():
        style = '"'  # Only this style has escapes, and the others lose some line ends.
    elif _FLOAT.match(word) or _INFINITY.match(word):
        style = "'"
    return dumper.represent_scalar(_TAG + "str", word, style)


def _write_list(dumper: _Dumper, items: list[Any]) -> yaml.Node:
    on_one_line = not any(isinstance(item, dict | list) for item in items)
    return dumper.represent_sequence(_TAG + "seq", items, on_one_line)


_Dumper.add_representer(str, _write_text)
_Dumper.add_representer(list, _write_list)


def yaml_text(content: dict[str, Any]) -> str:
    """Text that `read_yaml` reads back as `content`."""
    return "".join(_lines({key: value}) for key, value in content.items())


_written: dict[str, str] = {}  # By the value's repr.


def _lines(item: dict[str, Any]) -> str:
    """PyYAML is slow, and the runs of a loop or a sweep have most of their keys in common."""
    if (text := _written.get(shown := repr(item))) is None:
        text = yaml.dump(item, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)
        if len(_written) >= _MOST_REMEMBERED:
            _written.clear()
        if len(text) <= _LONGEST_REMEMBERED:
            _written[shown] = text
    return text


def saved_config(content: dict[str, Any]) -> bytes:
    """A run's config.yaml. Raises InputError if it would be too large to read back."""
    if not size_of(content).exceeds(MAX_SAVED):
        data = f"{SAVED_HEADER}\n{yaml_text(content)}".encode()
        if len(data) <= MAX_SAVED.characters:
            return data
    raise InputError(
        f"the saved config, which lists every bot's settings and files, would be over {MAX_SAVED}. "
        "Enter fewer bots, or move large settings into files."
    )
