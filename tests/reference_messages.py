"""What programs must be sent, worked out slowly from a view's public properties."""

import json
from inspect import isgetsetdescriptor
from math import isfinite


def fields_of(seen):
    kind = type(seen)
    names = [n for n in dir(kind) if n[0] != "_" and isgetsetdescriptor(getattr(kind, n))]
    fields = {name: getattr(seen, name) for name in names}
    fields["history"] = [event._asdict() for event in fields["history"]]
    fields["time_left"] = seen.time_left if isfinite(seen.time_left) else None
    return fields | {"event": fields["event"] and fields["event"]._asdict()}


def json_line(seen, **head):
    return json.dumps(head | fields_of(seen), separators=(",", ":")).encode() + b"\n"


def match_states(seen, number):
    """The states at the hand's start and after each action, and the earlier rounds' total bet."""
    by_position = [(seen.button + 1 + place) % seen.seats for place in range(seen.seats)]
    head = f"MATCHSTATE:{by_position.index(seen.seat)}:{number}:"
    holes = ["".join(seen.hole) if seat == seen.seat else "" for seat in by_position]
    states, betting, board, base, high = [], "", "", 0, seen.small_bet

    def state() -> str:
        return f"{head}{betting}:{'|'.join(holes)}{board}"

    for event in seen.history:
        if event.kind in ("fold", "check", "call"):
            states.append(state())
            betting += event.kind[0]
        elif event.kind in ("bet", "raise"):
            states.append(state())
            high = event.amount
            betting += "r" if seen.limit == "fixed" else f"r{base + high}"
        elif event.kind == "board":
            betting, board = betting + "/", f"{board}/{''.join(event.cards)}"
            base, high = base + high, 0
        elif event.kind == "show" and event.seat is not None:
            holes[by_position.index(event.seat)] = "".join(event.cards)
    return [*states, state()], base
