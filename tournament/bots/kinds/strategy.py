"""A bot that `solve` or `exploit` has made, which the engine plays from its strategy file."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from tournament.bots.spec import BotContext, BotSpec, Entry, Gather
from tournament.bots.strategy_files import SUFFIX, load_strategy
from tournament.errors import InputError


@dataclass(frozen=True, kw_only=True)
class StrategyBot(BotSpec):
    """A native bot with one file, and no settings."""

    key = "strategy_file"
    example = f"strategy_file: PATH{SUFFIX}"
    suffix = SUFFIX
    is_users_own = False

    file: str

    @classmethod
    def completed(cls, entry: Entry, folder: Path) -> Entry:
        # The rest of its folder tells how it was made, and may be gigabytes.
        return {key: value for key, value in entry.items() if key != "files"}

    @classmethod
    def checked(cls, label: str, entry: Entry) -> Entry:
        if settings := cls.settings_in(entry):
            raise InputError(f"{label} has no settings, so it cannot take {next(iter(settings))}.")
        return super().checked(label, entry)

    @classmethod
    def from_entry(cls, entry: Entry, gather: Gather) -> Self:
        path = cls.split(entry[cls.key])[0]
        return cls(sources=gather(path.parent, "", [path.name]), file=path.name)

    def after_preflight(self, name: str, context: BotContext) -> Self:
        bot = load_strategy(self.sources.home / self.file, name, context)
        return replace(self, states_policy=bot.states_policy)

    def factory(self, context: BotContext) -> Any:
        return load_strategy(self.sources.home / self.file, self.file, context)

    @property
    def revisions(self) -> dict[str, int]:
        return {}

    def saved_keys(self, home: str) -> Entry:
        return {self.key: f"{home}/{self.file}"}
