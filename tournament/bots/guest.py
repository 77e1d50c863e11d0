"""A bot that is not built in, as entered in a run."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from engine_ext.bindings.game import Game
from engine_ext.bindings.layout import Layout, layout_of
from engine_ext.bindings.rng import Rng
from engine_ext.bindings.spec import Structure
from tournament.bots.output import Printed
from tournament.bots.programs.warden import Warden
from tournament.bots.sources import Sources
from tournament.config.resources import Resources
from tournament.config.schema import ClockConfig

Factory = Callable[[Rng], Any]


@dataclass
class Venue:
    """What a bot may know of its run. It holds no seed. Close it when done."""

    layout: Layout
    game: Game  # The first.
    stacks: tuple[int, ...]
    has_fixed_stakes: bool  # One game, with stacks that are reset.
    clock: ClockConfig

    @classmethod
    def of(cls, structure: Structure, stacks_carry: bool, clock: ClockConfig) -> Self:
        is_fixed = not stacks_carry and not structure.is_mixed
        return cls(layout_of(structure), structure.first, structure.stacks, is_fixed, clock)

    @cached_property
    def warden(self) -> Warden:
        return Warden()

    def close(self) -> None:
        if warden := vars(self).pop("warden", None):
            warden.close()


@dataclass(frozen=True, kw_only=True)
class GuestBot:
    sources: Sources
    settings: dict[str, Any]
    resources: Resources
    learns: bool = False  # It gets long matches.
    is_batched: bool = False
    doubts: tuple[str, ...] = ()  # What looks like a mistake, and may not be.
    printed: tuple[Printed, ...] = ()  # As it was tried out.

    @property
    def has_own_process(self) -> bool:
        return True

    def factory(self, venue: Venue) -> Factory:
        """Load the bot. The function makes an object for one seat in one sitting."""
        raise NotImplementedError

    def tried_out(self, name: str, venue: Venue) -> Self:
        """Find any mistake before a hand is played. Raises InputError."""
        raise NotImplementedError

    def definition(self, home: str) -> dict[str, Any]:
        """The keys of a saved entry that say what the bot is, with its files in `home`."""
        raise NotImplementedError

    def method(self, name: str) -> object:
        """For pointing at the code that gave a wrong answer."""
        return None
