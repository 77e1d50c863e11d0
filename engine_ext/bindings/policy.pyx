"""Checks the policy that a bot states, and draws its move."""
from libc.math cimport fabs, isfinite

from engine_ext.bindings.action cimport Action
from engine_ext.bindings.moves cimport refusal
from engine_ext.bindings.observation cimport Observation
from engine_ext.game.betting cimport faces_bet, is_legal_bet
from engine_ext.game.state cimport FOLD, is_betting
from engine_ext.game.view cimport is_to_act

from collections.abc import Mapping

from engine_ext.bindings.values import POLICY_TOLERANCE, IllegalAction, WrongType

cdef double TOLERANCE = POLICY_TOLERANCE


cdef double probability_of(Action action, object given) except -1:
    cdef double probability
    try:
        probability = given
    except (TypeError, ValueError, OverflowError):
        raise WrongType(
            f"its policy must give a number for {action!r}, not {given!r:.60}."
        ) from None
    if probability < -TOLERANCE or not isfinite(probability):
        raise IllegalAction(
            f"its policy gives {action!r} a probability of {probability:g}. Each is from 0 to 1."
        )
    return max(probability, 0)  # Rounding puts 1 - 0.9 - 0.1 below 0.


cdef list options_of(object answer, const View* view):
    """Each move that may be made, in rising order: kind, amount, place, probability and Action.

    So the order in which a bot builds its dict changes no draw.
    """
    cdef list options = []
    cdef double total = 0, probability
    cdef Action action
    if not (is_to_act(view) and is_betting(view.public)):
        raise ValueError(f"a policy is for bets, and seat {view.seat} is not to bet")
    if type(answer) is not dict and not isinstance(answer, Mapping):
        raise WrongType(
            f"its policy must be a dict such as {{Action.call(): 1.0}}, not {answer!r:.60}."
        )
    for key, given in answer.items():
        if not isinstance(key, Action):
            raise WrongType(
                f"each key of its policy must be an Action, such as Action.call(), not {key!r:.60}."
            )
        action = key
        if not (probability := probability_of(action, given)):
            continue
        if not is_legal_bet(view.public, action.move):
            raise IllegalAction(
                f"its policy gives {action!r} a probability of {probability:g}, but "
                f"{refusal(action, view)}"
            )
        total += probability
        options.append((action.move.kind, action.move.amount, len(options), probability, action))
    if fabs(total - 1) > TOLERANCE:
        hint = " Where two actions are equal, a dict keeps only the last." * (0 < total < 1)
        raise IllegalAction(
            f"its policy's probabilities add up to {total:g}, and not to 1: {answer!r:.200}.{hint}"
        )
    options.sort()
    return options


cdef double total_of(list options) except -1:
    cdef double total = 0
    for option in options:
        total += <double>(<tuple>option)[3]
    return total


def checked_policy(answer, Observation obs not None):
    """The policy with only its possible moves, a free fold as a call, and a sum of 1.

    Raises IllegalAction.
    """
    cdef list options = options_of(answer, &obs.view)
    cdef double total = total_of(options)
    cdef dict policy = {}
    for kind, _, _, probability, action in options:
        if kind == FOLD and not faces_bet(obs.view.public):
            action = Action.call()
        policy[action] = policy.get(action, 0.0) + probability / total
    return policy


def draw_action(answer, Observation obs not None):
    """One of the policy's actions, by the seat's own randomness. Raises IllegalAction."""
    cdef list options = options_of(answer, &obs.view)
    cdef double left = decision_number(&obs.view) * total_of(options)
    cdef tuple option
    for option in options:
        left -= <double>option[3]
        if left < 0:
            break
    return option[4]
