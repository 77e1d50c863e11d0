"""Wild, low, badugi and short-pack hands."""

import random
from collections import Counter
from itertools import pairwise

import pytest
from referee import ranking
from support import DECK

from engine_ext.bindings.evaluation import census
from tournament import rank_hand
from tournament.games.stakes import shipped_game, table_for


def assert_same_order(hands, fast, slow):
    """Sorting by one ranking sorts by the other, with the same ties."""
    ranked = sorted(((slow(hand) or (), fast(hand), hand) for hand in hands), key=lambda r: r[0])
    for (a, fast_a, hand_a), (b, fast_b, hand_b) in pairwise(ranked):
        assert (fast_a == fast_b, fast_a <= fast_b) == (a == b, True), (hand_a, hand_b)


def deal(count, sizes, deck=DECK):
    """Half from a few ranks or suits, where the rare hands are."""
    rng = random.Random(1)
    for _ in range(count):
        ranks = rng.sample(sorted({card[0] for card in deck}), rng.randint(3, 7))
        packs = [deck, deck, [c for c in deck if c[0] in ranks], [c for c in deck if c[1] in "cd"]]
        yield rng.sample(rng.choice(packs), rng.choice(sizes))


@pytest.mark.parametrize("sizes", [range(1, 5), range(5, 12)])
def test_wild_hands_agree_with_trying_every_substitution(sizes):
    rng = random.Random(2)
    hands = [(hand, hand[: rng.choice([0, 1, 1, 2, 2, 3, 4, 5])]) for hand in deal(1200, sizes)]
    assert_same_order(
        hands,
        lambda hand: rank_hand(hand[0], variant="baseball", wild=hand[1]),
        lambda hand: ranking.high(*hand),
    )
    assert_same_order(
        hands,
        lambda hand: rank_hand(hand[0], variant="baseball_hilo", wild=hand[1], low=True),
        lambda hand: ranking.eight_or_better(*hand),
    )


@pytest.mark.parametrize(
    ("game", "size", "slow"),
    [
        *[("razz", size, ranking.ace_to_five) for size in (2, 4, 5, 7)],
        ("deuce_single", 5, ranking.deuce_to_seven),
        ("badugi", 4, ranking.badugi),
    ],
)
def test_low_hands_agree_with_brute_force(game, size, slow):
    assert_same_order(deal(3000, [size]), lambda hand: rank_hand(hand, variant=game), slow)


@pytest.mark.parametrize(("game", "lowest"), [("short_deck", "6"), ("draw5_7a", "7")])
@pytest.mark.parametrize("flush_first", [False, True])
@pytest.mark.mostly_slow(1)
def test_short_packs_agree_with_brute_force(game, lowest, flush_first):
    assert_same_order(
        deal(1200, [5, 7], DECK[DECK.index(lowest + "c") :]),
        lambda hand: rank_hand(hand, variant=game, flush_beats_full_house=flush_first),
        lambda hand: ranking.high(hand, lowest=lowest, flush_beats_full_house=flush_first),
    )


def test_category_counts_of_the_32_card_pack():
    counts = Counter()
    for value, count in census(shipped_game("draw5_7a"), 0, 5).items():
        counts[value >> 20] += count
    assert [counts[category] for category in range(8, -1, -1)] == [
        *(20, 224, 1344, 204, 5100, 10752, 24192, 107520, 52020)
    ]


def test_five_players_draw_from_36_cards():
    game = table_for({"variant": "draw5_7a", "seats": 5}).game
    assert sum(census(game, 0, 5).values()) == 376_992


def test_there_are_715_badugis_in_24_suitings_each():
    badugis = {v: n for v, n in census(shipped_game("badugi"), 0, 4).items() if v >> 13 == 4}
    assert (len(badugis), set(badugis.values())) == (715, {24})


def test_a_wild_is_the_best_card_but_makes_no_double_ace_flush():
    five_aces = rank_hand("9c 9d As Ah Ad", variant="baseball")
    assert five_aces.name == "five aces"
    assert five_aces > rank_hand("As Ks Qs Js Ts", variant="baseball")
    assert rank_hand("9c Ah Qh 7h 2h", variant="baseball") == rank_hand("Ad Kd Qd 7d 2d")


@pytest.mark.parametrize(
    ("cards", "options", "name"),
    [
        ("9c As 2d 4h 7c Kd", {"variant": "baseball_hilo", "low": True}, "7-4-3-2-A low"),
        ("As 7d 8h 9c Td", {"variant": "draw5_7a"}, "ten-high straight"),
        ("As 7s 8s 9s Ts", {"variant": "draw5_7a"}, "ten-high straight flush"),
        ("As 7d 8h 9c Td", {"variant": "draw5_7a", "seats": 5}, "ace high"),
        ("As 6d 7h 8c 9d", {"variant": "draw5_7a", "seats": 5}, "nine-high straight"),
        ("As 6s 7s 8s Js", {"variant": "short_deck"}, "ace-high flush"),
        ("As 2s 3s 4s 5s Kd Kc", {"variant": "razz"}, "5-4-3-2-A low"),
        ("As Ad 2s 2d 3s 3d 4c", {"variant": "razz"}, "pair of aces"),
        ("As 2d 3s 4s 5s", {"variant": "deuce_single"}, "A-5-4-3-2 low"),
        ("As 2d 3h Kc", {"variant": "badugi"}, "K-3-2-A badugi"),
        ("As 2s 3h 3c", {"variant": "badugi"}, "3-A two-card hand"),
    ],
)
def test_names(cards, options, name):
    assert rank_hand(cards, **options).name == name


def test_a_flush_beats_a_full_house_in_short_deck_and_by_option():
    def flush_wins(**options):
        return rank_hand("7s8s9sJsQs", **options) > rank_hand("AsAdAhKsKd", **options)

    assert flush_wins(variant="short_deck")
    assert flush_wins(variant="draw5_7a", flush_beats_full_house=True)
    assert not flush_wins(variant="draw5_7a")
