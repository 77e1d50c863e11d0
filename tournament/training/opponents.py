"""The bots that a learner may be seated with."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from engine_ext.bindings.layout import Layout
from engine_ext.bots.native_bot import NativeBot
from tournament.bots.base import BatchBot
from tournament.bots.batched import Batched
from tournament.bots.native_bots import LoadedBot
from tournament.bots.roster import Entrant
from tournament.config import checks
from tournament.games.stakes import Table
from tournament.training.entered_bots import entrants_of, load_entrant

Opponent = str | os.PathLike[str] | Mapping[str, Any] | LoadedBot | BatchBot | type[BatchBot]
Found = Entrant | LoadedBot | BatchBot | None  # None is the learner itself.

SELF = "self"
MAX_OPPONENTS = 1000
_KINDS = f'a name or a path as in bots, "{SELF}", a bot from load_bot, or a BatchBot'


def _find(label: str, given: object) -> Sequence[Found]:
    if isinstance(given, LoadedBot | BatchBot):
        return [given]
    if isinstance(given, type) and issubclass(given, BatchBot):
        return [given()]
    if not isinstance(given, str | os.PathLike | Mapping):
        raise checks.refuse(label, _KINDS, given)
    return [None] if given == SELF else entrants_of(given)


def find_opponents(given: Opponent | Sequence[Opponent]) -> list[Found]:
    """In a form that can be pickled. Raises InputError."""
    is_list = isinstance(given, list | tuple)
    found: list[Found] = []
    for index, each in enumerate(given if isinstance(given, list | tuple) else [given]):
        found += _find(f"opponents[{index}]" if is_list else "opponents", each)
        if len(found) > MAX_OPPONENTS:
            break
    if not 1 <= len(found) <= MAX_OPPONENTS:
        raise checks.refuse("opponents", f'"{SELF}", or from 1 to {MAX_OPPONENTS:,} bots', given)
    return found


def player_of(bot: Found, table: Table, layout: Layout) -> NativeBot | Batched | None:
    """The bot as the engine's tables take it."""
    if isinstance(bot, Entrant):
        return load_entrant(bot, table, layout)
    if isinstance(bot, LoadedBot):
        return bot._at_table(table.game, table.stacks, stacks_carry=False)
    return None if bot is None else Batched(bot, layout)
