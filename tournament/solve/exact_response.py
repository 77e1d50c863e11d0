"""The exact best response to a stated policy, in a small heads-up game."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine_ext.bindings.action import Action
from engine_ext.bindings.observation import Observation
from engine_ext.solve.exact_passes import best_response, reach_of
from engine_ext.solve.small_game import SmallGame
from tournament.bots.spec import BotContext
from tournament.bots.strategy_files import Arrays
from tournament.errors import InputError
from tournament.solve.exact import Policy, bot_arrays
from tournament.solve.saving import save_strategy

# As `Policies.at`: for each view, its legal actions' probabilities.
Ask = Callable[[Sequence[Observation]], Sequence[Mapping[Action, float]]]

_TIMES_ASKED_AGAIN = 3
_VIEWS_ASKED_AGAIN = 500
_ROUNDING = 1e-4  # A network's answer may differ by this with the size of its batch.


class NotFixed(InputError):
    """A bot states different policies at one view, so that no response to it is exact."""


@dataclass(frozen=True)
class ExactResponse:
    """A bot that wins the most that any can from one policy."""

    values: tuple[float, float]  # In chips a hand, after any rake: without the button, and with it.
    views_asked: int
    arrays: Arrays

    @property
    def value(self) -> float:
        """The chips that it wins in a hand, averaged over the seats and the button."""
        return sum(self.values) / 2

    def save(self, folder: Path, context: BotContext, facts: Mapping[str, Any]) -> None:
        """Make the folder a bot."""
        save_strategy(folder, "exact_response", context, self.arrays, facts)


def _row(obs: Observation, stated: Mapping[Action, float]) -> list[float]:
    """In the order of the view's slots."""
    return [stated.get(action, 0.0) for action in obs.actions()]


def _stated_policy(tree: SmallGame, ask: Ask) -> tuple[Policy, NDArray[np.bool_]]:
    """The policy, and which views it was asked at: only those that its own moves can lead to."""
    policy, asked, starts = np.zeros(tree.slots), np.zeros(tree.views, np.bool_), tree.starts

    def take(numbers: list[int], views: list[Observation]) -> None:
        for number, obs, stated in zip(numbers, views, ask(views), strict=True):
            policy[starts[number] : starts[number + 1]] = _row(obs, stated)

    while (wanted := (reach_of(tree, policy)[tree.parents] > 0) & ~asked).any():
        tree.show_views(wanted, 0, take)
        asked |= wanted
    return policy, asked


def _check_fixed(
    name: str, tree: SmallGame, ask: Ask, policy: Policy, asked: NDArray[np.bool_]
) -> None:
    """Ask again at some views, as if in another hand of the match."""
    starts, rng = tree.starts, np.random.default_rng(0)

    def compare(numbers: list[int], views: list[Observation]) -> None:
        for number, obs, stated in zip(numbers, views, ask(views), strict=True):
            first = policy[starts[number] : starts[number + 1]]
            if np.abs(first - _row(obs, stated)).max() > _ROUNDING:
                raise NotFixed(
                    f"the bot {name} stated two different policies at {obs!r}, so no response to "
                    "it is exact. Its moves must not depend on self.rng, on earlier hands, or on "
                    "a sample such as obs.equity()."
                )

    for occasion in range(1, _TIMES_ASKED_AGAIN + 1):
        wanted = np.zeros_like(asked)
        wanted[rng.permutation(np.flatnonzero(asked))[:_VIEWS_ASKED_AGAIN]] = True
        tree.show_views(wanted, occasion, compare)


def exact_response(name: str, tree: SmallGame, ask: Ask) -> ExactResponse:
    """The best response to the bot `name`. Raises NotFixed, and whatever `ask` raises.

    The tree must be literal, since a bot may go by its seat or by the order of its cards.
    """
    assert tree.literal
    policy, asked = _stated_policy(tree, ask)
    _check_fixed(name, tree, ask, policy, asked)
    values, response = best_response(tree, policy)
    # It always makes the same move, so the views that its other moves lead to can be left out.
    return ExactResponse(values, int(asked.sum()), bot_arrays(tree, reach_of(tree, response)))
