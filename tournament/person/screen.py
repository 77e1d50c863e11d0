"""What the person reads and types. It tells only what the person's own seat can see."""

import io
import re
import sys
from contextlib import redirect_stderr, redirect_stdout, suppress
from importlib import import_module

from engine_ext.bindings import view_text
from engine_ext.bindings.action import Action
from engine_ext.bindings.observation import HandResult, Observation, SeatView
from engine_ext.bindings.view_codec import game_of
from engine_ext.cards.notation import RANKS
from tournament.errors import harmless
from tournament.person.answers import HELP, Slip, read_answer
from tournament.records.words import counted
from tournament.report.story import Row, steps

_LONGEST_LINE = 1000


class Quit(BaseException):
    """The person has left the table."""


class Screen:
    """Tells each hand as it goes, and asks until it has a legal answer."""

    def __init__(self, person: str) -> None:
        # While bots play, sys.stdout and sys.stderr lead to their logs.
        self._out, self._errors, self._person = sys.stdout, sys.stderr, person
        self._is_terminal = bool(sys.stdin) and sys.stdin.isatty()
        if isinstance(sys.stdin, io.TextIOWrapper):
            sys.stdin.reconfigure(errors="replace")
        if self._is_terminal:
            with suppress(ImportError):
                import_module("readline")  # It gives `input` the arrow keys and a history.
        self._by_chair: list[str] = []
        self._hand, self._told = -1, 0  # The hand in play, and how many of its events are told.
        self._hands = self._won = 0

    def say(self, *lines: str) -> None:
        print(harmless("\n".join(lines)), file=self._out, flush=True)

    def start_match(self, names_by_chair: list[str], is_first: bool) -> None:
        self._by_chair = ["you" if name == self._person else name for name in names_by_chair]
        if not is_first:
            self.say("", "A new match begins: the bots start afresh, and seats may change.")

    def _names(self, view: SeatView) -> list[str]:
        return [self._by_chair[player % len(self._by_chair)] for player in view.players]

    def _catch_up(self, number: int, view: SeatView, shows: dict[int, str]) -> None:
        """Tell what has happened since the last time."""
        game, names = game_of(view), self._names(view)
        if number != self._hand:
            self._hand, self._told = number, 0
            role = "button" if game.stakes.blinds else "dealer"
            self.say("", f"--- Hand {number}: {view.variant}, {role} {names[view.button]} ---")
        for event in view.history[self._told :]:
            is_shown = event.kind == "show" and event.seat in shows
            told = shows[event.seat or 0] if is_shown else view_text.told(event, view, game, names)
            self.say(f"  {told}")
        self._told = len(view.history)

    def _situation(self, obs: Observation) -> list[str]:
        game, names = game_of(obs), self._names(obs)
        bets = obs.bets if obs.decision in ("bet", "bring_in") else ()
        lines = [
            f"{names[seat]}: {view_text.seat_facts(obs, game, seat, bets)}."
            for seat in obs.live
            if game.stakes.small_bet
        ]
        lines += view_text.card_lines(obs)
        if obs.decision == "arrange":
            ranked = sorted(obs.hole, key=lambda card: -RANKS.index(card[0]))
            usual = obs.default_action().cards
            rows = " / ".join(" ".join(row) for row in (usual[:3], usual[3:8], usual[8:]))
            lines += [f"By rank: {' '.join(ranked)}.", f"`auto` sets {rows}."]
        return [*lines, view_text.pot_line(obs)] if game.stakes.small_bet else lines

    def _read(self) -> str:
        """Raises Quit at the end of the input."""
        try:
            with redirect_stdout(self._out), redirect_stderr(self._errors):
                line = (input("> ") if sys.stdin else "q")[:_LONGEST_LINE]
        except EOFError:
            self.say("")
            raise Quit from None
        if not self._is_terminal:  # Nothing else echoes it.
            self.say(line)
        return " ".join(line.lower().split())

    def decide(self, number: int, obs: Observation) -> Action:
        """Raises Quit."""
        self._catch_up(number, obs, {})
        question = [*view_text.question_lines(obs, game_of(obs))]
        self.say("", *self._situation(obs), *question)
        while (line := self._read()) not in ("q", "quit", "exit"):
            if line in ("?", "h", "help"):
                self.say(HELP, *question)
            elif line in ("table", "rules"):
                seats = (f"Seat {seat} is {name}." for seat, name in enumerate(self._names(obs)))
                self.say(" ".join(seats), obs.describe())
            elif not line:
                self.say(*question)
            else:
                try:
                    return read_answer(line, obs)
                except Slip as slip:
                    self.say(f"{slip} Type ? for help.", *question)
        raise Quit

    def end_hand(self, hand: Row, result: HandResult) -> None:
        """Of `hand`, as it was recorded, only the showdown is used, which names the hands."""
        shows = {
            step.event["seat"]: re.sub(r"^you (show|set)s\b", r"you \1", step.text)
            for step in steps(game_of(result), hand | {"bots": self._names(result)})
            if step.event["kind"] == "show"
        }
        was_asked = hand["hand"] == self._hand
        self._catch_up(hand["hand"], result, shows)
        if not was_asked:
            self.say(*view_text.card_lines(result))
        won = result.payouts[result.seat]
        self._hands, self._won = self._hands + 1, self._won + won
        self.say(f"Your result: {won:+,}. After {counted(self._hands, 'hand')}: {self._won:+,}.")
