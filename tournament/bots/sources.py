"""Finding the files that a bot is made of, so that its run can keep them."""

import ast
import glob
import hashlib
import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path

from tournament.errors import InputError, quoted

MAX_FILES = 2000
MAX_SOURCE_BYTES = 16 << 20
MAX_COPIED_BYTES = 16 << 20  # A larger data file is linked and hashed.


@dataclass(frozen=True)
class Sources:
    """Paths are relative to `root`, with forward slashes."""

    root: Path
    main: str  # Empty for a program.
    code: dict[str, bytes]  # As read once, so that an edit during the run changes nothing.
    data: tuple[str, ...]
    large: dict[str, str]  # The SHA-256 of each data file that is too large to copy.
    executable: tuple[str, ...] = ()
    changed: dict[str, int] = field(default_factory=dict)  # When each was, which make goes by.
    shipped_to: Path | None = None  # On another machine, where the files lie instead.

    @cached_property
    def paths(self) -> frozenset[str]:
        """Of the code, as tracebacks give them."""
        return frozenset(str(self.root / name) for name in self.code)

    @property
    def home(self) -> Path:
        return self.shipped_to or self.root

    @property
    def identity(self) -> str:
        """It changes with the files."""
        data = [(name, (self.home / name).stat().st_mtime_ns) for name in self.data]
        whole = repr((self.root, self.main, sorted(self.code.items()), data))
        return hashlib.sha256(whole.encode()).hexdigest()[:12]


def gather(
    root: Path, main: str, listed: Iterable[str], hashes: dict[str, str], settings: Iterable[str]
) -> Sources:
    """A bot's file, the modules that it imports, and the files that it or its entry names."""
    for name in hashes:
        if not (root / name).is_file():
            raise InputError(
                f"{root / name} is missing. Put the file there (SHA-256 {hashes[name]})."
            )
    files = _bounded(root, (path for name in listed for path in _listed_files(root, name)))
    queue = [*[root / main] * bool(main), *(path for path in files if path.suffix == ".py")]
    code: dict[str, bytes] = {}
    words = set(settings)
    while queue:
        path = queue.pop()
        name = path.relative_to(root).as_posix()
        if name in code:
            continue
        code[name] = _read_source(path)
        for node in _nodes(code[name]):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                words.add(node.value)
            if isinstance(node, ast.JoinedStr):
                words.add(
                    "".join(
                        str(p.value) if isinstance(p, ast.Constant) else "*" for p in node.values
                    )
                )
            for module in _imported(node):
                queue += _bounded(root, _module_files(root, module))
    files += _bounded(root, _named_files(root, words))
    data = sorted({path.relative_to(root).as_posix() for path in files} - set(code))
    large = [name for name in data if (root / name).stat().st_size > MAX_COPIED_BYTES]
    found = {name: sha256_of(root / name) for name in sorted({*large, *hashes})}
    for name, expected in hashes.items():
        if found[name] != expected:
            raise InputError(
                f"{root / name} is not the file that the run used (SHA-256 {expected})."
            )
    stats = {name: (root / name).stat() for name in [*code, *data]}
    return Sources(
        root,
        main,
        code,
        tuple(data),
        large={name: found[name] for name in large},
        executable=tuple(name for name, stat in stats.items() if stat.st_mode & 0o100),
        changed={name: stat.st_mtime_ns for name, stat in stats.items()},
    )


def lay_out(sources: Sources, home: Path, links_large: bool = False) -> list[Path]:
    """Gives the copies. A folder that a bot may write in must have no links to its originals."""
    copies = []
    home.mkdir(parents=True, exist_ok=True)
    for name in (*sources.code, *sources.data):
        source, target = sources.home / name, home / name
        target.parent.mkdir(parents=True, exist_ok=True)
        if links_large and name in sources.large:
            target.symlink_to(source.resolve())
            continue
        if name in sources.code:
            target.write_bytes(sources.code[name])
        else:
            shutil.copyfile(source, target)
        if name in sources.executable:
            target.chmod(target.stat().st_mode | 0o111)
        os.utime(target, ns=(sources.changed[name],) * 2)
        copies.append(target)
    return copies


def may_be_sibling(module: str) -> bool:
    """A file such as random.py beside a bot must not hide the real module."""
    return module not in sys.stdlib_module_names and module not in ("tournament", "engine_ext")


def _bounded(root: Path, paths: Iterable[Path]) -> list[Path]:
    found = []
    for path in paths:
        found.append(path)
        if len(found) > MAX_FILES:
            raise InputError(f"a bot in {root} has over {MAX_FILES:,} files, the most it may.")
    return found


def _read_source(path: Path) -> bytes:
    if path.stat().st_size > MAX_SOURCE_BYTES:
        raise InputError(
            f"{path} is over 16 MiB, the most for a module. Move data to its own file."
        )
    return path.read_bytes()


def _nodes(source: bytes) -> Iterator[ast.AST]:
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
    if isinstance(node, ast.ImportFrom) and node.module:
        return [node.module.partition(".")[0]]
    if isinstance(node, ast.Import | ast.ImportFrom):
        return [alias.name.partition(".")[0] for alias in node.names]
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
            yield from (path for path in _files_under(root / module) if path.suffix == ".py")


def _files_under(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        if "manifest.json" in names and "blocks" in folders:  # A run, not a part of the bot.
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
        yield from _files_under(path) if path.is_dir() else [path]


def _matches(folder: Path, pattern: str) -> list[Path]:
    return [folder / match for match in glob.glob(pattern, root_dir=folder)]


def _named_files(folder: Path, words: set[str], depth: int = 0) -> Iterator[Path]:
    """Files whose paths the code spells out, whole or in parts, as in HERE / "data" / "a.csv"."""
    for word in words:
        if not 0 < len(word) < 200 or word.startswith(".") or not _is_inside(word):
            continue
        if os.path.isfile(folder / word):
            yield folder / word
        elif re.fullmatch(r"[\w/*-]*\*[\w/*-]*\.\w+", word):  # From f"w{i}.json", or a glob.
            yield from filter(Path.is_file, _matches(folder, word))
        elif depth < 3 and os.path.isdir(folder / word):
            yield from _named_files(folder / word, words, depth + 1)


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
