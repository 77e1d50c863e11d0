import random

import pytest
from referee import chinese
from support import DECK

from tournament import Action, IllegalAction, start_hand

ORDINARY = "3s4s6s / 7d8d9dTdJh / JsJdKhKdKs"


def score(*settings, **options):
    """Each setting is front / middle / back."""
    hand = start_hand("chinese", hole=[each.replace("/", "") for each in settings], **options)
    for setting in settings:
        hand.apply(Action.arrange(*setting.split("/")))
    return hand.payouts[0]


@pytest.mark.parametrize(
    ("a", "b", "points"),
    [
        ("4c4d4h / 5c6d7h8s9c / KcKdKhKs2c", "AcAd3c / 2h5h8hJhAh / QcQdQhTcTd", 6),
        ("5c5d5h / 9c9d9h2c2d / KcKdKhKs3c", "4c4d4h / TcTdTh6c6d / QcQdQhQs7c", 3),
        ("2d5d7d / 2h4h6h8hTh / AsJs8s5s3s", "AhKhQh / KdQd9d6d3d / AcJc8c4c2c", 3),
        # Three straights each: the backs and middles tie, and Q-K-A beats A-2-3.
        ("QcKdAh / 5c6d7h8s9c / 9dTdJhQsKc", "Ac2d3h / 5d6h7s8c9h / 9sThJsQdKh", 3),
        # Six pairs each, with four of a kind as two pairs.
        ("2c2d9s / 3c3d4c4d5s / AcAdAhAs5h", "6c6d8s / 7c7dJcJdTs / KcKdQcQdTh", 3),
        ("2c3d4h / 5s6c7d8h9s / TcJdQhKsAc", "2d2h2s / 3c3h3s4c4d / 5c5d5h6d6h", 13),
        ("2c3d4h / 5s6c7d8h9s / TcJdQhKsAc", "2d3h4s / 5c6d7h8s9c / TdJhQsKcAd", 0),
        # A tied front, and straight flushes in the middle and at the back.
        ("3d4d6d / 2c3c4c5c6c / 7h8h9hThJh", "3s4s6s / 7d8d9dTdJs / QsQdKhKdKs", 10),
    ],
)
def test_scores(a, b, points):
    assert (score(a, b), score(b, a)) == (points, -points)


def test_under_always_a_special_beats_an_ordinary_hand():
    flushes = "2c5c7c / 2h4h6h8hTh / AsQs8s5s2s"
    assert (score(flushes, ORDINARY), score(flushes, ORDINARY, specials="always")) == (0, 3)


@pytest.mark.parametrize(
    ("rows", "legal"),
    [
        ("QcQd5c / QhQs5d4c3c / AcAdAhKcKd", True),
        ("QcQdKh / QhQs5d4c3c / AcAdAhKcKd", False),
        ("2c3d4h / 5c6d7h8s9c / 5d6h7s8c9d", True),
        ("2c3d4h / AcAdAhKcKd / 5d6h7s8c9d", False),
        ("2c3d4h5c / 6d7h8s9c / AcAdAhKcKd", False),
    ],
)
def test_no_row_may_beat_the_one_behind_it(rows, legal):
    hand = start_hand("chinese", hole=[rows.replace("/", "")])
    if legal:
        hand.apply(Action.arrange(*rows.split("/")))
    else:
        with pytest.raises(IllegalAction, match="none stronger than the one behind it"):
            hand.apply(Action.arrange(*rows.split("/")))
    assert hand.actor == legal


def special_rows(rng, deck):
    """Rows that are often special, taken from the deck; or None."""
    kind = rng.choice(["flushes", "straights", "pairs", "ranks"])
    if kind == "flushes":
        wanted = [suit for size in (3, 5, 5) for suit in rng.choice("cdhs") * size]
    elif kind == "straights":
        starts = [(rng.randint(0, 14 - size), size) for size in (3, 5, 5)]
        wanted = [rank for start, size in starts for rank in "A23456789TJQKA"[start : start + size]]
    else:
        ranks = rng.sample("23456789TJQKA", 13)
        wanted = ranks if kind == "ranks" else [*rng.choices(ranks, k=6) * 2, ranks[0]]
    cards = []
    for mark in wanted:
        cards += [card for card in deck if mark in card and card not in cards][:1]
    for _ in range(20 * (len(cards) == 13)):
        for rows in ((cards[:3], cards[3:8], cards[8:]), (cards[:3], cards[8:], cards[3:8])):
            if chinese.is_legal(rows):
                return rows
        rng.shuffle(cards)
    return None


@pytest.mark.parametrize("specials", ["duel", "always"])
def test_special_hands_score_as_the_referee_says(specials):
    rng, compared = random.Random(1), 0
    while compared < 600:
        deck = rng.sample(DECK, 52)
        a = special_rows(rng, deck)
        b = a and special_rows(rng, [card for card in deck if not any(card in row for row in a)])
        if b:
            texts = ["/".join("".join(row) for row in rows) for rows in (a, b)]
            assert score(*texts, specials=specials) == chinese.score(a, b, specials), texts
            compared += 1
