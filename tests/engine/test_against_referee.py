"""The engine plays a random hand. The referee, given the same cards and answers, must ask the same
questions, accept every card as one that could come, and reach the same result."""

import random
from collections import defaultdict, deque

import pytest
import referee
from random_play import play_out, random_table
from support import DECK, GAMES, seats_that

from tournament import start_hand


class Source:
    def __init__(self, game, hand):
        self.cards, self.rolls = defaultdict(deque), deque()
        for event in hand.history:
            if event.kind in ("deal_down", "deal_up", "turn_up" if game == "rollover" else ""):
                self.cards[event.seat] += event.cards
            elif event.kind in ("board", "move_wild", "move_fatal"):
                self.cards["board" if event.kind == "board" else "stock"] += event.cards
            elif event.kind == "roll":
                self.rolls.append(event.amount)
        if game == "rollover":  # The cards that nobody turned could be any.
            unseen = [card for card in DECK if not any(card in held for held in hand.hole)]
            for seat, held in enumerate(hand.hole):
                self.cards[seat] += [unseen.pop() for _ in range(7 - len(held))]

    def card(self, place):
        return self.cards[place].popleft()

    def die(self):
        return self.rolls.popleft()


def question(obs):
    raises = [(obs.min_raise_to, obs.max_raise_to), (obs.big_raise_to, obs.big_raise_to)]
    raises = tuple(pair for pair in raises if pair[0])
    return referee.Question(
        obs.decision, obs.seat, obs.to_call, raises, obs.to_choose, frozenset(obs.hole)
    )


def answer(action):
    cards = action.cards
    answers = {
        "raise_to": action.amount,
        "give_up": cards,
        "swap": action.role,
        "arrange": (cards[:3], cards[3:8], cards[8:]),
    }
    return answers.get(action.kind, action.kind)


def compare(game, seed):
    rng = random.Random(f"{game} {seed}")
    table = random_table(rng, game)
    hand = start_hand(game, **table)
    steps = deque(play_out(rng, hand))
    source = Source(game, hand)

    def decide(asked):
        assert steps, f"seed {seed}: the referee goes on with {asked}"
        obs, action = steps.popleft()
        assert question(obs) == asked, f"seed {seed}"
        return answer(action)

    result = referee.play(game, table["stacks"], table["button"], table, source, decide)
    assert not [*steps, *source.rolls, *filter(None, source.cards.values())], f"seed {seed}"
    assert list(hand.payouts) == list(result.payouts), f"seed {seed}"
    assert seats_that(hand, "show") == list(result.shown), f"seed {seed}"
    assert seats_that(hand, "muck") == list(result.mucked), f"seed {seed}"
    if game == "chinese":
        assert [list(row) for row in hand.scores] == [list(row) for row in result.scores]


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.mostly_slow(5)
def test_random_hands(game):
    for seed in range(400):
        compare(game, seed)


@pytest.mark.slow
@pytest.mark.parametrize("game", GAMES)
def test_many_random_hands(game):
    for seed in range(400, 10_400):
        compare(game, seed)
