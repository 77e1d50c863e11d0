"""What both environments take from their arguments: a table, and the shape of its rows."""

from typing import Any

import numpy as np
from gymnasium import spaces

from engine_ext.bindings.layout import MAX_FEATURE, MAX_RANDOMS, Layout, layout_for
from tournament.config import checks
from tournament.config.schema import TableConfig, checks_of
from tournament.errors import InputError
from tournament.games.hands import VariantName
from tournament.games.stakes import Table, table_for

# Other environments take these.
_ELSEWHERE = {"seed": "Give it to reset.", "num_envs": "make_vector_env calls it tables."}


def training_table(
    variant: VariantName, randoms: int, keys: dict[str, Any]
) -> tuple[Table, Layout]:
    keys = {key: value for key, value in keys.items() if value is not None}
    for key in keys.keys() & _ELSEWHERE:
        raise InputError(f"unknown key {key!r}. {_ELSEWHERE[key]}")
    table = table_for({"variant": variant, **checks.record("", keys, checks_of(TableConfig))})
    if not table.game.stakes.small_bet:
        raise InputError(f"{table.game.variant.name} has no betting, and so no environment.")
    randoms = checks.whole(0, MAX_RANDOMS)("randoms", randoms)
    return table, layout_for(len(table.stacks), [table.game.variant], randoms)


def feature_space(layout: Layout, *rows: int) -> spaces.Box:
    return spaces.Box(0, MAX_FEATURE, (*rows, layout.features), np.float32)
