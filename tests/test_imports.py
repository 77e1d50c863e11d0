"""Each folder imports only from those above it, in the engine and in the pipeline."""

import ast
import re
from functools import cache
from pathlib import Path

import pytest
from support import ROOT

ENGINE = [
    *["cards", "ranking", "game", "bots", "estimators", "play", "bindings", "runners", "fitted"],
    "solve",
]
PIPELINE = [
    *["errors", "records", "config", "games", "phh", "processes", "bots", "stats", "formats"],
    *["store", "worker", "cluster", "planning", "execute", "league", "solve", "training"],
    *["report", "person", "api", "cli", "__init__", "__main__"],
]
ORDER = [
    *(f"engine_ext.{name}" for name in ["__init__", *ENGINE]),
    *(f"tournament.{name}" for name in PIPELINE),
]

_CYTHON_IMPORT = re.compile(
    r"^[ \t]*(?:from +(?P<origin>[\w.]+) +)?c?import +(?P<names>\([^)]*\)|[\w., *]+)", re.MULTILINE
)


def _statements(source, suffix):
    """What stands after `from`, if anything, and each name after `import`."""
    if suffix in (".pyx", ".pxd"):
        for match in _CYTHON_IMPORT.finditer(source):
            for name in re.findall(r"([\w.*]+)(?: +as +\w+)?", match["names"]):
                yield match["origin"], name
        return
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from ((None, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            origin = "." * node.level + (node.module or "")
            yield from ((origin, alias.name) for alias in node.names)


def imported(file, source):
    """The full dotted name of everything that a file imports, wherever in it."""
    names = set()
    for origin, name in _statements(source, file.suffix):
        parts = [name]
        if origin:
            rest = origin.lstrip(".")
            dots = len(origin) - len(rest)
            package = file.parts[:-dots] if dots else ()
            parts = [*package, rest, name]
        names.add(".".join(filter(None, parts)))
    return names


@cache
def all_imports():
    files = [
        path.relative_to(ROOT)
        for package in ("engine_ext", "tournament")
        for path in (ROOT / package).rglob("*")
        if path.suffix in (".py", ".pyi", ".pyx", ".pxd")
    ]
    return {file: imported(file, (ROOT / file).read_text(encoding="utf-8")) for file in files}


def folder_of(file):
    return ".".join(file.with_suffix("").parts[:2])


def wrong_way(file, names):
    """The folders below the file's own that it imports from."""
    for name in names:
        package, *inner = name.split(".")
        if package not in ("engine_ext", "tournament"):
            continue
        if not inner and package == file.parts[0]:
            continue  # A package's own `__init__` has run already.
        folder = ".".join([package, *inner[:1]])
        if folder not in ORDER:  # A public name, which may come from any folder.
            folder = f"{package}.__init__"
        if ORDER.index(folder) > ORDER.index(folder_of(file)):
            yield folder


def importers_of(*packages):
    return {
        file.as_posix()
        for file, names in all_imports().items()
        if any(name.partition(".")[0] in packages for name in names)
    }


def test_every_folder_has_its_place_in_the_order():
    assert set(map(folder_of, all_imports())) <= set(ORDER)


def test_each_folder_imports_only_from_those_above_it():
    found = {
        (file.as_posix(), folder)
        for file, names in all_imports().items()
        for folder in wrong_way(file, names)
    }
    assert found == set()


def test_records_import_no_other_part_of_the_project_but_the_layout_of_a_row():
    for file, names in all_imports().items():
        if folder_of(file) == "tournament.records":
            ours = {name for name in names if name.startswith(("tournament", "engine_ext"))}
            allowed = "tournament.records.", "engine_ext.runners.row_layout."
            assert all(name.startswith(allowed) for name in ours), file


def test_ray_is_imported_in_cluster_alone():
    pickling = "tournament/bots/class_files.py"  # It takes only Ray's copy of cloudpickle.
    assert {n for n in all_imports()[Path(pickling)] if n.startswith("ray")} == {"ray.cloudpickle"}
    files = importers_of("ray") - {pickling}
    assert {folder_of(Path(file)) for file in files} == {"tournament.cluster"}


def test_hydra_is_imported_in_config_alone():
    files = importers_of("hydra", "omegaconf")
    assert {folder_of(Path(file)) for file in files} == {"tournament.config"}


def test_the_engine_imports_neither_the_pipeline_nor_polars():
    files = importers_of("tournament", "polars")
    assert [file for file in files if file.startswith("engine_ext/")] == []


@pytest.mark.parametrize(
    ("file", "source", "folder"),
    [
        ("tournament/games/a.py", "def f():\n    import tournament.cli.sweep", "tournament.cli"),
        ("tournament/games/a.py", "from tournament import errors, store", "tournament.store"),
        ("tournament/games/a.py", "from tournament import Run", "tournament.__init__"),
        ("tournament/bots/kinds/a.py", "from ...store import files", "tournament.store"),
        ("engine_ext/game/a.pxd", "from engine_ext.play.ring cimport (\n A)", "engine_ext.play"),
        ("engine_ext/game/a.pyx", "cimport cython, engine_ext.bots.tables as t", "engine_ext.bots"),
        ("engine_ext/game/a.pyx", "def f():\n    from ..play import floor", "engine_ext.play"),
        ("engine_ext/game/a.pyx", "import tournament", "tournament.__init__"),
    ],
)
def test_an_import_that_runs_the_wrong_way_is_found(file, source, folder):
    assert list(wrong_way(Path(file), imported(Path(file), source))) == [folder]
