"""A BatchBot at an ordinary table, which asks for one decision at a time."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from greenlet import getcurrent, greenlet

from engine_ext.bindings.action import Action
from engine_ext.bindings.batch import answers_of, batch_of
from engine_ext.bindings.layout import MAX_RANDOMS, Layout
from engine_ext.bindings.observation import Observation
from engine_ext.bindings.policy import Stated
from engine_ext.bindings.rng import Rng
from tournament.bots.base import BatchBot, has_policy
from tournament.bots.batch_policy import stated_policies, stated_rows

Questions = list[tuple[Observation, Rng]]


class InterleavedBlock(greenlet):
    """One of many rows in play at once. It hands its questions to its parent, to be batched."""


class Batched:
    """The factory of a BatchBot, whose one object serves every seat."""

    def __init__(self, bot: BatchBot, layout: Layout) -> None:
        if bot.randoms not in range(MAX_RANDOMS + 1):
            raise ValueError(f"randoms must be from 0 to {MAX_RANDOMS}, not {bot.randoms!r}")
        self.layout = layout._replace(randoms=int(bot.randoms))
        self.choose = getattr(bot, "choose", None)
        self.policy: Any = getattr(bot, "policy", None) if has_policy(type(bot)) else None
        self.act = bot.act if self.policy is None else partial(stated_rows, self.policy)

    def __call__(self, rng: Rng) -> "BatchedSeat":
        return BatchedSeat(self, rng)

    def answer(self, questions: Questions, is_choice: bool) -> list[Action | Stated]:
        method = self.choose if is_choice else self.act
        assert method is not None
        return answers_of(batch_of(questions, self.layout), method)


class BatchedSeat:
    """What the engine sees of a BatchBot in one seat."""

    def __init__(self, batched: Batched, rng: Rng) -> None:
        self._batched, self._rng = batched, rng
        self._shares_time = isinstance(getcurrent(), InterleavedBlock)

    def act(self, obs: Observation, is_choice: bool = False) -> Action | Stated:
        if self._shares_time and (parent := getcurrent().parent) is not None:
            action: Action | Stated = parent.switch(self._batched, is_choice, obs, self._rng)
            return action
        return self._batched.answer([(obs, self._rng)], is_choice)[0]

    def _decide(self, obs: Observation) -> Action | Stated:
        if obs.decision in ("bet", "open"):
            return self.act(obs)
        if obs.decision == "bring_in" or self._batched.choose is None:
            return obs.default_action()
        return self.act(obs, is_choice=True)

    def policies(self, views: Sequence[Observation]) -> list[dict[Action, float]]:
        """What it states for each of these bets, from one batch."""
        questions = [(obs, self._rng) for obs in views if obs.decision != "bring_in"]
        policy, layout = self._batched.policy, self._batched.layout
        stated = iter(stated_policies(policy, batch_of(questions, layout)) if questions else ())
        return [{Action.call(): 1.0} if o.decision == "bring_in" else next(stated) for o in views]

    def _stated_policy(self, obs: Observation) -> dict[Action, float]:
        return self.policies([obs])[0]
