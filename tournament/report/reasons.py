"""Why each player of a recorded hand won what they did, or was put out.

A hand that has no `hole` is a spectator's, and only the cards that were shown are spoken of.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from engine_ext.bindings.evaluation import rank_cards
from engine_ext.bindings.game import Game
from engine_ext.bindings.values import HandRank
from engine_ext.cards.notation import RANKS, card_numbers
from engine_ext.ranking.names import deciding_ranks
from tournament.phh.pots import paid_in, side_pots

Row = dict[str, Any]
LEAVING_KINDS = ("fold", "out")


def wild_cards(game: Game, events: list[Row]) -> list[int]:
    """The cards that are wild after these events. A fatal rank is wild unless it was dealt up."""
    roles = {"move_wild": game.variant.wild, "move_fatal": game.variant.fatal}
    dealt_up = []
    for event in events:
        if event["kind"] in roles:
            roles[event["kind"]] = 1 << RANKS.index(event["cards"][0])
        elif event["kind"] == "deal_up":
            dealt_up += card_numbers(event["cards"])
    wild, fatal = roles.values()
    return [c for c in range(52) if (wild if c in dealt_up else wild | fatal) >> (c // 4) & 1]


def why_out(game: Game, events: list[Row], names: list[str]) -> str:
    """The last of these events puts a player out."""
    seat, before = events[-1]["seat"], events[-2]
    if before["kind"] == "deal_up":
        return f"{before['cards'][-2:]} is fatal when it is dealt up"
    if (before["kind"], before["seat"]) != ("turn_up", seat):
        return "lost the lead, with no cards left to turn"
    turned: dict[int, list[int]] = {}
    for event in events[:-1]:
        if event["kind"] == "turn_up":
            turned.setdefault(event["seat"], []).extend(card_numbers(event["cards"]))
        elif event["kind"] in LEAVING_KINDS:
            turned.pop(event["seat"], None)
    wild = wild_cards(game, events)
    ranks = {n: rank_cards(game, 0, cards, [], wild) for n, cards in turned.items()}
    own = ranks.pop(seat)
    leader = max(ranks, key=ranks.__getitem__)
    reason = f"turned every card without beating {names[leader]}'s {ranks[leader]}"
    return f"{reason} (kickers do not count)" if own > ranks[leader] else reason


class _Share(NamedTuple):
    """A pot, or half of one."""

    chips: int
    winners: list[int]
    part: list[str]  # Words for which it is.
    reason: str


def _how_won(order: str, ranks: dict[int, HandRank], names: list[str]) -> str:
    """The best hand, and what it beat."""
    best = max(ranks.values())
    beaten = {seat: rank for seat, rank in ranks.items() if rank < best and rank.value}
    if not beaten:
        return str(best)
    seat = max(beaten, key=beaten.__getitem__)
    if beaten[seat].name != best.name:
        return f"{best}, against {names[seat]}'s {beaten[seat]}"
    own, theirs = deciding_ranks(order, best.value, beaten[seat].value)
    card = "next card" if best.category == "flush" else "kicker"
    return f"{best}, and the {card} decides: {own} against {names[seat]}'s {theirs}"


def _shares(game: Game, hand: Row, names: list[str]) -> Iterator[_Share]:
    """In the order that they are paid."""
    events, orders = hand["events"], game.variant.rankings
    left = {event["seat"]: event["kind"] for event in events if event["kind"] in LEAVING_KINDS}
    live = [seat for seat in range(len(names)) if seat not in left]
    known = dict(enumerate(hand.get("hole") or ()))
    known |= {event["seat"]: event["cards"] for event in events if event["kind"] == "show"}
    board, wild = card_numbers(hand["board"]), wild_cards(game, events)
    total = sum(event["amount"] for event in events if event["kind"] == "win")
    pots = [pot for pot in side_pots(paid_in(game, hand), total, live) if pot[0]]
    has_side_pots = len(pots) > 1 or sum(chips for chips, _ in pots) < total
    for number, (chips, eligible) in enumerate(pots):
        part = [f"side pot {number}" if number else "main pot"] if has_side_pots else []
        if len(eligible) == 1:
            all_folded = len(live) == 1 and "out" not in left.values()
            reason = "everyone else folded" if all_folded else "nobody else is left in it"
            yield _Share(chips, eligible, part, reason)
            continue
        held = {seat: card_numbers(known[seat]) for seat in eligible if seat in known}
        halves = [
            {seat: rank_cards(game, half, cards, board, wild) for seat, cards in held.items()}
            for half in range(len(orders) if held else 0)
        ]
        amounts = {"": chips}
        if len(halves) == 2 and max(halves[1].values()).value:
            amounts = {"high half": chips - chips // 2, "low half": chips // 2}
        elif len(halves) == 2:
            amounts = {"high, with no low": chips}
        for (half, amount), order, ranks in zip(amounts.items(), orders, halves, strict=False):
            winners = [seat for seat, rank in ranks.items() if rank == max(ranks.values())]
            words = [*part, half, f"split {len(winners)} ways" if len(winners) > 1 else ""]
            yield _Share(amount, winners, list(filter(None, words)), _how_won(order, ranks, names))


def why_won(game: Game, hand: Row, names: list[str]) -> Iterator[str]:
    """What to say after each win's amount."""
    wins = (event for event in hand["events"] if event["kind"] == "win")
    for share in _shares(game, hand, names):
        owed = share.chips
        while owed > 0 and (win := next(wins, None)):
            owed -= win["amount"]
            if owed < 0 or win["seat"] not in share.winners:
                return  # No reason is better than a wrong one.
            yield (f" ({', '.join(share.part)})" if share.part else "") + f": {share.reason}"
    for _ in wins:
        yield " (a side pot): the last of its players to leave the hand"
