"""Training on the same rules."""

from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from tournament.errors import InputError

if TYPE_CHECKING:
    from tournament.games.hands import VariantName
    from tournament.training.env import PokerEnv


def make_env(variant: "VariantName" = "holdem", *, randoms: int = 1, **options: Any) -> "PokerEnv":
    """A PettingZoo environment in which an episode is one hand.

    `options` are the config's table keys, and `randoms` is as in `BatchBot`. Raises InputError.
    """
    if find_spec("pettingzoo") is None:
        raise InputError("make_env needs PettingZoo: pip install pettingzoo")
    from tournament.training.env import PokerEnv

    return PokerEnv(variant, randoms, options)
