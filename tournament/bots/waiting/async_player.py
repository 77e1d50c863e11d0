"""A bot that has `async def` methods, as the rest of the pipeline sees it."""

from collections.abc import Awaitable, Callable
from functools import partial
from inspect import isawaitable
from typing import Any

from engine_ext.bindings.action import Action
from engine_ext.bindings.policy import method_of
from engine_ext.bindings.rng import Rng
from engine_ext.bindings.values import OPTIONAL_METHODS
from tournament.bots.base import CHOOSERS, as_action, may_be_big
from tournament.bots.spec import Factory
from tournament.bots.waiting.event_loop import as_running, event_loop, run_to_the_end


async def on_the_loop(method: Callable[[Any], Any], question: object) -> Any:
    answer = method(question)
    return await answer if isawaitable(answer) else answer


async def answer_of(
    bot: Any, method: str, question: Any, call: Callable[..., Awaitable[Any]] = on_the_loop
) -> Any:
    """What the engine's call of this method comes to. Any of the bot's methods may be async."""
    if method != "_decide":
        return await call(method_of(bot, method), question)
    answer = await call(method_of(bot, CHOOSERS[question.decision]), question)
    if may_be_big(answer, question) and await call(bot.choose_big_bet, question):
        return Action.raise_to(question.big_raise_to, note=answer.note)
    return as_action(answer, question)


def _blocking(bot: object, method: str, question: object) -> Any:
    return run_to_the_end(answer_of(bot, method, question))


class AsyncPlayer:
    """One object of such a bot. Its methods here block, for callers that play one table."""

    def __init__(self, make: Factory, rng: Rng) -> None:
        with as_running(event_loop()):  # Some clients can be made only there.
            self.bot = make(rng)
        for name in ("act", "_decide", "_stated_policy", *OPTIONAL_METHODS):
            setattr(
                self, name, getattr(self.bot, name, None) and partial(_blocking, self.bot, name)
            )
