"""A recorded hand as someone who stood behind no player saw it."""

from collections import defaultdict

from tournament.report.story import UNSEEN, Row, split_cards

_FACE_UP = ("board", "deal_up", "turn_up", "show", "move_wild", "move_fatal")
_OPEN_COLUMNS = ("game", "level", "button", "bots", "stacks", "pot", "payouts")


def as_watched(hand: Row) -> Row:
    """Each card that did not lie face up is UNSEEN. There are no notes, and no hand's number."""
    events = []
    face_up: defaultdict[int | None, set[str]] = defaultdict(set)
    for event in hand["events"]:
        kind, seat, cards = event["kind"], event["seat"], split_cards(event["cards"])
        seen = []
        if kind in _FACE_UP:
            seen = cards
            face_up[seat].update(cards)
        elif kind in ("discard", "pass"):  # All can see that a face-up card has gone.
            seen = [card for card in cards if card in face_up[seat]]
            face_up[seat].difference_update(cards)
        text = "".join(seen) + UNSEEN * (len(cards) - len(seen))
        events.append({key: event[key] for key in ("kind", "seat", "amount", "round")})
        events[-1]["cards"] = text
    board = "".join(event["cards"] for event in events if event["kind"] == "board")
    return {key: hand[key] for key in _OPEN_COLUMNS} | {"board": board, "events": events}
