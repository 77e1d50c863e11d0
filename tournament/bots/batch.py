"""Bots that decide for many tables at once."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from engine_ext.bindings.batch import Batch


class BatchBot:
    """A strategy over arrays. Its constructor's arguments are its settings in the config.

    Each worker makes one object, which must keep no state between calls. Take random numbers from
    `batch.random`, and the run repeats exactly.
    """

    FOLD, CALL, RAISE, HALF_POT, POT, ALL_IN = range(6)

    randoms = 1  # The columns of `batch.random`.

    def act(self, batch: "Batch") -> Any:
        """An array with an action for each row; or that, and the totals for those that RAISE."""
        raise NotImplementedError

    if TYPE_CHECKING:
        # Absent at run time. Without it, the choices that are not bets get their defaults.
        def choose(self, batch: Batch) -> Any: ...
