"""Imports each bot's modules as a package of its own, so that two bots may each have a utils.py."""

import builtins
import hashlib
import sys
from collections.abc import Mapping, Sequence
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from tournament.bots.sources import Sources, may_be_sibling

_MAIN = "__bot__"  # The bot's own file, whose name need not be that of a module.


class _Package(MetaPathFinder, Loader):
    def __init__(self, name: str, sources: Sources) -> None:
        self.name = name
        self.sources = sources
        self.siblings = {path.partition("/")[0].removesuffix(".py") for path in sources.code}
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
        return module if fromlist else sys.modules[f"{self.name}.{top}"]

    def _is_main(self, globals: Mapping[str, Any] | None) -> bool:
        return globals is not None and globals.get("__name__") == f"{self.name}.{_MAIN}"

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        package, _, inner = fullname.partition(".")
        if package != self.name:
            return None
        stem = inner.replace(".", "/")
        files = [self.sources.main] if inner == _MAIN else [f"{stem}/__init__.py", f"{stem}.py"]
        file = next((file for file in files if file in self.sources.code), None)
        is_package = not inner or any(name.startswith(f"{stem}/") for name in self.sources.code)
        if file is None and not is_package:
            return None
        origin = str(self.sources.root / file) if file else None
        spec = ModuleSpec(fullname, self, origin=origin, loader_state=file, is_package=is_package)
        spec.has_location = file is not None
        return spec

    def exec_module(self, module: ModuleType) -> None:
        spec = module.__spec__
        if spec is not None and spec.origin is not None:
            # Compiled under the user's own path, which is where tracebacks and debuggers point.
            code = compile(self.sources.code[spec.loader_state], spec.origin, "exec")
            vars(module)["__builtins__"] = self.builtins
            exec(code, vars(module))


def import_bot(sources: Sources) -> ModuleType:
    """Run a bot's file, once for each process and state of its files."""
    data = [(name, (sources.root / name).stat().st_mtime_ns) for name in sources.data]
    identity = repr((sources.root, sources.main, sorted(sources.code.items()), data))
    name = "bot_" + hashlib.sha256(identity.encode()).hexdigest()[:12]
    if name not in sys.modules:
        sys.meta_path.insert(0, _Package(name, sources))
    return import_module(f"{name}.{_MAIN}")
