"""A Python bot that plays each seating in a fresh process, which never holds the deck."""

from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any, Self

from engine_ext.bindings.lobby import Lobby
from engine_ext.bindings.rng import Rng
from engine_ext.bindings.view_codec import game_of, pack_view, rng_key
from tournament.bots.faults import load_failure
from tournament.bots.files.lookups import Lookup
from tournament.bots.forking.forks import Fork
from tournament.bots.forking.fresh_processes import FreshProcesses
from tournament.bots.kinds.python import PythonBot
from tournament.bots.protocols.messages import Message, Question, StandIn
from tournament.bots.protocols.remote import Remote, during_preflight
from tournament.bots.settings import settings_from_json
from tournament.bots.spec import BotContext, Factory
from tournament.errors import InputError


class IsolatedPlayer(Remote, StandIn):
    """One object of a bot, in a fork that has been prepared for it.

    A `seed` is for the global generators there.
    """

    def __init__(self, fork: Fork, context: BotContext, rng: Rng, seed: int) -> None:
        self._process, self._clock = fork.process, context.clock
        self._fork, self._rng, self._game = fork, rng, context.game
        self._keep_only(fork.ask("sit", rng_key(rng), seed).get("methods", []))

    def call(self, method: str, question: Question, seed: int | None = None) -> Message:
        game = self._game if isinstance(question, Lobby) else game_of(question)
        packed = question if isinstance(question, Lobby) else pack_view(question)
        request = method, rng_key(self._rng), packed, None if game is self._game else game, seed
        self._game = game
        return self._fork.ask("call", *request, seconds=self._clock.seconds)


@dataclass(frozen=True)
class _Players:
    """The factory of an isolated bot."""

    processes: FreshProcesses
    context: BotContext

    def __call__(self, rng: Rng) -> IsolatedPlayer:
        return IsolatedPlayer(self.processes.take(), self.context, rng, rng_key(rng))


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
        prepare = partial(self._prepare, context)
        return _Players(FreshProcesses(self.sources, context, self.is_trusted, prepare), context)

    def _prepare(self, context: BotContext, fork: Fork) -> None:
        fork.ask("prepare", PythonBot(**_fields_of(self)), replace(context))
        if self.is_trusted:
            fork.ask("warm_up")
            fork.ask("find_generators")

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
