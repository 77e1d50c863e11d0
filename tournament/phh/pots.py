"""The main pot and the side pots of a recorded flop game's hand, which has only what was won."""

from collections import Counter
from itertools import pairwise
from typing import Any

from engine_ext.bindings.game import Game

Row = dict[str, Any]
Share = tuple[int, int]  # A seat, and the chips that it takes.


def _pot_sizes(game: Game, hand: Row) -> list[int]:
    """Only a live player's all-in starts a new pot. Dead blinds and a big-blind ante are in all."""
    seats = range(len(hand["bots"]))
    paid, bets, live, dead = [0] * len(seats), Counter[int](), set(seats), 0
    ante = 0 if game.stakes.big_blind_ante else game.stakes.ante
    for event in hand["events"]:
        kind, seat, amount = event["kind"], event["seat"], event["amount"]
        if kind == "ante":
            paid[seat] += min(amount, ante)
            dead += amount - min(amount, ante)
        elif kind in ("blind", "call", "bet", "raise"):
            chips = amount if kind in ("blind", "call") else amount - bets[seat]
            paid[seat] += chips
            bets[seat] += chips
        elif kind == "return":
            paid[seat] -= amount
        elif kind == "board":
            bets.clear()
        elif kind == "fold":
            live.remove(seat)
    levels = sorted({paid[seat] for seat in live} | {max(paid)})
    totals = [dead + sum(min(chips, level) for chips in paid) for level in levels]
    return [high - low for low, high in pairwise([0, *totals]) if high > low]


def pot_shares(game: Game, hand: Row) -> list[list[Share]]:
    """Who takes what from each pot, the main one first. A winner's rake comes off their first."""
    rake = Counter({e["seat"]: e["amount"] for e in hand["events"] if e["kind"] == "rake"})
    sizes, index = _pot_sizes(game, hand), 0
    pots: list[list[Share]] = [[] for _ in sizes]
    for event in hand["events"]:
        if event["kind"] == "win":  # The engine pays the pots in order.
            seat, chips = event["seat"], event["amount"]
            raked = min(rake[seat], chips)
            rake[seat] -= raked
            pots[index].append((seat, chips - raked))
            sizes[index] -= chips
            if sizes[index] <= 0:
                index = min(index + 1, len(pots) - 1)
    return pots
