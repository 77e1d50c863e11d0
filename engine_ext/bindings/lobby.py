"""What a bot is asked between the hands of a ring game."""

from numbers import Integral
from typing import Any, NamedTuple

from engine_ext.bindings.values import IllegalAction, WrongType

SEAT_CHOICES = ("wait", "post", "sit_out", "leave")


class Lobby(NamedTuple):
    """A ring game between two hands, as one player sees it."""

    decision: str  # `seat` or `buy_in`.
    default: Any  # What happens if the bot answers None.
    hand: int  # The next one, from 0 in each match.
    chair: int
    stacks: tuple[int, ...]  # By chair. An empty one has 0.
    last_big_blind: int  # A chair.
    owes: int  # To be dealt in before the big blind comes round.
    won: int  # Since this player sat down.
    min_buy_in: int
    max_buy_in: int

    def describe(self) -> str:
        """The table and the legal answers, as plain text for a prompt."""
        stacks = ", ".join(f"chair {chair}: {stack}" for chair, stack in enumerate(self.stacks))
        lines = [
            f"This is a cash game of poker, before hand {self.hand + 1}.",
            f"You have chair {self.chair}, and your net result so far is {self.won:+}.",
            f"Chips, with 0 for an empty chair: {stacks}.",
            f"The last big blind was chair {self.last_big_blind}.",
            "Legal answers:",
        ]
        if self.decision == "buy_in":
            lines.append(f"- N (buys in for N chips, from {self.min_buy_in} to {self.max_buy_in})")
            lines.append("- 0 (leaves the table)")
        else:
            lines.append(f"- post (plays this hand, and costs {self.owes} in blinds that you owe)")
            lines.append("- wait (plays too, but waits for the big blind if you owe any)")
            lines += ["- sit_out (misses this hand)", "- leave (cashes out)"]
        return "\n".join(lines)


def checked_answer(lobby: Lobby, answer: object) -> Any:
    """Raises IllegalAction."""
    if answer is None:
        return lobby.default
    if lobby.decision == "seat":
        if isinstance(answer, str) and answer in SEAT_CHOICES:
            return SEAT_CHOICES[SEAT_CHOICES.index(answer)]
        is_of_type, wanted = isinstance(answer, str), ", ".join(map(repr, SEAT_CHOICES))
    else:
        chips = int(answer) if isinstance(answer, Integral) else -1
        is_of_type = isinstance(answer, Integral) and not isinstance(answer, bool)
        if is_of_type and (not chips or lobby.min_buy_in <= chips <= lobby.max_buy_in):
            return chips
        wanted = f"whole chips from {lobby.min_buy_in} to {lobby.max_buy_in}, 0 to leave,"
    error = IllegalAction if is_of_type else WrongType
    raise error(f"choose_{lobby.decision} cannot return {answer!r:.60}. Give {wanted} or None.")
