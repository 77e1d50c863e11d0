"""Solving heads-up hold'em by sampled CFR over an abstraction of its bets and cards."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from engine_ext.bindings.game import Game
from engine_ext.solve.betting_tree import (
    MAX_NODES,
    MAX_SIZES,
    BettingTree,
    TreeTooLarge,
    grow_tree,
)
from engine_ext.solve.buckets import MAX_BINS, TABLE_BYTES, Buckets, bucket_counts, bucket_tables
from engine_ext.solve.sampled_cfr import CELL_BYTES, SampledCfr
from tournament.bots.spec import BotContext
from tournament.bots.strategy_files import Arrays
from tournament.config import checks
from tournament.errors import InputError
from tournament.records.stream_keys import stream_key
from tournament.solve.saving import save_strategy

_LONG_SOLVE = 20_000_000  # Iterations. Beside so many, packing the bot tightly takes little time.
_SMALLER = "Give fewer sizes of bet and raise, a lower sized_bets, fewer bins or a shorter stack."


def _sizes(key: str, value: Any) -> list[float]:
    listed = value if isinstance(value, list | tuple) else [value]
    return sorted(set(checks.list_of(checks.number(0.01, 100), 0, MAX_SIZES)(key, listed)))


@dataclass(frozen=True)
class Abstraction:
    """The bets that a solve of hold'em may make, and how finely it tells hands apart."""

    bet_sizes: Sequence[float] = (0.5, 1.0)  # Shares of the pot, for a round's first bet.
    raise_sizes: Sequence[float] = (1.0,)
    reraise_sizes: Sequence[float] = (1.0,)
    sized_bets: int = 4  # After so many bets and raises in a round, only all in is left.
    limp: bool = True
    bins: Sequence[int] = (20, 20, 30)  # Of hand strength, on the flop, turn and river.
    textures: bool = False

    CHECKS: ClassVar[dict[str, checks.Check]] = {
        "bet_sizes": _sizes,
        "raise_sizes": _sizes,
        "reraise_sizes": _sizes,
        "sized_bets": checks.whole(0, 20),
        "limp": checks.flag,
        "bins": checks.list_of(checks.whole(1, MAX_BINS), 3, 3),
        "textures": checks.flag,
    }


def _megabytes(size: int) -> str:
    return f"{size / 1e6:,.0f} MB"


class SampledSolver:
    """Making one takes little time or memory, and raises InputError if the solve would not fit."""

    def __init__(
        self, game: Game, stacks: Sequence[int], shape: Abstraction, seed: int, memory: int
    ) -> None:
        self.iterations = 0
        self._shape, self._key = shape, stream_key(seed, "solve")
        bets = (shape.bet_sizes, shape.raise_sizes, shape.reraise_sizes), shape.sized_bets
        try:
            self._nodes, self._payoffs = grow_tree(game, min(stacks), *bets, shape.limp)
        except TreeTooLarge:
            raise InputError(
                f"the betting tree has over {MAX_NODES:,} nodes, the most that it may. {_SMALLER}"
            ) from None
        self._tree = BettingTree(self._nodes, bucket_counts(shape.bins, shape.textures))
        # Saving takes two more bytes a cell.
        needed = self._tree.cells * (CELL_BYTES + 2) + TABLE_BYTES * self._tree.has_later_rounds
        if needed > memory:
            raise InputError(
                f"this tree has {self.information_sets:,} information sets, which would take "
                f"{_megabytes(needed)} of memory, and the limit is {_megabytes(memory)} "
                f"(cluster.memory). {_SMALLER}"
            )
        self._regrets = np.zeros(self._tree.cells, np.float32)
        self._played = np.zeros(self._tree.cells)

    @property
    def information_sets(self) -> int:
        return self._tree.information_sets

    @cached_property
    def _tables(self) -> tuple[NDArray[np.uint8], ...]:
        return bucket_tables(self._shape.bins) if self._tree.has_later_rounds else ()

    @cached_property
    def _cfr(self) -> SampledCfr:
        buckets = Buckets(self._shape.bins, self._shape.textures, *self._tables)
        return SampledCfr(
            self._tree, self._payoffs, buckets, self._key, self._regrets, self._played
        )

    def run(self, iterations: int) -> None:
        self._cfr.iterate(self.iterations, self.iterations + iterations)
        self.iterations += iterations

    def state(self) -> dict[str, NDArray[Any]]:
        done = np.array(self.iterations, np.int64)
        return {"iterations": done, "regrets": self._regrets, "played": self._played}

    def restore(self, state: Arrays) -> None:
        """Before any iteration. Raises ValueError or KeyError for the state of another tree."""
        regrets = np.ascontiguousarray(state["regrets"], np.float32)
        played = np.ascontiguousarray(state["played"], np.float64)
        iterations = int(state["iterations"].item())
        if not regrets.shape == played.shape == (self._tree.cells,) or iterations < 0:
            raise ValueError("it is of another tree")
        self.iterations, self._regrets, self._played = iterations, regrets, played

    def save(self, folder: Path, context: BotContext, facts: Mapping[str, Any]) -> None:
        """Make the folder a bot."""
        arrays: dict[str, NDArray[Any]] = {
            "bins": np.array(self._shape.bins, np.int32),
            "textures": np.array(self._shape.textures),
            "nodes": self._nodes,
            "weights": self._cfr.strategy(),
            **dict(zip(("flop", "turn"), self._tables, strict=False)),
        }
        save_strategy(folder, "sampled_cfr", context, arrays, facts, self.iterations >= _LONG_SOLVE)
