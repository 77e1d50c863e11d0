"""From a config's entries to bots that are known to load."""

from dataclasses import replace
from pathlib import Path

from tournament.bots.entries import BROKEN
from tournament.bots.files.lookups import advice_on, lacking
from tournament.bots.files.search import MAX_FILES
from tournament.bots.files.sources import Sources, gather
from tournament.bots.files.zips import unpacked
from tournament.bots.kinds.registry import kind_of_entry
from tournament.bots.output import Printed
from tournament.bots.resources import read_resources
from tournament.bots.roster import Entrant, members, roster, settled_entry
from tournament.bots.spec import BotSpec
from tournament.cluster.failures import NoWorkers
from tournament.config import checks
from tournament.config.as_typed import text_of
from tournament.config.schema import RunConfig
from tournament.errors import InputError
from tournament.planning.preflight import Preflight
from tournament.processes.scratch import in_users_terms


def load_bots(
    config: RunConfig, preflight: Preflight, file: Path | None
) -> tuple[RunConfig, dict[str, BotSpec], dict[str, str]]:
    """The config less any entries that are skipped, the bots by name, and why each is skipped.

    `file` is the config's own, which may hold the seed and so is no bot's file.
    """
    families: dict[tuple[str, str], list[Entrant]] = {}
    for entrant in roster(config):
        families.setdefault((entrant.key, entrant.family), []).append(entrant)
    entries = {"bots": dict(config.bots), "field": dict(config.field or {})}
    bots, skipped = [], dict(config.not_entered or {})
    for (key, family), group in families.items():
        try:
            loaded = _family(config, group, preflight, file)
            fitted = [bot.settings for bot in loaded]
            entries[key][family] = settled_entry(entries[key][family], group, fitted)
            bots += loaded
        except InputError as error:
            error.args = (in_users_terms(str(error)),)  # A zip's files are in a temporary folder.
            if config.on_bad_entry != "skip" or isinstance(error, NoWorkers):
                raise
            skipped[family] = str(error)
            del entries[key][family]
    config = replace(config, bots=entries["bots"], field=config.field and entries["field"])
    if not config.bots or config.field == {}:
        raise InputError(f"every entry was skipped. The last: {[*skipped.values()][-1]}")
    names = [entrant.name for entrant in roster(config)]
    if "baseline" in (config.defaulted or ()) and config.baseline not in [None, *names]:
        first = next(members("bots", *next(iter(config.bots.items()))))
        config = replace(config, baseline=first.name)
    named = {name: _renamed(bot, name) for name, bot in zip(names, bots, strict=True)}
    return config, named, skipped


def _renamed(bot: BotSpec, name: str) -> BotSpec:
    """The names in a grid are final only once its bots have said which settings are text."""
    return replace(bot, printed=tuple(Printed(name, each.pieces) for each in bot.printed))


def _family(
    config: RunConfig, group: list[Entrant], preflight: Preflight, file: Path | None
) -> list[BotSpec]:
    """One entry's bots: several, if it has a grid."""
    if BROKEN in group[0].entry:
        raise InputError(group[0].entry[BROKEN])
    tried = []
    try:
        bot = family_bot(group, config.isolate, file)
        for member in group:
            each = replace(bot, settings=bot.settings_in(member.entry))
            # A library has one view and one set of globals, so two threads cannot call it at once.
            needs_processes = each.is_compiled and each.waits
            if config.isolate or needs_processes or member.name in (config.isolated or ()):
                each = each.apart(is_trusted=not config.isolate)
            tried.append(preflight.of(member.name, each))
        names, hidden = lacking(bot.sources, {lookup for each in tried for lookup in each.lookups})
        if hidden:
            raise InputError(advice_on(group[0].family, bot.sources, hidden))
        sources = bot.sources.with_files(names)
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {error.strerror}.") from None
    if sources is not bot.sources:
        bot.unload()
    return [replace(each, sources=sources) for each in tried]


def family_bot(group: list[Entrant], isolate: bool, file: Path | None) -> BotSpec:
    """What the bots of one entry have in common: all but their settings."""
    label, entry = f"{group[0].key}.{group[0].family}", group[0].entry
    kind = kind_of_entry(entry)
    assert kind is not None
    if isolate and kind.is_users_own and not (kind.has_own_process or kind.can_run_apart):
        raise InputError(f"{label} cannot have a process of its own, as isolate=true asks.")
    listed = checks.list_of(checks.text, 0, MAX_FILES)(f"{label}.files", entry.get("files", []))
    hashes = checks.mapping(f"{label}.sha256", entry.get("sha256", {}))
    resources = read_resources(f"{label}.resources", entry.get("resources"))
    settings = (text_of(v) for member in group for v in kind.settings_in(member.entry).values())
    words = [setting for setting in settings if isinstance(setting, str)]  # Any may name a file.
    withheld = file if isolate or kind.has_own_process else None

    def gather_files(root: Path, main: str, more: list[str]) -> Sources:
        return gather(root, main, [*listed, *more], hashes, words, withheld)

    path_key = kind.key if kind.suffix else "folder"
    with unpacked(path := Path(entry.get(path_key, "/"))) as files:
        if files.on_disk(path) != path:
            entry = entry | {path_key: str(files.on_disk(path))}
        return replace(kind.from_entry(entry, gather_files), resources=resources)
