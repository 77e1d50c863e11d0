"""Reading and writing YAML as plain data. Nothing in a file is evaluated."""

import codecs
import re
from pathlib import Path
from typing import Any

import yaml

from tournament.config.checks import MAX_DEPTH
from tournament.errors import InputError

MAX_BYTES = 1 << 20
MAX_VALUES = 100_000

_TAG = "tag:yaml.org,2002:"
# Numbers are read as they look. To YAML 1.1, 010 is 8, 1:2 is 62, and 1e6 is text.
_INT = re.compile(r"[-+]?[0-9]+(_[0-9]+)*$")
_FLOAT = re.compile(r"[-+]?([0-9]+(_[0-9]+)*\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$")
_INFINITY = re.compile(r"[-+]?\.inf$", re.IGNORECASE)
# Under these keys lie names and paths, so `out: 2024_01` is no number.
_TEXT_KEYS = ("out", "bots", "variant")


class _Loader(yaml.SafeLoader):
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

    def __init__(self) -> None:
        self.values = 0

    def read(self, node: yaml.Node, depth: int = 0, as_text: bool = False) -> Any:
        self.values += 1
        if self.values > MAX_VALUES or depth > MAX_DEPTH:
            raise _problem(node, f"over {MAX_VALUES:,} values, or nested over {MAX_DEPTH} deep")
        if not node.tag.startswith(_TAG) or "python" in node.tag:
            raise _problem(node, f"the tag {node.tag} is not supported")
        if isinstance(node, yaml.SequenceNode):
            return [self.read(item, depth + 1, as_text) for item in node.value]
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, depth)
        assert isinstance(node, yaml.ScalarNode)
        return _scalar(node, as_text)

    def _mapping(self, node: yaml.MappingNode, depth: int) -> dict[Any, Any]:
        merged: dict[Any, Any] = {}
        own: dict[Any, Any] = {}
        for key_node, value_node in node.value:
            if not isinstance(key_node, yaml.ScalarNode):
                raise _problem(key_node, "a key must be plain text")
            key = key_node.value
            # Numbers may be keys inside a bot's settings, but never the name of a bot or setting.
            if depth > 2 and not key_node.style and _INT.match(key):
                key = _scalar(key_node, False)
            value = self.read(value_node, depth + 1, depth == 0 and key in _TEXT_KEYS)
            if key_node.tag == _TAG + "merge":
                for source in value if isinstance(value, list) else [value]:
                    if not isinstance(source, dict):
                        raise _problem(key_node, "<< takes a mapping")
                    merged = source | merged
            elif key in own:
                raise _problem(key_node, f"{key} is given twice")
            else:
                own[key] = value
        return merged | own


def _problem(node: yaml.Node, problem: str) -> yaml.YAMLError:
    return yaml.MarkedYAMLError(None, None, problem, node.start_mark)


def _scalar(node: yaml.ScalarNode, as_text: bool) -> Any:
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


def read_yaml(path: Path) -> dict[str, Any]:
    """The mapping in a file. Raises InputError, naming the file and line."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise InputError(f"{path} is over 1 MiB, the most that a config may be.")
        node = yaml.compose(decode(data), _Loader)
        content = {} if node is None else _Reader().read(node)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        cause = ", ".join(part for part in (error.context, error.problem) if part)
        raise InputError(f"{path}{line}: {cause}.") from None
    except yaml.YAMLError as error:
        raise InputError(f"{path}: {str(error).splitlines()[0]}.") from None
    if not isinstance(content, dict):
        raise InputError(f"{path} must hold lines of the form `key: value`.")
    return content


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


def _write_text(dumper: _Dumper, word: str) -> yaml.Node:
    style = "'" if _FLOAT.match(word) else None
    return dumper.represent_scalar(_TAG + "str", word, style)


def _write_list(dumper: _Dumper, items: list[Any]) -> yaml.Node:
    on_one_line = not any(isinstance(item, dict | list) for item in items)
    return dumper.represent_sequence(_TAG + "seq", items, on_one_line)


_Dumper.add_representer(str, _write_text)
_Dumper.add_representer(list, _write_list)


def yaml_text(content: dict[str, Any]) -> str:
    """Text that `read_yaml` reads back as `content`."""
    return yaml.dump(content, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)
