"""A local best response to another bot, whose files and entry it holds."""

import math
import os
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Self

from engine_ext.bindings.observation import Observation
from engine_ext.bindings.rng import Rng
from engine_ext.bindings.values import Unfit
from engine_ext.bots.native_bot import NativeBot
from engine_ext.solve.local_response import REVISION, LocalResponse
from engine_ext.solve.local_response_odds import Holdings
from tournament.bots.files.lookups import Lookup
from tournament.bots.policies import Policy, policies_of
from tournament.bots.settings import entry_folder
from tournament.bots.spec import (
    COMMON_KEYS,
    NO_FILES,
    BotContext,
    BotKind,
    BotSpec,
    Entry,
    Factory,
    Gather,
)
from tournament.config import checks
from tournament.config.as_typed import without_spelling
from tournament.errors import InputError

ALL_IN = "all_in"
BET_SIZES = (0.5, 1, 2, ALL_IN)
MAX_BET_SIZES = 64


def _bet_size(key: str, value: Any) -> float | str:
    if str(value).lower() == ALL_IN:
        return ALL_IN
    try:
        return float(checks.number(0, 10**6)(key, value))
    except InputError:
        raise checks.refuse(f"each of {key}", f"a share of the pot, or {ALL_IN}", value) from None


SETTINGS = {
    "rounds": checks.list_of(checks.whole(1, 32), 1, 32),
    "bet_sizes": checks.list_of(_bet_size, 0, MAX_BET_SIZES),
}


def why_no_local_response(target: BotSpec, context: BotContext) -> str | None:
    """What stands in the way of one to this bot at this table, if anything does."""
    variant = context.game.variant
    later = {phase.kind for phase in variant.phases[1:]}
    has_roles = variant.wild or variant.fatal or variant.bonus or variant.swap
    is_holdem = variant.hole_size == 2 and later == {"bet", "board", "showdown"}
    if not is_holdem or variant.has("deal_up") or has_roles or len(variant.rankings) > 1:
        return "a local best response needs a game like hold'em, with two hole cards and a board"
    if len(context.stacks) > 2 or context.stacks_carry or context.is_mixed:
        return "a local best response plays one game heads-up, with the same stacks in every hand"
    if not target.states_policy:
        return "a local best response needs a target that states its policy"
    if target.waits:
        return "a local best response would put too many questions to a bot that waits on a service"
    return None


def _kind_of(target: Entry) -> BotKind:
    from tournament.bots.kinds.registry import kind_of_entry  # That module lists this kind.

    kind = kind_of_entry(target)
    if kind is None or kind is LocalResponseBot:
        raise InputError("local_response must hold a bot's entry, such as `{builtin: caller}`.")
    return kind


def _path_key(target: Entry) -> str | None:
    """The key that says where its files are, if it has any."""
    kind = _kind_of(target)
    return kind.key if kind.suffix else "folder" if "folder" in kind.other_keys else None


def _placed(target: Entry, folder: Path) -> Entry:
    """The target's entry with an absolute path. It may have come in a stranger's zip."""
    kind = _kind_of(target)
    if (key := _path_key(target)) is None:
        return kind.completed(target, folder)
    path = Path(os.path.normpath(folder / str(target.get(key, "."))))
    if not path.is_relative_to(folder):
        raise InputError(f"the target of a local_response must lie within {folder}.")
    return kind.completed(target | {key: str(path)}, folder)


def _fileless(target: BotSpec) -> BotSpec:
    return replace(target, sources=NO_FILES, lookups=frozenset(), printed=())


def _policies(player: object, views: list[Observation]) -> list[Policy]:
    """Where the target has a fault it checks or folds, as it would at the table."""
    try:
        return policies_of(player, views)
    except Unfit:
        raise
    except Exception:
        if len(views) == 1:
            return [{views[0].default_action(): 1.0}]
    return [policy for obs in views for policy in _policies(player, [obs])]


@dataclass(frozen=True)
class _Responses:
    """The factory of a local best response. Each of its objects asks one of the target's."""

    target: Any
    holdings: Holdings
    stacks: tuple[int, ...]
    rounds: frozenset[int]
    bet_sizes: list[float]

    def __call__(self, rng: Rng) -> LocalResponse:
        is_native = isinstance(self.target, NativeBot)
        asked = self.target if is_native else partial(_policies, self.target(rng))
        return LocalResponse(self.holdings, self.stacks, asked, self.rounds, self.bet_sizes)


