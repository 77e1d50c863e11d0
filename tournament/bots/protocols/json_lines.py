"""A program that speaks JSON lines on its standard input and output."""

from pathlib import Path
from typing import Any

from engine_ext.bindings.action import Action
from engine_ext.bindings.lobby import Lobby
from engine_ext.bindings.observation import HandResult, Observation
from engine_ext.bindings.policy import Stated, checked_policy
from engine_ext.bindings.values import BETTING_DECISIONS
from tournament.bots.outages import Unavailable
from tournament.bots.protocols.messages import (
    Message,
    action_in,
    fields_of,
    line_of,
    message_in,
    policy_in,
)
from tournament.bots.protocols.remote import Program
from tournament.bots.spec import BotContext
from tournament.processes.process import Process, nonsense

VERSION = 1
_WISHES = {"result": ["hand_ended"], "lobby": ["choose_seat", "choose_buy_in"]}


class JsonProgram(Program):
    """A program that is sent one JSON object on a line, and answers with one."""

    def _start(self, folder: Path, context: BotContext) -> None:
        self._process = Process.start(self._command, folder, context.groups, talks=True)
        with self._process.turn(self._clock.load_seconds):
            seed = self._rng.getrandbits(32)
            start = {"protocol": VERSION, "seed": seed, "settings": self._settings}
            reply = self._ask({"type": "start"} | start)
            wants = reply.get("wants", [])
            is_known = isinstance(wants, list) and all(wish in list(_WISHES) for wish in wants)
            if reply.get("ready") is not True or not is_known:
                raise nonsense('it must answer start with {"ready": true}, not', line_of(reply))
        self.states_policy = reply.get("states_policy") is True
        self._keep_only([method for wish in wants for method in _WISHES[wish]])

    def _ask(self, message: Message) -> Message:
        self._process.send(line_of(message))
        reply = message_in(self._process.read_line())
        self._process.check_silent()
        return reply

    def _answer(self, obs: Observation) -> Action | dict[Action, Any]:
        with self._process.turn(self._clock.seconds):
            question = {"type": "decision", "random": self._rng.random()} | fields_of(obs)
            if "unavailable" not in (reply := self._ask(question)):
                if "policy" not in reply or obs.decision not in BETTING_DECISIONS:
                    return action_in(reply, obs)
                if self.states_policy:
                    return policy_in(reply, obs)
                if "action" not in reply:
                    need = 'it must add "states_policy": true to its answer to start, since it sent'
                    raise nonsense(need, line_of(reply))
                return action_in(reply, obs)
        raise Unavailable(str(reply["unavailable"]))

    def act(self, obs: Observation) -> Action | Stated:
        answer = self._answer(obs)
        return answer if isinstance(answer, Action) else Stated(answer, obs)

    _decide = act

    def _stated_policy(self, obs: Observation) -> dict[Action, float]:
        answer = self._answer(obs)
        return checked_policy({answer: 1.0} if isinstance(answer, Action) else answer, obs)

    def hand_ended(self, result: HandResult) -> None:
        with self._process.turn(self._clock.seconds):
            self._process.send(line_of({"type": "result"} | fields_of(result)))

    def choose_seat(self, lobby: Lobby) -> Any:
        with self._process.turn(self._clock.seconds):
            return self._ask({"type": "lobby"} | lobby._asdict()).get("answer")

    choose_buy_in = choose_seat
