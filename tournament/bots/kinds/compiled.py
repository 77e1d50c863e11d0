"""A bot in C, C++ or Rust, as entered in a run: a shared library, or a command that builds one."""

import faulthandler
import os
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, ClassVar, Self

from engine_ext.bindings.rng import Rng
from engine_ext.bindings.view_codec import rng_key
from tournament.bots.commands import arguments_in, checked_words
from tournament.bots.compiled.building import built_folder
from tournament.bots.compiled.loading import load_library, seed_c_generators
from tournament.bots.kinds.isolated import isolated_factory
from tournament.bots.kinds.program import ProgramBot
from tournament.bots.protocols.remote import during_preflight
from tournament.bots.settings import plain_value
from tournament.bots.spec import BotContext, BotSpec, Entry, Factory, Gather
from tournament.config import checks
from tournament.errors import InputError

_TEXT_KEYS = ("library", "build", "folder", "files")
_SEARCHED_BYTES = 16 << 20


@dataclass(frozen=True, kw_only=True)
class CompiledBot(BotSpec):
    """A library that plays in the worker's own process."""

    key = "library"
    example = "library: PATH.so"
    suffix = ".so"
    can_run_apart: ClassVar[bool] = True
    can_be_audited: ClassVar[bool] = True
    is_compiled: ClassVar[bool] = True

    library: str  # Within its folder.
    build: list[str]

    @classmethod
    def may_be_bot(cls, path: Path) -> bool:
        """Most libraries are some other bot's helpers. The names of symbols come early in one."""
        if cls.has_suffix(path):
            with suppress(OSError), path.open("rb") as file:
                return b"poker_act" in file.read(_SEARCHED_BYTES)
        return False

    @classmethod
    def split(cls, word: str) -> tuple[Path, str]:
        return Path(word), ""

    @classmethod
    def from_entry(cls, entry: Entry, gather: Gather) -> Self:
        path = Path(entry["library"])
        return cls(sources=gather(path.parent, "", [path.name]), library=path.name, build=[])

    def saved_keys(self, home: str) -> Entry:
        if self.build:
            return {"library": self.library, "build": self.build, "folder": home}
        return {"library": f"{home}/{self.library}"}

    def apart(self, is_trusted: bool) -> BotSpec:
        return IsolatedCompiledBot(**_fields_of(self), is_trusted=is_trusted)

    def _built(self, context: BotContext) -> Path | None:
        return built_folder(self.sources, self.build, self.library, context) if self.build else None

    def factory(self, context: BotContext) -> Factory:
        built, folder = self._built(context), context.groups.new_folder()
        return load_library(self.sources, built, self.library, self.settings, folder)

    def after_preflight(self, name: str, context: BotContext) -> Self:
        """It is tried in a process of its own, since even loading it runs its code."""
        with during_preflight(name):
            player = self.apart(is_trusted=True).factory(context)(Rng())
        return replace(self, learns=player.hand_ended is not None)


@dataclass(frozen=True, kw_only=True)
class BuiltBot(CompiledBot):
    """One whose entry has the command that makes its library. Its sources are what a run saves."""

    key = "build"
    example = ""
    suffix = ""
    other_keys = ("library", "folder")
    marking_keys = ("build", "library")

    @classmethod
    def completed(cls, entry: Entry, folder: Path) -> Entry:
        return ProgramBot.completed(entry, folder)

    @classmethod
    def checked(cls, label: str, entry: Entry) -> Entry:
        entry = {k: plain_value(f"{label}.{k}", v, k in _TEXT_KEYS) for k, v in entry.items()}
        if entry.get("library") is None:
            raise InputError(
                f"{label} has a build, and must say what that makes: `library: bot.so`, or for a "
                "program `command: [./bot]`."
            )
        library = os.path.normpath(checks.text(f"{label}.library", entry["library"]))
        if os.path.isabs(library) or library.split(os.sep)[0] in (".", ".."):
            raise checks.refuse(f"{label}.library", "a file within the bot's folder", library)
        return entry | {
            "library": library,
            "build": checked_words(f"{label}.build", entry["build"]),
            "folder": os.path.abspath(checks.text(f"{label}.folder", entry.get("folder", "."))),
        }

    @classmethod
    def from_entry(cls, entry: Entry, gather: Gather) -> Self:
        root, library = Path(entry["folder"]), entry["library"]
        build, named = arguments_in(entry["build"], root)
        sources = gather(root, "", [name for name in named if os.path.normpath(name) != library])
        return cls(sources=sources, library=library, build=build)

    @classmethod
    def saved_files(cls, entry: Entry) -> tuple[Path, list[str]]:
        return ProgramBot.saved_files(entry)


@dataclass(frozen=True, kw_only=True)
class IsolatedCompiledBot(CompiledBot):
    """One that plays each seating in a fresh process, as an isolated Python bot does."""

    has_own_process = True
    can_run_apart = can_be_audited = is_compiled = False

    is_trusted: bool

    def apart(self, is_trusted: bool) -> Self:
        return self

    def factory(self, context: BotContext) -> Factory:
        self._built(context)
        return isolated_factory(_InOwnProcess(**_fields_of(self)), context, self.is_trusted)


@dataclass(frozen=True, kw_only=True)
class _InOwnProcess(CompiledBot):
    """What that process is given."""

    def factory(self, context: BotContext) -> Factory:
        faulthandler.disable()  # Python's stack would push the bot's last words out of a fault.
        library = super().factory(context)

        def make(rng: Rng) -> object:
            seed_c_generators(rng_key(rng))  # Or all seatings would get the same numbers.
            return library(rng)

        return make


def _fields_of(bot: CompiledBot) -> dict[str, Any]:
    return {field.name: getattr(bot, field.name) for field in fields(CompiledBot)}
