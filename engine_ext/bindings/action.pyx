"""A bot's answer."""
cimport cython
from cpython.number cimport PyIndex_Check
from libc.stdint cimport int64_t

from engine_ext.game.state cimport CALL, FOLD, HAND_OVER, RAISE

from engine_ext.bindings.values import IllegalAction

cdef tuple KINDS = ("fold", "call", "raise_to")


@cython.final
@cython.freelist(8)
cdef class Action:
    """A betting decision: `Action.fold()`, `Action.call()` or `Action.raise_to(total)`."""

    def __init__(self, *_):
        raise TypeError("use Action.fold(), Action.call() or Action.raise_to(total)")

    @staticmethod
    def fold():
        """Give up the hand, or check if that is free."""
        return FOLDING

    @staticmethod
    def call():
        """Match the bet, all in if need be, or check if there is none."""
        return CALLING

    @staticmethod
    def raise_to(total):
        """Bet or raise, so that one's chips in this round come to `total`."""
        if not PyIndex_Check(total):
            raise TypeError(f"chips are whole numbers, and {total!r} is not one: use int()")
        return new_action(RAISE, total)

    @property
    def kind(self):
        """`fold`, `call` or `raise_to`."""
        return KINDS[self.move.kind]

    @property
    def amount(self):
        """The total of a raise, else 0."""
        return self.move.amount

    def __eq__(self, other):
        if not isinstance(other, Action):
            return NotImplemented
        return (self.kind, self.amount) == (other.kind, other.amount)

    def __hash__(self):
        return hash((self.move.kind, self.move.amount))

    def __reduce__(self):
        return restore_action, (self.move.kind, self.move.amount)

    def __repr__(self):
        return f"Action.{self.kind}({self.amount if self.move.kind == RAISE else ''})"


cdef Action new_action(int kind, int64_t amount):
    cdef Action action = Action.__new__(Action)
    action.move = Move(kind, amount)
    return action


def restore_action(kind, amount):
    return new_action(kind, amount)


cdef Action FOLDING = new_action(FOLD, 0), CALLING = new_action(CALL, 0)


cdef object refusal(object answer, const Public* public):
    if public.decision == HAND_OVER:
        return IllegalAction("the hand is over.")
    legal = ["fold", f"call {public.to_call}"] if public.to_call else ["check"]
    if public.max_raise_to > public.min_raise_to:
        legal.append(f"raise to {public.min_raise_to}-{public.max_raise_to}")
    elif public.max_raise_to:
        legal.append(f"raise to {public.max_raise_to}")
    if isinstance(answer, Action):
        problem = f"cannot raise to {answer.amount}"
    else:
        problem = f"must give an Action, such as Action.call(), not {answer!r:.60}"
    return IllegalAction(f"seat {public.actor} {problem}. Legal: {', '.join(legal)}.")
