"""A program that speaks version 2.0.0 of the ACPC protocol, to which we are the dealer."""

import re
import socket
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from engine_ext.bindings.action import Action
from engine_ext.bindings.observation import HandResult, Observation
from engine_ext.bindings.program_text import AcpcWriter
from engine_ext.bindings.values import OutOfTime
from tournament.bots.protocols.messages import Message
from tournament.bots.protocols.remote import Program
from tournament.bots.spec import BotContext
from tournament.errors import InputError
from tournament.games.stakes import shipped_game
from tournament.processes.faults import ProgramFault
from tournament.processes.process import GRACE_SECONDS, Process, nonsense

GAME_FILE = "tournament.game"
MAX_IDLE_LINES = 1000  # Comments and stale replies, before one that counts.
_MOST_HELD = 4096  # Bytes of the states of finished hands, which wait to go with the next question.
_DEFAULT_STACKS = 4  # The competition's reader refuses more players than this with no `stack`.
_MOST_CHIPS = 2**31 - 1  # What that reader can hold, and takes for no limit on a stack.
_HOST = "127.0.0.1"
_PLAIN = {b"f": Action.fold(), b"c": Action.call(), b"k": Action.call()}
_RAISE = re.compile(rb"[rRbB]([0-9]{0,18})")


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
        self._states = AcpcWriter()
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

    def _reply_after(self, line: bytes) -> bytes:
        """Pass over this line, which is no reply to the state, and any more like it."""
        for _ in range(MAX_IDLE_LINES - 1):
            if line and not line.startswith((b"#", b";", b"MATCHSTATE:")):
                raise nonsense("it must send the state and an action, but sent", line)
            line = self._process.read_line()
            if (reply := self._states.action_in(line)) is not None:
                return reply
        raise nonsense(f"it sent {MAX_IDLE_LINES:,} lines and no action, the last of them", line)

    def act(self, obs: Observation) -> Action:
        line = self._process.ask(self._states.decision(obs), self._clock.seconds)
        try:
            if (reply := self._states.action_in(line)) is None:
                reply = self._reply_after(line)
            return _PLAIN.get(reply) or self._action_for(reply, obs)
        except (ProgramFault, OutOfTime):
            self._process.end(0)
            raise

    def _action_for(self, reply: bytes, obs: Observation) -> Action:
        raising, is_fixed = _RAISE.match(reply), obs.limit == "fixed"
        if not raising or not (raising[1] or is_fixed):
            if (action := _PLAIN.get(reply[:1].lower())) is None and not self._is_lenient:
                raise nonsense("its action must be f, c or r, not", reply)
            return action or Action.call()
        if self._is_lenient and not obs.can_raise:
            return Action.call()
        total = obs.min_raise_to if is_fixed else int(raising[1]) - self._states.base
        if self._is_lenient:
            total = min(max(total, obs.min_raise_to), obs.max_raise_to)
        return Action.raise_to(total)

    def hand_ended(self, result: HandResult) -> None:
        # The last states wait, since a write of their own would cost half as much as a decision.
        if self._states.end_hand(result) > _MOST_HELD:
            self._process.tell(self._states.take_held(), self._clock.seconds)

    def __del__(self) -> None:
        if hasattr(self, "_process") and not self._process.has_ended:
            with suppress(ProgramFault, OutOfTime):
                self._process.tell(self._states.take_held(), GRACE_SECONDS)
        super().__del__()
