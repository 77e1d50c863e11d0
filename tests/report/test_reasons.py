"""The words for why a hand was paid as it was. The expected ones follow from the rules."""

import random
import re

import pytest
from referee import chinese as referee
from support import BETTING_GAMES, DECK, act, check_down

from engine_ext.cards.notation import card_numbers
from tournament import start_hand
from tournament.games.stakes import table_for
from tournament.games.structure import game_of
from tournament.report.chinese import Setting, duel
from tournament.report.spectator import as_watched
from tournament.report.story import steps
from tournament.store.migrate import read_structure


def game_for(variant, **keys):
    return table_for({"variant": variant} | keys).game


def told(hand, stacks, kind, variant="holdem"):
    """The text of a finished hand's events of this kind. Its players are a, b, c and so on."""
    events = [
        {"kind": e.kind, "seat": e.seat, "amount": e.amount, "round": e.round}
        | {"cards": "".join(map(str, e.cards))}
        for e in hand.history
    ]
    board = "".join(event["cards"] for event in events if event["kind"] == "board")
    row = {"bots": list("abcdef"[: len(stacks)]), "stacks": stacks, "events": events}
    all_steps = steps(game_for(variant), row | {"board": board})
    return [step.text for step in all_steps if step.event["kind"] == kind]


def shown_down(variant, hole, board="", kind="win", **keys):
    stacks = [100] * len(hole)
    hand = start_hand(variant, stacks=stacks, hole=hole, board=board, show_all=True, seed=1, **keys)
    return told(check_down(hand), stacks, kind, variant)


@pytest.mark.parametrize(
    ("hole", "board", "reason"),
    [
        (
            ["AsKd", "AhQd"],
            "Ac8d5h3s2c",
            "pair of aces, and the kicker decides: king against b's queen",
        ),
        (
            ["As9d", "Ah7d"],
            "AcKdQh3s2c",
            "pair of aces, and the kicker decides: nine against b's seven",
        ),
        (
            ["Ks2d", "Qs2h"],
            "As9s7s4s3d",
            "ace-high flush, and the next card decides: king against b's queen",
        ),
        (["AsKd", "8h7d"], "Ac8d5h3s2c", "pair of aces, against b's pair of eights"),
    ],
)
def test_a_win_says_what_decided_it(hole, board, reason):
    assert shown_down("holdem", hole, board, blinds=(1, 2)) == [f"a wins 4: {reason}"]


def test_a_split_pot_names_no_kicker():
    assert shown_down("holdem", ["As3d", "Ah2d"], "AcKdQh9s8c", blinds=(1, 2)) == [
        f"{name} wins 2 (split 2 ways): pair of aces" for name in "ab"
    ]


def test_a_win_says_if_it_is_high_or_low():
    hole = ["KsKdQsQd", "As2d9h9c"]
    assert shown_down("omaha_hilo", hole, "Kh7c5d3sJh", blinds=(1, 2)) == [
        "a wins 2 (high half): three kings, against b's pair of nines",
        "b wins 2 (low half): 7-5-3-2-A low",
    ]
    assert shown_down("omaha_hilo", hole, "Kh7c5dTs5h", blinds=(1, 2)) == [
        "a wins 4 (high, with no low): kings full of fives, against b's two pair, nines and fives"
    ]


def test_a_win_says_which_pot_it_is():
    stacks, hole = [10, 50, 50], ["AsAd", "KsKd", "QsQd"]
    keys = {"limit": "no_limit", "blinds": (1, 2), "board": "2c7d9hJs3c"}
    hand = act(start_hand(stacks=stacks, hole=hole, **keys), "50 c c")
    assert told(hand, stacks, "win") == [
        "a wins 30 (main pot): pair of aces, against b's pair of kings",
        "b wins 80 (side pot 1): pair of kings, against c's pair of queens",
    ]
    hand = act(start_hand(stacks=stacks, hole=hole, **keys), "f f")
    assert told(hand, stacks, "win") == ["b wins 2: everyone else folded"]


def test_a_player_is_told_why_they_are_out():
    assert shown_down("baseball", ["AsKsQs3d", "2c4c5c6c"], kind="out") == [
        "a is out: 3d is fatal when it is dealt up"
    ]
    assert shown_down("rollover", ["As2d2h2s3c3d3h", "KsQd9h7s5c4d2c"], kind="out") == [
        "b is out: turned every card without beating a's ace high"
    ]
    hole = ["Ks2d3h4s7c8dKd", "AsAd9h7s5c4d2c"]
    assert shown_down("rollover", hole, kind="out") == [
        "a is out: lost the lead, with no cards left to turn"
    ]


