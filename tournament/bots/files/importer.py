"""Imports each bot's modules as a package of its own, so that two bots may each have a utils.py."""

import builtins
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from tournament.bots.clock import is_debugging
from tournament.bots.files.search import may_be_sibling
from tournament.bots.files.sources import Sources
from tournament.bots.files.tracking import COPIES
from tournament.bots.files.working_copy import WorkingCopy
from tournament.processes.scratch import Scratch

_MAIN = "__bot__"  # The bot's own file, whose name need not be that of a module.


class Package(MetaPathFinder, Loader):
    """A bot's modules in this process, with the copy of its files that they work in."""

    def __init__(self, name: str, sources: Sources, copy: WorkingCopy) -> None:
        self.name = name
        self.sources = sources
        self.copy = copy
        self.siblings = {path.partition("/")[0].removesuffix(".py") for path in sources.code}
        self.is_visible = False
        self.builtins = vars(builtins) | {"__import__": self._import}

    def _import(
        self,
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: Mapping[str, Any] | None = None,
        fromlist: Sequence[str] = (),
        level: int = 0,
    ) -> ModuleType:
        top = name.partition(".")[0]
        # A bot in treys.py that imports treys means the library.
        is_itself = f"{top}.py" == self.sources.main and self._is_main(globals)
        if level or top not in self.siblings or not may_be_sibling(top) or is_itself:
            return builtins.__import__(name, globals, locals, fromlist, level)
        module = builtins.__import__(f"{self.name}.{name}", globals, locals, fromlist)
        if self.is_visible and not self._is_foreign(top):
            sys.modules[name] = sys.modules[f"{self.name}.{name}"]
        return module if fromlist else sys.modules[f"{self.name}.{top}"]

    def _is_foreign(self, top: str) -> bool:
        """Whether a name must go on meaning what it does outside the bot."""
        return (
            top not in self.siblings or not may_be_sibling(top) or f"{top}.py" == self.sources.main
        )

    @contextmanager
    def visible(self) -> Iterator[None]:
        """Let pickle and importlib, which look in `sys.modules`, find the siblings by name."""
        names = [
            file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
            for file in self.sources.code
        ]
        names = [n for n in {*names, *self.siblings} if not self._is_foreign(n.partition(".")[0])]
        hidden = {name: sys.modules.pop(name, None) for name in names}
        self.is_visible = True
        try:
            yield
        finally:
            self.is_visible = False
            for name, module in hidden.items():
                sys.modules.pop(name, None)
                if module is not None:
                    sys.modules[name] = module

    def _is_main(self, globals: Mapping[str, Any] | None) -> bool:
        return globals is not None and globals.get("__name__") == f"{self.name}.{_MAIN}"

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        package, _, inner = fullname.partition(".")
        if self.is_visible and not self._is_foreign(package):
            return ModuleSpec(fullname, self)  # `exec_module` puts the real one in its place.
        if package != self.name:
            return None
        stem = inner.replace(".", "/")
        files = [self.sources.main] if inner == _MAIN else [f"{stem}/__init__.py", f"{stem}.py"]
        file = next((file for file in files if file in self.sources.code), None)
        is_package = not inner or any(name.startswith(f"{stem}/") for name in self.sources.code)
        if file is None and not is_package:
            return None
        origin = str(self.copy.folder / file) if file else None
        spec = ModuleSpec(fullname, self, origin=origin, loader_state=file, is_package=is_package)
        spec.has_location = file is not None
        return spec

    def exec_module(self, module: ModuleType) -> None:
        spec = module.__spec__
        if not module.__name__.startswith(self.name):
            sys.modules[module.__name__] = import_module(f"{self.name}.{module.__name__}")
        elif spec is not None and spec.origin is not None:
            # Only a debugger gets the user's own path, where a bot could find a place to write.
            folder = self.sources.root if is_debugging() else self.copy.folder
            file = spec.loader_state
            code = compile(self.sources.code[file], str(folder / file), "exec")
            vars(module)["__builtins__"] = self.builtins
            exec(code, vars(module))

    @property
    def has_leaked(self) -> bool:
        """Whether the bot has put its folder on `sys.path`, where other bots would find it."""
        return any(self.copy.holds(str(path)) for path in sys.path) or bool(self.strays())

    def strays(self) -> list[str]:
        """The modules that came from its copy, and yet have names that all bots share."""
        return [
            name
            for name, module in list(sys.modules.items())
            if isinstance(module, ModuleType)
            # A lazy module must not be woken by a question about its file.
            and self.copy.holds(str(object.__getattribute__(module, "__dict__").get("__file__")))
            and not name.startswith(self.name)
        ]

    def load(self) -> ModuleType:
        """Run the bot's file, unless it has run before."""
        self.copy.enter()
        with self.visible():
            return import_module(f"{self.name}.{_MAIN}")


_packages: dict[str, Package] = {}


def package_of(sources: Sources, folder: os.PathLike[str] | None = None) -> Package:
    """One for each process and state of the bot's files. A new one copies them into `folder`."""
    name = f"bot_{sources.identity}"
    if name not in _packages:
        COPIES[name] = WorkingCopy(sources, folder or Scratch())
        _packages[name] = Package(name, sources, COPIES[name])
        sys.meta_path.insert(0, _packages[name])
    return _packages[name]


def unload(sources: Sources) -> None:
    """Forget a bot's modules and its copy, so that nothing of one run reaches the next."""
    package = _packages.pop(f"bot_{sources.identity}", None)
    if package is None:
        return
    copy = COPIES.pop(package.name)
    sys.meta_path.remove(package)
    sys.path[:] = [path for path in sys.path if not copy.holds(str(path))]
    for name in [*package.strays(), *(n for n in sys.modules if n.startswith(package.name))]:
        del sys.modules[name]
