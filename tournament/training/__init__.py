"""Training on the same rules."""

from collections.abc import Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from tournament.errors import InputError

if TYPE_CHECKING:
    from gymnasium.vector import AutoresetMode

    from tournament.games.hands import VariantName
    from tournament.training.env import PokerEnv
    from tournament.training.opponents import Opponent
    from tournament.training.vector_env import PokerVectorEnv


def make_env(
    variant: "VariantName" = "holdem", *, flat: bool = False, randoms: int = 1, **options: Any
) -> "PokerEnv":
    """A PettingZoo environment in which an episode is one hand.

    With `flat`, an observation has only the row of `batch.features` and the action mask.
    `options` are the config's table keys, and `randoms` is as in `BatchBot`. Raises InputError.
    """
    if find_spec("pettingzoo") is None:
        raise InputError("make_env needs PettingZoo: pip install pettingzoo")
    from tournament.training.env import PokerEnv
    from tournament.training.table import training_table

    return PokerEnv(*training_table(variant, randoms, options), flat)


def make_vector_env(
    variant: "VariantName" = "holdem",
    *,
    tables: int = 1024,
    opponents: "Opponent | Sequence[Opponent]" = "random",
    autoreset_mode: "AutoresetMode | str" = "NextStep",
    randoms: int = 1,
    **options: Any,
) -> "PokerVectorEnv":
    """A Gymnasium vector environment of many tables, at each of which an episode is one hand.

    Each hand draws the learner's seat, the button, and the other players from `opponents`. Each
    of those is a built-in bot or a `BatchBot`, as an object or as a config's `bots` would give it,
    or "self" for another seat of the learner's. The rest is as for `make_env`. Raises InputError.
    """
    if find_spec("gymnasium") is None:
        raise InputError("make_vector_env needs Gymnasium: pip install 'gymnasium>=1.4'")
    from tournament.training.opponents import find_opponents
    from tournament.training.table import training_table
    from tournament.training.vector_env import PokerVectorEnv

    table, layout = training_table(variant, randoms, options)
    return PokerVectorEnv(table, layout, tables, find_opponents(opponents), autoreset_mode)
