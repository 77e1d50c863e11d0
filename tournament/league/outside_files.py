"""The files that a bot may read where they are, and not from its copy.

A C library or a program opens a file unseen. So every path that the bot's own text leads to is
taken to be read: one too many only has matchups played again, and one too few keeps a stale result.
"""

import ast
import os
import re
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from tournament.bots.files.search import MAX_FILES, is_run, named_files, nodes_of, words_of
from tournament.bots.files.sources import Sources, sha256_of
from tournament.errors import InputError

MOST_FILES = 200_000  # In a folder that a bot names.
_LONGEST_TEXT = 1 << 20  # Bytes of a data file that is searched for paths.
_PATH_IN_TEXT = re.compile(r"""(?<=["'])~?/[^"'\n]+(?=["'])|(?<![\w./*:<~-])~?/[\w./+@-]+""")
_NO_BOTS_OWN = (  # The system's files, and libraries.
    *("/proc/", "/sys/", "/dev/", "/etc/", "/run/", "/var/log/", "/bin/", "/sbin/", "/lib/"),
    *("/lib64/", "/usr/share/", "/usr/local/lib/", "/usr/local/include/"),
    *("/usr/bin/", "/usr/lib/", "/usr/include/", f"{sys.prefix}/bin/", f"{sys.prefix}/lib/"),
)
_CACHES = (".git", "__pycache__", ".cache")


def _files_in(folder: str) -> list[str]:
    """Hidden ones too, and those behind links, as in a model hub's cache."""
    files: list[str] = []
    seen = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        if (real := os.path.realpath(parent)) in seen or is_run(Path(parent)):
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if name not in _CACHES)
        files += (os.path.join(parent, name) for name in sorted(names) if not name.endswith(".log"))
        if len(files) > MOST_FILES:
            raise InputError(
                f"a bot names {folder}, which has over {MOST_FILES:,} files: too many for a league "
                "to tell when they change. Have it name the file or the folder that it reads."
            )
    return [file for file in files if os.path.isfile(file) and os.access(file, os.R_OK)]


def version_of(path: str) -> str | None:
    """It changes with a file's content, or a folder's. None if there is nothing to read.

    The files of a large folder are known by their sizes and times, which takes no reading.
    """
    if not os.path.isdir(path):
        return sha256_of(Path(path)) if os.path.isfile(path) and os.access(path, os.R_OK) else None
    files = _files_in(path)
    if len(files) > MAX_FILES:
        versions = [f"{each.st_size} {each.st_mtime_ns}" for each in map(os.stat, files)]
    else:
        versions = [sha256_of(Path(file)) for file in files]
    return repr([(file[len(path) :], each) for file, each in zip(files, versions, strict=True)])


def _written_by(node: ast.AST) -> ast.expr | None:
    """The path that a call opens only to write, as for a log."""
    match node:
        case ast.Call(ast.Attribute(path, "touch" | "write_text" | "write_bytes")):
            return path
        case ast.Call(ast.Attribute(_, "FileHandler") | ast.Name("FileHandler"), [path, *_]):
            return path
        case ast.Call(ast.Attribute(_, "basicConfig"), _, keywords):
            return next((each.value for each in keywords if each.arg == "filename"), None)
        case ast.Call(ast.Name("open"), [path, *rest], keywords) | ast.Call(
            ast.Attribute(path, "open"), [*rest], keywords
        ):
            match rest[:1] or [each.value for each in keywords if each.arg == "mode"]:
                case [ast.Constant(str(mode))] if re.fullmatch("[wax][bt]?", mode):
                    return path
    return None


def _only_written(nodes: list[ast.AST]) -> set[ast.AST]:
    """The nodes that spell a path to write to, directly or by a name that has no other use."""
    paths = list(filter(None, map(_written_by, nodes)))
    names = {path.id for path in paths if isinstance(path, ast.Name)}
    # To make the folder that a file goes in is not to read the file.
    no_reads = {n.value for n in nodes if isinstance(n, ast.Attribute) and n.attr == "parent"}
    no_reads.update(paths)
    for node in nodes:
        match node:
            case ast.Name(name, ast.Load()) | ast.Attribute(_, name) if node not in no_reads:
                names.discard(name)
    for node in nodes:
        match node:
            case ast.Assign([ast.Name(name)], value) if name in names:
                paths.append(value)
    return {node for path in paths for node in ast.walk(path)}


def _words_of_code(modules: Iterable[bytes]) -> set[str]:
    """Its text, less what it only writes to, and the files of the modules that it imports."""
    nodes = [node for source in modules for node in nodes_of(source)]
    written = _only_written(nodes)
    words = {word for node in nodes if node not in written for word in words_of(node)}
    for node in nodes:
        match node:
            case ast.Attribute(attr="home"):
                words.add("~")
            case ast.alias(name=module) | ast.ImportFrom(module=str(module)):
                words.add(f"{module.partition('.')[0]}.py")
    return words


def _words_of_files(sources: Sources) -> set[str]:
    words = _words_of_code(sources.code.values())
    for path in (sources.home / name for name in sources.data):
        if path.stat().st_size <= _LONGEST_TEXT:
            with suppress(UnicodeDecodeError):
                words.update(_PATH_IN_TEXT.findall(path.read_text("utf-8")))
    return words


def _places(word: str) -> Iterator[str]:
    """Where the word points, if that is the same from the bot's copy as from its folder."""
    if not word.isprintable():
        return
    # An option may end in a path, a variable may hold one, and an f-string has a * for each gap.
    for text in word, word.partition("=")[2], os.environ.get(word, ""):
        if os.path.isabs(path := os.path.expanduser(os.path.expandvars(text))):
            fixed, gap, _ = path.replace("{", "*").replace("%", "*").partition("*")
            path = os.path.dirname(fixed) if gap and not os.path.exists(path) else path
            path = os.path.normpath(path)
            if path.strip("/") and not f"{path}/".startswith(_NO_BOTS_OWN):
                yield path


class OutsideFiles:
    """Finds what bots name outside their copies. Nothing is read twice."""

    def __init__(self) -> None:
        self.version = cache(version_of)
        self._wide = Path.home(), Path(tempfile.gettempdir()), Path("/usr/local"), Path("/var/tmp")
        self._words: dict[str, set[str]] = {}
        self._of_files: dict[str, set[str]] = {}

    def named(self, sources: Sources, given: Iterable[str]) -> set[str]:
        """The files and folders that a bot's files lead to, or the words `given` in its entry."""
        if (identity := sources.identity) not in self._words:
            words = self._words[identity] = _words_of_files(sources)
            self._of_files[identity] = set(self._led_to(sources.root, words, words))
        given = set(given)
        others = self._led_to(sources.root, given, given | self._words[identity])
        return {*self._of_files[identity], *others}

    def _led_to(self, root: Path, starts: set[str], words: set[str]) -> Iterator[str]:
        """A folder that has much else, such as the home folder, leads only to what is spelled."""
        for path in {place for word in starts for place in _places(word)}:
            if any(folder.is_relative_to(path) for folder in (root, *self._wide)):
                found = map(str, named_files(Path(path), words))
                yield from (file for file in found if not file.endswith(".log"))
            elif not path.endswith(".log") and self.version(path) is not None:
                yield path
