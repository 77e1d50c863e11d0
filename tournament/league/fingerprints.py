"""What results are kept by: each bot's fingerprint, and the rules that all of them play under."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import asdict, fields
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from engine_ext.estimators.registry import estimator_named
from tournament.bots.files.search import MAX_FILES, files_under
from tournament.bots.files.sources import sha256_of
from tournament.bots.roster import roster
from tournament.bots.spec import BotSpec
from tournament.league.kept_keys import words_in
from tournament.planning.plan import Plan

# What every kind of bot has follows from the rest, or says only where it plays.
_NO_PART_OF_A_BOT = {each.name for each in fields(BotSpec)} | {"is_trusted"}
# These change no block's result. A key that is not listed is taken to.
_NO_RULES = {
    *["bots", "hands", "max_block", "format", "stop", "baseline", "fail_if_worse", "luck"],
    *["cluster", "out", "record", "report", "progress", "max_log", "batch_size", "on_bad_entry"],
    *["revisions", "isolated", "own_generators", "not_entered", "defaulted", "config_version"],
    "settings_as_typed",
}


def digest_of(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:32]


def playing_estimator(plan: Plan) -> str | None:
    """Luck is measured even while no bot asks for it, so that one that does replays nothing."""
    if "luck" in (plan.config.defaulted or ()):
        return plan.config.fallbacks.estimator
    return plan.job.dealing.estimator


def rules_of(plan: Plan) -> dict[str, str]:
    """A digest of each key that results depend on."""
    rules = {key: value for key, value in asdict(plan.config).items() if key not in _NO_RULES}
    estimator = playing_estimator(plan)
    rules["luck"] = estimator and (estimator, estimator_named(estimator).revision)
    return {key: digest_of(value) for key, value in sorted(rules.items()) if value is not None}


def _paths_named(bot: BotSpec) -> set[str]:
    """What its settings would name in its folder, if they were paths."""
    root, words = bot.sources.root, words_in(bot.settings)
    return {os.path.relpath(root / word, root) for word in words if "\0" not in word}


def _is_under(name: str, paths: set[str]) -> bool:
    while name and name not in paths:
        name = name.rpartition("/")[0]
    return bool(name)


def _own_data(bot: BotSpec, of_grid: set[str]) -> Iterator[str]:
    """A grid's bots share one copy of their files, but each checkpoint belongs to one of them."""
    own, code = _paths_named(bot), b"".join(bot.sources.code.values())
    for name in bot.sources.data:
        if not _is_under(name, of_grid) or _is_under(name, own) or os.fsencode(name) in code:
            yield name


def _files_at(word: str) -> list[str]:
    """A checkpoint may be a folder. One with more files than a bot may have is something else."""
    if not os.path.isdir(word):
        return [word]
    files = list(map(str, islice(files_under(Path(word)), MAX_FILES + 1)))
    return [] if files[MAX_FILES:] else [file for file in files if os.access(file, os.R_OK)]


def _outside_files(bot: BotSpec, values: Any, read: set[str], of_grid: set[str]) -> set[str]:
    """The files that it reads where they are, and not from its copy."""
    others, root = of_grid - _paths_named(bot), bot.sources.root
    named = set(filter(os.path.isabs, words_in(values)))
    for word in map(os.path.expanduser, (w for w in words_in(bot.settings) if "\0" not in w)):
        if os.path.isabs(word) and word.strip("/"):
            named.update(_files_at(word))
    own = {path for path in read if not _is_under(os.path.relpath(path, root), others)}
    return set(filter(os.path.isfile, named | own))


def _without_place(setting: Any, checksum: Callable[[Path], str]) -> Any:
    """An absolute path stands for its last name and its content, so that a move changes no bot."""
    if not isinstance(setting, str) or not os.path.isabs(setting) or not setting.strip("/"):
        return setting
    files, parent = sorted(filter(os.path.isfile, _files_at(setting))), Path(setting).parent
    return [(os.path.relpath(file, parent), checksum(Path(file))) for file in files] or setting


def _fingerprint(
    bot: BotSpec, read: set[str], of_grid: set[str], checksum: Callable[[Path], str]
) -> str:
    sources = bot.sources
    values = {f.name: getattr(bot, f.name) for f in fields(bot) if f.name not in _NO_PART_OF_A_BOT}
    files = {name: hashlib.sha256(code).hexdigest() for name, code in sources.code.items()}
    for name in _own_data(bot, of_grid):
        files[name] = sources.large.get(name) or checksum(sources.home / name)
    main = files.pop(sources.main, None)  # Its name is usually the bot's own.
    paths = map(Path, _outside_files(bot, values, read, of_grid))
    outside = sorted((path.name, checksum(path)) for path in paths)
    settings = {key: _without_place(value, checksum) for key, value in bot.settings.items()}
    parts = [sorted(each.items()) for each in (values, settings, bot.revisions, files)]
    return digest_of((bot.key, main, parts, outside))


def fingerprints(plan: Plan) -> dict[str, str]:
    """By name. Each follows from a bot's code, data and settings, wherever and however named."""
    bots = [(entrant, plan.job.bots[entrant.name]) for entrant in roster(plan.config)]
    of_grid, read = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
    for entrant, bot in bots:
        of_grid[entrant.family] |= _paths_named(bot)
        # Bots with the same files are imported once, so only the first is seen to read.
        read[bot.sources.identity].update(each.pattern for each in bot.lookups if each.version)
    checksum = cache(sha256_of)
    return {
        entrant.name: _fingerprint(
            bot, read[bot.sources.identity], of_grid[entrant.family], checksum
        )
        for entrant, bot in bots
    }