@dataclass(frozen=True, kw_only=True)
class LocalResponseBot(BotSpec):
    """It is timed and watched as a user's bot is, since it calls its target's code."""

    key = "local_response"
    example = "local_response: ENTRY"
    other_keys = ("folder",)
    can_run_apart = True

    fileless_target: BotSpec  # Its files are this bot's own, which may grow in the preflight.

    @property
    def target(self) -> BotSpec:
        return replace(self.fileless_target, sources=self.sources, resources=self.resources)

    def _with_target(self, target: BotSpec) -> Self:
        return replace(self, fileless_target=_fileless(target))

    @classmethod
    def of(cls, target: BotSpec, **settings: Any) -> Self:
        return cls(
            sources=target.sources,
            resources=target.resources,
            settings=settings,
            fileless_target=_fileless(target),
        )

    @classmethod
    def completed(cls, entry: Entry, folder: Path) -> Entry:
        return entry | {"folder": os.path.abspath(entry_folder(entry, folder))}

    @classmethod
    def checked(cls, label: str, entry: Entry) -> Entry:
        entry = super().checked(label, entry)
        target = checks.mapping(f"{label}.{cls.key}", entry[cls.key])
        folder = os.path.abspath(checks.text(f"{label}.folder", entry.get("folder", ".")))
        _kind_of(target).checked(f"{label}.{cls.key}", _placed(target, Path(folder)))
        settings = checks.record(label, without_spelling(cls.settings_in(entry)), SETTINGS)
        others = {key: entry[key] for key in COMMON_KEYS if key in entry}
        if _path_key(target):
            others["folder"] = folder
        return {cls.key: target, **others, "bet_sizes": list(BET_SIZES)} | settings

    @classmethod
    def from_entry(cls, entry: Entry, gather: Gather) -> Self:
        kind = _kind_of(entry[cls.key])
        placed = kind.checked(cls.key, _placed(entry[cls.key], Path(entry.get("folder", ""))))
        return cls.of(replace(kind.from_entry(placed, gather), settings=kind.settings_in(placed)))

    def after_preflight(self, name: str, context: BotContext) -> Self:
        target = self.target.after_preflight(f"{name}'s target", context)
        tried = replace(self._with_target(target), learns=target.learns, lookups=target.lookups)
        tried._acting_rounds(name, context)
        return tried

    def _acting_rounds(self, name: str, context: BotContext) -> frozenset[int]:
        """They count from 0. Raises InputError if it cannot play at this table."""
        if why := why_no_local_response(self.target, context):
            raise InputError(f"{name} cannot play: {why}.")
        count = sum(phase.kind == "bet" for phase in context.game.variant.phases)
        rounds = self.settings.get("rounds", [count - 1, count])
        if max(rounds) > count:
            raise InputError(f"{name} cannot act in round {max(rounds)}: the game has {count}.")
        return frozenset(number - 1 for number in rounds)

    def factory(self, context: BotContext) -> Factory:
        rounds = self._acting_rounds("it", context)
        sizes = [math.inf if size == ALL_IN else size for size in self.settings["bet_sizes"]]
        target = self.target.factory(context)
        return _Responses(target, Holdings(context.game), context.stacks, rounds, sizes)

    def apart(self, is_trusted: bool) -> Self:
        return self._with_target(self.target.apart(is_trusted))

    def take_lookups(self, factory: Factory) -> list[Lookup]:
        assert isinstance(factory, _Responses)
        return self.target.take_lookups(factory.target)

    def unload(self) -> None:
        self.target.unload()

    @property
    def revisions(self) -> dict[str, int]:
        return self.target.revisions | {self.key: REVISION}

    def saved_keys(self, home: str) -> Entry:
        entry: Entry = {self.key: self.target.saved_keys(".") | self.target.settings}
        return entry if self.sources == NO_FILES else entry | {"folder": home}

    @classmethod
    def saved_files(cls, entry: Entry) -> tuple[Path, list[str]]:
        if "folder" not in entry:
            return Path(), []
        target = entry[cls.key] | {"files": entry.get("files", [])}
        return Path(entry["folder"]), _kind_of(target).saved_files(target)[1]
