"""Game definitions: checking one, and turning it into the engine's data."""

from dataclasses import dataclass
from typing import Any

from engine_ext.bindings.spec import MAX_PHASES, MAX_SEATS, RANKINGS, Phase, Variant
from tournament.config import checks
from tournament.config.checks import Check, flag, list_of, one_of, whole
from tournament.config.schema import TableConfig, checks_of
from tournament.errors import InputError, unknown

DECK_SIZE = 52
MAX_HOLE = 10
MAX_BOARD = 5

# Each phase, and the check of its argument.
_PHASES: dict[str, Check | None] = {
    "blinds": None,
    "deal_down": whole(1, MAX_HOLE),
    "board": whole(1, MAX_BOARD),
    "bet": one_of(["small", "big"]),
    "showdown": None,
}


@dataclass(frozen=True)
class Definition:
    variant: Variant
    seats: range
    has_blinds: bool
    usual: dict[str, Any]  # The game's own defaults for table keys.
    source: dict[str, Any]  # What a saved config holds.


def _phase(key: str, value: Any) -> str | dict[str, Any]:
    if isinstance(value, dict) and len(value) != 1:
        raise checks.refuse(f"each of {key}", "a name, or one `name: value`", value)
    name, argument = next(iter(value.items())) if isinstance(value, dict) else (str(value), None)
    if name not in _PHASES:
        raise unknown("phase", name, _PHASES)
    check = _PHASES[name]
    if check is None and argument is not None:
        raise InputError(f"the phase {name} takes no value.")
    return name if check is None else {name: check(f"the value of the phase {name}", argument)}


_KEYS: dict[str, Check] = {
    "name": checks.label,
    "seats": list_of(whole(2, MAX_SEATS), 2, 2),
    "rankings": list_of(one_of(RANKINGS), 1, 2),
    "two_and_three": flag,
    "phases": list_of(_phase, 2, MAX_PHASES),
    "usual": lambda key, value: checks.record(key, value, checks_of(TableConfig)),
}


def _engine_phase(phase: str | dict[str, Any]) -> Phase:
    if isinstance(phase, str):
        return Phase(phase)
    ((name, argument),) = phase.items()
    return Phase(name, big=argument == "big") if name == "bet" else Phase(name, cards=argument)


def define(content: Any) -> Definition:
    """Raises InputError for a game that cannot work."""
    source = checks.record("variant", content, _KEYS)
    for key in ("name", "phases"):
        if key not in source:
            raise InputError(f"variant.{key} is missing. A game needs a name and its phases.")
    has_blinds = source["phases"][0] == "blinds"
    variant = Variant(
        name=source["name"],
        rankings=tuple(source.setdefault("rankings", ["high"])),
        two_and_three=source.get("two_and_three", False),
        phases=tuple(map(_engine_phase, source["phases"][has_blinds:])),
    )
    hole, board = variant.cards_dealt("deal_down"), variant.cards_dealt("board")
    fitting = min((DECK_SIZE - board) // max(hole, 1), MAX_SEATS)
    least, most = source.setdefault("seats", [2, fitting])
    problem = _flaw(variant)
    if not problem and least > most:
        problem = f"its seats run from {least} down to {most}"
    if not problem and most > fitting:
        problem = f"{most} seats need {most * hole + board} cards. At most {fitting} fit the deck"
    if problem:
        raise InputError(f"the game {variant.name} cannot work: {problem}.")
    return Definition(variant, range(least, most + 1), has_blinds, source.get("usual", {}), source)


def _flaw(variant: Variant) -> str | None:
    kinds = [phase.kind for phase in variant.phases]
    hole, board = variant.cards_dealt("deal_down"), variant.cards_dealt("board")
    if "blinds" in kinds:
        return "blinds may only be the first phase"
    if kinds.count("showdown") != 1 or kinds[-1] != "showdown":
        return "showdown must be the last phase, and no other"
    if "bet" not in kinds or "deal_down" not in kinds[: kinds.index("bet")]:
        return "it needs a bet phase, with cards dealt to the players before it"
    if hole > MAX_HOLE or board > MAX_BOARD:
        return f"a player may hold {MAX_HOLE} cards at most, and the board {MAX_BOARD}"
    if variant.two_and_three and (kinds[0] != "deal_down" or variant.phases[0].cards < 2):
        return "two_and_three needs two or more hole cards from the first deal"
    if variant.two_and_three and board < 3:
        return "two_and_three needs a board of three or more"
    if variant.rankings[0] == "eight_or_better":
        return "eight_or_better can only be the second ranking, since nobody may qualify for it"
    return None
