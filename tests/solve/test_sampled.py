"""Sampled CFR over an abstraction of hold'em."""

from itertools import combinations, permutations
from random import Random

import numpy as np
import pytest
from engine_ext.solve.boards import Boards
from engine_ext.solve.weakness import before
from support import by_bot

from engine_ext.bindings.asking import native_policy
from engine_ext.solve.abstract_bot import AbstractBot
from engine_ext.solve.betting_tree import BettingTree, grow_tree
from engine_ext.solve.buckets import Buckets, bucket_tables
from tournament import Action, load_bot, rank_hand, start_hand
from tournament.games.stakes import table_for

RANKS, SUITS = "23456789TJQKA", "cdhs"
DECK = [rank + suit for suit in SUITS for rank in RANKS]
PAIRS = [(DECK[high], DECK[low]) for high in range(52) for low in range(high)]
FOLD, CALL, RAISE, MOST = range(4)


def starting_hands():
    """One of each kind, with its share of all deals."""
    for high, low in combinations(RANKS, 2):
        yield f"{high}c{low}c", 4 / 1326
        yield f"{high}c{low}d", 12 / 1326
    for rank in RANKS:
        yield f"{rank}c{rank}d", 6 / 1326


def share_that_plays(bot, stack, after_a_push):
    share = 0
    for hole, chance in starting_hands():
        hand = start_hand(
            "holdem", stack=stack, hole=[hole, None] if after_a_push else [None, hole]
        )
        if after_a_push:
            hand.apply(Action.raise_to(stack))
        obs = hand.view(hand.actor)
        assert "".join(map(str, obs.hole)) == hole
        share += chance * (1 - bot.policy(obs).get(Action.fold(), 0))
    return share


# These were solved exactly over all boards, by another program.
@pytest.mark.parametrize(
    ("big_blinds", "pushes", "calls", "iterations", "within"),
    [
        (10, 0.5828, 0.3738, 2e6, 0.03),
        pytest.param(5, 0.7148, 0.6207, 1e8, 0.01, marks=pytest.mark.slow),
        pytest.param(10, 0.5828, 0.3738, 1e8, 0.01, marks=pytest.mark.slow),
        pytest.param(20, 0.4024, 0.2173, 1e8, 0.01, marks=pytest.mark.slow),
    ],
)
def test_push_or_fold_finds_the_known_equilibria(
    cli, big_blinds, pushes, calls, iterations, within
):
    stack = 2 * big_blinds
    keys = f"stack={stack}", "bet_sizes=[]", "limp=false", f"iterations={iterations}"
    assert cli("solve", *keys, "seed=1", "out=bot")[0] == 0
    bot = load_bot("bot")
    assert share_that_plays(bot, stack, False) == pytest.approx(pushes, abs=within)
    assert share_that_plays(bot, stack, True) == pytest.approx(calls, abs=within)


def child(nodes, index, kind, nth=0):
    first, count = nodes[index, :2]
    return [each for each in range(first, first + count) if nodes[each, 4] == kind][nth]


def test_a_tree_has_the_bets_that_are_asked_for_and_pays_by_the_rules():
    game = table_for({"ante": 1}).game
    nodes, payoffs = grow_tree(game, 200, [[0.5, 1], [1]], 2, True)
    assert nodes[1:6, 4].tolist() == [FOLD, CALL, RAISE, RAISE, MOST]
    # A fold loses the ante and the small blind, whichever hand is the better.
    assert payoffs[1].tolist() == [[-1, 1]] * 3
    # The pot is 6 after a call, so a pot-size raise is to 8, and the next one to 26.
    raised = child(nodes, child(nodes, 0, RAISE, 1), RAISE)
    assert payoffs[child(nodes, raised, FOLD)].tolist() == [[-4.5, 4.5]] * 3
    first, count = nodes[raised, :2]
    assert nodes[first : first + count, 4].tolist() == [FOLD, CALL, MOST]
    all_in = child(nodes, child(nodes, raised, MOST), CALL)
    assert payoffs[all_in].tolist() == [[100, -100], [-100, 100], [0, 0]]


def test_the_tree_of_limit_holdem_has_every_way_to_bet():
    """The first round has 8 decisions and 7 ways on. Each later one has 10, and 9 ways on."""
    game = table_for({"limit": "fixed", "heads_up_cap": True}).game
    nodes, _ = grow_tree(game, 200, [[1]], 4, True)
    assert np.bincount(nodes[nodes[:, 1] > 0, 3]).tolist() == [8, 70, 630, 5670]


