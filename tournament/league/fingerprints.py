"""What results are kept by: each bot's fingerprint, and the rules that all of them play under."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, fields
from typing import Any

from engine_ext.estimators.registry import estimator_named
from tournament.bots.files.lookups import Lookups
from tournament.bots.kinds.strategy import StrategyBot
from tournament.bots.roster import roster
from tournament.bots.spec import BotSpec
from tournament.league.kept_keys import words_in
from tournament.league.outside_files import OutsideFiles
from tournament.planning.plan import Plan

# What every kind of bot has follows from the rest, or says only where it plays.
_NO_PART_OF_A_BOT = {each.name for each in fields(BotSpec)} | {"is_trusted"}
# These change no block's result. A key that is not listed is taken to.
_NO_RULES = {
    *["bots", "hands", "max_block", "format", "stop", "baseline", "fail_if_worse", "luck"],
    *[
        "cluster",
        "out",
        "record",
        "leaks",
        "report",
        "progress",
        "max_log",
        "batch_size",
        "on_bad_entry",
    ],
    *["revisions", "isolated", "own_generators", "not_entered", "defaulted", "config_version"],
    "settings_as_typed",
}


def digest_of(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:32]


def playing_estimator(plan: Plan) -> str | None:
    """Luck is measured even while no bot asks for it, so that one that does replays nothing.

    Stand-ins score a row after it has been kept.
    """
    if plan.job.is_fitted or "luck" in (plan.config.defaulted or ()):
        return plan.config.fallbacks.estimator
    return plan.job.dealing.estimator


def rules_of(plan: Plan) -> dict[str, str]:
    """A digest of each key that results depend on."""
    rules = {key: value for key, value in asdict(plan.config).items() if key not in _NO_RULES}
    estimator = playing_estimator(plan)
    rules["luck"] = estimator and (estimator, estimator_named(estimator).revision)
    return {key: digest_of(value) for key, value in sorted(rules.items()) if value is not None}


def _paths_named(bot: BotSpec, key: str | None = None) -> set[str]:
    """What its settings, or the one of this key, would name from its folder if they were paths."""
    root, words = bot.sources.root, words_in(bot.settings if key is None else bot.settings[key])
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


def _without_place(setting: Any, outside: OutsideFiles, named: set[str]) -> Any:
    """An absolute path stands for its last name and its content, so that a move changes no bot."""
    if not isinstance(setting, str) or (path := os.path.normpath(setting)) not in named:
        return setting
    return os.path.basename(path), outside.version(path)


class _SharedFiles:
    """What is known of the bots that have the same files, whose reads cannot be told apart."""

    def __init__(self) -> None:
        self.covered: set[str] = set()  # The paths outside that are in their fingerprints.
        self._read: set[str] = set()
        self._by_key = defaultdict[str, set[str]](set)

    def add(self, bot: BotSpec) -> None:
        self._read.update(each.pattern for each in bot.lookups if each.version)
        for key in bot.settings:
            self._by_key[key] |= _paths_named(bot, key)

    def read_by(self, bot: BotSpec) -> set[str]:
        """All that any has read, but what another names by a setting that this one has too."""
        if not self._read:
            return set()
        others = {path for key in bot.settings for path in self._by_key[key]} - _paths_named(bot)
        root = bot.sources.root
        return {path for path in self._read if not _is_under(os.path.relpath(path, root), others)}


class Fingerprints:
    """Each bot's follows from its code, data and settings, wherever and however they are named.

    `later` has the files that a bot was first seen to read in play, each with its version then. It
    goes by the fingerprint that the bot has without them, which it keeps until one of them changes.
    """

    def __init__(self, plan: Plan, later: dict[str, dict[str, str | None]]) -> None:
        self._bots, self._later, self._outside = plan.job.bots, later, OutsideFiles()
        self._shared = defaultdict[str, _SharedFiles](_SharedFiles)
        bots = [(entrant, plan.job.bots[entrant.name]) for entrant in roster(plan.config)]
        of_grid = defaultdict[str, set[str]](set)
        for entrant, bot in bots:
            of_grid[entrant.family] |= _paths_named(bot)
            self._shared[bot.sources.identity].add(bot)
        self._known = {each.name: self._of(bot, of_grid[each.family]) for each, bot in bots}
        self.by_name = {name: self._with_later(known) for name, known in self._known.items()}

    def _of(self, bot: BotSpec, of_grid: set[str]) -> str:
        sources, version = bot.sources, self._outside.version
        own = (each.name for each in fields(bot) if each.name not in _NO_PART_OF_A_BOT)
        values = {name: getattr(bot, name) for name in own}
        files: dict[str, str | None] = {
            name: hashlib.sha256(code).hexdigest() for name, code in sources.code.items()
        }
        for name in _own_data(bot, of_grid):
            files[name] = sources.large.get(name) or version(str(sources.home / name))
        # The name of its main file is usually the bot's own.
        main = files.pop(values.pop("file") if isinstance(bot, StrategyBot) else sources.main, None)
        shared = self._shared[sources.identity]
        targets = [each.settings for each in values.values() if isinstance(each, BotSpec)]
        words = words_in([values, bot.settings, targets])
        named = self._outside.named(sources, words) | shared.read_by(bot)
        shared.covered |= named
        outside = sorted((os.path.basename(path), version(path) or "") for path in named)
        settings = {k: _without_place(v, self._outside, named) for k, v in bot.settings.items()}
        parts = [sorted(each.items()) for each in (values, settings, bot.revisions, files)]
        return digest_of((bot.key, main, parts, outside))

    def _with_later(self, known: str) -> str:
        first, version = self._later.get(known, {}), self._outside.version
        changed = [(path, version(path)) for path in sorted(first) if version(path) != first[path]]
        return digest_of((known, changed)) if changed else known

    def note(self, message: Lookups) -> bool:
        """Add to `later` what a bot has read, for all that share its files. Says if any is new."""
        read = (each.pattern for each in message.lookups if each.version)
        identity, is_new = self._bots[message.bot].sources.identity, False
        paths = [path for path in read if not _is_under(path, self._shared[identity].covered)]
        for name, bot in self._bots.items() if paths else ():
            if bot.sources.identity == identity:
                first = self._later.setdefault(self._known[name], {})
                for path in (path for path in paths if path not in first):
                    first[path], is_new = self._outside.version(path), True
        return is_new
