"""The built-in bots, which the engine plays itself."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from engine_ext.bots.builtin import REVISIONS
from engine_ext.bots.native_bot import NativeBot
from tournament.bots.settings import advising_a_grid
from tournament.bots.spec import BotContext, BotSpec, Entry, Gather
from tournament.bots.strategy_files import FILE_NAME, check_table, load_strategy
from tournament.config import checks
from tournament.config.as_typed import text_of, without_spelling
from tournament.config.checks import Check, number, whole
from tournament.config.shipped import CONFIGS, read_shipped, shipped

_CHECKS: dict[str, Check] = {
    "builtin": checks.text,
    "play": number(0, 1),
    "aggression": number(0, 1),
    "value": number(0, 1),
    "caution": number(0, 10),
    "bluff": number(0, 1),
    "bet_size": number(0, 100),
    "samples": whole(1, 100_000),
}

_SOLVER = "solver"  # It plays from a strategy file, and at one table alone.
_SOLVER_FILE = CONFIGS / _SOLVER / FILE_NAME
_loaded: dict[str, NativeBot] = {}


def _solver(context: BotContext) -> NativeBot:
    """One serves a process's every run, since it takes half a second to load."""
    check_table(_SOLVER_FILE, _SOLVER, context)
    if _SOLVER not in _loaded:
        _loaded[_SOLVER] = load_strategy(_SOLVER_FILE, _SOLVER, context)
    return _loaded[_SOLVER]


def _defaults(entry: Entry) -> Entry:
    name = checks.one_of(shipped("bots"))("built-in bot", text_of(entry["builtin"]))
    return read_shipped(shipped("bots")[name])


@dataclass(frozen=True, kw_only=True)
class BuiltinBot(BotSpec):
    """One of the engine's own strategies. Its file in configs/bots has its default settings."""

    key = "builtin"
    example = "builtin: NAME"
    reserved_keys = ("builtin",)
    is_users_own = False

    strategy: str

    @classmethod
    def named_entries(cls) -> dict[str, Entry]:
        return {name: read_shipped(path) for name, path in shipped("bots").items()}

    @classmethod
    def default_entries(cls) -> dict[str, Entry]:
        return {name: entry for name, entry in cls.named_entries().items() if name != _SOLVER}

    @classmethod
    def completed(cls, entry: Entry, folder: Path) -> Entry:
        return _defaults(entry) | entry

    @classmethod
    def checked(cls, label: str, entry: Entry) -> Entry:
        entry = without_spelling(entry)
        defaults = _defaults(entry)
        allowed = {setting: advising_a_grid(_CHECKS[setting]) for setting in defaults}
        return defaults | checks.record(label, entry, allowed) | {"builtin": defaults["builtin"]}

    @classmethod
    def from_entry(cls, entry: Entry, gather: Gather) -> Self:
        return cls(strategy=entry["builtin"])

    @property
    def revisions(self) -> dict[str, int]:
        sampler = super().revisions if self.strategy == "equity" else {}
        return {self.strategy: REVISIONS[self.strategy]} | sampler

    def saved_keys(self, home: str) -> Entry:
        return {self.key: self.strategy}

    def after_preflight(self, name: str, context: BotContext) -> Self:
        return replace(self, states_policy=self.factory(context).states_policy)

    def factory(self, context: BotContext) -> Any:
        if self.strategy == _SOLVER:
            return _solver(context)
        return NativeBot(self.strategy, self.settings, context.stacks_carry)
