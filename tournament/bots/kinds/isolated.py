"""A Python bot that plays each seating in a fresh process, which never holds the deck."""

from dataclasses import dataclass, fields, replace
from typing import Any, Self

from engine_ext.bindings.action import Action
from engine_ext.bindings.lobby import Lobby
from engine_ext.bindings.observation import HandResult, Observation
from engine_ext.bindings.policy import Stated
from engine_ext.bindings.rng import Rng
from engine_ext.bindings.view_codec import game_of, pack_view, rng_key
from engine_ext.runners.fork_link import (
    ACT,
    DECIDE,
    HAND_ENDED,
    SIT,
    Calls,
    request_of,
    short_answer,
)
from tournament.bots.faults import load_failure
from tournament.bots.files.lookups import Lookup
from tournament.bots.forking.forks import LONGEST_REPLY, Fork
from tournament.bots.forking.fresh_processes import FreshProcesses
from tournament.bots.kinds.python import PythonBot
from tournament.bots.protocols.messages import Message, Question, StandIn, answer_in
from tournament.bots.protocols.remote import Remote, during_preflight
from tournament.bots.settings import settings_from_json
from tournament.bots.spec import BotContext, BotSpec, Factory
from tournament.errors import InputError


class IsolatedPlayer(Remote, StandIn):
    """One object of a bot, in a fork that has been prepared for it.

    A `seed` is for the global generators there.
    """

    def __init__(self, fork: Fork, context: BotContext, rng: Rng, seed: int) -> None:
        self._process, self._clock = fork.process, context.clock
        self._fork, self._rng, self._calls = fork, rng, Calls(rng, context.game)
        line = fork.exchange(request_of(SIT, rng_key(rng), seed))
        methods = fork.reply_in(line)["methods"] if line.startswith(b"{") else line.decode()
        self._keep_only(methods.split())

    def call(self, method: str, question: Question, seed: int | None = None) -> Message:
        known = self._calls.game
        game = self._calls.game = known if isinstance(question, Lobby) else game_of(question)
        packed = question if isinstance(question, Lobby) else pack_view(question)
        request = method, rng_key(self._rng), packed, None if game is known else game, seed
        return self._fork.ask("call", *request, seconds=self._clock.seconds)

    def act(self, obs: Observation, verb: int = ACT) -> Action | Stated:
        line = self._process.ask(self._calls.request(verb, obs), self._clock.seconds, LONGEST_REPLY)
        return short_answer(line, obs) or answer_in(self._fork.reply_in(line), obs)

    def _decide(self, obs: Observation) -> Action | Stated:
        return self.act(obs, DECIDE)

    def hand_ended(self, result: HandResult) -> None:
        request = self._calls.request(HAND_ENDED, result)
        if line := self._process.ask(request, self._clock.seconds, LONGEST_REPLY):
            self._fork.reply_in(line)


@dataclass(frozen=True)
class _Players:
    """The factory of an isolated bot."""

    processes: FreshProcesses
    context: BotContext

    def __call__(self, rng: Rng) -> IsolatedPlayer:
        return IsolatedPlayer(self.processes.take(), self.context, rng, rng_key(rng))


def isolated_factory(plain: BotSpec, context: BotContext, is_trusted: bool) -> Factory:
    """Each object that it makes is one of the plain bot's, in a fresh process."""

    def prepare(fork: Fork) -> None:
        fork.ask("prepare", plain, replace(context))
        if is_trusted:
            fork.ask("warm_up")
            fork.ask("find_generators")

    return _Players(FreshProcesses(plain.sources, context, is_trusted, prepare), context)


@dataclass(frozen=True, kw_only=True)
class IsolatedBot(PythonBot):
    """A Python bot under `isolate=true`, or one that a run found it had to isolate."""

    has_own_process = True
    can_run_apart = can_be_audited = False

    is_trusted: bool  # The user did not ask for this, so it must go on working as it did.

    @classmethod
    def of(cls, bot: PythonBot, is_trusted: bool) -> Self:
        return cls(**_fields_of(replace(bot, is_batched=False)), is_trusted=is_trusted)

    def apart(self, is_trusted: bool) -> Self:
        return self

    def method(self, name: str) -> object:
        return None

    def take_lookups(self, factory: Factory) -> list[Lookup]:
        assert isinstance(factory, _Players)
        lookups = factory.processes.lookups.copy()
        factory.processes.lookups.clear()
        return lookups

    def unload(self) -> None:
        """Nothing of it is in this process."""

    def factory(self, context: BotContext) -> Factory:
        return isolated_factory(PythonBot(**_fields_of(self)), context, self.is_trusted)

    def after_preflight(self, name: str, context: BotContext) -> Self:
        with during_preflight(name):
            fork = context.new_fork(self.is_trusted)
            plain, folder = PythonBot(**_fields_of(self)), context.groups.new_folder()
            found = fork.ask("preflight", name, plain, replace(context), folder)
        if "cause" in found:
            raise load_failure(name, self.sources, str(found["cause"]), fork.lookups)
        if "error" in found:
            raise InputError(str(found["error"]))
        return replace(
            self,
            class_name=str(found["class_name"]),
            settings=settings_from_json(found["settings"]),
            learns=bool(found["learns"]),
            is_async=bool(found["is_async"]),
            states_policy=bool(found["states_policy"]),
            asks_show_all=bool(found["asks_show_all"]),
            doubts=tuple(map(str, found["doubts"])),
            lookups=frozenset(fork.lookups),
        )


def _fields_of(bot: PythonBot) -> dict[str, Any]:
    return {field.name: getattr(bot, field.name) for field in fields(PythonBot)}
