"""A program that speaks JSON lines on its standard input and output."""

import json
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from engine_ext.bindings.action import Action
from engine_ext.bindings.lobby import Lobby
from engine_ext.bindings.observation import HandResult, Observation
from engine_ext.bindings.policy import Stated, checked_policy
from engine_ext.bindings.program_text import FIELD_NAMES, JsonWriter
from engine_ext.bindings.rng import Rng
from engine_ext.bindings.values import BETTING_DECISIONS
from tournament.bots.outages import Unavailable
from tournament.bots.protocols.messages import Message, action_in, line_of, message_in, policy_in
from tournament.bots.protocols.remote import Program
from tournament.bots.spec import BotContext
from tournament.processes.faults import ProgramFault
from tournament.processes.process import MAX_LINE, Process, nonsense

VERSION = 1
MAX_TABLES = 1000
_WISHES = {"result": ["hand_ended"], "lobby": ["choose_seat", "choose_buy_in"]}
_REQUESTS = "fields", "only_new", "tables"
_ALWAYS_SENT = "type", "table", "random"
_MOST_KNOWN, _LONGEST_KNOWN = 1000, 100  # Of the lines whose actions are remembered.
_CALL, _FOLD = {"action": "call"}, {"action": "fold"}


def _check_ready(reply: Message) -> None:
    """Other keys are passed over, unless one is a request that is misspelt."""
    if reply.get("ready") is not True:
        raise nonsense('it must answer start with {"ready": true}, not', line_of(reply))
    for key in sorted(reply.keys() - _REQUESTS):
        for meant in get_close_matches(key[:100].lower(), _REQUESTS, n=1, cutoff=0.85):
            if meant not in reply:
                raise nonsense(f'the key is spelt "{meant}", but it sent', line_of(reply))


def _wanted_methods(reply: Message) -> list[str]:
    wants = reply.get("wants", [])
    if not isinstance(wants, list) or not all(wish in list(_WISHES) for wish in wants):
        need = '"wants" must be a list with "result" or "lobby", but it sent'
        raise nonsense(need, line_of(reply))
    return [method for wish in wants for method in _WISHES[wish]]


def _only_new_in(reply: Message) -> bool:
    if not isinstance(only_new := reply.get("only_new", False), bool):
        raise nonsense('"only_new" must be true or false, but it sent', line_of(reply))
    return only_new


def _tables_in(reply: Message) -> int:
    """0 if it does not ask for many."""
    tables: int = reply.get("tables", 0)
    if "tables" in reply and not (type(tables) is int and 1 <= tables <= MAX_TABLES):
        need = f'"tables" must be a whole number from 1 to {MAX_TABLES:,}, but it sent'
        raise nonsense(need, line_of(reply))
    return tables


def _fields_in(reply: Message) -> list[str]:
    fields = reply.get("fields", FIELD_NAMES)
    if not isinstance(fields, list):
        raise nonsense('"fields" must be a list of names, but it sent', line_of(reply))
    if "new_events" in fields or "known_events" in fields:
        need = 'for the new events, "fields" must name "history", but it sent'
        raise nonsense(need, line_of(reply))
    if unknown := [name for name in fields if name not in [*FIELD_NAMES, *_ALWAYS_SENT]]:
        raise nonsense(
            'no decision or result has these of its "fields"', json.dumps(unknown).encode()
        )
    return fields


class JsonProgram(Program):
    """A program that is sent one JSON object on a line, and answers with one."""

    def _start(self, folder: Path, context: BotContext) -> None:
        self._process = Process.start(self._command, folder, context.groups, talks=True)
        with self._process.turn(self._clock.load_seconds):
            seed = self._rng.getrandbits(32)
            start = {"protocol": VERSION, "seed": seed, "settings": self._settings}
            reply = self._ask({"type": "start"} | start)
            _check_ready(reply)
            self._keep_only(_wanted_methods(reply))
            tables, fields, only_new = _tables_in(reply), _fields_in(reply), _only_new_in(reply)
        self.states_policy = reply.get("states_policy") is True
        self.tables, self._takes_lists = max(tables, 1), tables > 0
        self._writer = JsonWriter(only_new, self._takes_lists, fields)
        self._known: dict[bytes, Action] = {}  # Most programs send the same few lines all the time.

    def _ask(self, message: Message) -> Message:
        self._process.send(line_of(message))
        return self._reply_in(self._process.read_line())

    def _reply_in(self, line: bytes) -> Message:
        reply = message_in(line)
        self._process.check_silent()
        return reply

    def _answer_in(self, reply: Message, obs: Observation) -> Action | Stated:
        if "unavailable" in reply:
            raise Unavailable(str(reply["unavailable"]))
        if "policy" in reply and obs.decision in BETTING_DECISIONS:
            if self.states_policy:
                return Stated(policy_in(reply, obs), obs)
            if "action" not in reply:
                need = 'it must add "states_policy": true to its answer to start, since it sent'
                raise nonsense(need, line_of(reply))
        return action_in(reply, obs)

    def act(self, obs: Observation) -> Action | Stated:
        if self._takes_lists:
            return self._act_many([obs], [self._rng], [0])[0]
        question = self._writer.decision(obs, self._rng.random())
        line = self._process.ask(question, self._clock.seconds)
        if (action := self._known.get(line)) is not None and self._process.is_silent:
            return action
        try:
            answer = self._answer_in(reply := self._reply_in(line), obs)
        except ProgramFault:
            self._process.end(0)
            raise
        # The others mean what they do only for this decision.
        is_fixed = "policy" not in reply and reply["action"] != "default"
        has_room = len(line) <= _LONGEST_KNOWN and len(self._known) < _MOST_KNOWN
        if is_fixed and has_room and isinstance(answer, Action):
            self._known[line] = answer
        return answer

    _decide = act

    def _act_many(
        self, views: list[Observation], rngs: list[Rng], tables: list[int]
    ) -> list[Action | Stated]:
        """An answer for the hand at each of these tables, from one message."""
        question = self._writer.decisions(views, rngs, tables)
        line = self._process.ask(question, self._clock.seconds, MAX_LINE * len(views))
        call, fold = Action.call(), Action.fold()
        try:
            return [
                call if reply == _CALL else fold if reply == _FOLD else self._answer_in(reply, obs)
                for reply, obs in zip(self._replies_in(line, len(views)), views, strict=True)
            ]
        except ProgramFault:
            self._process.end(0)
            raise

    def _replies_in(self, line: bytes, count: int) -> list[Message]:
        if "unavailable" in (message := self._reply_in(line)):
            raise Unavailable(str(message["unavailable"]))
        replies = message.get("answers")
        if not isinstance(replies, list) or not set(map(type, replies)) <= {dict}:
            raise nonsense(
                'it must send a list such as {"answers": [{"action": "call"}]}, not', line
            )
        if len(replies) != count:
            raise nonsense(f"it must send as many answers as decisions, {count}, but sent", line)
        return replies

    def _stated_policy(self, obs: Observation) -> dict[Action, float]:
        answer = self.act(obs)
        return checked_policy(
            {answer: 1} if isinstance(answer, Action) else dict(answer.items()), obs
        )

    def hand_ended(self, result: HandResult) -> None:
        self._process.tell(self._writer.result(result), self._clock.seconds)

    def choose_seat(self, lobby: Lobby) -> Any:
        with self._process.turn(self._clock.seconds):
            return self._ask({"type": "lobby"} | lobby._asdict()).get("answer")

    choose_buy_in = choose_seat
