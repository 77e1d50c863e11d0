"""The entry that stands for a person in the saved config of `tournament play`."""

from dataclasses import dataclass
from typing import Self

from tournament.bots.spec import BotContext, BotSpec, Entry, Factory, Gather
from tournament.errors import InputError


@dataclass(frozen=True, kw_only=True)
class PersonSpec(BotSpec):
    """Only that command enters it, once the config is checked. No other can ask it for a move."""

    key = "person_at_terminal"
    example = ""
    has_own_process = True  # Nothing of it is run beside the deck.

    @classmethod
    def checked(cls, label: str, entry: Entry) -> Entry:
        raise InputError(
            f"{label} is a person, whose hands cannot be played again. To play new ones: "
            "tournament play BOT"
        )

    @classmethod
    def from_entry(cls, entry: Entry, gather: Gather) -> Self:
        return cls()

    def factory(self, context: BotContext) -> Factory:
        raise TypeError("only `tournament play` seats a person")

    def saved_keys(self, home: str) -> Entry:
        return {self.key: True}
