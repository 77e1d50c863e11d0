"""Hands made up from one seat's view."""

import random
from collections import Counter

import pytest
from random_play import random_action
from scipy.stats import chisquare
from support import GAMES, act, check_down

from tournament import Action, start_hand

SEEN = ["hole", "board", "up_cards", "card_counts", "stacks", "bets", "pot", "live", "history"]
SEEN += ["decision", "to_call", "min_raise_to", "max_raise_to", "wild_cards", "to_choose"]


def play_on(rng, hand):
    while not hand.is_over:
        obs, hole = hand.view(), hand.hole
        cards = [card for seat in obs.live for card in hole[seat]] + [*hand.board]
        assert len(set(cards)) == len(cards)
        assert "??" not in cards
        hand.apply(random_action(rng, obs))


@pytest.mark.parametrize("game", GAMES)
def test_a_sample_looks_the_same_to_its_seat_and_plays_to_the_end(game):
    rng = random.Random(game)
    for seed in range(12):
        stacks = [rng.randint(1, 60) for _ in range(rng.choice([2, GAMES[game][-1]]))]
        hand = start_hand(game, seed=seed, stacks=stacks, ante=1)
        while not hand.is_over:
            obs = hand.view()
            copy = obs.sample_hand()
            assert [getattr(copy.view(), n) for n in SEEN] == [getattr(obs, n) for n in SEEN]
            assert [len(copy.hole[s]) for s in obs.live] == [len(hand.hole[s]) for s in obs.live]
            play_on(rng, copy)
            assert sum(copy.payouts) == 0
            starts = [end - won for end, won in zip(copy.stacks, copy.payouts, strict=True)]
            assert starts == stacks or game == "chinese"
            hand.apply(random_action(rng, obs, 0.05))


def test_a_sample_tells_nothing_of_the_real_cards():
    samples = []
    for other, turn in [("7h7d", "5d"), ("QcJc", "9s")]:
        hand = start_hand(hole=[other, "AsKs"], board="2c3c4c" + turn, seed=1)
        samples.append(check_down(act(hand, "c c c").view().sample_hand(5)))
    assert (samples[0].hole, samples[0].history) == (samples[1].hole, samples[1].history)


def test_hidden_cards_are_uniform_and_a_seed_repeats():
    obs = start_hand(hole=["7h7d", "AsKs"], seed=1).view()
    counts = Counter(card for _ in range(3000) for card in obs.sample_hand().hole[0])
    assert len(counts) == 50
    assert chisquare(list(counts.values())).pvalue > 0.001
    assert obs.sample_hand(3).hole == obs.sample_hand(3).hole != obs.sample_hand(4).hole


def test_rollouts_give_the_published_equity_of_aces():
    obs = start_hand(hole=["", "AsAh"], seed=1).view()
    won = sum(check_down(obs.sample_hand()).payouts[1] for _ in range(4000))
    assert (won / 4000 + 2) / 4 == pytest.approx(0.852, abs=0.02)


def test_what_a_seat_knows_of_the_hidden_cards_holds():
    hand = act(start_hand("draw5", hole=["2c3c4c5c7d"], seed=1), "c c")
    hand.apply(Action.give_up("2c3c"))
    assert not any({"2c", "3c"} & set(hand.view(0).sample_hand(n).hole[1]) for n in range(200))
    hand = act(start_hand("craps", seats=3, hole=["2c3c4c5c7d8d9d"], dice=[2], seed=1), "c")
    hand.apply(Action.give_up("2c3c"))
    assert all({"2c", "3c"} < set(hand.view(0).sample_hand(n).hole[1]) for n in range(20))
    obs = start_hand("baseball", hole=["2c4c5c6c", "2d4d5d6d"], seed=1).view(0)
    assert not any(card.rank == 11 for n in range(200) for card in obs.sample_hand(n).hole[1])
