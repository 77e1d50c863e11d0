"""Asking any bot that states its policy for the probabilities of its moves."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from engine_ext.bindings.action import Action
from engine_ext.bindings.asking import native_policy
from engine_ext.bindings.observation import Observation
from engine_ext.bindings.rng import Rng
from engine_ext.bindings.values import BETTING_DECISIONS, OutOfTime
from engine_ext.bots.native_bot import NativeBot
from tournament.bots.batched import BatchedSeat
from tournament.bots.faults import describe
from tournament.bots.output import Output
from tournament.bots.spec import BotContext, BotSpec
from tournament.errors import InputError

Policy = dict[Action, float]


def policies_of(player: Any, views: Sequence[Observation]) -> list[Policy]:
    """What a NativeBot, or an object from a bot's factory, states. Raises the bot's faults."""
    if isinstance(player, NativeBot):
        return [native_policy(player, obs) for obs in views]
    bets = [obs for obs in views if obs.decision in BETTING_DECISIONS]
    is_batched = isinstance(player, BatchedSeat)
    policies: list[Policy] = (
        player.policies(bets) if is_batched else list(map(player._stated_policy, bets))
    )
    if len(bets) == len(views):
        return policies
    stated = iter(policies)
    return [
        next(stated) if obs.decision in BETTING_DECISIONS else {player._decide(obs): 1.0}
        for obs in views
    ]


class Policies:
    """One object of a bot that `states_policy`, which is asked away from any run.

    A user's bot is in a process of its own and on the clock. Closing the `context` ends it.
    `seed` is for its own randomness, which a true policy does not use. Raises InputError.
    """

    def __init__(self, name: str, bot: BotSpec, context: BotContext, seed: int = 0) -> None:
        if not bot.states_policy:
            raise InputError(f"the bot {name} does not state its policy.")
        self._name, self._bot = name, bot.apart(is_trusted=True)
        with self._as_input_errors():
            self._factory = factory = self._bot.factory(context)
            self.player = factory if isinstance(factory, NativeBot) else factory(Rng(seed))

    def at(self, views: Sequence[Observation]) -> list[Policy]:
        """For each view of a seat that is to act, its possible moves with their probabilities.

        The moves are legal and distinct, a free fold is `Action.call()`, and each policy adds up
        to 1. A user's bot has one answer to a decision that is no bet, such as a draw.
        """
        with self._as_input_errors():
            return policies_of(self.player, views)

    def tell(self, result: object) -> None:
        """Show the bot how a hand ended, if it wants to know."""
        with self._as_input_errors():
            if hand_ended := getattr(self.player, "hand_ended", None):
                hand_ended(result)

    @contextmanager
    def _as_input_errors(self) -> Iterator[None]:
        try:
            with Output(lambda: self._name, 0).caught():
                yield
        except InputError:
            raise
        except OutOfTime:
            raise InputError(f"the bot {self._name} did not state its policy in time.") from None
        except Exception as error:
            cause = describe(error, self._bot.sources, None)[1] if self._bot.is_users_own else error
            raise InputError(f"the bot {self._name} failed to state its policy: {cause}") from None
