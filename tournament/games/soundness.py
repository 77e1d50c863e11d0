"""What makes a game unplayable. The engine trusts a definition that gets past all of this."""

from collections.abc import Iterator

from engine_ext.bindings.spec import BETTING_PHASES, PHASES, Phase, Variant

MAX_HOLE = 10
MAX_BOARD = 5
DICE_HOLE = range(6, 10)  # Enough for any roll, and few enough to hold two more passes.
HIGHEST_LOWEST_RANK = 6  # The eight: a shorter deck has too few ranks for its straights.

_EXCHANGES = ("draw", "discard_to", "deal_to", "dice_pass")


def flaw(variant: Variant, has_blinds: bool, seats: int) -> str | None:
    """The first reason why the game cannot be played by this many."""
    if variant.has("arrange", "roll_over"):
        rules = [_whole_game_flaws(variant, has_blinds)]
    else:
        rules = [_order_flaws(variant, has_blinds), _holding_flaws(variant)]
    rules += [_ranking_flaws(variant), _supply_flaws(variant, seats)]
    return next((problem for rule in rules for problem in rule), None)


def _has_triggers(variant: Variant) -> bool:
    return bool(variant.fatal or variant.bonus or variant.swap)


def _whole_game_flaws(variant: Variant, has_blinds: bool) -> Iterator[str]:
    if variant.has("arrange"):
        if variant.phases != (Phase("deal_down", 13), Phase("arrange")):
            yield "arrange must follow `deal_down: 13`, with no other phase"
        if variant.wild or variant.lowest_rank or variant.has_own_deck:
            yield "arrange needs a full deck with no wild cards"
    elif len(variant.phases) > 1 or variant.hole_size > MAX_HOLE:
        yield f"roll_over must be the only phase, with {MAX_HOLE} cards at most"
    if has_blinds or _has_triggers(variant) or variant.two_and_three:
        yield "arrange and roll_over go with no blinds, two_and_three, or fatal, bonus or swap rank"
    if variant.rankings != ("high",):
        yield "arrange and roll_over need `rankings: [high]`"


def _order_flaws(variant: Variant, has_blinds: bool) -> Iterator[str]:
    kinds = [phase.kind for phase in variant.phases]
    if "bring_in" in kinds:
        yield "bring_in must come just before a bet"
    if not set(kinds) <= set(PHASES):
        yield "blinds may only be posted in the first phase"
    if kinds.count("showdown") != 1 or kinds[-1] != "showdown":
        yield "showdown must be the last phase, and no other"
    if kinds[0] not in ("deal_down", "deal_up") or "bet" not in kinds:
        yield "it must start by dealing to the players, and have a bet"
    first = next(index for index, kind in enumerate(kinds) if kind in BETTING_PHASES)
    for index, phase in enumerate(variant.phases):
        if (phase.bring_in or phase.open_pair) and "deal_up" not in kinds[:index]:
            yield "a bring-in or an open pair needs cards dealt up before it"
        if phase.bring_in and (index != first or has_blinds):
            yield "a bring-in belongs to the first round of a game with no blinds"
        before = variant.phases[index - 1]
        if phase.kind == "deal_to" and before != Phase("discard_to", phase.cards):
            yield "deal_to must follow a discard_to of the same number"
    if has_blinds and (kinds[first] != "bet" or variant.fatal):
        yield "blinds need a plain first round of betting, and go with no fatal rank"
    if (variant.has("deal_up") or _has_triggers(variant)) and variant.has(*_EXCHANGES):
        yield "up cards and fatal, bonus or swap ranks cannot be mixed with draws or discards"
    if variant.bonus & variant.swap:
        yield "bonus and swap must be different ranks"


def _holding_flaws(variant: Variant) -> Iterator[str]:
    kinds = [phase.kind for phase in variant.phases]
    for index, held in enumerate(variant.held_by_phase):
        if held > MAX_HOLE or variant.hole_size > MAX_HOLE or variant.board_size > MAX_BOARD:
            yield f"a player may be dealt {MAX_HOLE} cards at most, and the board {MAX_BOARD}"
        if kinds[index] == "dice_pass" and held not in DICE_HOLE:
            yield f"dice_pass needs {DICE_HOLE[0]} to {DICE_HOLE[-1]} cards in each hand"
        following = kinds[index + 1 : index + 3]
        if kinds[index] == "dice_pass" and following != ["discard_to", "deal_to"]:
            yield "dice_pass must be followed by discard_to and deal_to, to even the hands out"


def _ranking_flaws(variant: Variant) -> Iterator[str]:
    rankings = set(variant.rankings)
    has_wilds = variant.wild or variant.fatal or variant.swap
    if variant.rankings[0] == "eight_or_better":
        yield "eight_or_better can only be the second ranking, since nobody may qualify for it"
    if variant.lowest_rank > HIGHEST_LOWEST_RANK or (variant.lowest_rank and rankings != {"high"}):
        yield "a short deck needs `rankings: [high]`, and a lowest_rank of 8 or less"
    if variant.has_own_deck and (variant.wild or _has_triggers(variant)):
        yield "a deck with its own ranks or suits can have no wild, fatal, bonus or swap rank"
    if (has_wilds or variant.two_and_three) and not rankings <= {"high", "eight_or_better"}:
        yield "wild cards and two_and_three work only with high and eight_or_better"
    if variant.two_and_three:
        fewest = min(variant.held_by_phase)
        if fewest < 2 or variant.board_size < 3 or variant.has("dice_pass", "deal_up"):
            yield "two_and_three needs two or more hole cards, all down, and three on the board"
        if has_wilds or variant.lowest_rank:
            yield "two_and_three needs a full deck with no wild cards"
    if "deuce_to_seven" in rankings and (
        variant.hole_size + variant.board_size != 5 or variant.bonus or variant.has("discard_to")
    ):
        yield "deuce_to_seven needs hands of exactly five cards"


def _supply_flaws(variant: Variant, seats: int) -> Iterator[str]:
    reshuffles = variant.has("draw", "deal_to")
    each = max(variant.held_by_phase) if reshuffles else variant.hole_size
    extras = sum(4 for rank in (variant.bonus, variant.swap) if rank)  # One for each suit.
    needed = seats * each + variant.board_size + extras
    if variant.has("draw"):
        needed += each  # Nobody draws a card that they have just thrown.
    last = [phase for phase in variant.phases if phase.cards][-1]
    if variant.has("deal_up") and last.cards == 1 and needed == seats * each and each > 2:
        needed -= seats - 1  # The last card may be one that is common to all.
    if needed > variant.deck_size:
        yield f"{seats} seats need {needed} cards, and the deck has {variant.deck_size}"
