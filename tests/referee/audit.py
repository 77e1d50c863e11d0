"""Checks a recorded hand of hold'em from its events alone: what was put in, and who gets it."""

from collections import Counter
from fractions import Fraction
from itertools import combinations

from . import ranking


def posts(hand, kind):
    return {event["seat"]: event["amount"] for event in hand["events"] if event["kind"] == kind}


def _put_in(hand, ante):
    """What counts toward side pots, by seat, and the dead chips."""
    paid, in_round, dead = Counter(), Counter(), 0
    for event in hand["events"]:
        kind, seat, chips = event["kind"], event["seat"], event["amount"]
        if kind == "ante":
            paid[seat], dead = min(chips, ante), dead + max(chips - ante, 0)
        elif kind in ("blind", "call", "bet", "raise"):
            chips -= in_round[seat, event["round"]] * (kind in ("bet", "raise"))
            in_round[seat, event["round"]] += chips
            paid[seat] += chips
    return paid, dead


def _cards(text):
    return [text[index : index + 2] for index in range(0, len(text), 2)]


def check_payouts(hand, ante=0, rake=0, cap=None):
    """`ante` is everyone's. Each seat's winnings must be exact, but for odd chips."""
    seats, (paid, dead) = range(len(hand["bots"])), _put_in(hand, ante)
    live = [seat for seat in seats if seat not in posts(hand, "fold")]
    top, second = [*sorted(paid.values(), reverse=True), 0, 0][:2]
    paid = {seat: min(paid[seat], second) for seat in seats}
    assert sum(posts(hand, "return").values()) == top - second
    pot = sum(paid.values()) + dead
    assert hand["pot"] == pot

    def strength(seat):
        cards = _cards(hand["hole"][seat] + hand["board"])
        return max(ranking.high(five) for five in combinations(cards, 5)) if len(live) > 1 else 0

    values = {seat: strength(seat) for seat in live}
    due, odd, below = Counter(), Counter(), 0
    for level in sorted({paid[seat] for seat in live}):
        chips = dead + sum(min(max(each, below), level) - below for each in paid.values())
        eligible = [seat for seat in live if paid[seat] >= level]
        winners = [seat for seat in eligible if values[seat] == max(map(values.get, eligible))]
        for seat in winners:
            due[seat] += Fraction(chips, len(winners))
            odd[seat] += chips % len(winners) > 0
        below, dead = level, 0
    taken, raked = (
        min(int(pot * Fraction(str(rake))), pot if cap is None else cap),
        posts(hand, "rake"),
    )
    assert sum(raked.values()) == taken == -sum(hand["payouts"])
    for seat in seats:
        spent = paid[seat] + max(posts(hand, "ante").get(seat, 0) - ante, 0)
        won = hand["payouts"][seat] + spent + raked.get(seat, 0)
        assert abs(won - due[seat]) < max(odd[seat], 1e-9)
        assert abs(raked.get(seat, 0) - Fraction(taken * won, max(pot, 1))) < len(live)
