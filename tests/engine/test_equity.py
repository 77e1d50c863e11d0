from fractions import Fraction
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from referee import ranking
from support import DECK

from tournament import InputError, equity, start_hand

ACES_SHARE = (1_388_072 + 6_538 / 2) / 1_712_304


def test_aces_against_kings():
    aces, kings = equity(["AsAh", "KdKc"])
    assert (aces.wins, aces.ties, aces.losses) == (1_388_072, 6_538, 317_694)
    assert (kings.wins, kings.ties, kings.losses) == (317_694, 6_538, 1_388_072)
    assert aces.share == pytest.approx(ACES_SHARE)


def test_samples_come_near_the_exact_share_and_repeat():
    sampled = equity(["AsAh", "KdKc"], samples=200_000, seed=3)
    assert sampled[0].share == pytest.approx(ACES_SHARE, abs=0.004)
    assert sampled == equity(["AsAh", "KdKc"], samples=200_000, seed=3)
    assert sampled != equity(["AsAh", "KdKc"], samples=200_000, seed=4)


def test_split_pot_shares_match_brute_force():
    holes = [hand.split() for hand in ("As 2s Kd Kc", "Ah 2h Qd Jc", "9c 9d 8s 7s")]
    turn, dead = ["3c", "6d", "9h", "Ks"], ["4c"]
    rivers = [card for card in DECK if not any(card in held for held in (*holes, turn, dead))]
    shares = [Fraction(0)] * 3
    for river in rivers:
        halves = []
        for rank in (ranking.high, ranking.eight_or_better):
            threes = list(combinations([*turn, river], 3))
            best = [
                max(rank(two + three) or () for two in combinations(hole, 2) for three in threes)
                for hole in holes
            ]
            if max(best):
                halves.append([seat for seat in range(3) if best[seat] == max(best)])
        for winners in halves:
            for seat in winners:
                shares[seat] += Fraction(1, len(halves) * len(winners) * len(rivers))
    found = equity(holes, turn, variant="omaha_hilo", dead=dead)
    assert [each.share for each in found] == pytest.approx([float(share) for share in shares])


@settings(max_examples=25)
@given(st.sampled_from(["s", "sh", "shd", "shdc"]), st.integers(2, 4), st.integers(0, 3), st.data())
def test_boards_that_are_counted_by_rank_match_brute_force(suits, players, known, data):
    """Most of the deck is dead, and few suits make flushes common."""
    likely = [card for card in DECK if card[1] in suits or card[0] in "A5"]
    cards = data.draw(st.permutations(likely))[: 2 * players + known + 7]
    holes = [cards[2 * seat : 2 * seat + 2] for seat in range(players)]
    board, unseen = cards[2 * players : -7], cards[-7:]
    shares, wins = [Fraction(0)] * players, [0] * players
    for rest in (deals := list(combinations(unseen, 5 - known))):
        best = [max(map(ranking.high, combinations([*own, *board, *rest], 5))) for own in holes]
        winners = [seat for seat in range(players) if best[seat] == max(best)]
        for seat in winners:
            shares[seat] += Fraction(1, len(winners) * len(deals))
            wins[seat] += len(winners) == 1
    found = equity(holes, board, dead=[card for card in DECK if card not in cards])
    assert [(each.wins, each.deals) for each in found] == [(won, len(deals)) for won in wins]
    assert [each.share for each in found] == pytest.approx([float(share) for share in shares])


def test_an_unknown_hand_is_dealt_every_way():
    royal, other = equity(["AsKs", ""], "QsJsTs2d3c")
    assert (royal.wins, royal.deals, other.share) == (990, 990, 0)


@pytest.mark.parametrize(("seats", "published"), [(2, 0.852), (6, 0.492)])
def test_a_bot_sees_its_equity_against_random_hands(seats, published):
    hand = start_hand(seats=seats, hole=["AsAh", "AdAc"], seed=1)
    assert hand.view(0).equity(100_000) == pytest.approx(published, abs=0.006)


def test_too_many_deals_are_refused_at_once():
    with pytest.raises(InputError, match="Give samples"):
        equity(["AsAh", ""])
