"""From a config's entries to bots that are known to load."""

import os
from dataclasses import replace
from pathlib import Path

from tournament.bots.entries import BROKEN, FILE_KEYS, PROGRAM_KEYS
from tournament.bots.entry_files import Entry, split_class
from tournament.bots.files.lookups import advice_on, lacking
from tournament.bots.files.search import MAX_FILES
from tournament.bots.files.sources import Sources, gather
from tournament.bots.kinds.isolated import IsolatedBot
from tournament.bots.kinds.program import ProgramBot
from tournament.bots.kinds.python import PythonBot
from tournament.bots.output import Printed
from tournament.bots.resources import read_resources
from tournament.bots.roster import Entrant, members, roster, settle_entry
from tournament.bots.spec import BotSpec
from tournament.config import checks
from tournament.config.as_typed import text_of
from tournament.config.schema import RunConfig
from tournament.errors import InputError
from tournament.planning.preflight import Preflight

Bots = dict[str, BotSpec | Entry]


def load_bots(
    config: RunConfig, preflight: Preflight, file: Path | None
) -> tuple[Bots, dict[str, str]]:
    """The bots by name, and why each entry that is skipped is. Those leave the config.

    `file` is the config's own, which may hold the seed and so is no bot's file.
    """
    families: dict[tuple[str, str], list[Entrant]] = {}
    for entrant in roster(config):
        families.setdefault((entrant.key, entrant.family), []).append(entrant)
    admitted, skipped = {}, dict(config.not_entered or {})
    for (key, family), group in families.items():
        try:
            admitted[key, family] = _family(config, group, preflight, file)
        except InputError as error:
            if config.on_bad_entry != "skip":
                raise
            skipped[family] = str(error)
            del getattr(config, key)[family]
    if not config.bots or config.field == {}:
        raise InputError(f"every entry was skipped. The last: {[*skipped.values()][-1]}")
    if "baseline" in (config.defaulted or ()) and config.baseline not in [
        None,
        *(entrant.name for entrant in roster(config)),
    ]:
        config.baseline = next(members("bots", *next(iter(config.bots.items())))).name
    bots = [bot for family in admitted.values() for bot in family]
    named = zip(roster(config), bots, strict=True)
    return {entrant.name: _renamed(bot, entrant.name) for entrant, bot in named}, skipped


def _renamed(bot: BotSpec | Entry, name: str) -> BotSpec | Entry:
    """The names in a grid are final only once its bots have said which settings are text."""
    if not isinstance(bot, BotSpec):
        return bot
    return replace(bot, printed=tuple(Printed(name, each.pieces) for each in bot.printed))


def _family(
    config: RunConfig, group: list[Entrant], preflight: Preflight, file: Path | None
) -> list[BotSpec | Entry]:
    """One entry's bots: several, if it has a grid."""
    entry = group[0].entry
    if BROKEN in entry:
        raise InputError(entry[BROKEN])
    if "file" not in entry and "command" not in entry:
        return [member.entry for member in group]
    ours = FILE_KEYS + PROGRAM_KEYS * ("file" not in entry)
    settings = [{k: v for k, v in member.entry.items() if k not in ours} for member in group]
    words = [w for each in settings for w in map(text_of, each.values()) if isinstance(w, str)]
    try:
        bot = _bot_spec(f"{group[0].key}.{group[0].family}", entry, words, config.isolate, file)
        tried = [
            preflight.of(member.name, replace(_as_isolated(bot, member.name, config), settings=own))
            for member, own in zip(group, settings, strict=True)
        ]
        sources = _completed(group[0].family, bot.sources, tried)
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {error.strerror}.") from None
    settle_entry(config, group, [each.settings for each in tried])
    if sources is not bot.sources:
        bot.unload()
    return [replace(each, sources=sources) for each in tried]


def _as_isolated(bot: BotSpec, name: str, config: RunConfig) -> BotSpec:
    if name in (config.isolated or ()) and type(bot) is PythonBot:
        return IsolatedBot.trusted(bot)
    return bot


def _completed(name: str, sources: Sources, tried: list[BotSpec]) -> Sources:
    """With every file that the bots looked for in their preflights."""
    names, apart = lacking(sources, {lookup for bot in tried for lookup in bot.lookups})
    if apart:
        raise InputError(advice_on(name, sources, apart))
    return sources.with_files(names)


def _arguments(words: list[str], root: Path) -> tuple[list[str], list[str]]:
    """As they must read in a copy of the folder, and those that name a part of it."""
    read: list[str] = []
    named = []
    for word in words:
        is_path = bool(word) and not os.path.isabs(word) and os.path.exists(root / word)
        # What lies outside, or is hidden like a .venv, would not work in a copy.
        is_apart = any(part.startswith(".") for part in Path(word).parts)
        if is_path and (is_apart):
            word = os.path.abspath(root / word)
        elif is_path:
            named.append(word)
            word = f"./{word}" if not read and "/" not in word and (root / word).is_file() else word
        read.append(word)
    return read, named


def _bot_spec(
    key: str, entry: Entry, words: list[str], isolate: bool, file: Path | None
) -> BotSpec:
    """With no settings yet. `words` are those that may name a file."""
    listed = checks.list_of(checks.text, 0, MAX_FILES)(f"{key}.files", entry.get("files", []))
    hashes = checks.mapping(f"{key}.sha256", entry.get("sha256", {}))
    resources = read_resources(f"{key}.resources", entry.get("resources"))
    if "file" in entry:
        path, name = split_class(entry["file"])
        sources = gather(path.parent, path.name, listed, hashes, words, file if isolate else None)
        kind = IsolatedBot if isolate else PythonBot
        return kind(sources=sources, class_name=name or "", settings={}, resources=resources)
    root = Path(entry["folder"])
    (command, named), (build, more) = (_arguments(entry[k], root) for k in ("command", "build"))
    return ProgramBot(
        sources=gather(root, "", [*listed, *named, *more], hashes, words, file),
        command=command,
        protocol=entry["protocol"],
        build=build,
        settings={},
        resources=resources,
    )
