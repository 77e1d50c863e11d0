"""A bot that is not built in, as entered in a run."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from engine_ext.bindings.game import Game
from engine_ext.bindings.layout import Layout, layout_of
from engine_ext.bindings.rng import Rng
from engine_ext.bindings.spec import Structure
from tournament.bots.files.lookups import Lookup
from tournament.bots.files.sources import Sources
from tournament.bots.forking.forks import Forks
from tournament.bots.output import Printed
from tournament.bots.resources import Resources
from tournament.config.schema import ClockConfig
from tournament.processes.groups import ProcessGroups

Factory = Callable[[Rng], Any]


@dataclass
class BotContext:
    """What a bot may know of its run. It holds no seed. Close it when done."""

    layout: Layout
    game: Game  # The first.
    stacks: tuple[int, ...]
    has_fixed_stakes: bool  # One game, with stacks that are reset.
    clock: ClockConfig
    most_memory: int | None = None  # For this process and those that it starts, together.

    @classmethod
    def of(cls, structure: Structure, stacks_carry: bool, clock: ClockConfig) -> Self:
        is_fixed = not stacks_carry and not structure.is_mixed
        return cls(layout_of(structure), structure.first, structure.stacks, is_fixed, clock)

    @cached_property
    def groups(self) -> ProcessGroups:
        return ProcessGroups(self.most_memory)

    @cached_property
    def forks(self) -> Forks:
        return Forks(self.groups, self.clock.load_seconds)

    def close(self) -> None:
        for name in ("forks", "groups"):
            if opened := vars(self).pop(name, None):
                opened.close()


@dataclass(frozen=True, kw_only=True)
class BotSpec:
    """What every kind of user's bot has, and can do."""

    sources: Sources
    settings: dict[str, Any]
    resources: Resources
    learns: bool = False  # It gets long matches.
    is_batched: bool = False
    doubts: tuple[str, ...] = ()  # What looks like a mistake, and may not be.
    printed: tuple[Printed, ...] = ()  # In its preflight.
    lookups: frozenset[Lookup] = frozenset()  # Likewise.

    @property
    def has_own_process(self) -> bool:
        return True

    def factory(self, context: BotContext) -> Factory:
        """Load the bot. The function makes an object for one seat in one sitting."""
        raise NotImplementedError

    def after_preflight(self, name: str, context: BotContext) -> Self:
        """Find any mistake before a hand is played. Raises InputError."""
        raise NotImplementedError

    def take_lookups(self, factory: Factory) -> list[Lookup]:
        """The files that it has looked for since the last call."""
        return []

    def unload(self) -> None:
        """Forget whatever `factory` has left in this process."""

    def definition(self, home: str) -> dict[str, Any]:
        """The keys of a saved entry that say what the bot is, with its files in `home`."""
        raise NotImplementedError

    def method(self, name: str) -> object:
        """For pointing at the code that gave a wrong answer."""
        return None
