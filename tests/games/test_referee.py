"""The referee against worked examples, so that it can be trusted to judge the engine."""

import random

import pytest
import referee
from referee import chinese, ranking
from referee.cards import RANKS, SUITS

FIXED = {"limit": "fixed", "small_bet": 2, "big_bet": 4, "ante": 0}
HOME = FIXED | {"ante": 1}
NO_LIMIT = FIXED | {"limit": "no_limit"}


def cards(text):
    text = text.replace(" ", "")
    return [text[i : i + 2] for i in range(0, len(text), 2)]


def rows(text):
    return [cards(row) for row in text.split("/")]


class Script:
    """Deals the listed cards, then any others; gives the listed answers, then passive ones."""

    def __init__(self, deal, answers=(), rolls=()):
        self.deal = {place: cards(text) for place, text in deal.items()}
        listed = {card for pile in self.deal.values() for card in pile}
        self.spare = [r + s for r in RANKS for s in SUITS if r + s not in listed]
        self.answers = list(answers)
        self.rolls = list(rolls)
        self.asked = []
        self.places = []

    def card(self, place):
        self.places.append(place)
        return (self.deal.get(place) or self.spare).pop(0)

    def die(self):
        return self.rolls.pop(0)

    def decide(self, question):
        self.asked.append(question)
        if self.answers:
            return self.answers.pop(0)
        if question.kind in ("draw", "pass", "discard"):
            return sorted(question.cards)[: question.count]
        return None if question.kind == "swap" else "call"


def play(game, stacks, options, deal=None, answers=(), rolls=()):
    """The last seat has the button, so seat 0 is on its left."""
    script = Script(deal or {}, answers, rolls)
    return referee.play(game, stacks, len(stacks) - 1, options, script, script.decide), script


def test_high_hands_in_order():
    ladder = "AsKd AsKd2c 2c2d 3c3d2c2d 2c2d2h As2d3c4h5s 2d3c4h5s6s 2h3h4h5h7h 2c2d2h3c3d"
    ladder += " 2c2d2h2s Ah2h3h4h5h AsKsQsJsTs"
    values = [ranking.high(cards(hand)) for hand in ladder.split()]
    assert values == sorted(set(values))
    assert ranking.high(cards("QsKdAc2h3s"))[0] == ranking.HIGH_CARD


def test_wilds_and_stripped_decks():
    assert ranking.high(cards("9c9dAsAhAd"), ["9c", "9d"]) == (9, 14)
    assert ranking.high(cards("9cAhQh7h2h"), ["9c"]) == ranking.high(cards("AsKsQs7s2s"))
    assert ranking.high(cards("As7d8c9hTs"), lowest="7") == (ranking.STRAIGHT, 10)
    assert ranking.high(cards("As7d8c9hTs"), lowest="6")[0] == ranking.HIGH_CARD
    assert ranking.high(cards("AsQs9s7s6s"), flush_beats_full_house=True)[0] == 6


def test_lows():
    low = ranking.eight_or_better
    assert low(cards("9cAs2d4h8s"), ["9c"]) == low(cards("As2d3c4h8s")) < low(cards("3s4s5s6s7s"))
    assert low(cards("As2d3c4h4s9d")) is None
    assert ranking.ace_to_five(cards("KsQdJcTh9s")) > ranking.ace_to_five(cards("AsAd2c3h4s"))
    assert ranking.deuce_to_seven(cards("Ks5d4c3h2s")) > ranking.deuce_to_seven(cards("As5d4c3h2s"))
    assert ranking.deuce_to_seven(cards("As5d4c3h2s")) > ranking.deuce_to_seven(cards("6s5d4c3h2s"))
    assert ranking.badugi(cards("KsQdJcTh")) > ranking.badugi(cards("As2d3c4c")) == (3, -3, -2, -1)


