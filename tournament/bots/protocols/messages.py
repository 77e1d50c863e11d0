"""Views and actions as JSON."""

import json
from abc import ABC, abstractmethod
from typing import Any

from engine_ext.bindings.action import Action
from engine_ext.bindings.lobby import Lobby, checked_answer
from engine_ext.bindings.observation import HandResult, Observation
from engine_ext.bindings.policy import Stated, checked_policy, method_of
from engine_ext.bindings.values import BETTING_DECISIONS, IllegalAction, WrongType
from tournament.processes.process import nonsense

Message = dict[str, Any]
Question = Observation | HandResult | Lobby


def line_of(message: Message) -> bytes:
    return json.dumps(message, separators=(",", ":")).encode() + b"\n"


def message_in(line: bytes) -> Message:
    """Raises ProgramFault."""
    try:
        message = json.loads(line)
    except (ValueError, RecursionError):
        message = None
    if not isinstance(message, dict):
        raise nonsense(
            "it must send one JSON object on a line, and print to stderr, but sent", line
        )
    return message


def message_of(action: Action) -> Message:
    message: Message = {"action": action.kind}
    if action.kind == "arrange":
        message["rows"] = [[*action.cards[:3]], [*action.cards[3:8]], [*action.cards[8:]]]
    elif action.kind == "give_up":
        message["cards"] = list(action.cards)
    elif extra := {"raise_to": "amount", "swap": "role"}.get(action.kind):
        message[extra] = getattr(action, extra)
    if action.note is not None:
        message["note"] = action.note
    return message


def reply_to(player: object, method: str, question: Question) -> Message:
    """Call a Python bot, and give its answer."""
    return reply_of(method_of(player, method)(question), method, question)


def reply_of(answer: object, method: str, question: Question) -> Message:
    """Raises IllegalAction for an answer that no message can hold."""
    if isinstance(question, Lobby):
        return {"answer": checked_answer(question, answer)}
    if method == "hand_ended":
        return {}
    if isinstance(answer, Stated) or (method == "_stated_policy" and isinstance(answer, dict)):
        return {"policy": [message_of(action) | {"probability": p} for action, p in answer.items()]}
    if not isinstance(answer, Action):
        raise WrongType(f"it must give an Action, such as Action.call(), not {answer!r:.60}.")
    message = message_of(answer)
    if "rows" in message and Action.arrange(*message["rows"]) != answer:
        raise IllegalAction(f"it cannot play {answer!r}. The rows must have 3, 5 and 5 cards.")
    return message


def action_in(message: Message, obs: Observation) -> Action:
    """Raises ProgramFault."""
    action, note = _plain_action_in(message, obs), message.get("note")
    if note is None:
        return action
    return action.with_note(note if isinstance(note, str) else json.dumps(note, ensure_ascii=False))


def policy_in(message: Message, obs: Observation) -> dict[Action, Any]:
    """The probabilities are not yet checked. Raises ProgramFault or IllegalAction."""
    options = message["policy"]
    if not isinstance(options, list) or not all(
        isinstance(option, dict) and "probability" in option for option in options
    ):
        example = '[{"action": "call", "probability": 1}]'
        raise nonsense(f"a policy must be a list such as {example}, but it sent", line_of(message))
    policy: dict[Action, Any] = {}
    for option in options:
        action = action_in({"note": message.get("note")} | option, obs)
        if policy.get(action) and option["probability"]:
            raise IllegalAction(f"its policy has {action!r} twice.")
        policy[action] = policy.get(action) or option["probability"]
    return policy


def _plain_action_in(message: Message, obs: Observation) -> Action:
    try:
        match message:
            case {"action": "fold"}:
                return Action.fold()
            case {"action": "call" | "check"}:
                return Action.call()
            case {"action": "raise_to", "amount": int() | float() as total} if total % 1 == 0:
                return Action.raise_to(int(total))
            case {"action": "give_up", "cards": list(cards)}:
                return Action.give_up(cards)
            case {"action": "arrange", "rows": [front, middle, back]}:
                return Action.arrange(front, middle, back)
            case {"action": "swap", "role": role}:
                return Action.swap(role)
            case {"action": "default"}:
                return obs.default_action()
    except (TypeError, ValueError):
        pass
    raise nonsense('it must send an action such as {"action": "call"}, but sent', line_of(message))


def answer_in(message: Message, obs: Observation) -> Action | Stated:
    if "policy" in message and obs.decision in BETTING_DECISIONS:
        return Stated(policy_in(message, obs), obs)
    return action_in(message, obs)


class StandIn(ABC):
    """Has a bot's methods for the engine to call, and takes each answer from a message."""

    @abstractmethod
    def call(self, method: str, question: Question) -> Message:
        """The bot's answer, as `reply_to` gives it."""

    def act(self, obs: Observation) -> Action | Stated:
        return answer_in(self.call("act", obs), obs)

    def _decide(self, obs: Observation) -> Action | Stated:
        return answer_in(self.call("_decide", obs), obs)

    def _stated_policy(self, obs: Observation) -> dict[Action, float]:
        return checked_policy(policy_in(self.call("_stated_policy", obs), obs), obs)

    def hand_ended(self, result: HandResult) -> None:
        self.call("hand_ended", result)

    def choose_seat(self, lobby: Lobby) -> Any:
        return self.call(f"choose_{lobby.decision}", lobby).get("answer")

    choose_buy_in = choose_seat
