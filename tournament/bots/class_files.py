"""Makes a bot's files from a class that has none, as one from a notebook or a script has not.

The class is pickled by value, with the globals and helpers that it uses as they are now. Its source
alone would miss what later cells have changed. A small module loads it again.
"""

import functools
import io
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from inspect import isroutine
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

from tournament.bots.files.sources import MAX_COPIED_BYTES
from tournament.errors import InputError
from tournament.processes.scratch import Scratch

MAX_BYTES = 1 << 30
_OURS = ("tournament", "engine_ext")
_LOADER = '''"""Loads a class that was given to `tournament.run`, as it was at that call."""

import pathlib as _pathlib
import pickle as _pickle
import sys as _sys

if _sys.version_info[:2] != ({major}, {minor}):
    raise ImportError("a class that was saved by Python {major}.{minor} needs that version")

_folder = _pathlib.Path(__file__).parent
{name} = _pickle.loads(b"".join((_folder / piece).read_bytes() for piece in {pieces!r}))
'''

_for_good: list[Scratch] = []
_folders: ContextVar[list[Scratch]] = ContextVar("folders", default=_for_good)


@contextmanager
def keeping_class_files() -> Iterator[None]:
    """The files that are made meanwhile go at the end of this, and not with the process."""
    token = _folders.set([])
    try:
        yield
    finally:
        _folders.reset(token)


def home_of(bot_class: type) -> str:
    """What one would type to enter this class: `FILE:Class`."""
    name, module = bot_class.__name__, sys.modules.get(bot_class.__module__)
    file = getattr(module, "__file__", None)
    if bot_class.__module__ == "__main__" or not file or vars(module).get(name) is not bot_class:
        name = name if name.isidentifier() else "Bot"
        file = _write(name, _pickled(bot_class))
    return f"{file}:{name}"


def _write(name: str, content: bytes) -> Path:
    """In pieces, since a run's folder would only link to a large file."""
    _folders.get().append(scratch := Scratch())
    pieces: list[str] = []
    for start in range(0, len(content), MAX_COPIED_BYTES):
        pieces.append(f"class_{len(pieces)}.pickle")
        (scratch.path / pieces[-1]).write_bytes(content[start : start + MAX_COPIED_BYTES])
    major, minor = sys.version_info[:2]
    file = scratch.path / f"{name}.py"
    file.write_text(_LOADER.format(name=name, pieces=pieces, major=major, minor=minor), "utf-8")
    return file


class _Buffer(io.BytesIO):
    """Refuses to grow past MAX_BYTES."""

    def write(self, content: Any) -> int:
        if self.tell() + memoryview(content).nbytes > MAX_BYTES:
            raise ValueError(f"they are over {MAX_BYTES >> 30} GiB")
        return super().write(content)


def _pickled(bot_class: type) -> bytes:
    import ray.cloudpickle

    cloudpickle: Any = ray.cloudpickle

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        """Saves a class so that loading it makes a new one, in any later release of ours."""

        def reducer_override(self, value: Any) -> Any:
            if name := _public_name(value):
                return resolve_name, (name,)
            if remade := _without_cache(value, own):
                return remade
            reduced = super().reducer_override(value)
            if isinstance(value, type) and isinstance(reduced, tuple) and len(reduced) > 2:
                # With this id, loading it here would overwrite the user's own class.
                make, (*arguments, _id, extra), *rest = reduced
                return make, (*arguments, None, extra), *rest
            return reduced

    own = [each for each in _users_modules() if _is_unregistered(each, cloudpickle)]
    buffer = _Buffer()
    try:
        for module in own:
            cloudpickle.register_pickle_by_value(module)
        Pickler(buffer).dump(bot_class)
    except Exception as error:  # Any object may raise anything as it is pickled.
        raise InputError(
            f"the class {bot_class.__name__} cannot be saved with the globals that it uses: "
            f"{str(error).rstrip('.')}. Make such a thing in its __init__, or give it a file of "
            "its own: in a notebook, start its cell with `%%writefile my_bot.py`."
        ) from None
    finally:
        for module in own:
            cloudpickle.unregister_pickle_by_value(module)
    return buffer.getvalue()


def _without_cache(value: Any, own: list[ModuleType]) -> tuple[Any, ...] | None:
    """How to make a cached function or property again. Pickle would only name it, or refuse."""
    if type(value) is functools.cached_property:
        return functools.cached_property, (value.func,), {"attrname": value.attrname}
    if not isinstance(value, functools._lru_cache_wrapper):
        return None
    module = sys.modules.get(value.__module__)
    is_installed = module is not None and module not in own and module.__name__ != "__main__"
    if is_installed and "<locals>" not in value.__wrapped__.__qualname__:
        return None
    return functools.lru_cache(**value.cache_parameters()), (value.__wrapped__,)


def _is_unregistered(module: ModuleType, cloudpickle: Any) -> bool:
    return module.__name__ not in cloudpickle.cloudpickle.list_registry_pickle_by_value()


def _public_name(value: Any) -> str | None:
    """That of one of our classes or functions, which stays when its module is moved."""
    if isroutine(value) or isinstance(value, type):
        with suppress(AttributeError, ValueError):
            name = f"tournament:{value.__name__}"
            if str(value.__module__).startswith(_OURS) and resolve_name(name) is value:
                return name
    return None


def _users_modules() -> Iterator[ModuleType]:
    """Those that are not installed, which another process could not import."""
    library = sysconfig.get_path("stdlib")
    for name, module in list(sys.modules.items()):
        if type(module) is not ModuleType or name != module.__name__:
            continue
        file = str(vars(module).get("__file__"))
        is_installed = (
            file.startswith(library) or "site-packages" in file or "dist-packages" in file
        )
        if file.endswith(".py") and not is_installed and name.partition(".")[0] not in _OURS:
            yield module
