"""What the driver and its workers say to each other."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from engine_ext.bindings.values import PackedHands
from tournament.bots.incidents import Incident
from tournament.bots.output import Printed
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
    recorded: NDArray[np.int64]  # For each row, how many of `hands` are its own.
    hands: PackedHands
