"""The policy that a BatchBot states: checking it, and giving it to the engine."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine_ext.bindings.action import Action
from engine_ext.bindings.batch import Batch, bet_at
from engine_ext.bindings.layout import ACTIONS
from engine_ext.bindings.values import POLICY_TOLERANCE, IllegalAction, StatedRows, WrongType

Method = Callable[[Batch], Any]
_RAISE = ACTIONS.index("raise")


def _array(given: Any, name: str, shape: tuple[int, ...], kinds: str) -> NDArray[Any]:
    try:
        array = np.asarray(given)
    except ValueError:  # Its rows are of different lengths.
        array = np.asarray(None)
    if array.shape != shape or array.dtype.kind not in kinds:
        numbers = "numbers" if "f" in kinds else "whole numbers"
        raise WrongType(
            f"{name} must be {numbers} of shape {shape}, not {array.dtype} of shape {array.shape}."
        )
    return array


def _refuse_any(wrong: NDArray[np.bool_], chances: NDArray[np.float64], why: str) -> None:
    if wrong.any():
        row = ", ".join(f"{chance:g}" for chance in chances[wrong.nonzero()[0][0]])
        raise IllegalAction(f"its policy has the row [{row}], {why}.")


def _stated(policy: Method, batch: Batch) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """Each row's probabilities, and the total of its RAISE. Raises IllegalAction."""
    # Copies, since the bot may write to the arrays that it is given.
    least, most = batch.min_raise_to.copy(), batch.max_raise_to.copy()
    answer, totals = policy(batch), least
    if isinstance(answer, tuple) and len(answer) == 2 and np.ndim(answer[0]) != 1:
        answer, totals = answer[0], _array(answer[1], "the totals", (len(batch),), "iu")
    shape = len(batch), len(ACTIONS)
    chances = _array(answer, "its policy", shape, "fiub").astype(np.float64)
    is_chance = np.isfinite(chances) & (chances >= -POLICY_TOLERANCE)
    _refuse_any(~is_chance, chances, "and each probability must be from 0 to 1")
    chances = chances.clip(min=0)  # Rounding puts 1 - 0.9 - 0.1 below 0.
    is_whole = abs(chances.sum(axis=1) - 1) <= POLICY_TOLERANCE
    _refuse_any(~is_whole, chances, "which does not add up to 1")
    may_not_raise = (chances[:, _RAISE:] > 0) & (most == 0)[:, None]
    _refuse_any(may_not_raise, chances, "where no raise is legal. See batch.legal")
    if totals is not least:
        is_legal = (totals >= least) & (totals <= most)
        is_legal |= (totals > 0) & (totals == batch.big_raise_to)
        _refuse_any(~is_legal & (chances[:, _RAISE] > 0), chances, "whose RAISE has no legal total")
    return chances, totals.astype(np.int64)


def stated_rows(policy: Method, batch: Batch) -> StatedRows:
    """What the engine draws the moves from."""
    chances, totals = _stated(policy, batch)
    return StatedRows(chances.tobytes(), totals.tobytes())


def stated_policies(policy: Method, batch: Batch) -> list[dict[Action, float]]:
    """Each row's policy as a dict that adds up to 1. Columns that come to one bet are added up."""
    chances, totals = _stated(policy, batch)
    chances /= chances.sum(axis=1, keepdims=True)
    rows, columns = chances.nonzero()
    cells = (each.tolist() for each in (rows, columns, totals[rows], chances[rows, columns]))
    policies: list[dict[Action, float]] = [{} for _ in range(len(batch))]
    for row, column, total, chance in zip(*cells, strict=True):
        policy, action = policies[row], bet_at(batch, row, column, total)
        policy[action] = policy.get(action, 0.0) + chance
    return policies
