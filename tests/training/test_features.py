"""The flat row of a decision."""

import random

import numpy as np
import pytest
from random_play import random_action
from support import BETTING_GAMES, DECK, act, write

from engine_ext.bindings.batch import batch_of
from engine_ext.bindings.layout import layout_for
from engine_ext.bindings.rng import Rng
from tournament import Action, start_hand
from tournament.games.stakes import shipped_game

WITH_UP_CARDS = {"stud5", "stud7", "stud7_hilo", "razz", "rollover"}
WITH_UP_CARDS |= {"baseball", "baseball_hilo", "chameleon"}


def row_of(obs, game, seats):
    layout = layout_for(seats, [shipped_game(game).variant])
    return batch_of([(obs, Rng(1))], layout).features[0]


def card_columns(cards):
    cards = [str(card) for card in cards]
    ranks = [sum(card[0] == rank for card in cards) for rank in "23456789TJQKA"]
    suits = [min(sum(card[1] == suit for card in cards), 8) for suit in "cdhs"]
    return [card in cards for card in DECK] + ranks + suits


def slow_row(obs, game, seats):
    """As docs/networks.md describes it, from what a plain bot sees."""

    def chips(amount):
        return amount / (amount + 10 * obs.small_bet)

    is_bet = obs.decision in ("bet", "bring_in", "open")
    row = [obs.to_call > 0, is_bet] + [obs.can_raise] * 4
    row += [min(obs.round, 4) == index for index in range(5)]
    row += map(chips, (obs.pot, obs.to_call, obs.min_raise_to, obs.max_raise_to))
    row.append(obs.to_call / (obs.to_call + obs.pot) if obs.to_call else 0)
    row += card_columns(obs.hole) + card_columns(obs.board)
    for seat in [*range(obs.seat, obs.seats), *range(obs.seat)]:
        part = [seat in obs.live, seat == obs.button, chips(obs.stacks[seat])]
        part += [chips(obs.bets[seat]), min(obs.card_counts[seat], 8)]
        for index in range(5):
            events = [e for e in obs.history if e.seat == seat and min(e.round, 4) == index]
            calls = sum(e.kind in ("check", "call") for e in events)
            raises = sum(e.kind in ("bet", "raise") for e in events)
            thrown = sum(e.amount for e in events if e.kind == "discard")
            part += [min(count, 8) for count in (calls, raises, thrown)]
        row += part + (card_columns(obs.up_cards[seat]) if game in WITH_UP_CARDS else [])
    per_seat = 89 if game in WITH_UP_CARDS else 20
    return np.array(row + [0] * per_seat * (seats - obs.seats), np.float32)


@pytest.mark.parametrize("game", [*BETTING_GAMES, "leduc"])
def test_the_row_says_what_the_observation_does(game):
    rng = random.Random(game)
    for seed, limit in enumerate(["fixed", "no_limit", "pot"]):
        hand = start_hand(game, seats=2 if game == "leduc" else 2 + seed, seed=seed, limit=limit)
        while not hand.is_over:
            obs = hand.view()
            assert game in WITH_UP_CARDS or not any(obs.up_cards)
            assert row_of(obs, game, 4).tolist() == slow_row(obs, game, 4).tolist()
            hand.apply(random_action(rng, obs, 0.03))


@pytest.mark.parametrize(
    "keys",
    [
        {"variant": ["holdem", "stud7", "badugi"], "seats": 3},
        {"format": "ring", "seats": 3, "match_length": 10, "format.sit_out": 0.3},
        {"variant": "deuce_triple", "isolate": True},
    ],
    ids=["mix", "ring", "isolated"],
)
@pytest.mark.mostly_slow(1)
def test_a_run_gives_the_same_rows_in_batches_as_one_by_one(play, tmp_path, keys):
    text = """
    import zlib
    import numpy as np
    from tournament import BatchBot
    class Mine(BatchBot):
        def act(self, batch):
            odd = np.array([zlib.crc32(row.tobytes()) % 2 for row in batch.features])
            return np.where(batch.legal[:, self.RAISE], self.CALL + odd, self.CALL)
    """
    bots = [write(tmp_path / "mine.py", text), "loose"]
    single = play(bots=bots, hands=120, batch_size=1, **keys)
    batched = play(bots=bots, hands=120, **keys | {"isolate": False})
    assert single.digest == batched.digest
    assert single.incidents.is_empty()


def test_counts_stop_at_eight():
    hand = act(start_hand("holdem", seed=1), " ".join(str(total) for total in range(4, 50, 2)))
    row = row_of(hand.view(), "holdem", 2)
    assert row.max() == 8
    assert row.tolist() == slow_row(hand.view(), "holdem", 2).tolist()


@pytest.mark.parametrize(
    ("game", "own", "others"),
    [
        ("holdem", "AsKs", ["2c2d", "Th9h"]),
        ("stud7", "AsKsQs", ["2c2d5h", "Th9h5h"]),
        ("draw5", "AsKsQsJs9d", ["2c2d3c3d4h", "Th9h8h7h2h"]),
    ],
)
def test_no_hidden_card_changes_a_row(game, own, others):
    rows = []
    for seed, other in enumerate(others):
        hand = start_hand(game, hole=[own, other], seed=seed)
        rows.append([row_of(hand.view(0), game, 2)])
        while game == "draw5" and hand.decision != "draw":
            hand.apply(Action.call())
        while hand.decision == "draw":
            hand.apply(Action.give_up(hand.hole[1][:2] if hand.actor else ()))
        rows[-1].append(row_of(hand.view(0), game, 2))
    assert np.array_equal(*rows)
