"""What the text of some Python files says of where their bot is. None of them is run."""

import ast
from collections.abc import Iterator
from pathlib import Path

from tournament.bots.files.search import MAX_FILES, may_be_sibling, nodes_of

_BASES = {"Bot", "BatchBot", "BasePokerPlayer"}
_MOST_BYTES = 1 << 18  # Of a file that is looked into. A larger one may be anything.


def _nodes(file: Path) -> list[ast.AST]:
    """Empty if the file cannot be understood."""
    try:
        return list(nodes_of(file.read_bytes())) if file.stat().st_size <= _MOST_BYTES else []
    except OSError:
        return []


def _subclasses(nodes: list[ast.AST]) -> Iterator[tuple[str, str]]:
    """Each class's name, with that of each of its bases."""
    for node in (node for node in nodes if isinstance(node, ast.ClassDef)):
        for base in node.bases:
            yield node.name, getattr(base, "id", getattr(base, "attr", ""))


def _is_test(file: Path) -> bool:
    return file.stem.startswith("test_") or file.stem.endswith("_test")


def defining_bots(files: list[Path]) -> list[Path]:
    """Those that define a bot's class, or a subclass of one, or that cannot be understood."""
    found, classes = [], {}
    for file in (file for file in files[:MAX_FILES] if not _is_test(file)):
        if nodes := _nodes(file):
            classes[file] = list(_subclasses(nodes))
        else:
            found.append(file)
    # A longer chain of subclasses need not be followed, since two files are already too many.
    bases = _BASES | {name for each in classes.values() for name, base in each if base in _BASES}
    return found + [file for file in classes if any(base in bases for _, base in classes[file])]


def are_only_scripts(files: list[Path]) -> bool:
    """Whether it is plain that none has a bot. One that is alone could import its bot."""
    return all(_is_script(file, is_alone=len(files) == 1) for file in files[:MAX_FILES])


def _is_script(file: Path, is_alone: bool) -> bool:
    nodes = _nodes(file)
    for node in nodes:
        match node:
            case ast.ClassDef(bases=[_, *_]) | ast.FunctionDef(name="setup_ai"):
                return False
            case ast.ImportFrom(module=name) if is_alone:
                if may_be_sibling(str(name).partition(".")[0]):
                    return False
    return bool(nodes)
