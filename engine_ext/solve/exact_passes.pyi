import numpy as np
from numpy.typing import NDArray

from engine_ext.solve.game_tree import GameTree

def policy_from(tree: GameTree, weights: NDArray[np.float64]) -> NDArray[np.float64]: ...
def reach_of(tree: GameTree, policy: NDArray[np.float64]) -> NDArray[np.float64]: ...
def values_of(tree: GameTree, policy: NDArray[np.float64]) -> tuple[float, float]: ...
def best_response(
    tree: GameTree, policy: NDArray[np.float64]
) -> tuple[tuple[float, float], NDArray[np.float64]]: ...
def run_cfr(
    tree: GameTree,
    slot_regrets: NDArray[np.float64],
    slot_weights: NDArray[np.float64],
    done: int,
    count: int,
) -> None: ...