@pytest.mark.parametrize(("column", "value"), [(0, 0), (0, 99), (1, 17), (2, 2), (3, 4), (5, -1)])
def test_a_stored_tree_that_could_not_be_walked_is_refused(column, value):
    nodes, _ = grow_tree(table_for({}).game, 20, [[]], 0, False)
    BettingTree(nodes, (169, 0, 0, 0))
    nodes[0, column] = value
    with pytest.raises(ValueError, match="the tree has"):
        BettingTree(nodes, (169, 0, 0, 0))


def test_boards_that_differ_only_in_the_names_of_their_suits_are_listed_once():
    flops = combinations(DECK, 3)
    by_suit = ([[card[0] for card in flop if card[1] == suit] for suit in SUITS] for flop in flops)
    assert Boards(3).count == len({repr(sorted(ranks)) for ranks in by_suit})


@pytest.fixture(scope="module")
def tables():
    return bucket_tables((20, 20, 30))


def cards_of(mask):
    return [card for n, card in enumerate(DECK) if int(mask) >> (16 * (n // 13) + n % 13) & 1]


def slow_weakness(hole, board):
    rivals = combinations([card for card in DECK if card not in (*hole, *board)], 2)
    own = rank_hand(hole, board)
    values = [rank_hand(rival, board) for rival in rivals]
    return sum((value > own) + (value == own) / 2 for value in values) / len(values)


@pytest.mark.slow
def test_weakness_is_what_a_random_hand_takes(tables):
    rng, turns, rivers = Random(1), Boards(4), Boards(5)
    means, spreads = before(turns, rivers, tables[2], 46)
    for boards, table in [(rivers, tables[2])] * 40 + [(turns, means)] * 6:
        row = rng.randrange(boards.count)
        board = cards_of(boards.masks[row])
        pair = rng.choice([n for n, pair in enumerate(PAIRS) if not set(pair) & set(board)])
        to_come = [[card] for card in DECK if card not in (*board, *PAIRS[pair])]
        finals = [board + card for card in to_come] if boards is turns else [board]
        shares = [slow_weakness(PAIRS[pair], final) for final in finals]
        assert table[row, pair] == pytest.approx(255 * np.mean(shares) ** 0.5, abs=0.7)
        if boards is turns:
            assert spreads[row, pair] == pytest.approx(510 * np.std(shares), abs=1.5)


@pytest.mark.slow
def test_play_and_training_put_a_hand_in_the_same_bucket_whatever_its_suits(tables):
    rng = Random(2)
    counted, looked_up = (Buckets((20, 20, 30), True, *tables[:size]) for size in (2, 3))
    nodes, _ = grow_tree(table_for({}).game, 200, [[1]], 1, True)
    weights = np.random.default_rng(1).integers(1, 256, BettingTree(nodes, counted.counts).cells)
    bots = [AbstractBot(nodes, each, weights.astype(np.uint8)) for each in (counted, looked_up)]
    for _ in range(500):
        cards = "".join(rng.sample(DECK, 9))
        renamed = cards.translate(str.maketrans(SUITS, "".join(rng.choice([*permutations(SUITS)]))))
        hands = [start_hand("holdem", hole=[c[:4], c[4:8]], board=c[8:]) for c in (cards, renamed)]
        for _ in range(8):
            views = [hand.view(hand.actor) for hand in hands]
            assert native_policy(bots[0], views[0]) == native_policy(bots[1], views[1])
            for hand in hands:
                hand.apply(Action.call())


@pytest.mark.slow
@pytest.mark.parametrize(
    "table",
    [
        {"limit": "fixed"},
        {"limit": "pot", "stack": 60},
        {"limit": "spread", "spread": [2, 10], "stack": 80},
        {"stack": [50, 31], "ante": 1},
        {"blinds": [50, 100], "stack": 2500, "ante": 100, "ante_by": "big_blind"},
    ],
    ids=str,
)
def test_a_solve_at_any_limit_and_stack_beats_the_simple_bots(cli, play, table):
    keys = [f"{key}={value}".replace(" ", "") for key, value in table.items()]
    assert cli("solve", *keys, "iterations=500000", "seed=1", "out=bot")[0] == 0
    field = ["random", "caller", "raiser", "folder"]
    for rival in field:
        assert by_bot(play(bots=["bot", rival], hands=40_000, **table), "ci_low")["bot"] > 0
