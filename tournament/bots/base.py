"""The class that users' bots extend."""

from typing import TYPE_CHECKING

from engine_ext.bindings.action import Action
from engine_ext.bindings.observation import HandResult, Observation
from engine_ext.bindings.rng import Rng


class Bot:
    """A poker strategy. Its constructor's arguments are its settings in the config.

    A run makes a fresh object for each seating of each match. Take random numbers from `self.rng`,
    and the run repeats exactly.
    """

    rng: Rng = Rng()  # A run gives each object its own, before `__init__` is called.

    def act(self, obs: Observation) -> Action:
        """Fold, call or raise."""
        raise NotImplementedError

    if TYPE_CHECKING:
        # Absent at run time, since a bot that has it gets longer matches and a call each hand.
        def hand_ended(self, result: HandResult) -> None: ...
