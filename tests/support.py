"""What several test files share."""

import textwrap
from pathlib import Path

from tournament import Action
from tournament.config.schema import SECTIONS, RunConfig, checks_of

ROOT = Path(__file__).parent.parent
DECK = [rank + suit for rank in "23456789TJQKA" for suit in "cdhs"]
LIMITS = ["fixed", "spread", "pot", "no_limit"]
# The seats that each game takes.
GAMES = {
    **dict.fromkeys(["holdem", "omaha", "omaha_hilo", "short_deck"], range(2, 11)),
    **dict.fromkeys(["stud7", "stud7_hilo", "razz", "badugi"], range(2, 9)),
    **dict.fromkeys(["baseball", "baseball_hilo", "chameleon", "deuce_triple"], range(2, 7)),
    **dict.fromkeys(["rollover", "craps", "deuce_single"], range(2, 8)),
    **dict.fromkeys(["draw5", "draw5_7a"], range(2, 6)),
    "stud5": range(2, 10),
    "chinese": range(2, 5),
}
BETTING_GAMES = [game for game in GAMES if game != "chinese"]


def act(hand, moves):
    """Apply moves such as "c 6 f": call or check, raise to 6, fold."""
    for move in moves.split():
        named = {"c": Action.call(), "f": Action.fold()}
        hand.apply(named.get(move) or Action.raise_to(int(move)))
    return hand


def check_down(hand):
    while not hand.is_over:
        hand.apply(Action.call() if hand.decision == "bet" else hand.view().default_action())
    return hand


def raise_range(hand):
    legal = hand.legal_actions()
    return (legal.min_raise_to, legal.max_raise_to) if legal.can_raise else None


def seats_that(hand, kind):
    return [event.seat for event in hand.history if event.kind == kind]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
    return path


def write_bot(path, act="return Action.call()", head="", members=""):
    """A bot's file. With no `head` or `members`, the body of `act` starts on line 6."""
    body = textwrap.indent(textwrap.dedent(act).strip(), " " * 8)
    members = textwrap.indent(textwrap.dedent(members).strip(), " " * 4)
    lines = ["from tournament import Action, Bot", textwrap.dedent(head).strip()]
    lines += ["class Mine(Bot):", members, "    def act(self, obs):", body, ""]
    return write(path, "\n".join(lines))


def by_bot(run, column):
    return dict(run.standings.select("bot", column).iter_rows())


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def all_keys():
    """Every key that holds a single value. A section's `name` is set as the section."""
    inner = [f"{name}.{key}" for name, schema in SECTIONS.items() for key in checks_of(schema)]
    return [*checks_of(RunConfig), "field", *(key for key in inner if not key.endswith(".name"))]
