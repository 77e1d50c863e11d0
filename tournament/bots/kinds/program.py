"""A program as entered in a run."""

import os
import weakref
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from engine_ext.bindings.rng import Rng
from tournament.bots.commands import arguments_in, checked_words, run_build
from tournament.bots.files.fresh_folder import Contents
from tournament.bots.files.sources import lay_out
from tournament.bots.files.zips import unpacked
from tournament.bots.protocols.registry import PROTOCOLS
from tournament.bots.protocols.remote import Program, during_preflight
from tournament.bots.settings import entry_folder, plain_value
from tournament.bots.spec import BotContext, BotSpec, Entry, Factory, Gather
from tournament.config import checks
from tournament.errors import InputError

_TEXT_KEYS = ("command", "build", "folder", "files")


@dataclass(frozen=True, kw_only=True)
class ProgramBot(BotSpec):
    """A bot that is a command, which is started for each seating in a fresh folder."""

    key = "command"
    example = "command: [PROGRAM]"
    other_keys = ("protocol", "build", "folder")
    reserved_keys = ("command", "protocol", "build")
    marking_keys = ("command", "protocol")
    has_own_process = True

    command: list[str]
    protocol: str
    build: list[str]
    learns: bool = True  # Each match starts it afresh.

    @property
    def is_slow(self) -> bool:
        return True

    @classmethod
    def completed(cls, entry: Entry, folder: Path) -> Entry:
        return entry | {"folder": os.path.abspath(entry_folder(entry, folder))}

    @classmethod
    def checked(cls, label: str, entry: Entry) -> Entry:
        entry = {k: plain_value(f"{label}.{k}", v, k in _TEXT_KEYS) for k, v in entry.items()}
        if entry.get("protocol") is None:
            choices = " or ".join(f"`protocol: {name}`" for name in PROTOCOLS)
            raise InputError(f"{label} is a program, and must say {choices}.")
        return entry | {
            "command": checked_words(f"{label}.command", entry["command"]),
            "protocol": checks.one_of(PROTOCOLS)(f"{label}.protocol", entry["protocol"]),
            "build": checked_words(f"{label}.build", entry["build"]) if entry.get("build") else [],
            "folder": os.path.abspath(checks.text(f"{label}.folder", entry.get("folder", "."))),
        }

    @classmethod
    def table_defaults(cls, entry: Entry) -> dict[str, Any]:
        return PROTOCOLS[entry["protocol"]].table_defaults()

    @classmethod
    def table_votes(cls, entry: Entry) -> dict[str, Any]:
        try:
            with unpacked(folder := Path(entry["folder"])) as files:
                return PROTOCOLS[entry["protocol"]].table_votes(files.on_disk(folder))
        except InputError:
            return {}  # Loading the bot will say what is wrong with its zip, and may skip it.

    @classmethod
    def from_entry(cls, entry: Entry, gather: Gather) -> Self:
        root = Path(entry["folder"])
        (command, named), (build, more) = (
            arguments_in(entry[k], root) for k in ("command", "build")
        )
        sources = gather(root, "", [*named, *more])
        return cls(sources=sources, command=command, protocol=entry["protocol"], build=build)

    @classmethod
    def saved_files(cls, entry: Entry) -> tuple[Path, list[str]]:
        return Path(entry["folder"]), entry.get("files", [])

    def saved_keys(self, home: str) -> Entry:
        build = {"build": self.build} if self.build else {}
        return {"command": self.command, "protocol": self.protocol, "folder": home} | build

    def factory(self, context: BotContext) -> Factory:
        """It works in a copy of its files, far from the run's folder and the seed in it."""
        built, protocol = context.groups.new_folder(), PROTOCOLS[self.protocol]
        lay_out(self.sources, built)
        protocol.add_files(built, context)
        if self.build:
            run_build(self.build, built, context)
        contents = Contents(built, built, self.sources, context.groups.new_folder())
        idle = [built]

        def start(rng: Rng) -> Program:
            folder = idle.pop() if idle else context.groups.new_folder()
            try:
                contents.put_in(folder)
                program = protocol(self.command, folder, context, rng, self.settings)
            except BaseException:
                idle.append(folder)
                raise
            weakref.finalize(program, idle.append, folder)
            return program

        return start

    def after_preflight(self, name: str, context: BotContext) -> Self:
        PROTOCOLS[self.protocol].check(name, self.sources.home, context, self.settings)
        with during_preflight(name):
            states_policy = self.factory(context)(Rng()).states_policy
        return replace(self, states_policy=states_policy)
