"""Loading a compiled bot's library into this process."""

import ctypes
import os
import re
from contextlib import chdir, suppress
from pathlib import Path
from typing import Any

from engine_ext.runners.compiled_player import VERSION, Library
from tournament.bots.compiled.settings import Settings
from tournament.bots.compiled.symbols import keep_symbols_private
from tournament.bots.files.sources import Sources, lay_out
from tournament.processes.faults import Reported

_FUNCTIONS = "act", "choose", "hand_ended", "new", "free"  # In the order that a Library takes them.
_MANGLED = re.compile(rf"_Z\d+(poker_(?:{'|'.join(_FUNCTIONS)}|load))[A-Za-z]")
_LIBC = ctypes.CDLL(None)
_in_use: list[Settings] = []  # No library is ever unloaded, since it may have started threads.


def seed_c_generators(key: int) -> None:
    """Those behind rand, random and drand48."""
    _LIBC.srand(ctypes.c_uint(key))
    _LIBC.srand48(ctypes.c_long(key >> 32))


def _own_copy(sources: Sources, built: Path | None, name: str, folder: Path) -> list[str]:
    """The system loads a file only once, so each entry needs its own. Gives its symbols."""
    lay_out(sources, folder, large_from=sources.home)
    for parent, _, files in os.walk(built) if built else ():
        place = folder / os.path.relpath(parent, built)
        place.mkdir(exist_ok=True)
        for file in files:
            with suppress(FileExistsError):
                (place / file).symlink_to(Path(parent, file))
    content = bytearray(((built or sources.home) / name).read_bytes())
    symbols = keep_symbols_private(content)
    (folder / name).unlink(missing_ok=True)
    (folder / name).write_bytes(content)
    return symbols


def _open(path: Path) -> ctypes.CDLL:
    """One that is built with -ffast-math changes the whole process's arithmetic as it loads."""
    arithmetic = ctypes.create_string_buffer(512)
    _LIBC.fegetenv(arithmetic)
    try:
        return ctypes.CDLL(str(path), os.RTLD_NOW | os.RTLD_LOCAL)
    except OSError as error:
        cause = str(error).removeprefix(f"{path}: ")
        if missing := re.match("(.*): cannot open shared object file", cause):
            raise ValueError(
                f"needs {missing[1]}, which is not installed. Link that statically; or put it "
                "beside the bot, list it in `files`, and link with -Wl,-rpath,'$ORIGIN'"
            ) from None
        if "ET_DYN" in cause or "executable" in cause:
            cause += ". Build it with -shared -fPIC"
        raise ValueError(f"cannot be loaded: {cause}") from None
    finally:
        _LIBC.fesetenv(arithmetic)


def _address(library: ctypes.CDLL, name: str) -> int:
    return ctypes.cast(getattr(library, f"poker_{name}", 0), ctypes.c_void_p).value or 0


def _check(library: ctypes.CDLL, symbols: list[str]) -> None:
    if not (address := _address(library, "version")):
        raise ValueError("has no poker_version. Include poker_bot.h, or poker_bot.rs, in its code")
    if (version := ctypes.c_int32.from_address(address).value) != VERSION:
        raise ValueError(
            f"was built for version {version} of poker_bot.h, and this release has version "
            f"{VERSION}. Build it again"
        )
    for match in filter(None, map(_MANGLED.match, symbols)):
        raise ValueError(f"has a {match[1]} whose parameters are not those in poker_bot.h")
    if not _address(library, "act"):
        raise ValueError("has no function poker_act. It must be exported, and so not static")


def load_library(
    sources: Sources, built: Path | None, name: str, values: dict[str, Any], folder: Path
) -> Library:
    """Load a copy of it in an empty `folder`, and give it its settings. Raises Reported."""
    settings = Settings(values)
    _in_use.append(settings)
    try:
        symbols = _own_copy(sources, built, name, folder)
        with chdir(folder):
            library = _open(folder / name)
            _check(library, symbols)
            mistake = settings.give_to(_address(library, "load"))
    except ValueError as error:
        raise Reported("crash", f"{sources.root / name} {error}.") from None
    if mistake:
        raise Reported("crash", mistake)
    return Library(*(_address(library, function) for function in _FUNCTIONS))