@pytest.mark.parametrize(
    ("a", "b", "points"),
    [
        ("4c4d4h/5c6d7h8s9c/KcKdKhKs2c", "AcAd3c/2h5h8hJhAh/QcQdQhTcTd", 6),
        ("5c5d5h/9c9d9h2c2d/KcKdKhKs3c", "4c4d4h/TcTdTh6c6d/QcQdQhQs7c", 3),
        ("2d5d7d/2h4h6h8hTh/AsJs8s5s3s", "AhKhQh/KdQd9d6d3d/AcJc8c4c2c", 3),
        ("2c3d4h/5c6d7h8s9d/TcJdQhKsAs", "4c4d4s/TsTdTh6c6h/QcQdQs7d7c", 13),
    ],
)
def test_chinese_scores(a, b, points):
    assert chinese.score(rows(a), rows(b)) == points == -chinese.score(rows(b), rows(a))
    deal = {0: a.replace("/", ""), 1: b.replace("/", "")}
    result, _ = play("chinese", [0, 0], FIXED, deal, [rows(a), rows(b)])
    assert result.scores == [[0, points], [-points, 0]]


def test_chinese_fouls_and_lone_specials():
    assert chinese.is_legal(rows("QcQd5c/QhQs5d4c3c/AcAdAh2c2d"))
    assert not chinese.is_legal(rows("QcQdKc/QhQs5d4c3c/AcAdAh2c2d"))
    six_pairs = rows("2c2d9c/3c3d4c4d7c/5c5d6c6d7d")
    plain = rows("AcAd3h/2h5h8hJhAh/QcQdQhTcTd")
    assert [chinese.score(six_pairs, plain, rule) for rule in ("duel", "always")] == [-4, 3]


SPREAD = FIXED | {"limit": "spread", "small_bet": 1, "spread": [1, 5]}
TEN = FIXED | {"small_bet": 10, "big_bet": 20}


@pytest.mark.parametrize(
    ("options", "stacks", "answers", "raises"),
    [
        (FIXED | {"limit": "pot"}, [99] * 3, [], ((4, 7),)),
        (NO_LIMIT | {"blinds": [1, 2, 4]}, [99] * 4, [], ((8, 99),)),
        (SPREAD, [99] * 3, ["call"] * 3 + [2], ((4, 7),)),
        (TEN, [99, 99, 15], [15], ((25, 25),)),
        (TEN, [99, 99, 14], [14], ((20, 20),)),
        (FIXED, [99] * 3, [4, 6, 8], ()),
        (FIXED, [99] * 2, [4, 6, 8], ((10, 10),)),
        (NO_LIMIT, [13, 99, 99], [10, 13], ((21, 99),)),
        (NO_LIMIT, [13, 99, 99], [10, 13, "call"], ()),
        (NO_LIMIT, [14, 18, 99, 99], [10, "call", 14, 18], ((26, 99),)),
        (FIXED | {"check_raise": False}, [99] * 3, ["call"] * 4 + [2, "call"], ()),
    ],
)
def test_legal_raises(options, stacks, answers, raises):
    _, script = play("holdem", stacks, options, answers=answers)
    assert script.asked[len(answers)].raises == raises


def test_side_pot_and_uncalled_bet():
    deal = {0: "AsAd", 1: "KsKd", 2: "QsQd", "board": "2c7d9hJc3s"}
    result, _ = play("holdem", [10, 30, 50], NO_LIMIT, deal, [50])
    assert result == ([20, 10, -30], [2, 0, 1], [], None)


def test_a_beaten_hand_mucks():
    deal = {0: "KsKd", 1: "QsQd", 2: "AsAd", "board": "2c7d9hJc3s"}
    assert play("holdem", [9] * 3, FIXED, deal)[0] == ([-2, -2, 4], [0, 2], [1], None)


def test_omaha_low_is_quartered_and_high_takes_the_odd_chip():
    deal = {0: "As2sKdKh", 1: "Ad2dQsQh", 2: "9s9dTsTd", "board": "3c4h8cKcJd"}
    result, _ = play("omaha_hilo", [9] * 3, HOME, deal)
    assert result.payouts == [4, -1, -3]


