"""The bots that a learner may be seated with."""

import os
import re
from collections.abc import Sequence

from engine_ext.bindings.layout import Layout
from engine_ext.bots.native_bot import NativeBot
from tournament.bots.base import BatchBot
from tournament.bots.batched import Batched
from tournament.bots.native_bots import LoadedBot, load_bot
from tournament.config import checks
from tournament.errors import InputError
from tournament.games.stakes import Table

Opponent = str | os.PathLike[str] | LoadedBot | BatchBot
Found = LoadedBot | BatchBot | None  # None is the learner itself.

SELF = "self"
MAX_OPPONENTS = 1000
_KINDS = f'the name of a built-in bot, "{SELF}", a bot from load_bot, or a BatchBot object'


def _find(label: str, given: object) -> Found:
    if isinstance(given, LoadedBot | BatchBot):
        return given
    if not isinstance(given, str | os.PathLike):
        raise checks.refuse(label, _KINDS, given)
    if re.search(r"\.py(:\w+)?$", os.fspath(given)):
        raise InputError(f"{label} is a Python file. Import it, and give a BatchBot object.")
    return None if given == SELF else load_bot(given)


def find_opponents(given: Opponent | Sequence[Opponent]) -> list[Found]:
    """In a form that can be pickled. Raises InputError."""
    if not isinstance(given, list | tuple):
        return [_find("opponents", given)]
    if not 1 <= len(given) <= MAX_OPPONENTS:
        raise checks.refuse("opponents", f'"{SELF}", or from 1 to {MAX_OPPONENTS:,} bots', given)
    return [_find(f"opponents[{index}]", each) for index, each in enumerate(given)]


def player_of(bot: Found, table: Table, layout: Layout) -> NativeBot | Batched | None:
    """The bot as the engine's tables take it."""
    if isinstance(bot, LoadedBot):
        return bot._at_table(table.game, table.stacks, stacks_carry=False)
    return None if bot is None else Batched(bot, layout)
