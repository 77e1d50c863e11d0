"""Solving a small heads-up game exactly, by CFR over its whole tree."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine_ext.bindings.game import Game
from engine_ext.solve.exact_passes import best_response, policy_from, run_cfr, values_of
from engine_ext.solve.game_tree import GameTree, TooLarge
from engine_ext.solve.small_game import SmallGame
from engine_ext.solve.tabular_bot import MOST_OPTIONS, WHOLE_WEIGHT
from tournament.bots.spec import BotContext
from tournament.bots.strategy_files import Arrays
from tournament.errors import InputError
from tournament.solve.saving import save_strategy

Policy = NDArray[np.float64]  # The chance of each of a tree's slots.


class NotSmall(InputError):
    """The whole of a game's tree cannot be held."""


def small_game(game: Game, stacks: Sequence[int], literal: bool = False) -> SmallGame:
    """Raises NotSmall before it has taken any memory.

    In a `literal` tree, views differ by their seat and by the order of their cards too.
    """
    name = game.variant.name
    if len(stacks) != 2:
        raise NotSmall(f"exact methods are for two seats, and this table has {len(stacks)}.")
    try:
        return SmallGame(game, stacks, literal)
    except TooLarge as excess:
        raise NotSmall(
            f"{name} is too large for exact methods: at this table it has {excess}. Fewer cards, "
            "rounds or raises, a shorter stack or limit=fixed make a game smaller."
        ) from None


def _bot_weights(tree: GameTree, policy: Policy) -> NDArray[np.uint32]:
    """By slot. A native bot plays with whole numbers, and only a view's likeliest moves."""
    weights = np.rint(policy * WHOLE_WEIGHT).astype(np.uint32)
    starts = tree.starts
    for view in np.flatnonzero(np.diff(starts) > MOST_OPTIONS):
        row = weights[starts[view] : starts[view + 1]]
        row[np.argsort(row, kind="stable")[:-MOST_OPTIONS]] = 0
    return weights


def bot_arrays(tree: GameTree, policy: Policy) -> Arrays:
    """What a `TabularBot` that plays the policy is made from."""
    weights = _bot_weights(tree, policy)
    slots = np.flatnonzero(weights[1:]) + 1  # Slot 0 is no move.
    keys = tree.keys[np.searchsorted(tree.starts, slots, side="right") - 1]
    order = np.argsort(keys, kind="stable")
    keys, firsts = np.unique(keys[order], return_index=True)
    slots = slots[order]
    return {
        "keys": keys,
        "starts": np.append(firsts, len(slots)).astype(np.int32),
        "kinds": tree.kinds[slots],
        "amounts": tree.amounts[slots],
        "weights": weights[slots],
        "literal": np.array([tree.literal]),
    }


class ExactSolver:
    """Discounted CFR on a small game. It draws no random number. Making one raises NotSmall."""

    def __init__(self, game: Game, stacks: Sequence[int]) -> None:
        self.tree = small_game(game, stacks)
        self.iterations = 0
        self._regrets = np.zeros(self.tree.slots)
        self._played = np.zeros(self.tree.slots)

    def run(self, iterations: int) -> None:
        """Do so many more. After an interrupt, only a state that was taken earlier is of use."""
        run_cfr(self.tree, self._regrets, self._played, self.iterations, iterations)
        self.iterations += iterations

    def policy(self) -> Policy:
        """The average of the iterations, just as the saved bot plays it."""
        weights = _bot_weights(self.tree, policy_from(self.tree, self._played))
        return policy_from(self.tree, weights.astype(np.float64))

    def values(self) -> tuple[float, float]:
        """The chips a hand that the bot wins from itself: without the button, and with it."""
        return values_of(self.tree, self.policy())

    def exploitability(self) -> float:
        """The chips a hand that a best response gains over the bot's own play, seats averaged."""
        policy = self.policy()
        best, _ = best_response(self.tree, policy)
        return max(0.0, (sum(best) - sum(values_of(self.tree, policy))) / 2)

    def state(self) -> dict[str, NDArray[Any]]:
        """All that `restore` needs. The arrays change with the next iteration."""
        done = np.array(self.iterations, np.int64)
        return {"iterations": done, "regrets": self._regrets, "played": self._played}

    def restore(self, state: Arrays) -> None:
        """Raises ValueError or KeyError for what is not a state of this game."""
        regrets, played = (np.array(state[name], np.float64) for name in ("regrets", "played"))
        iterations = int(state["iterations"].item())
        if not regrets.shape == played.shape == (self.tree.slots,):
            raise ValueError("it is of another game")
        if iterations < 0 or not np.isfinite([regrets, played]).all():
            raise ValueError("it has a number that is out of range")
        self.iterations, self._regrets, self._played = iterations, regrets, played

    def save(self, folder: Path, context: BotContext, facts: Mapping[str, Any]) -> None:
        """Make the folder a bot."""
        save_strategy(folder, "exact_cfr", context, bot_arrays(self.tree, self.policy()), facts)
