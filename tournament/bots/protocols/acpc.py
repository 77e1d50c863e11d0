"""A program that speaks version 2.0.0 of the ACPC protocol, to which we are the dealer."""

import re
import socket
from collections.abc import Sequence
from pathlib import Path

from engine_ext.bindings.action import Action
from engine_ext.bindings.observation import HandResult, Observation
from tournament.bots.protocols.messages import Message
from tournament.bots.protocols.remote import Program
from tournament.bots.spec import BotContext
from tournament.errors import InputError
from tournament.games.stakes import shipped_game
from tournament.processes.process import Process, nonsense

GAME_FILE = "tournament.game"
MAX_IDLE_LINES = 1000  # Comments and stale replies, before one that counts.
_ACTIONS = ("fold", "check", "call", "bet", "raise")
_DEFAULT_STACKS = 4  # The competition's reader refuses more players than this with no `stack`.
_MOST_CHIPS = 2**31 - 1  # What that reader can hold, and takes for no limit on a stack.
_HOST = "127.0.0.1"


def _unmet_need(context: BotContext) -> str | None:
    """The first thing that the protocol needs and this table lacks."""
    stakes, stack = context.game.stakes, context.stacks[0]
    most = (1 + (stakes.max_raises or 0)) * 2 * (stakes.small_bet + stakes.big_bet)
    needs = {
        "one game, with stacks that are reset each hand": not (
            context.stacks_carry or context.is_mixed
        ),
        "variant=holdem": context.game.variant == shipped_game("holdem").variant,
        "limit=fixed or no_limit": stakes.limit in ("fixed", "no_limit"),
        "two blinds, and no ante": len(stakes.blinds) == 2 and not stakes.ante,
        "check_raise=true": stakes.check_raise,
        "equal stacks, above the big blind": set(context.stacks) == {stack}
        and stack > stakes.small_bet,
        f"a stack above {most}, since its fixed limit has no all-in": (
            stakes.limit != "fixed" or stack > most
        ),
    }
    return next((need for need, is_met in needs.items() if not is_met), None)


def game_definition(context: BotContext) -> str:
    """The text of a game file, as the protocol's own programs read it."""
    stakes, seats = context.game.stakes, len(context.stacks)
    blinds = stakes.blinds[::-1] if seats == 2 else (*stakes.blinds, *[0] * (seats - 2))
    keys: dict[str, Sequence[int]] = {"numPlayers": [seats], "numRounds": [4], "blind": blinds}
    if stakes.limit == "fixed":
        raises = stakes.max_raises or 0
        keys["raiseSize"] = [stakes.small_bet] * 2 + [stakes.big_bet] * 2
        keys["maxRaises"] = [raises] + [raises + 1] * 3
        if seats > _DEFAULT_STACKS:
            keys["stack"] = [min(stack, _MOST_CHIPS) for stack in context.stacks]
    else:
        keys["stack"] = context.stacks
    keys |= {"firstPlayer": [min(seats, 3), 1, 1, 1], "numSuits": [4], "numRanks": [13]}
    keys |= {"numHoleCards": [2], "numBoardCards": [0, 3, 1, 1]}
    lines = [f"{key} = {' '.join(map(str, values))}" for key, values in keys.items()]
    limit = "limit" if stakes.limit == "fixed" else "nolimit"
    return "\n".join(["GAMEDEF", limit, *lines, "END GAMEDEF", ""])


def match_states(seen: Observation | HandResult, number: int) -> tuple[list[str], int]:
    """The states at the hand's start and after each action, and the earlier rounds' total bet."""
    by_position = [(seen.button + 1 + place) % seen.seats for place in range(seen.seats)]
    head = f"MATCHSTATE:{by_position.index(seen.seat)}:{number}:"
    holes = ["".join(seen.hole) if seat == seen.seat else "" for seat in by_position]
    states, betting, board, base, high = [], "", "", 0, seen.small_bet

    def state() -> str:
        return f"{head}{betting}:{'|'.join(holes)}{board}"

    for event in seen.history:
        if event.kind in ("fold", "check", "call"):
            states.append(state())
            betting += event.kind[0]
        elif event.kind in ("bet", "raise"):
            states.append(state())
            high = event.amount
            betting += "r" if seen.limit == "fixed" else f"r{base + high}"
        elif event.kind == "board":
            betting, board = betting + "/", f"{board}/{''.join(event.cards)}"
            base, high = base + high, 0
        elif event.kind == "show" and event.seat is not None:
            holes[by_position.index(event.seat)] = "".join(event.cards)
    return [*states, state()], base


