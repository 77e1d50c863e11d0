"""Equity between ranges, against a slow count by the referee's ranking."""

from fractions import Fraction
from itertools import combinations, product

import pytest
from referee import ranking
from support import DECK

from engine_ext.cards.notation import CARDS
from engine_ext.cards.range_notation import holdings_in
from tournament import InputError, equity

ORDER = "23456789TJQKA"


def class_of(cards):
    high, low = sorted(cards, key=lambda card: -ORDER.index(card[0]))
    return high[0] + low[0] + ("" if high[0] == low[0] else "s" if high[1] == low[1] else "o")


def spelt_out(words):
    """Each word is one class of hands, two cards, one card or `any`."""
    pairs = list(combinations(DECK, 2))
    return [
        cards
        for cards in pairs
        if {"any", class_of(cards), *cards, "".join(cards), "".join(cards[::-1])} & {*words.split()}
    ]


def slow_count(ranges, board, dead=()):
    """Each player's share, wins and ties, and the number of deals."""
    totals, deals = [[Fraction(), 0, 0] for _ in ranges], 0
    for holes in product(*map(spelt_out, ranges)):
        out = [*board, *dead, *(card for hole in holes for card in hole)]
        if len(set(out)) < len(out):
            continue
        for rest in combinations([card for card in DECK if card not in out], 5 - len(board)):
            values = [ranking.high([*hole, *board, *rest]) for hole in holes]
            winners = [seat for seat, value in enumerate(values) if value == max(values)]
            deals += 1
            for seat in winners:
                totals[seat][0] += Fraction(1, len(winners))
                totals[seat][1 + (len(winners) > 1)] += 1
    return [(pytest.approx(float(share / deals)), *rest, deals) for share, *rest in totals]


@pytest.mark.parametrize(
    ("text", "words", "count"),
    [
        ("QQ+,AKs", "QQ KK AA AKs", 22),
        ("22-55", "22 33 44 55", 24),
        ("55 \u2013 33", "33 44 55", 18),
        ("A2s+", " ".join(f"A{rank}s" for rank in ORDER[:-1]), 48),
        ("KQo", "KQo", 12),
        ("qk", "KQo KQs", 16),
        ("K10+", "KTs KTo KJs KJo KQs KQo", 48),
        ("A5s-A3s", "A3s A4s A5s", 12),
        ("T9s-76s", "T9s 98s 87s 76s", 16),
        ("76s+", "76s", 4),
        (" AKs, AhKh,,\nAhKd, kdah,", "AKs AhKd", 5),
    ],
)
def test_the_usual_notation(text, words, count):
    found = [tuple(CARDS[card] for card in holding) for holding in holdings_in(text)]
    assert (found, len(found)) == (spelt_out(words), count)


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize(
    ("hands", "words", "board", "dead"),
    [
        (["QQ+,AKs", "AhKh,JTs"], ["QQ KK AA AKs", "AhKh JTs"], "Qh 9h 2h Kc 3c", ""),
        (["QQ+,AKs", "AQo,99"], ["QQ KK AA AKs", "AQo 99"], "Qh 9h 2h 8h", ""),
        (["KK+", "AKs", "AKo"], ["KK AA", "AKs", "AKo"], "Qs Js 2s 5s", "3d"),
        (["AsAd", "KQs,88"], ["AsAd", "KQs 88"], "8s 9s Td", ""),
        (["TT", "Ah"], ["TT", "Ah"], "Kh 7h 7s 7d 7c", ""),
        ([["JJ", "A5s"], ""], ["JJ A5s", "any"], "Js 4s 3s 2s 9s", "Kd Kc"),
        (["22-33", "32s"], ["22 33", "32s"], "7h 7s 7d 7c", ""),
    ],
)
def test_exact_and_sampled_equity_agree_with_a_slow_count(hands, words, board, dead):
    expected = slow_count(words, board.split(), dead.split())
    exact = equity(hands, board, dead=dead)
    assert [(each.share, each.wins, each.ties, each.deals) for each in exact] == expected
    sampled = equity(hands, board, dead=dead, samples=40_000)
    assert [e.share for e in sampled] == pytest.approx([e.share for e in exact], abs=0.01)


@pytest.mark.slow
def test_before_the_flop_a_range_is_the_sum_of_its_hands():
    aces, kings = equity(["AA", "KK"])
    # Two kings share both, one or neither of the aces' suits, in 1, 4 and 1 ways.
    each = [equity(["AsAh", other])[0] for other in ("KsKh", *["KsKd"] * 4, "KdKc")]
    assert (aces.wins, aces.deals) == (6 * sum(one.wins for one in each), 36 * 1_712_304)
    assert round(kings.share, 4) == 0.1805
    assert equity(["QQ+,AKs", "22-55"])[0].deals == 22 * 24 * 1_712_304


def test_cards_are_still_cards():
    assert equity(["As,Ks", "Qd Qc"], "2c3c4d") == equity(["AsKs", "QdQc"], "2c3c4d")
    assert equity(["AsKs,QdQc", "2h3h4h5h"], "7c8c9d", variant="omaha")[0].deals == 820
    assert equity(["22-66", "AsKs"], "7c8c9dTdJh", variant="short_deck")[0].deals == 6


@pytest.mark.parametrize(
    ("hands", "keys", "message"),
    [
        (["QQ++", "AK"], {}, r"hands\[0\]: 'QQ\+\+' is not a card or a range"),
        (["AA", "AhAh,KK"], {}, "not a card or a range"),
        (["AA", "As,KK"], {}, "not a card or a range"),
        (["AAs", "KK"], {}, "a pair cannot be suited"),
        (["A2s-A5o", "KK"], {}, "both ends must be alike"),
        (["A2s-K5s", "KK"], {}, "the same top card, or the same gap"),
        (["AA", "AsAh"], {"dead": "Ad"}, r"each hand in the range of hands\[0\]"),
        (["AA", "AA", "AA"], {}, "need the same card twice"),
        (["22+,A2+,K2+", "22+,A2+,K2+"], {}, "Give samples"),
        (["AA", "KK"], {"variant": "omaha"}, "only a game with two hole cards"),
        pytest.param(["AA"] * 3, {"samples": 10}, "same card twice", marks=pytest.mark.slow),
    ],
)
def test_a_range_that_makes_no_sense_is_refused(hands, keys, message):
    with pytest.raises(InputError, match=message):
        equity(hands, **keys)
