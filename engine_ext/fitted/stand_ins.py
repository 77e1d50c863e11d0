"""Stand-ins as bytes. They may come from a stranger's run folder, so every index is checked."""

import struct
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine_ext.fitted.scoring import LAYOUT

REVISION = 1  # Raise it when any fit or any row's luck would come out otherwise.
MOST_TREES = 64
MOST_DEPTH = 64

# These are the structs of `stand_in.pxd`.
NODE = np.dtype([("feature", "u1"), ("threshold", "u1"), ("unused", "<u2"), ("next", "<u4")])
LEAF = np.dtype([("chance", "<u2", (LAYOUT["options"],))])
_SIZE = np.dtype([("share", "<u2"), ("measure", "u1"), ("rounding", "u1")])
MANNER = np.dtype(
    [
        ("tightness", "u1"),
        ("aggression", "u1"),
        ("unused", "<u2"),
        ("sizes", _SIZE, (LAYOUT["streets"], LAYOUT["sizes"])),
    ]
)
BOT = np.dtype("<i8")
# The revision, the game, the trees of a street, `staked`, and the counts of bots, nodes and leaves.
_HEAD = struct.Struct("<IIIQIII")


class WrongStandIns(ValueError):
    """Some bytes are not stand-ins for this game."""


@dataclass(frozen=True)
class StandIns:
    """All that is fitted."""

    game: int  # A checksum of the game that they were fitted in.
    trees: int  # For each street.
    staked: int  # Thousandths of a small bet that a hand's departures put at stake, on average.
    bots: NDArray[np.int64]  # In rising order.
    manners: NDArray[Any]  # For each of the bots, and last for any other.
    nodes: NDArray[Any]
    leaves: NDArray[Any]

    def manner_of(self, bot: int) -> bytes:
        place = int(np.searchsorted(self.bots, bot))
        is_known = place < len(self.bots) and self.bots[place] == bot
        return bytes(self.manners[place if is_known else -1].tobytes())

    def to_bytes(self) -> bytes:
        counts = len(self.bots), len(self.nodes), len(self.leaves)
        head = _HEAD.pack(REVISION, self.game, self.trees, self.staked, *counts)
        arrays = self.bots, self.manners, self.nodes, self.leaves
        return head + b"".join(array.tobytes() for array in arrays)


def joined(trees: list[tuple[bytes, bytes]]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The nodes and the leaves of all the trees, with the roots first."""
    roots, others, leaves = [], [], []
    node_count, leaf_count = len(trees), 0
    for node_bytes, leaf_bytes in trees:
        nodes = np.frombuffer(node_bytes, NODE).copy()
        is_leaf = nodes["feature"] == LAYOUT["is_leaf"]
        nodes["next"] += np.where(is_leaf, leaf_count, node_count - 1).astype(np.uint32)
        roots.append(nodes[:1])
        others.append(nodes[1:])
        leaves.append(np.frombuffer(leaf_bytes, LEAF))
        node_count += len(nodes) - 1
        leaf_count += len(leaves[-1])
    return np.concatenate(roots + others), np.concatenate(leaves)


def from_bytes(data: bytes, game: int) -> StandIns:
    """Raises WrongStandIns unless they are whole, and for this game."""
    _require(len(data) >= _HEAD.size, "they are cut short")
    revision, their_game, trees, staked, bots, nodes, leaves = _HEAD.unpack_from(data)
    _require(revision == REVISION, f"they are at revision {revision}, not {REVISION}")
    _require(their_game == game, "they were fitted in another game")
    parts = [(BOT, bots), (MANNER, bots + 1), (NODE, nodes), (LEAF, leaves)]
    size = _HEAD.size + sum(kind.itemsize * count for kind, count in parts)
    _require(len(data) == size, f"they have {len(data):,} bytes, not {size:,}")
    arrays, offset = [], _HEAD.size
    for kind, count in parts:
        arrays.append(np.frombuffer(data, kind, count, offset))
        offset += arrays[-1].nbytes
    stand_ins = StandIns(game, trees, staked, *arrays)
    _check_trees(stand_ins)
    _check_values(stand_ins)
    return stand_ins


def _check_trees(stand_ins: StandIns) -> None:
    trees, nodes = stand_ins.trees, stand_ins.nodes
    _require(trees.bit_count() == 1 and trees <= MOST_TREES, f"a street cannot have {trees} trees")
    reached = np.arange(trees * LAYOUT["streets"])
    for _ in range(MOST_DEPTH):
        _require((reached < len(nodes)).all(), "a tree leads to a node that is not there")
        level = nodes[reached]
        is_leaf = level["feature"] == LAYOUT["is_leaf"]
        leaves, splits = level[is_leaf], level[~is_leaf]
        _require((leaves["next"] < len(stand_ins.leaves)).all(), "a tree lacks a leaf")
        _require((splits["feature"] < LAYOUT["features"]).all(), "a tree has an unknown feature")
        if not len(splits):
            return
        first = splits["next"].astype(np.int64)
        reached = np.union1d(first, first + 1)
    _require(False, "a tree is too deep")


def _check_values(stand_ins: StandIns) -> None:
    sizes, totals = stand_ins.manners["sizes"], stand_ins.leaves["chance"].sum(axis=1)
    _require((totals == LAYOUT["certain"]).all(), "a leaf's chances do not add up")
    _require((sizes["measure"] < LAYOUT["measures"]).all(), "a raise has an unknown measure")
    _require((sizes["share"] <= 50 * LAYOUT["whole"]).all(), "a raise is too large")


def _require(holds: bool | np.bool_, fault: str) -> None:
    if not holds:
        raise WrongStandIns(f"these stand-ins cannot be used: {fault}")
