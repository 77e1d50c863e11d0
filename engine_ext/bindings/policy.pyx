"""Checks the policy that a bot states, and draws its move."""
cimport cython
from cpython.mem cimport PyMem_Free
from libc.math cimport fabs, isfinite

from engine_ext.bindings.action cimport Action
from engine_ext.bindings.memory cimport allocate
from engine_ext.bindings.moves cimport refusal
from engine_ext.bindings.observation cimport Observation
from engine_ext.bots.native cimport MAX_OPTIONS, add_option
from engine_ext.game.betting cimport faces_bet, is_legal_bet
from engine_ext.game.state cimport FOLD, is_betting
from engine_ext.game.view cimport is_to_act

from collections.abc import Mapping

from engine_ext.bindings.values import POLICY_TOLERANCE, IllegalAction, WrongType

cdef enum:
    POINTS = 64                 # The weights that are logged for a bet add up to this at most.

cdef double TOLERANCE = POLICY_TOLERANCE
cdef uint64_t NUMBERS = 1ULL << 53  # As many as a double tells apart.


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


cdef inline int option_at(
    const Option* option, int count, double total, uint64_t number
) noexcept nogil:
    cdef double left = <double>number / NUMBERS * total
    cdef int index
    for index in range(count - 1):
        left -= option[index].probability
        if left < 0:
            return index
    return count - 1


cdef int draw_option(
    const Option* option, int count, const View* view, uint64_t secret, Policy* chances
) noexcept nogil:
    """The number is one of some evenly spaced points, and is as likely to be any other of them.

    So counting the points that fall on each move gives whole weights that are exactly the
    chances of this draw, however many moves there are, and however small their probabilities.
    """
    cdef uint64_t number = subkey(secret, decision_key(view)) >> 11, step
    cdef int index, point, points = POINTS if count <= MAX_OPTIONS else <int>MAX_OPTIONS
    cdef double total = 0
    for index in range(count):
        if not is_legal_bet(view.public, option[index].move):
            return -1
        total += option[index].probability
    if chances != NULL:
        chances.count, step = 0, NUMBERS // points
        for point in range(points):
            index = option_at(option, count, total, point * step + number % step)
            add_option(chances, option[index].move, 1)
    return option_at(option, count, total, number)


@cython.final
@cython.no_gc
@cython.auto_pickle(False)
cdef class Stated:
    """A checked policy, given to the table in place of an Action. Raises IllegalAction."""

    def __cinit__(self, answer, Observation obs not None):
        cdef list options = options_of(answer, &obs.view)
        cdef Action action
        cdef int index
        self.option, self.actions = <Option*>allocate(len(options), sizeof(Option)), []
        for index in range(len(options)):
            action = (<tuple>options[index])[4]
            self.option[index].move = action.move
            self.option[index].probability = (<tuple>options[index])[3]
            self.actions.append(action)

    def __dealloc__(self):
        PyMem_Free(self.option)

    def items(self):
        """Each possible Action, with its probability."""
        return [(action, self.option[n].probability) for n, action in enumerate(self.actions)]


def draw_action(answer, Observation obs not None):
    """One of the policy's actions, by another number than a table's. Raises IllegalAction."""
    cdef Stated stated = Stated(answer, obs)
    return stated.actions[draw_option(stated.option, len(stated.actions), &obs.view, 0, NULL)]


def method_of(player, str name):
    """What a table calls for the method of this name, or None. For `act`, it may give a Stated."""
    if name == "act" and hasattr(type(player), "_act_at_table"):
        return player._act_at_table
    return getattr(player, name, None)
