"""A bot's answer."""
cimport cython
from cpython.number cimport PyIndex_Check
from libc.stdint cimport int64_t

from engine_ext.game.state cimport CALL, CHOOSE, FOLD, RAISE

from engine_ext.bindings.values import ROLES
from engine_ext.cards.notation import CARDS, card_numbers

cdef enum:
    RAISES_KEPT = 1024


@cython.final
@cython.no_gc
@cython.freelist(8)
cdef class Action:
    """A decision. Bets are `Action.fold()`, `Action.call()` and `Action.raise_to(total)`."""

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
        if type(total) is not int and not PyIndex_Check(total):
            raise TypeError(f"chips are whole numbers, and {total!r} is not one: use int()")
        try:
            return raising(total)
        except OverflowError:
            raise ValueError(f"no stack can raise to {total}") from None

    @staticmethod
    def give_up(cards):
        """The cards to draw for, to discard or to pass."""
        return new_choice("give_up", (cards,), None)

    @staticmethod
    def arrange(front, middle, back):
        """The three rows of Chinese poker."""
        return new_choice("arrange", (front, middle, back), None)

    @staticmethod
    def swap(role):
        """Pay to move the role `wild` or `fatal` to another rank, or with None decline to."""
        if role not in ROLES:
            raise ValueError(f"a role is 'wild', 'fatal' or None, not {role!r}")
        return new_choice("swap", (), role)

    @property
    def amount(self):
        """The total of a raise, else 0."""
        return self.move.amount

    @property
    def cards(self):
        """The cards given up, or those of the front, the middle and the back in turn."""
        return tuple([CARDS[card] for group in self.groups for card in group])

    def __reduce__(self):
        if self.kind == "swap":
            return make_action, ("swap", self.role)
        if self.kind == "raise_to":
            return make_action, ("raise_to", self.amount)
        groups = [" ".join([CARDS[card] for card in group]) for group in self.groups]
        return make_action, (self.kind, *groups)

    def __eq__(self, other):
        return self.__reduce__() == other.__reduce__() if isinstance(other, Action) else False

    def __hash__(self):
        return hash(self.__reduce__()[1])

    def __repr__(self):
        return f"Action.{self.kind}({', '.join(map(repr, self.__reduce__()[1][1:]))})"


def make_action(kind, *arguments):
    return getattr(Action, kind)(*arguments)


cdef Action new_action(str name, int kind, int64_t amount):
    cdef Action action = Action.__new__(Action)
    action.move = Move(kind, amount)
    action.kind = name
    action.groups = ()
    return action


cdef inline Action raising(int64_t total):
    """An Action never changes, so a recent one serves again."""
    cdef Py_ssize_t place = total & (RAISES_KEPT - 1)
    if (<Action>RAISES[place]).move.amount != total:
        RAISES[place] = new_action("raise_to", RAISE, total)
    return <Action>RAISES[place]


cdef Action new_choice(str name, tuple groups, role):
    cdef Action action = new_action(name, CHOOSE, 0)
    action.groups = tuple([tuple(sorted(card_numbers(group))) for group in groups])
    action.role = role and str(role)
    return action


cdef Action FOLDING = new_action("fold", FOLD, 0), CALLING = new_action("call", CALL, 0)
cdef list RAISES = [new_action("raise_to", RAISE, total) for total in range(RAISES_KEPT)]
