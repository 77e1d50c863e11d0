"""Turns cards into places in a seat's list and back, and explains a refusal."""
from libc.stdint cimport int64_t

from engine_ext.bindings.convert cimport card_tuple
from engine_ext.game.state cimport (
    ARRANGING, BRINGING_IN, DRAWING, FOLD, HAND_OVER, RAISE, SWAPPING, Public, is_betting
)
from engine_ext.ranking.rows cimport ROW_CARDS, row_places

from engine_ext.bindings.values import DECISIONS, ROLES, IllegalAction, WrongType

cdef object FOLDING = Action.fold(), CALLING = Action.call(), raise_to = Action.raise_to


cdef inline str kind_for(int decision):
    return "swap" if decision == SWAPPING else "arrange" if decision == ARRANGING else "give_up"


cdef Move move_of_choice(Action action, const View* view) noexcept:
    cdef int64_t choice = 0, taken = 0
    cdef int place, row, card
    if action.kind != kind_for(view.public.decision):
        return Move(-1, 0)
    if action.kind == "swap":
        return Move(CHOOSE, ROLES.index(action.role))
    for row in range(len(action.groups)):
        for card in action.groups[row]:
            for place in range(view.hole.count):
                if view.hole.card[place] == card and not taken >> place & 1:
                    break
            else:
                return Move(-1, 0)
            taken |= 1 << place
            if row < 2:
                choice |= 1 << (place + row * ROW_CARDS)
    if action.kind == "arrange" and len(action.groups[2]) != 5:
        return Move(-1, 0)
    return Move(CHOOSE, choice)


cdef list cards_at(tuple cards, int64_t places):
    return [card for place, card in enumerate(cards) if places >> place & 1]


cdef Action action_of(Move move, const View* view):
    cdef int row
    if move.kind == RAISE:
        return raise_to(move.amount)
    if move.kind != CHOOSE:
        return FOLDING if move.kind == FOLD else CALLING
    cards = card_tuple(view.hole)
    if view.public.decision == SWAPPING:
        return Action.swap(ROLES[move.amount])
    if view.public.decision == ARRANGING:
        return Action.arrange(*[cards_at(cards, row_places(move.amount, row)) for row in range(3)])
    return Action.give_up(cards_at(cards, move.amount))


cdef str legal_bets(const Public* public):
    legal = ["fold", f"call {public.to_call}"] if public.to_call else ["check"]
    if public.decision == BRINGING_IN:
        legal = [f"bring in for {public.to_call}"]
    if public.max_raise_to > public.min_raise_to:
        legal.append(f"raise to {public.min_raise_to}-{public.max_raise_to}")
    elif public.max_raise_to:
        legal.append(f"raise to {public.max_raise_to}")
    if public.big_raise_to:
        legal.append(f"raise to {public.big_raise_to}")
    return ", ".join(legal)


cdef str legal_choices(const View* view):
    cdef int decision = view.public.decision
    cards = " ".join(card_tuple(view.hole))
    if decision == SWAPPING:
        return "move the role 'wild' or 'fatal', or None"
    if decision == ARRANGING:
        return f"rows of 3, 5 and 5 from {cards}, none stronger than the one behind it"
    if decision == DRAWING:
        return f"draw for any of {cards}"
    return f"{DECISIONS[decision]} {view.public.to_choose} of {cards}"


cdef str legal_moves_text(const View* view):
    return legal_bets(view.public) if is_betting(view.public) else legal_choices(view)


cdef object refusal(object answer, const View* view):
    cdef const Public* public = view.public
    if public.decision == HAND_OVER:
        return IllegalAction("the hand is over.")
    if not isinstance(answer, Action):
        problem = f"must give an Action, such as Action.call(), not {answer!r:.60}"
    elif answer.kind == "raise_to":
        problem = f"cannot raise to {answer.amount}"
    else:
        problem = f"cannot play {answer!r}"
    error = IllegalAction if isinstance(answer, Action) else WrongType
    return error(f"seat {public.actor} {problem}. Legal: {legal_moves_text(view)}.")