KEYS = [{"variant": game, "seats": 4, "stack": [9, 24, 24, 60]} for game in BETTING_GAMES] + [
    {"seats": 4, "stack": [9, 24, 24, 60], "ante": 3, "ante_by": "big_blind", "blinds": [1, 2]},
    {"format": {"name": "ring", "rake": 0.05, "sit_out": 0.2}, "seats": 5},
    {"format": {"name": "sit_and_go", "events": 6}, "variant": "horse", "seats": 6, "stack": 60},
]


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize("keys", KEYS, ids=str)
def test_every_win_has_a_reason_for_a_spectator_too(play, keys):
    """A reason is given only if the pots, as it works them out, are those that the engine paid."""
    run = play(keys, bots=["random", "caller", "raiser"], record="all")
    structure = read_structure(run.path)
    for hand in run.hands.collect().iter_rows(named=True):
        for version in hand, as_watched(hand):
            for step in steps(game_of(structure, hand), version):
                if step.event["kind"] in ("win", "out"):
                    assert ": " in step.text, hand["hand"]
                if "the last of its players" in step.text:
                    left = [e["seat"] for e in hand["events"] if e["kind"] in ("fold", "out")]
                    assert step.event["seat"] in left


def between(a, b, specials="duel"):
    game = game_for("chinese", specials=specials)
    return duel(game, *(Setting(game, card_numbers(each.replace("/", ""))) for each in (a, b)))


FLUSHES = "AhKhQh/KdQd9d6d3d/AcJc8c4c2c"
PLAIN = "AcAd3c/2h5h8hJhAh/QcQdQhTcTd"


def test_the_rules_examples_of_chinese_poker():
    assert between("4c4d4h/5c6d7h8s9c/KcKdKhKs2c", PLAIN) == (
        6,
        "front +3 for three of a kind, middle -1, back +4 for four of a kind",
    )
    assert between("5c5d5h/9c9d9h2c2d/KcKdKhKs3c", "4c4d4h/TcTdTh6c6d/QcQdQhQs7c") == (
        3,
        "front +3 for three of a kind, middle -1, back +1",
    )
    assert between("2d5d7d/2h4h6h8hTh/AsJs8s5s3s", FLUSHES) == (3, "the better three flushes")
    assert between("2s3s4d/5s6s7d8d9d/TsJsQsKsAs", PLAIN) == (13, "thirteen ranks")
    assert between(FLUSHES, PLAIN, "always") == (3, "three flushes")
    assert between(FLUSHES, PLAIN).reason.endswith("count only against three flushes)")


def some_rows(rng):
    """Legal rows, most of them special."""
    ranks = "A23456789TJQKA"
    while True:
        starts = [rng.randrange(15 - size) for size in (3, 5, 5)]
        runs = [ranks[start : start + size] for start, size in zip(starts, (3, 5, 5), strict=True)]
        cards = rng.choice([
            rng.sample(DECK, 13),
            [card for n in rng.sample(range(26), 7) for card in DECK[2 * n : 2 * n + 2]][:13],
            [rank + rng.choice("cd") for rank in rng.sample(ranks[1:], 13)],
            [rank + rng.choice("cdhs") for run in runs for rank in run],
            [card for size in (3, 5, 5) for card in rng.sample(DECK[rng.randrange(4) :: 4], size)],
        ])  # fmt: skip
        if referee.is_legal(rows := [cards[:3], cards[3:8], cards[8:]]):
            return rows


@pytest.mark.parametrize("specials", ["duel", "always"])
def test_the_points_in_the_words_are_the_referees(specials):
    rng, game = random.Random(1), game_for("chinese", specials=specials)
    hands = [some_rows(rng) for _ in range(50)]
    settings = [Setting(game, card_numbers("".join(map("".join, rows)))) for rows in hands]
    assert len({name for setting in settings for name in setting.specials}) == 4
    for rows, own in zip(hands, settings, strict=True):
        expected = [referee.score(rows, other, specials) for other in hands]
        assert [duel(game, own, other).points for other in settings] == expected


def test_show_says_who_took_what_from_whom(play, cli):
    run = play(variant="chinese", bots=["tight", "random", "loose", "caller"], hands=4)
    hand, text = run.hands.collect().row(0, named=True), cli("show", run.path, 0)[1]
    for name, scores in zip(hand["bots"], hand["scores"], strict=True):
        lines = re.search(rf"^{name} scores .*\n((?:    .*\n){{3}})", text, re.MULTILINE)[1]
        for other, points in zip(hand["bots"], scores, strict=True):
            said = f"takes {points} from {other}: " if points > 0 else f"gives {-points} to {other}"
            assert said in lines or not points
