"""A player written for PyPokerEngine, as a Python bot. Only the player imports that package."""

import inspect
from importlib import import_module
from types import ModuleType
from typing import Any

from engine_ext.bindings.action import Action
from engine_ext.bindings.observation import HandResult, Observation
from tournament.bots.base import Bot
from tournament.bots.protocols.leniency import Lenient
from tournament.bots.protocols.messages import Message
from tournament.bots.protocols.pypoker_round import Round, Seen, uuid_of
from tournament.bots.spec import BotContext
from tournament.errors import InputError
from tournament.games.stakes import shipped_game
from tournament.processes.faults import Reported

_BASE_CLASS = "BasePokerPlayer"
SETUP = "setup_ai"  # The function that gives a file's player, by the custom of PyPokerGUI.
_NO_END = 1_000_000  # The rounds that an event is said to have.
# Lines that tell a player's file from the others in its folder, the surest first.
MARKS = (rf"def {SETUP}\b", rf"class \w+\([\w.]*{_BASE_CLASS}\)")


def _base_of(value: object) -> type | None:
    """It is known by name, since a bot may bring its own copy of the package."""
    bases = value.__mro__[1:] if isinstance(value, type) else ()
    named = (base for base in bases if base.__name__ == _BASE_CLASS)
    return next((b for b in named if b.__module__.endswith("pypokerengine.players")), None)


def _is_player(value: object) -> bool:
    base = _base_of(value)
    asked = "declare_action", "respond_to_ask"
    return base is not None and any(getattr(value, m) is not getattr(base, m) for m in asked)


def players_in(module: ModuleType, wanted: str | None) -> dict[str, Any]:
    """What makes a player there, by name. Unless one is `wanted`, `setup_ai` is the only choice."""
    setup = {SETUP: vars(module)[SETUP]} if inspect.isfunction(vars(module).get(SETUP)) else {}
    if setup and wanted is None:
        return setup
    return setup | {name: value for name, value in vars(module).items() if _is_player(value)}


def adapted(maker: Any) -> type[Bot]:
    """A bot's class for a player's class or for `setup_ai`, with the same settings."""

    def construct(self: PyPokerBot, /, **settings: Any) -> None:
        PyPokerBot.__init__(self, maker(**settings))

    own = inspect.Parameter("_bot", inspect.Parameter.POSITIONAL_ONLY)
    vars(construct).update(
        __signature__=inspect.Signature([own, *inspect.signature(maker).parameters.values()]),
        __wrapped__=maker if inspect.isfunction(maker) else maker.__init__,  # For annotations.
    )
    return type(maker.__name__, (PyPokerBot,), {"__init__": construct})


def asks_show_all(name: str, bot_class: type, context: BotContext) -> bool:
    """Only a player does. Raises InputError if it cannot be told of this game."""
    if not issubclass(bot_class, PyPokerBot):
        return False
    if context.is_mixed or context.game.variant != shipped_game("holdem").variant:
        raise InputError(f"the bot {name} is a PyPokerEngine player, which needs variant=holdem.")
    return True


class PyPokerBot(Lenient, Bot):
    """Tells a player all that has happened before each of its turns, and when a hand ends."""

    def __init__(self, player: Any) -> None:
        if (base := _base_of(type(player))) is None:
            raise TypeError(f"{SETUP} must return a {_BASE_CLASS}, not {player!r:.60}")
        self._player, self._package = player, base.__module__.removesuffix(".players")
        self._uuids: dict[int, str] = {}  # Of the players that its game began with.
        self._rounds = 0
        self._round: Round | None = None

    def act(self, obs: Observation) -> Action:
        round, news = self._catch_up(obs)
        self._notify(news)
        answer = self._player.respond_to_ask(round.question(obs))
        if (action := _legal_action(answer, round, obs)) is not None:
            return action
        # Its own dealer plays on so, and even the package's examples rely on it.
        return self._in_place_of(f"{answer!r:.60}", obs)

    def hand_ended(self, result: HandResult) -> None:
        round, news = self._catch_up(result)
        self._round = None
        self._notify([*news, round.result(result, self._describe)])

    def _catch_up(self, seen: Seen) -> tuple[Round, list[Message]]:
        start = []
        if self._round is None:
            players = seen.players
            # A player who has left keeps an empty chair. The package has no way to add one.
            is_new_game = tuple(p for p in self._uuids if p in players) != players
            if is_new_game:
                self._uuids, self._rounds = {player: uuid_of(player) for player in players}, 0
            self._rounds += 1
            self._round = Round(seen, self._rounds, self._uuids)
            if is_new_game:
                start.append(self._game_start(seen, self._round))
        return self._round, [*start, *self._round.news(seen)]

    def _game_start(self, seen: Seen, round: Round) -> Message:
        self._player.set_uuid(round.me.uuid)
        rule = {
            "initial_stack": round.me.stack,
            "max_round": seen.match_length - seen.hand_number if seen.match_length else _NO_END,
            "small_blind_amount": seen.blinds[0],
            "ante": seen.ante,
            "blind_structure": {},
        }
        game = {"player_num": len(round.chairs), "rule": rule, "seats": round.seats()}
        return {"message_type": "game_start_message", "game_information": game}

    def _notify(self, news: list[Message]) -> None:
        """One callback that fails must not cost the player the later messages."""
        errors = []
        for message in news:
            try:
                self._player.receive_notification(message)
            except Exception as error:
                errors.append(error)
        if errors:
            raise errors[0]

    def _describe(self, hole: list[str], board: list[str]) -> Message:
        card = import_module(f"{self._package}.engine.card").Card.from_str
        evaluator = import_module(f"{self._package}.engine.hand_evaluator").HandEvaluator
        return dict(evaluator.gen_hand_rank_info([*map(card, hole)], [*map(card, board)]))


def _legal_action(answer: Any, round: Round, obs: Observation) -> Action | None:
    """What is legal by the package's rules becomes the nearest action that is legal by ours."""
    try:
        name, amount = answer
        if name == "fold":
            return Action.fold()
        all_in = round.me.stack + round.me.bet
        if name == "call":
            return Action.call() if amount == round.high or amount >= all_in else None
        if name == "raise":
            least = min(round.least_raise, obs.min_raise_to or all_in, all_in)
            if not least <= amount <= all_in:
                return None
            total = min(max(int(amount), obs.min_raise_to), obs.max_raise_to)
            return Action.raise_to(total) if obs.can_raise else Action.call()
    except (TypeError, ValueError):
        pass
    wanted = "declare_action must return 'fold', 'call' or 'raise', and an amount"
    raise Reported("wrong_type", f"{wanted}, not {answer!r:.60}")
