"""The file of a native bot that `solve` or `exploit` has made.

It is compressed with xz. Inside are a line of JSON, and then the bytes of the arrays that it lists.
"""

import json
import lzma
import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from engine_ext.bindings.game import Game
from engine_ext.bots.native_bot import NativeBot
from engine_ext.solve.abstract_bot import abstract_bot_of
from engine_ext.solve.betting_tree import is_holdem
from engine_ext.solve.game_tree import TooLarge
from engine_ext.solve.learned.response import Response
from engine_ext.solve.small_game import SmallGame
from engine_ext.solve.tabular_bot import TabularBot
from tournament.bots.spec import BotContext
from tournament.errors import InputError, harmless
from tournament.games.table_keys import table_identity, table_keys
from tournament.processes.memory import half_the_memory

SUFFIX = ".strategy"
FILE_NAME = f"bot{SUFFIX}"
_MAX_HEADER_BYTES = 1 << 20
_PIECE_BYTES = 1 << 20
_UNREADABLE = (lzma.LZMAError, EOFError, RecursionError, MemoryError, OverflowError)
_MISSHAPEN = (ValueError, KeyError, TypeError, IndexError, AttributeError)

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
    "sampled_cfr": Loader(abstract_bot_of, any_scale=True),
    "learned": Loader(lambda arrays, _: Response(**arrays), "exploit BOT"),
}


def write_strategy(
    file: IO[bytes],
    method: str,
    context: BotContext,
    arrays: Arrays,
    facts: Mapping[str, Any],
    packs_tightly: bool = False,
) -> None:
    """`facts` say how the bot was made. The same arguments give the same bytes."""
    header = {
        "method": method,
        "table": table_identity(context.game, context.stacks, LOADERS[method].any_scale),
        "keys": table_keys(context.game, context.stacks),
        "facts": dict(facts),
        "arrays": {name: [array.dtype.str, array.shape] for name, array in arrays.items()},
    }
    # Packing tightly takes ten times as long, and saves a quarter.
    with lzma.open(file, "wb", preset=6 if packs_tightly else 1) as stream:
        stream.write(json.dumps(header).encode() + b"\n")
        for array in arrays.values():
            stream.write(array.tobytes())


def _why_none_is_made(loader: Loader, context: BotContext) -> str | None:
    """Why its command can make no bot for this table either, if that is so."""
    if context.stacks_carry or context.is_mixed:
        return "for one game, with the same stacks in every hand"
    if not context.game.stakes.small_bet:
        return "for a game with betting"
    if loader.command == "solve" and not is_holdem(context.game):
        try:
            SmallGame(context.game, context.stacks[:2], False)
        except TooLarge:
            return "for hold'em or a small game, such as leduc"
    return None if len(context.stacks) == 2 else "for seats=2"


def _check_table(name: str, header: dict[str, Any], loader: Loader, context: BotContext) -> None:
    is_plain = len(context.stacks) == 2 and not (context.stacks_carry or context.is_mixed)
    here = table_identity(context.game, context.stacks, loader.any_scale)
    if is_plain and here == header["table"]:
        return
    refusal = f"{name} was made for {harmless(header['keys'][:300])}, and plays only at that table."
    if why := _why_none_is_made(loader, context):
        raise InputError(f"{refusal} `tournament {loader.command}` makes a bot only {why}.")
    raise InputError(
        f"{refusal} Give those keys, or make a bot for this table: "
        f"tournament {loader.command} {table_keys(context.game, context.stacks)} out=my_bot"
    )


def facts_in(path: Path) -> dict[str, Any]:
    """How the bot was made. There are none if its file is missing or damaged."""
    with suppress(OSError, *_UNREADABLE, *_MISSHAPEN), lzma.LZMAFile(path) as stream:
        return dict(json.loads(stream.readline(_MAX_HEADER_BYTES))["facts"])
    return {}


@contextmanager
def _opened(
    path: Path, name: str, context: BotContext
) -> Iterator[tuple[dict[str, Any], lzma.LZMAFile]]:
    try:
        with lzma.LZMAFile(path) as stream:
            header = json.loads(stream.readline(_MAX_HEADER_BYTES))
            if header["method"] not in LOADERS:
                raise InputError(f"{name} was made by a later release. Upgrade poker-tournament.")
            _check_table(name, header, LOADERS[header["method"]], context)
            yield header, stream
    except InputError:
        raise
    except (*_UNREADABLE, *_MISSHAPEN) as error:
        raise InputError(
            f"the strategy file of {name} is damaged, or was not made by `tournament solve` or "
            f"`tournament exploit`: {harmless(str(error)[:200])}."
        ) from None


def check_table(path: Path, name: str, context: BotContext) -> None:
    """Raises InputError if the file was made for another table. Only its start is read."""
    with _opened(path, name, context):
        pass


def _read_array(stream: lzma.LZMAFile, kind: str, shape: list[int]) -> NDArray[Any]:
    """In pieces, so that the bytes are never in memory twice."""
    if np.dtype(kind).kind not in "biuf":
        raise ValueError("an array is not of numbers")
    array = np.empty(shape, kind)
    flat = array.reshape(-1).view(np.uint8)
    for start in range(0, len(flat), _PIECE_BYTES):
        piece = flat[start : start + _PIECE_BYTES]
        if stream.readinto(piece.data) < len(piece):
            raise EOFError("it is cut short")
    return array


def load_strategy(path: Path, name: str, context: BotContext) -> NativeBot:
    """Raises InputError if the file is damaged, or was made for another table."""
    with _opened(path, name, context) as (header, stream):
        listed = header["arrays"]
        sizes = (
            abs(math.prod(map(int, shape))) * np.dtype(kind).itemsize
            for kind, shape in listed.values()
        )
        if sum(sizes) > half_the_memory():
            raise InputError(f"the strategy of {name} would take over half of the memory.")
        arrays = {key: _read_array(stream, *form) for key, form in listed.items()}
        if stream.read(1):  # Reaching the end is what checks the sum.
            raise ValueError("it goes on past its arrays")
        return LOADERS[header["method"]].make(arrays, context.game)
