"""Finding out whether a stated policy depends on the view alone."""

import random
import time
from collections.abc import Iterator
from dataclasses import dataclass

from engine_ext.bindings.action import Action
from engine_ext.bindings.asking import result_of
from engine_ext.bindings.hand import Hand
from engine_ext.bindings.observation import Observation
from tournament.bots.policies import Policies, Policy
from tournament.bots.spec import BotContext, BotSpec

HANDS = 200
SECONDS = 3.0  # Then no more hands are begun.
_MOST_DECISIONS = 40  # In a hand, after which everyone checks or folds.
_TOLERANCE = 1e-5  # A network's arithmetic may round differently from call to call.


@dataclass(frozen=True)
class PolicyCheck:
    """What came of asking copies of a bot the same questions. Each doubt tells of an example."""

    decisions: int
    depends_on_more: str | None = None  # On its memory, its generator or the time.
    depends_on_samples: str | None = None  # On those of `obs.equity()` or `obs.sample_hand()`.


def _words(policy: Policy) -> str:
    return "{" + ", ".join(f"{action!r}: {chance:.4g}" for action, chance in policy.items()) + "}"


def _difference(obs: Observation, first: Policy, second: Policy) -> str | None:
    if all(abs(first.get(a, 0) - second.get(a, 0)) <= _TOLERANCE for a in first | second):
        return None
    return f"At {obs} it gave {_words(first)}, and then {_words(second)}"


def _any_action(obs: Observation, rng: random.Random) -> Action:
    actions = [obs.default_action()]
    if obs.decision == "bet":
        actions += [Action.call()] * 3
    if obs.can_raise:
        pot_size = min(obs.min_raise_to + obs.pot, obs.max_raise_to)
        actions += [Action.raise_to(obs.min_raise_to), Action.raise_to(pot_size)]
    return rng.choice(actions)


def _decisions(hand: Hand, same_cards: Hand, seed: int) -> Iterator[list[Observation]]:
    """Plays both hands alike to their end, and gives both views of each decision."""
    rng, count = random.Random(seed), 0
    while not hand.is_over:
        obs, count = hand.view(), count + 1
        if count <= _MOST_DECISIONS:
            yield [obs, same_cards.view()]
        action = _any_action(obs, rng) if count <= _MOST_DECISIONS else obs.default_action()
        hand.apply(action)
        same_cards.apply(action)


def check_policy(name: str, bot: BotSpec, context: BotContext) -> PolicyCheck:
    """One copy follows some random hands, and another is asked the same in reverse.

    Raises InputError if the bot fails to state a policy.
    """
    if not bot.is_users_own:
        return PolicyCheck(0)
    first, asked = Policies(name, bot, context, seed=1), []
    deadline, seats = time.monotonic() + SECONDS, len(context.stacks)
    for deal in range(HANDS):
        hand, same_cards = (
            Hand(context.game, context.stacks, deal % seats, (deal, 2 * deal + luck), {})
            for luck in range(2)
        )
        for obs, other_luck in _decisions(hand, same_cards, deal):
            asked.append((obs, other_luck, first.at([obs])[0]))
        first.tell(result_of(hand, 0))
        if time.monotonic() > deadline:
            break
    second, by_samples = Policies(name, bot, context, seed=2), None
    for obs, other_luck, policy in reversed(asked):
        again, resampled = second.at([obs, other_luck])
        if example := _difference(obs, policy, again):
            return PolicyCheck(len(asked), depends_on_more=example)
        by_samples = by_samples or _difference(obs, policy, resampled)
    return PolicyCheck(len(asked), depends_on_samples=by_samples)
