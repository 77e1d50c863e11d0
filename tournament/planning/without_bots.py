"""The plan of a saved run, for playing it from its moves. No user's code is looked for."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from tournament.bots.kinds.registry import kind_of_entry
from tournament.bots.roster import Entrant, roster
from tournament.bots.spec import BotContext, BotKind, BotSpec, Entry, Factory, Gather
from tournament.config.yaml_file import read_yaml
from tournament.errors import InputError
from tournament.formats.registry import FORMATS
from tournament.planning.load_bots import family_bot
from tournament.planning.merge import merge
from tournament.planning.plan import Plan, plan_with
from tournament.store.manifest import read_manifest


@dataclass(frozen=True, kw_only=True)
class _Absent(BotSpec):
    """One of the user's bots, of which only the moves are here."""

    @classmethod
    def from_entry(cls, entry: Entry, gather: Gather) -> Self:
        return cls()

    def factory(self, context: BotContext) -> Factory:
        raise TypeError("a run that is played from its moves loads no bot")

    @property
    def revisions(self) -> dict[str, int]:
        return {}


@dataclass(frozen=True, kw_only=True)
class _AbsentBuiltin(_Absent):
    """A built-in bot, whose moves stand however it has been revised since."""

    is_users_own = False


def _native(entrant: Entrant, kind: BotKind, folder: Path) -> BotSpec:
    entry = kind.checked(f"{entrant.key}.{entrant.family}", kind.completed(entrant.entry, folder))
    if kind.suffix:
        entry |= {kind.key: str(folder.absolute() / entry[kind.key])}
    bot = family_bot([replace(entrant, entry=entry)], False, None)
    return replace(bot, settings=kind.settings_in(entry))


def _spec(entrant: Entrant, waiting: list[str], folder: Path, keeps_natives: bool) -> BotSpec:
    kind = kind_of_entry(entrant.entry)
    if kind is not None and not kind.is_users_own:
        return _native(entrant, kind, folder) if keeps_natives else _AbsentBuiltin()
    return _Absent(is_async=entrant.name in waiting)


def plan_without_bots(folder: Path, keeps_natives: bool = False) -> Plan:
    """Its job can only replay moves, and score them if it `keeps_natives`. Raises InputError."""
    file, manifest = folder / "config.yaml", read_manifest(folder)
    config, definition = merge(file, {}, without=("bots", "field"))
    saved = read_yaml(file)
    try:
        entries = {
            key: dict(sorted(saved[key].items())) for key in ("bots", "field") if key in saved
        }
        config = replace(config, bots=entries["bots"], field=entries.get("field"))
        bots = {
            each.name: _spec(each, manifest.waiting, folder, keeps_natives)
            for each in roster(config)
        }
    except (KeyError, AttributeError, TypeError):
        bots = {}
    if list(bots) != manifest.bots:
        raise InputError(f"{file} has changed since the run began: it has other bots.")
    config, structure = FORMATS[config.format["name"]].set_structure(config, definition)
    return plan_with(config, structure, bots, manifest.skipped)
