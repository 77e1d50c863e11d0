"""The main pot and the side pots of a recorded hand, which has only what was won."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from engine_ext.bindings.game import Game

Row = dict[str, Any]
Share = tuple[int, int]  # A seat, and the chips that it takes.


def side_pots(paid: list[int], total: int, live: list[int]) -> Iterator[tuple[int, list[int]]]:
    """Each pot's chips, and who can win it. Dead money is in the first."""
    below, dead = 0, total - sum(paid)
    for level in sorted({paid[seat] for seat in live}):
        chips = dead + sum(min(max(each, below), level) - below for each in paid)
        yield chips, [seat for seat in live if paid[seat] >= level]
        below, dead = level, 0


def paid_in(game: Game, hand: Row) -> list[int]:
    """By seat, toward side pots. A fee, a big-blind ante and a dead blind are dead money."""
    paid, bets = [0] * len(hand["bots"]), Counter[tuple[int, int]]()
    ante = 0 if game.stakes.big_blind_ante else game.stakes.ante
    for event in hand["events"]:
        kind, seat, amount = event["kind"], event["seat"], event["amount"]
        if kind == "ante":
            paid[seat] += max(min(amount, ante - paid[seat]), 0)
        elif kind in ("blind", "bring_in", "call", "bet", "raise"):
            chips = amount - bets[event["round"], seat] if kind in ("bet", "raise") else amount
            paid[seat] += chips
            bets[event["round"], seat] += chips
        elif kind == "penalty":
            paid[seat] += amount
        elif kind == "return":
            paid[seat] -= amount
    return paid


def _pot_sizes(game: Game, hand: Row) -> list[int]:
    """Of a flop game."""
    events, paid = hand["events"], paid_in(game, hand)
    folded = {event["seat"] for event in events if event["kind"] == "fold"}
    live = [seat for seat in range(len(paid)) if seat not in folded]
    total = sum(event["amount"] for event in events if event["kind"] == "win")
    sizes = [chips for chips, _ in side_pots(paid, total, live)]
    sizes.append(total - sum(sizes))  # Those who folded may have put in more than the rest.
    return [chips for chips in sizes if chips]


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
