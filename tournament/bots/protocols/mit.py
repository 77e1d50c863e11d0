"""A program written for the engine of MIT Pokerbots, in its plain form: heads-up hold'em."""

import re
import socket
import time
from contextlib import suppress
from pathlib import Path

from engine_ext.bindings.action import Action
from engine_ext.bindings.observation import HandResult, Observation
from engine_ext.bindings.values import OutOfTime
from tournament.bots.protocols.leniency import Lenient
from tournament.bots.protocols.messages import Message
from tournament.bots.protocols.mit_entry import STOCK_HANDS, STOCK_STACK, Skeleton
from tournament.bots.protocols.remote import Program
from tournament.bots.spec import BotContext
from tournament.errors import InputError, quoted
from tournament.games.stakes import shipped_game
from tournament.processes.faults import ProgramFault
from tournament.processes.process import Process, nonsense

GAME_CLOCK_SECONDS = 30.0  # For a match, in the stock engine.
_LEAST_SECONDS = 0.001  # That engine never tells a bot of less, and a bot may divide by it.
_LETTERS = {"fold": "F", "check": "K", "call": "C"}


def _unmet_need(context: BotContext, skeleton: Skeleton) -> str | None:
    """The first thing that the entry needs and this table lacks."""
    stakes, (small, big) = context.game.stakes, skeleton.blinds
    needs = {
        "one game, with stacks that are reset each hand": not (
            context.stacks_carry or context.is_mixed
        ),
        "variant=holdem": context.game.variant == shipped_game("holdem").variant,
        "limit=no_limit": stakes.limit == "no_limit",
        "seats=2": len(context.stacks) == 2,
        "ante=0": not stakes.ante,
        "check_raise=true": stakes.check_raise,
        "show_all=true, since its protocol has no mucking": stakes.show_all,
        f"'blinds=[{small},{big}]', as its skeleton has it": stakes.blinds == skeleton.blinds,
        f"stack={skeleton.stack}, as its skeleton has it": set(context.stacks) == {skeleton.stack},
        "a stack above the big blind": skeleton.stack > big,
    }
    return next((need for need, is_met in needs.items() if not is_met), None)


def clauses_of(seen: Observation | HandResult) -> list[str]:
    """All that the protocol says of the hand so far, apart from the clock."""
    clauses = [f"P{int(seen.seat != seen.button)}", f"H{','.join(seen.hole)}"]
    board: list[str] = []
    street: list[str] = []  # Its actions so far.
    for event in seen.history:
        if event.kind in _LETTERS:
            street.append(_LETTERS[event.kind])
        elif event.kind in ("bet", "raise"):
            street.append(f"R{event.amount}")
        elif event.kind == "protected":  # A late bot stays in, which the protocol has no word for.
            faces_bet = street[-1][0] == "R" if street else not board
            street.append("C" if faces_bet else "K")
        elif event.kind == "board":
            board += event.cards
            clauses += [*_completed(street), f"B{','.join(board)}"]
            street = []
    if not isinstance(seen, HandResult):
        return clauses + street
    clauses += _completed(street) if len(seen.live) == 2 else street
    if shown := seen.shown.get(1 - seen.seat):
        clauses.append(f"O{','.join(shown)}")
    return [*clauses, f"D{seen.payouts[seen.seat]}"]


def _completed(street: list[str]) -> list[str]:
    """In the protocol's rules both players act on every street, and check once they are all in."""
    return street + ["K"] * (2 - len(street))


def _legal_action(reply: str, obs: Observation) -> Action | None:
    if reply[0] == "K":
        return None if obs.to_call else Action.call()
    if reply[0] in "FC":  # With nothing to call, either comes to a check.
        return Action.fold() if reply[0] == "F" else Action.call()
    total = int(reply[1:]) if re.fullmatch("R[0-9]{1,18}", reply) else 0
    is_legal = obs.can_raise and obs.min_raise_to <= total <= obs.max_raise_to
    return Action.raise_to(total) if is_legal else None


class MitProgram(Lenient, Program):
    """A program that connects to a port of ours, and is sent what is new since its last line."""

    @classmethod
    def table_defaults(cls) -> Message:
        return {"stack": STOCK_STACK, "match_length": STOCK_HANDS, "show_all": True}

    @classmethod
    def table_votes(cls, folder: Path) -> Message:
        skeleton = Skeleton.of(folder)
        return {} if skeleton.twist else {"stack": skeleton.stack, "match_length": skeleton.hands}

    @classmethod
    def check(cls, name: str, folder: Path, context: BotContext, settings: Message) -> None:
        skeleton, bot = Skeleton.of(folder), f"the bot {name} is an MIT Pokerbots entry"
        if skeleton.twist:
            raise InputError(
                f"{bot} for the game with {skeleton.twist}. Only one for plain hold'em can play."
            )
        if need := _unmet_need(context, skeleton):
            raise InputError(f"{bot}, which needs {need}.")
        if settings:
            key = f"bots.{name}.{next(iter(settings))}"
            raise InputError(f"{key}: an MIT Pokerbots entry has no settings.")

    def _start(self, folder: Path, context: BotContext) -> None:
        with socket.create_server(("127.0.0.1", 0)) as server:
            command = [*self._command, str(server.getsockname()[1])]
            self._process = Process.start(command, folder, context.groups)
            with self._process.turn(context.clock.load_seconds):
                self._process.accept(server)
        self._seconds_left = context.clock.bank or GAME_CLOCK_SECONDS
        self._told = 0  # How many of this hand's clauses it has had.

    def _ask(self, seen: Observation | HandResult) -> str:
        clauses, began = clauses_of(seen), time.monotonic()
        # A bank outlasts a restart, and so may have less left.
        clock = f"T{max(min(self._seconds_left, seen.time_left), _LEAST_SECONDS):.3f}"
        with self._process.turn(self._clock.seconds):
            self._process.send(f"{' '.join([clock, *clauses[self._told :]])}\n".encode())
            line = self._process.read_line().strip()
            if not line.startswith((b"F", b"C", b"K", b"R")):
                raise nonsense("its answer must be F, C, K, or R and an amount, not", line)
            self._process.check_silent()
        self._told = len(clauses)
        self._seconds_left -= time.monotonic() - began
        return line.decode(errors="replace")

    def act(self, obs: Observation) -> Action:
        reply = self._ask(obs)
        if (action := _legal_action(reply, obs)) is not None:
            return action
        # Its own engine plays on so, and entries rely on it, as by checking to mean check or fold.
        return self._in_place_of(quoted(reply[:40]), obs)

    def hand_ended(self, result: HandResult) -> None:
        self._ask(result)
        self._told = 0

    def __del__(self) -> None:
        if hasattr(self, "_process") and not self._process.has_ended:
            # A skeleton fails if its input just ends.
            with suppress(ProgramFault, OutOfTime), self._process.turn(0):
                self._process.send(b"Q\n")
        super().__del__()
