"""The built-in bots, which the engine plays itself."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from engine_ext.bots.builtin import REVISIONS
from engine_ext.bots.native_bot import NativeBot
from tournament.bots.spec import BotContext, BotSpec, Entry, Gather
from tournament.config import checks
from tournament.config.as_typed import text_of, without_spelling
from tournament.config.checks import Check, number, whole
from tournament.config.shipped import read_shipped, shipped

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
    def completed(cls, entry: Entry, folder: Path) -> Entry:
        return _defaults(entry) | entry

    @classmethod
    def checked(cls, label: str, entry: Entry) -> Entry:
        entry = without_spelling(entry)
        defaults = _defaults(entry)
        allowed = {setting: _CHECKS[setting] for setting in defaults}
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
        return NativeBot(self.strategy, self.settings, context.stacks_carry)
