"""What every kind of bot does, from reading its entry to saving it with a run."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Self

from engine_ext.bindings.game import Game
from engine_ext.bindings.layout import Layout, layout_of
from engine_ext.bindings.rng import Rng
from engine_ext.bindings.spec import Structure
from engine_ext.ranking import equity
from tournament.bots.files.lookups import Lookup
from tournament.bots.files.sources import Sources
from tournament.bots.forking.forks import Fork, new_fork
from tournament.bots.output import Printed
from tournament.bots.resources import Resources
from tournament.bots.settings import plain_value
from tournament.config.schema import ClockConfig
from tournament.processes.groups import ProcessGroups

Entry = dict[str, Any]  # A bot in a config: its kind's keys, and its settings.
Factory = Callable[[Rng], Any]  # Makes the object that plays one seat in one seating.
# Copies a bot's files, given its folder, its main file if any, and other names that it needs.
Gather = Callable[[Path, str, list[str]], Sources]

COMMON_KEYS = ("files", "sha256", "resources")  # These are no settings, in an entry of any kind.
NO_FILES = Sources(Path(), "", {}, (), {}, (), {}, None, "no-files", Path())


@dataclass
class BotContext:
    """What a bot may know of its run. It holds no seed. Close it when done."""

    layout: Layout
    game: Game  # The first, if there are several.
    stacks: tuple[int, ...]
    stacks_carry: bool  # From one hand to the next.
    is_mixed: bool
    clock: ClockConfig
    most_memory: int | None = None  # For this process and those that it starts, together.

    @classmethod
    def of(cls, structure: Structure, stacks_carry: bool, clock: ClockConfig) -> Self:
        layout, game = layout_of(structure), structure.first
        return cls(layout, game, structure.stacks, stacks_carry, structure.is_mixed, clock)

    @cached_property
    def groups(self) -> ProcessGroups:
        return ProcessGroups(self.most_memory)

    def new_fork(self, is_trusted: bool, afterwards: Callable[[], object] = lambda: None) -> Fork:
        return new_fork(self.groups, self.clock.load_seconds, is_trusted, afterwards)

    def close(self) -> None:
        if groups := vars(self).pop("groups", None):
            groups.close()


@dataclass(frozen=True, kw_only=True)
class BotSpec(ABC):
    """One bot of a run. Each subclass is a kind of bot, whose class methods read its entries.

    A `label` is how a message names an entry, as in `bots.mine`. Bad input raises InputError.
    """

    key: ClassVar[str]  # An entry that has this key is of this kind.
    example: ClassVar[str]  # That key with a value, for messages. Empty if users never write it.
    suffix: ClassVar[str] = ""  # If `key` holds the path of a file, the path alone enters the bot.
    other_keys: ClassVar[tuple[str, ...]] = ()  # Its other keys that are no settings.
    reserved_keys: ClassVar[tuple[str, ...]] = ()  # No file's setting, nor a grid, may use these.
    marking_keys: ClassVar[tuple[str, ...]] = ()  # A folder's YAML file with these is its entry.

    is_users_own: ClassVar[bool] = True  # Such a bot may fail, so it is timed and watched.
    has_own_process: ClassVar[bool] = False
    can_run_apart: ClassVar[bool] = False  # `apart` gives it a process of its own.
    can_be_audited: ClassVar[bool] = False  # It can be compared with a fresh copy of itself.
    # It is machine code that plays beside the engine. So it is quick, and any mistake may crash.
    is_compiled: ClassVar[bool] = False

    sources: Sources = NO_FILES
    settings: dict[str, Any] = field(default_factory=dict)
    resources: Resources = field(default_factory=Resources)
    # Its preflight finds out the rest.
    learns: bool = False  # It may learn within a match, and so gets long ones.
    is_batched: bool = False
    is_async: bool = False
    states_policy: bool = False  # It can be asked for the probabilities of its bets.
    asks_show_all: bool = False  # Its own engine shows every hand at a showdown.
    doubts: tuple[str, ...] = ()  # Warnings of what looks like a mistake.
    printed: tuple[Printed, ...] = ()
    lookups: frozenset[Lookup] = frozenset()

    @classmethod
    def named_entries(cls) -> dict[str, Entry]:
        """The bots of this kind that a name alone enters."""
        return {}

    @classmethod
    def default_entries(cls) -> dict[str, Entry]:
        """Those of them that play when no bots are named."""
        return cls.named_entries()

    @classmethod
    def completed(cls, entry: Entry, folder: Path) -> Entry:
        """The entry with its defaults, and with absolute paths for those relative to `folder`."""
        return entry

    @classmethod
    def checked(cls, label: str, entry: Entry) -> Entry:
        """The entry once no layer of config can change it any more, with each value checked."""
        return {key: plain_value(f"{label}.{key}", v, key == "files") for key, v in entry.items()}

    @classmethod
    def table_defaults(cls, entry: Entry) -> dict[str, Any]:
        """The values that this bot asks for, of table keys that the user does not set."""
        return {}

    @classmethod
    def table_votes(cls, entry: Entry) -> dict[str, Any]:
        """Values for those keys that its author chose. They count only if most entries agree."""
        return {}

    @classmethod
    def settings_in(cls, entry: Entry) -> dict[str, Any]:
        ours = (cls.key, *cls.other_keys, *COMMON_KEYS)
        return {key: value for key, value in entry.items() if key not in ours}

    @classmethod
    def has_suffix(cls, path: Path) -> bool:
        return path.suffix.lower() == cls.suffix

    @classmethod
    def may_be_bot(cls, path: Path) -> bool:
        """Whether a file that is met in a folder or by a pattern can be of this kind."""
        return cls.has_suffix(path)

    @classmethod
    def split(cls, word: str) -> tuple[Path, str]:
        """The path in `FILE` or `FILE:Name`, and the name of the bot within that file."""
        match = re.fullmatch(rf"(?is)(.*{re.escape(cls.suffix)}):(\w+)", word)
        return (Path(match[1]), match[2]) if match else (Path(word), "")

    @classmethod
    @abstractmethod
    def from_entry(cls, entry: Entry, gather: Gather) -> Self:
        """The bot of a checked entry. The caller adds its settings and its resources."""

    def after_preflight(self, name: str, context: BotContext) -> Self:
        """Try the bot out, so as to find any mistake before a hand is played."""
        return self

    @abstractmethod
    def factory(self, context: BotContext) -> Factory:
        """Load the bot. One that is not the user's own gives the engine's NativeBot instead."""

    def apart(self, is_trusted: bool) -> "BotSpec":
        """The same bot in a process of its own, if it `can_run_apart`."""
        return self

    def take_lookups(self, factory: Factory) -> list[Lookup]:
        """The files that it has looked for since the last call."""
        return []

    def method(self, name: str) -> object:
        """Its Python method of this name, for pointing at the code that gave a wrong answer."""
        return None

    def unload(self) -> None:  # noqa: B027
        """Forget whatever `factory` has left in this process."""

    @property
    def has_files(self) -> bool:
        """Whether there may be files to save with a run, and to send to its workers."""
        return self.is_users_own or self.sources != NO_FILES

    @property
    def waits(self) -> bool:
        """Whether it waits on something outside. Such a bot is asked nothing twice."""
        return self.is_async or self.resources.concurrency is not None

    @property
    def is_slow(self) -> bool:
        """Whether its kind takes so long over a hand that `luck=fitted` is worth its cost."""
        return self.waits

    @property
    def fingerprint(self) -> str:
        """Two bots have the same one only if their files and all their values are the same."""
        return f"{self.sources.identity} {replace(self, sources=NO_FILES)!r}"

    @property
    def revisions(self) -> dict[str, int]:
        """Those of our code that its moves may depend on. Any bot may ask for its equity."""
        return {"equity_sampler": equity.REVISION}

    def saved_keys(self, home: str) -> Entry:
        """Its kind's keys in a saved entry, which has the bot's files in the folder `home`."""
        return {self.key: f"{home}/{self.sources.main}"}

    def saved_entry(self, home: str, grid: dict[str, Any]) -> Entry:
        """What repeats a bot that has files. One with none is saved as its checked entry."""
        entry = self.saved_keys(home)
        if others := sorted({*self.sources.code, *self.sources.data} - {self.sources.main}):
            entry["files"] = others
        if self.sources.large:
            entry["sha256"] = self.sources.large
        if self.resources != Resources():
            entry["resources"] = {k: v for k, v in asdict(self.resources).items() if v is not None}
        entry |= {key: value for key, value in self.settings.items() if key not in grid}
        return entry | {"grid": grid} if grid else entry

    @classmethod
    def saved_files(cls, entry: Entry) -> tuple[Path, list[str]]:
        """The folder of a saved entry's files, within the run's, and their names."""
        if not cls.suffix:
            return Path(), []
        main = cls.split(entry[cls.key])[0]
        return main.parent, [main.name, *entry.get("files", [])]


BotKind = type[BotSpec]


def needs_python(user_bots: Iterable[BotSpec]) -> bool:
    """Whether any is asked through Python code, as a Python bot or a program is.

    If none is, hands are so cheap that a run's defaults add no work to them.
    """
    return not all(bot.is_compiled for bot in user_bots)
