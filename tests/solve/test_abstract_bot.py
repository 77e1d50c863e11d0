"""Playing real bets by the strategy of a tree that has other sizes."""

import numpy as np
import pytest
from engine_ext.solve.boards import Boards

from engine_ext.bindings.asking import native_policy
from engine_ext.solve.abstract_bot import AbstractBot
from engine_ext.solve.betting_tree import BettingTree, grow_tree
from engine_ext.solve.buckets import Buckets
from tournament import Action, start_hand
from tournament.games.stakes import table_for


@pytest.mark.parametrize("raise_to", [6, 10, 20, 50])
def test_after_its_own_call_it_does_not_take_itself_to_be_all_in(raise_to):
    """Had it taken the raise for all in and gone on, it would have put in all its chips."""
    nodes, _ = grow_tree(table_for({}).game, 200, [[0.5, 1]], 1, True)
    tables = (np.zeros((Boards(size).count, 1326), np.uint8) for size in (3, 4))
    buckets = Buckets((1, 1, 1), False, *tables)
    even = AbstractBot(nodes, buckets, np.ones(BettingTree(nodes, buckets.counts).cells, np.uint8))
    hand = start_hand("holdem", seed=1)
    hand.apply(Action.raise_to(raise_to))
    hand.apply(Action.call())

    policy = native_policy(even, hand.view(hand.actor))

    # It checks, bets either size or goes all in, each as often.
    assert policy[Action.call()] == pytest.approx(1 / 4, abs=1e-3)
