"""The state of one hand: who is in, what they hold, and where the chips are."""

from typing import NamedTuple

from .cards import Deck


class Question(NamedTuple):
    kind: str
    seat: int
    to_call: int = 0
    raises: tuple = ()  # Inclusive (least, most) ranges of totals for the round.
    count: int = 0
    cards: frozenset = frozenset()


class Result(NamedTuple):
    payouts: list
    shown: list
    mucked: list
    scores: list | None = None


class Table:
    def __init__(self, game, stacks, button, options, source, decide):
        self.game = game
        self.button = button
        self.options = options
        self.source = source
        self.decide = decide
        self.size = len(stacks)
        self.deck = Deck(source, self.lowest_rank())
        self.hands = [[] for _ in stacks]
        self.up = [[] for _ in stacks]
        self.out = set()
        self.starting_stacks = list(stacks)
        self.stacks = list(stacks)
        self.put_in = [0] * self.size  # These amounts set the side pots.
        self.dead = 0  # This goes whole to the main pot.
        self.won = [0] * self.size  # Apart from the stacks: winnings don't play in this hand.
        self.first_to_show = button + 1

    def lowest_rank(self):
        if self.game == "draw5_7a":
            return "6" if self.size == 5 else "7"
        return "6" if self.game == "short_deck" else "2"

    def live(self, first=None):
        """The seats still in, clockwise from `first`, or else from the button's left."""
        first = self.button + 1 if first is None else first
        seats = [(first + step) % self.size for step in range(self.size)]
        return [seat for seat in seats if seat not in self.out]

    def with_chips(self, first=None):
        return [seat for seat in self.live(first) if self.stacks[seat] > 0]

    def contested(self):
        return len(self.live()) > 1

    def in_turn(self):
        """Go once round the table, past whoever is out by then, until one player is left."""
        for seat in self.live():
            if self.contested() and seat not in self.out:
                yield seat

    def ask(self, kind, seat, **details):
        return self.decide(Question(kind, seat, cards=frozenset(self.hands[seat]), **details))

    def give_up_cards(self, kind, seat, count=None):
        """Have a player pick cards, exactly `count` if that is given, and take them away."""
        cards = list(self.ask(kind, seat, count=count or 0))
        assert len(set(cards)) == len(cards), f"seat {seat} names a card twice: {cards}"
        assert set(cards) <= set(self.hands[seat]), f"seat {seat} does not hold {cards}"
        assert count in (None, len(cards)), f"seat {seat} must {kind} {count}, not {cards}"
        self.hands[seat] = [card for card in self.hands[seat] if card not in cards]
        return cards

    def deal(self, seat, up=False):
        card = self.deck.deal(seat)
        self.hands[seat].append(card)
        if up:
            self.up[seat].append(card)
        return card

    def deal_round(self, count=1, up=False):
        for _ in range(count):
            for seat in self.live():
                self.deal(seat, up)

    def fold(self, seat):
        self.out.add(seat)
        self.deck.muck.update(self.hands[seat])

    def put_out(self, seat):
        """End a player's hand between betting rounds."""
        self.fold(seat)
        self.settle_uncontested()

    def pay(self, seat, amount):
        """Put chips in, all in if short. Returns how many."""
        amount = min(amount, self.stacks[seat])
        self.stacks[seat] -= amount
        self.put_in[seat] += amount
        return amount

    def pay_dead(self, seat, amount):
        amount = min(amount, self.stacks[seat])
        self.stacks[seat] -= amount
        self.dead += amount

    def post_antes(self, big_blind=None):
        assert min(self.stacks) > 0, "a player without chips is dealt in"
        if self.options.ante_by == "big_blind" and big_blind is not None:
            self.pay_dead(big_blind, self.options.ante)
        else:
            self.collect(self.options.ante)

    def collect(self, amount):
        """Take the same amount from everyone still in."""
        for seat in self.live():
            self.pay(seat, amount)
        self.settle_uncontested()

    def pot(self):
        return sum(self.put_in) + self.dead

    def settle_uncontested(self):
        """Return an uncalled bet, and award what only one player can still win.

        Not for the middle of a round, when players may yet match the top amount.
        """
        deepest = max(self.live(), key=lambda seat: self.put_in[seat])
        assert self.put_in[deepest] == max(self.put_in), "a pot that nobody can win"
        others = [seat for seat in range(self.size) if seat != deepest]

        uncalled = self.put_in[deepest] - max(self.put_in[seat] for seat in others)
        self.put_in[deepest] -= uncalled
        self.stacks[deepest] += uncalled

        level = max((self.put_in[seat] for seat in others if seat not in self.out), default=0)
        for seat in range(self.size):
            above = max(0, self.put_in[seat] - level)
            self.put_in[seat] -= above
            self.won[deepest] += above
        if not self.contested():
            self.won[deepest] += self.dead
            self.dead = 0

    def pots(self):
        """Each pot as (chips, eligible seats from the button's left), main pot first."""
        pots = []
        below = 0
        for level in sorted({self.put_in[seat] for seat in self.live()}):
            chips = sum(min(paid, level) - min(paid, below) for paid in self.put_in)
            if not pots:
                chips += self.dead
            pots.append((chips, [seat for seat in self.live() if self.put_in[seat] >= level]))
            below = level
        return pots

    def result(self, shown=(), mucked=()):
        payouts = [
            stack + won - start
            for stack, won, start in zip(self.stacks, self.won, self.starting_stacks, strict=True)
        ]
        assert sum(payouts) == 0, f"chips made or lost: {payouts}"
        return Result(payouts, list(shown), list(mucked))
