"""A first guess at a bot's files, from its entry and the text of its code."""

import ast
import glob
import os
import re
import sys
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

from tournament.errors import InputError, quoted

MAX_FILES = 2000
MAX_SOURCE_BYTES = 16 << 20


def files_of(
    root: Path, main: str, listed: Iterable[str], settings: Iterable[str]
) -> tuple[dict[str, bytes], set[str]]:
    """The code, by name, and the names of the data files."""
    files = bounded(root, (path for name in listed for path in _listed_files(root, name)))
    queue = [root / main] if main else []
    queue += [path for path in files if path.suffix == ".py"]
    code: dict[str, bytes] = {}
    words = set(settings)
    while queue or words:
        if not queue:  # A script that the code names may name files of its own.
            named = bounded(root, named_files(root, words))
            files += named
            queue += [path for path in named if path.suffix == ".py"]
            if all(path.relative_to(root).as_posix() in code for path in queue):
                break
        path = queue.pop()
        name = path.relative_to(root).as_posix()
        if name in code:
            continue
        code[name] = _read_source(path)
        for node in nodes_of(code[name]):
            words.update(words_of(node))
            for module in _imported(node):
                queue += bounded(root, _module_files(root, module))
    return code, {path.relative_to(root).as_posix() for path in files} - code.keys()


def words_of(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    if isinstance(node, ast.JoinedStr):
        yield "".join(str(p.value) if isinstance(p, ast.Constant) else "*" for p in node.values)


def may_be_sibling(module: str) -> bool:
    """A file such as random.py beside a bot must not hide the real module."""
    return module not in sys.stdlib_module_names and module not in ("tournament", "engine_ext")


def bounded(root: Path, paths: Iterable[Path]) -> list[Path]:
    found = list(islice(paths, MAX_FILES + 1))
    if len(found) > MAX_FILES:
        raise InputError(f"a bot in {root} has over {MAX_FILES:,} files, the most it may.")
    return found


def _read_source(path: Path) -> bytes:
    if path.stat().st_size > MAX_SOURCE_BYTES:
        raise InputError(
            f"{path} is over 16 MiB, the most for a module. Move data to its own file."
        )
    return path.read_bytes()


def nodes_of(source: bytes) -> Iterator[ast.AST]:
    try:
        return ast.walk(ast.parse(source))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return iter(())  # Importing it will say what is wrong, if the bot ever does.


def _imported(node: ast.AST) -> list[str]:
    match node:
        case ast.Call(
            ast.Attribute(_, "import_module") | ast.Name("import_module"),
            [ast.Constant(str(name)), *_],
        ):
            return [name.partition(".")[0]]
        case ast.ImportFrom(module=str(module)):
            return [module.partition(".")[0]]
        case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
            return [alias.name.partition(".")[0] for alias in aliases]
    return []


def _module_files(root: Path, module: str) -> Iterator[Path]:
    if not module.isidentifier() or not may_be_sibling(module):
        return
    if (root / f"{module}.py").is_file():
        yield root / f"{module}.py"
    elif (root / module).is_dir():
        # As in Python, a folder with no __init__.py gives way to an installed package.
        installed = None if (root / module / "__init__.py").is_file() else find_spec(module)
        if installed is None or installed.origin is None:
            yield from (path for path in files_under(root / module) if path.suffix == ".py")


def is_run(folder: Path) -> bool:
    """A run's folder is no part of a bot, and nor is the setup of an exploit's runs."""
    is_marked = any(os.path.isfile(folder / name) for name in ("manifest.json", "attempt.json"))
    return is_marked and os.path.isdir(folder / "blocks")


def files_under(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        # An exploit may hold a copy of the bot, so each would double what the next one copies.
        is_exploit = Path(parent) != folder and os.path.isfile(Path(parent, "setup/attempt.json"))
        if is_exploit or is_run(Path(parent)):
            folders.clear()
            continue
        folders[:] = [name for name in folders if not name.startswith((".", "__pycache__"))]
        paths = (Path(parent, name) for name in names if not name.startswith("."))
        yield from (path for path in paths if path.is_file())


def _is_inside(name: str) -> bool:
    return not Path(name).is_absolute() and ".." not in Path(name).parts


def _listed_files(root: Path, name: str) -> Iterator[Path]:
    paths = [root / name] if os.path.exists(root / name) else _matches(root, name)
    if not _is_inside(name) or not paths:
        raise InputError(f"files lists {quoted(name)}, which matches nothing in {root}.")
    for path in paths:
        yield from files_under(path) if path.is_dir() else [path]


def _matches(folder: Path, pattern: str) -> list[Path]:
    return [folder / match for match in glob.glob(pattern, root_dir=folder)]


def named_files(folder: Path, words: set[str], depth: int = 0) -> Iterator[Path]:
    """Files whose paths the code spells out, whole or in parts, as in HERE / "data" / "a.csv"."""
    for word in words:
        if not 0 < len(word) < 200 or word.startswith(".") or not _is_inside(word):
            continue
        if os.path.isfile(folder / word):
            yield folder / word
        elif re.fullmatch(r"[\w/*-]*\*[\w/*-]*\.\w+", word):  # From f"w{i}.json", or a glob.
            yield from filter(Path.is_file, _matches(folder, word))
        elif depth < 3 and os.path.isdir(folder / word):
            yield from named_files(folder / word, words, depth + 1)
