"""What the driver and its workers say to each other."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from engine_ext.bindings.values import PackedHands
from tournament.bots.incidents import Incident
from tournament.bots.output import Printed
from tournament.execute.spool import Piece, Spool
from tournament.formats.rows import Results, Tickets

Known = dict[tuple[int, int], list[Incident]]  # By block and matchup.
News = Incident | Printed | str  # For the user to see at once, whatever becomes of the task.
Tell = Callable[[News], None]


@dataclass(frozen=True)
class Task:
    tickets: Tickets
    seconds: float  # Once these have passed, the rows that are done come back without the rest.
    known: Known = field(default_factory=dict)  # From when the rows were played before.
    may_batch: bool = True


@dataclass(frozen=True)
class Played:
    """The results of a task's first rows: at least one, and usually all."""

    batch: Results
    seconds: NDArray[np.float64]  # For each row.
    recorded: NDArray[np.int64]  # For each row, how many of the hands are its own.
    hands: PackedHands  # The last of them, and usually all.
    earlier: Spool | None = None

    def all_hands(self) -> Iterator[PackedHands]:
        if self.earlier is not None:
            yield from self.earlier.hands()
        yield self.hands

    def messages(self) -> "Iterator[Piece | Played]":
        """For another process, which a spool cannot reach whole. The result is the last."""
        if self.earlier is not None:
            yield from self.earlier.pieces()
        yield replace(self, earlier=None)