class AcpcProgram(Program):
    """A program that connects to a port of ours, and is sent the state after every action."""

    @classmethod
    def table_defaults(cls) -> Message:
        return {"acpc_rules": True}

    @classmethod
    def check(cls, name: str, folder: Path, context: BotContext, settings: Message) -> None:
        if need := _unmet_need(context):
            raise InputError(f"the bot {name} speaks the ACPC protocol, which needs {need}.")
        if settings:
            key = f"bots.{name}.{next(iter(settings))}"
            raise InputError(f"{key}: the ACPC protocol has no settings. Put it in command.")

    @classmethod
    def add_files(cls, folder: Path, context: BotContext) -> None:
        if not (folder / GAME_FILE).exists():
            (folder / GAME_FILE).write_text(game_definition(context))

    def _start(self, folder: Path, context: BotContext) -> None:
        with socket.create_server((_HOST, 0)) as server:
            port = str(server.getsockname()[1])
            self._process = process = Process.start(
                [*self._command, _HOST, port], folder, context.groups
            )
            with process.turn(context.clock.load_seconds):
                process.accept(server)
                if not (line := process.read_line()).startswith(b"VERSION:"):
                    raise nonsense("it must start with VERSION:2.0.0, not", line)
        self._is_lenient = context.game.stakes.is_acpc
        self._hand = self._told = 0

    def _catch_up(self, seen: Observation | HandResult) -> tuple[str, int]:
        states, base = match_states(seen, self._hand)
        if not self._told:  # Started in mid-hand, it must not be asked again for earlier turns.
            turns = [e.seat for e in seen.history if e.kind in _ACTIONS]
            self._told = max(
                (n + 1 for n, seat in enumerate(turns) if seat == seen.seat), default=0
            )
        self._process.send("".join(f"{state}\r\n" for state in states[self._told :]).encode())
        self._told = len(states)
        return states[-1], base

    def _reply_to(self, state: str) -> str:
        for _ in range(MAX_IDLE_LINES):
            line = self._process.read_line()
            if line.startswith(f"{state}:".encode()):
                return line[len(state) + 1 :].decode(errors="replace")
            if line and not line.startswith((b"#", b";", b"MATCHSTATE:")):
                raise nonsense("it must send the state and an action, but sent", line)
        raise nonsense(f"it sent {MAX_IDLE_LINES:,} lines and no action, the last of them", line)

    def act(self, obs: Observation) -> Action:
        with self._process.turn(self._clock.seconds):
            state, base = self._catch_up(obs)
            reply = self._reply_to(state)
            letter, size = reply[:1].lower(), re.findall("^[0-9]*", reply[1:19])[0]
            is_raise = letter in ("r", "b") and bool(size or obs.limit == "fixed")
            if not (is_raise or letter in ("f", "c", "k") or self._is_lenient):
                raise nonsense("its action must be f, c or r, not", reply.encode())
        if not is_raise or (self._is_lenient and not obs.can_raise):
            return Action.fold() if letter == "f" else Action.call()
        total = obs.min_raise_to if obs.limit == "fixed" else int(size) - base
        if self._is_lenient:
            total = min(max(total, obs.min_raise_to), obs.max_raise_to)
        return Action.raise_to(total)

    def hand_ended(self, result: HandResult) -> None:
        with self._process.turn(self._clock.seconds):
            self._catch_up(result)
        self._hand, self._told = self._hand + 1, 0
