"""The file of a native bot that `solve` or `exploit` has made: a zip of NumPy arrays."""

import json
import lzma
import zipfile
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from engine_ext.bindings.game import Game
from engine_ext.bots.native_bot import NativeBot
from engine_ext.solve.tabular_bot import TabularBot
from tournament.bots.spec import BotContext
from tournament.errors import InputError, harmless
from tournament.games.table_keys import table_identity, table_keys
from tournament.processes.memory import half_the_memory

SUFFIX = ".strategy"
FILE_NAME = f"bot{SUFFIX}"
_ABOUT = "about.json"
_MAX_ABOUT_BYTES = 1 << 20
_UNREADABLE = (
    *(zipfile.BadZipFile, lzma.LZMAError, zlib.error, EOFError, RuntimeError, MemoryError),
    *(ValueError, KeyError, TypeError, OverflowError, IndexError),
)

Arrays = Mapping[str, NDArray[Any]]


@dataclass(frozen=True)
class Loader:
    """How the arrays of one method become a bot. A method that would play otherwise is renamed."""

    # It is given the table's game too. It must check every size and index, and raise ValueError.
    make: Callable[[Arrays, Game], NativeBot]
    command: str = "solve"  # The one that makes such bots.
    any_scale: bool = False  # It plays as well with all the chips doubled.


LOADERS: dict[str, Loader] = {
    "exact_cfr": Loader(lambda arrays, _: TabularBot(arrays)),
    "exact_response": Loader(lambda arrays, _: TabularBot(arrays), command="exploit BOT"),
}


def write_strategy(
    file: IO[bytes], method: str, context: BotContext, arrays: Arrays, facts: Mapping[str, Any]
) -> None:
    """`facts` say how the bot was made. The same arguments give the same bytes."""
    table = table_identity(context.game, context.stacks, LOADERS[method].any_scale)
    keys = table_keys(context.game, context.stacks)
    about = {"method": method, "table": table, "keys": keys, "facts": dict(facts)}
    with zipfile.ZipFile(file, "w", zipfile.ZIP_LZMA) as archive:
        with archive.open(_ABOUT, "w") as member:
            member.write(json.dumps(about, indent=2).encode())
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def _check_table(name: str, about: dict[str, Any], loader: Loader, context: BotContext) -> None:
    here = table_identity(context.game, context.stacks, loader.any_scale)
    made_for = f"{name} was made for {harmless(about['keys'][:300])}"
    if context.stacks_carry or context.is_mixed:
        raise InputError(
            f"{made_for}, and cannot play a mix of games or stacks that carry over. `tournament "
            f"{loader.command}` makes a bot for one game, with the same stacks in every hand."
        )
    if here == about["table"]:
        return
    is_heads_up = len(context.stacks) == 2
    keys = table_keys(context.game, context.stacks if is_heads_up else [min(context.stacks)] * 2)
    raise InputError(
        f"{made_for}, and cannot play at another table. To make one for this "
        f"{'table' if is_heads_up else 'game, which would still play only heads-up'}: "
        f"tournament {loader.command} {keys} out=my_bot"
    )


def load_strategy(path: Path, name: str, context: BotContext) -> NativeBot:
    """Raises InputError if the file is damaged, or was made for another table."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > half_the_memory():
                raise InputError(f"the strategy of {name} would take over half of the memory.")
            with archive.open(_ABOUT) as member:
                about = json.loads(member.read(_MAX_ABOUT_BYTES))
        if about["method"] not in LOADERS:
            raise InputError(f"{name} was made by a later release. Upgrade poker-tournament.")
        loader = LOADERS[about["method"]]
        _check_table(name, about, loader, context)
        with np.load(path, allow_pickle=False) as stored:
            arrays = {key: stored[key] for key in stored.files if key != _ABOUT}
        return loader.make(arrays, context.game)
    except InputError:
        raise
    except _UNREADABLE as error:
        raise InputError(
            f"the strategy file of {name} is damaged, or was not made by `tournament solve` or "
            f"`tournament exploit`: {harmless(str(error)[:200])}."
        ) from None
