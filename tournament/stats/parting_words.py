"""A kind of parting, in poker's words."""

from engine_ext.bindings.spec import BETTING_PHASES, Structure, Variant
from engine_ext.runners.parting_kinds import Deed, Facing, Kind

SAME = "plays the same"
OPPONENT = "an opponent plays differently first"
LUCK = "the adjustment for luck"
NOT_COMPARED = "could not be compared"

_STREETS = ("preflop", "flop", "turn", "river")
_BETS = {
    Facing.FIXED_BET: "a {}bet",
    Facing.SMALL_BET: "a small {}bet",
    Facing.LARGE_BET: "a large {}bet",
    Facing.OVERBET: "a {}overbet",
    Facing.RAISE: "a {}raise",
    Facing.RERAISE: "a {}re-raise",
    Facing.ALL_IN: "a {}all-in",
}
_CHOICES = {
    Facing.DRAW: "draws to other cards",
    Facing.DISCARD: "discards other cards",
    Facing.PASS: "passes other cards",
    Facing.ARRANGEMENT: "sets its hand differently",
    Facing.CHOICE: "makes another choice",
}
_VERBS = {
    Deed.FOLDS: "folds",
    Deed.CHECKS: "checks",
    Deed.CALLS: "calls",
    Deed.RAISES: "raises",
    Deed.TIMES_OUT: "runs out of time",
}


def _street(variant: Variant, round: int) -> str | None:
    """The round's name, in a game with a flop, a turn and a river."""
    boards = [phase.cards for phase in variant.phases if phase.kind == "board"]
    rounds = sum(phase.kind in BETTING_PHASES for phase in variant.phases)
    return _STREETS[round] if boards == [3, 1, 1] and round < rounds == len(_STREETS) else None


def _choice(kind: Kind, variant: Variant) -> str:
    words = _CHOICES[kind.facing]
    if kind.deed in (Deed.MORE, Deed.LESS):
        words = f"draws {'more' if kind.deed == Deed.MORE else 'fewer'} cards"
    if kind.facing == Facing.DRAW and sum(phase.kind == "draw" for phase in variant.phases) > 1:
        return f"{words} after round {kind.round}"
    return words


def _spot(kind: Kind, street: str | None) -> str:
    """The bet that was faced, or else when it was."""
    when = f"in round {kind.round + 1}"
    if street:
        when = f"on the {street}" if kind.round else street
    if kind.facing == Facing.BRING_IN:
        return "as the bring-in"
    if kind.facing == Facing.NO_BET:
        return when
    if kind.facing == Facing.UNRAISED:
        return f"{when}, in an unraised pot,"
    if street:
        return _BETS[kind.facing].format(f"{street} ")
    bet = _BETS[kind.facing].format("").replace("a o", "an o").replace("a a", "an a")
    return f"{bet} {when}"


def _bet(kind: Kind, street: str | None) -> str:
    verbs, spot = dict(_VERBS), _spot(kind, street)
    if kind.facing == Facing.NO_BET:
        verbs[Deed.RAISES] = "bets"
    elif kind.facing == Facing.BRING_IN:
        verbs |= {Deed.CALLS: "posts", Deed.CHECKS: "posts", Deed.RAISES: "completes"}
    if kind.deed in (Deed.MORE, Deed.LESS):
        size = "more" if kind.deed == Deed.MORE else "less"
        over = "over " if kind.facing in _BETS else ""
        return f"{verbs[Deed.RAISES]} {size} than the baseline {over}{spot}".rstrip(",")
    own = verbs[kind.deed]
    if kind.facing in _BETS:
        own += {Deed.FOLDS: " to", Deed.TIMES_OUT: " facing"}.get(kind.deed, "")
    return f"{own} {spot} where the baseline {verbs[kind.baseline_deed]}"


def parting_words(kind: Kind, structure: Structure) -> str:
    """What the candidate does, such as "folds to a small river bet where the baseline calls"."""
    if kind.facing == Facing.OPPONENT:
        return OPPONENT
    variant = structure.firsts[kind.game].variant
    words = (
        _choice(kind, variant)
        if kind.facing in _CHOICES
        else _bet(kind, _street(variant, kind.round))
    )
    return f"{words} ({structure.names[kind.game]})" if structure.is_mixed else words