def test_bring_in_and_open_pair():
    deal = {0: "AsKs2d2h", 1: "AdKd2c9h"}
    _, script = play("stud7", [99] * 2, TEN | {"bring_in": 3}, deal, ["call", "call", 20])
    assert [question[:4] for question in script.asked[:4]] == [
        ("bring_in", 1, 3, ((10, 10),)),
        ("bet", 0, 3, ((10, 10),)),
        ("bet", 0, 0, ((10, 10), (20, 20))),
        ("bet", 1, 20, ((40, 40),)),
    ]


@pytest.mark.parametrize(("seats", "common_cards"), [(7, 0), (8, 1)])
def test_stud_runs_out_of_cards(seats, common_cards):
    _, script = play("stud7", [9] * seats, HOME)
    assert script.places.count("board") == common_cards


def test_baseball_side_pot_is_kept_by_a_player_put_out():
    # Seat 2's three leaves seat 1 the side pot of 4; seat 1's then leaves seat 0 the antes.
    deal = {0: "2c4c5c 6c8cTc", 1: "2d4d5d 6d8d3d", 2: "2h4h5h Ah3h"}
    result, _ = play("baseball", [1, 9, 9], HOME, deal, [2])
    assert result == ([2, 1, -3], [], [], None)


def test_chameleon_moves_the_fatal_rank():
    deal = {0: "2c4c5c 7c", 1: "2d4d5d Kd", "stock": "Ks"}
    assert play("chameleon", [9, 9], HOME, deal, ["fatal"])[0].payouts == [1, -1]


def test_rollover_stops_at_the_lead_and_charges_for_passing():
    deal = {0: "Kc 2c3d4h6s7c9d", 1: "8c5d8h"}
    result, script = play("rollover", [9, 9], HOME, deal)
    assert script.asked[3].cards == set(cards("8c5d8h"))
    assert result.payouts == [-3, 3]


def test_craps_passes_then_evens_the_hands():
    deal = {0: "2c3c4c5c6c7cAs AdAh9s", 1: "2d3d4d5dKhKsQh"}
    result, script = play("craps", [9, 9], HOME, deal, rolls=[6, 1])
    asked = [(question.kind, question.seat, question.count) for question in script.asked[:5]]
    assert asked == [
        ("open", 0, 0),
        ("pass", 0, 6),
        ("open", 1, 0),
        ("pass", 1, 1),
        ("discard", 1, 7),
    ]
    assert result.payouts == [1, -1]


def test_illegal_cards_and_answers_are_refused():
    with pytest.raises(AssertionError, match="not in the stock"):
        play("holdem", [9, 9], FIXED, {0: "AsKs", 1: "AsKd"})
    with pytest.raises(AssertionError, match="not in the stock"):
        play("short_deck", [9, 9], FIXED, {0: "5s"})
    with pytest.raises(AssertionError, match="may raise to"):
        play("holdem", [9, 9], FIXED, answers=[5])


@pytest.mark.parametrize("game", sorted(set(referee.GAMES) - {"chinese"}))
def test_random_hands_finish_and_nobody_loses_more_than_their_stack(game):
    rng = random.Random(game)

    class Source:
        def __init__(self):
            ranks = RANKS[5:] if game in ("short_deck", "draw5_7a") else RANKS
            self.stock = rng.sample([r + s for r in ranks for s in SUITS], 4 * len(ranks))

        def card(self, place):
            return self.stock.pop()

        def die(self):
            return rng.randint(1, 6)

    def decide(question):
        if question.kind == "swap":
            return rng.choice([None, "wild", "fatal"])
        if question.kind in ("draw", "pass", "discard"):
            return rng.sample(sorted(question.cards), question.count or rng.randint(0, 2))
        folds = ["fold"] if question.kind == "bet" else []
        return rng.choice(["call"] * 3 + folds + [rng.randint(*span) for span in question.raises])

    for limit in ("fixed", "spread", "pot", "no_limit") * 10:
        stacks = [rng.randint(1, 30) for _ in range(rng.randint(2, 4))]
        options = {"limit": limit, "small_bet": 4, "big_bet": 8, "ante": 2, "spread": [4, 9]}
        result = referee.play(game, stacks, 0, options, Source(), decide)
        assert all(stack + net >= 0 for stack, net in zip(stacks, result.payouts, strict=True))
