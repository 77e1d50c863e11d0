"""A bot's answer."""
cimport cython
from cpython.number cimport PyIndex_Check
from libc.stdint cimport int64_t, uint64_t

from engine_ext.game.state cimport CALL, CHOOSE, FOLD, RAISE

from engine_ext.bindings.values import LONGEST_NOTE, ROLES
from engine_ext.cards.notation import CARDS, card_numbers

cdef enum:
    RAISES_KEPT = 1024


@cython.final
@cython.no_gc
@cython.freelist(8)
cdef class Action:
    """A decision. Bets are `Action.fold()`, `Action.call()` and `Action.raise_to(total)`.

    Each may have a `note`: text that is kept with the decision, and that no opponent sees. It is
    cut to 4,000 characters, and takes no part in equality.
    """

    def __init__(self, *_):
        raise TypeError("use Action.fold(), Action.call() or Action.raise_to(total)")

    @staticmethod
    def fold(*, note=None):
        """Give up the hand, or check if that is free."""
        return noted(FOLDING, note)

    @staticmethod
    def call(*, note=None):
        """Match the bet, all in if need be, or check if there is none."""
        return noted(CALLING, note)

    @staticmethod
    def raise_to(total, *, note=None):
        """Bet or raise, so that one's chips in this round come to `total`."""
        if type(total) is not int and not PyIndex_Check(total):
            raise TypeError(f"chips are whole numbers, and {total!r} is not one: use int()")
        try:
            action = raising(total)
        except OverflowError:
            raise ValueError(f"no stack can raise to {total}") from None
        return noted(action, note)

    @staticmethod
    def give_up(cards, *, note=None):
        """The cards to draw for, to discard or to pass."""
        return noted(new_choice("give_up", (cards,), None), note)

    @staticmethod
    def arrange(front, middle, back, *, note=None):
        """The three rows of Chinese poker."""
        return noted(new_choice("arrange", (front, middle, back), None), note)

    @staticmethod
    def swap(role, *, note=None):
        """Pay to move the role `wild` or `fatal` to another rank, or with None decline to."""
        if role not in ROLES:
            raise ValueError(f"a role is 'wild', 'fatal' or None, not {role!r}")
        return noted(new_choice("swap", (), role), note)

    def with_note(self, note):
        """The same action with this note in place of any that it has, or with none for None."""
        return copy_with(self, note)

    @property
    def amount(self):
        """The total of a raise, else 0."""
        return self.move.amount

    @property
    def cards(self):
        """The cards given up, or those of the front, the middle and the back in turn."""
        return tuple([CARDS[card] for group in self.groups for card in group])

    def __reduce__(self):
        return make_action, (self.kind, arguments_of(self), self.note)

    def __eq__(self, other):
        if not isinstance(other, Action):
            return False
        cdef Move theirs = (<Action>other).move
        if self.move.kind != CHOOSE:
            return self.move.kind == theirs.kind and self.move.amount == theirs.amount
        return self.kind == other.kind and arguments_of(self) == arguments_of(other)

    def __hash__(self):
        if self.move.kind != CHOOSE:
            return <Py_hash_t>(<uint64_t>self.move.amount << 2 | self.move.kind)
        return hash((self.kind, *arguments_of(self)))

    def __repr__(self):
        return f"Action.{self.kind}({', '.join(map(repr, arguments_of(self)))})"


def make_action(kind, arguments, note):
    return getattr(Action, kind)(*arguments, note=note)


cdef tuple arguments_of(Action action):
    """Those that make it again, but for its note."""
    if action.kind == "swap":
        return (action.role,)
    if action.kind == "raise_to":
        return (action.move.amount,)
    return tuple([" ".join([CARDS[card] for card in group]) for group in action.groups])


cdef Action copy_with(Action action, object note):
    """A note that is long, or is not text, must not cost its bot the hand."""
    cdef Action copy = new_action(action.kind, action.move.kind, action.move.amount)
    copy.groups, copy.role = action.groups, action.role
    if note is not None:
        text = str(note)[:LONGEST_NOTE + 1].encode("utf-8", "backslashreplace").decode()
        copy.note = (text if len(text) <= LONGEST_NOTE else text[:LONGEST_NOTE - 3] + "...") or None
    return copy


cdef inline Action noted(Action action, object note):
    return action if note is None else copy_with(action, note)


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
