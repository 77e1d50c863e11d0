"""Plays a record through the engine, action by action. Nothing is ever repaired."""

from collections import Counter
from dataclasses import dataclass
from decimal import Decimal

from engine_ext.bindings.action import Action
from engine_ext.bindings.recorded import RecordedHand
from engine_ext.bindings.values import IllegalAction
from engine_ext.cards.notation import CARDS, UNKNOWN
from tournament.phh.actions import Illegal, Step
from tournament.phh.cards import CardTrail
from tournament.phh.record import UNKNOWN_STACK, Record

_DUTIES = {"bet": "act", "bring_in": "bring it in", "draw": "draw"}


@dataclass(frozen=True)
class Ending:
    """How the players stand after a record's last action."""

    stacks: list[Decimal | None]  # None for a stack that was unknown.
    winnings: list[Decimal]  # What each seat took, less what it put in.
    finished: bool  # If not, the record stops early, and the pot is in nobody's stack.


class _Replay:
    """A record being played. The engine deals early, so the record's deals are checked off."""

    def __init__(self, record: Record, script: dict[int | str, list[int]]) -> None:
        self.record = record
        self.hand = RecordedHand(
            record.game, record.stacks, script, record.ante, record.dead, record.live,
            record.last_blind,
        )  # fmt: skip
        self.owed: Counter[tuple[int, int | None]] = Counter()  # By round and seat.
        self.entries_seen = 0
        self.mucked: list[int] = []
        self.hides: dict[int, bool] = {}  # Whether a seat's last show was of nothing but `??`.
        self.served: set[tuple[int, int | None]] = set()
        self.acted: set[int | None] = set()
        self.note_deals()

    def note_deals(self) -> None:
        deals, self.entries_seen = self.hand.deals_since(self.entries_seen)
        self.owed.update(deals)

    def due(self) -> list[tuple[int, int | None]]:
        return [key for key, count in self.owed.items() if count and key[1] not in self.mucked]

    def expected(self) -> str:
        due = self.due()
        if due and (self.hand.decision != "draw" or due[0][0] == 0):
            place = "the board" if due[0][1] is None else f"p{due[0][1] + 1}"
            return f"{place} is still to be dealt {self.owed[due[0]]} card(s)"
        if self.hand.actor is None:
            return "the hand is over"
        if self.hand.decision == "show":
            return "the hand is at its showdown"
        return f"p{self.hand.actor + 1} is to {_DUTIES[self.hand.decision or 'bet']}"

    def take(self, step: Step) -> None:
        if step.verb in ("dh", "db"):
            self.deal(step)
        elif step.verb == "sm":
            self.show(step)
        else:
            if not self.is_idle_check(step):
                self.act(step)
                self.note_deals()
            self.acted.add(step.seat)

    def is_idle_check(self, step: Step) -> bool:
        """A blind's check with nobody left to bet against. We ask for none, but PokerKit does."""
        if step.verb != "cc" or step.seat is None or self.hand.decision not in ("show", "draw"):
            return False
        view = self.hand.view(step.seat)
        with_chips = [seat for seat in view.live if view.stacks[seat]]
        # After the first round's cards, and before any others.
        in_time = all(key[0] for key in self.due()) and not any(key[0] for key in self.served)
        return in_time and step.seat not in self.acted and with_chips == [step.seat]

    def deal(self, step: Step) -> None:
        due = self.due()
        key = (due[0][0], step.seat) if due else None
        # A street's cards may come singly, but they go round in seat order.
        if key is None or key not in due or not self.served >= set(due[: due.index(key)]):
            raise Illegal(step.index, self.expected())
        if len(step.cards) > self.owed[key]:
            raise Illegal(step.index, f"only {self.owed[key]} card(s) are due here")
        self.owed[key] -= len(step.cards)
        self.served.add(key)

    def show(self, step: Step) -> None:
        assert step.seat is not None
        view = self.hand.view(step.seat)
        if step.seat not in view.live or step.seat in self.mucked:
            raise Illegal(step.index, f"p{step.seat + 1} is out of the hand")
        nobody_can_bet = sum(view.stacks[seat] > 0 for seat in view.live) <= 1
        early = self.hand.decision == "draw" and nobody_can_bet
        first_deal = any(round_ == 0 for round_, _ in self.due())
        if first_deal or not (early or self.hand.decision in ("show", None)):
            raise Illegal(step.index, self.expected())
        if not step.as_dealt and not step.cards:
            self.mucked.append(step.seat)
        # Online records write an all-in hand as `????` on every street, until it is turned over.
        self.hides[step.seat] = set(step.cards) == {UNKNOWN}

    def act(self, step: Step) -> None:
        hand, due = self.hand, self.due()
        verbs = {"bet": ("f", "cc", "cbr"), "bring_in": ("pb", "cbr"), "draw": ("sd",)}
        # In a draw, all may discard before any gets new cards.
        same_draw = hand.decision == "draw" and all(key[0] == hand.view().round for key in due)
        if (due and not same_draw) or step.seat != hand.actor:
            raise Illegal(step.index, self.expected())
        if step.verb not in verbs.get(hand.decision or "", ()):
            raise Illegal(step.index, self.expected())
        if step.verb == "f":
            hand.concede()
        elif step.verb == "sd":
            hand.apply(Action.give_up([CARDS[card] for card in step.cards]))
        elif step.amount is None:
            hand.apply(Action.call())
        else:
            self.raise_to(step, min(self.record.chips(step.amount), 2**62))

    def raise_to(self, step: Step, total: int) -> None:
        try:
            if not self.hand.raise_for_less(total):
                self.hand.apply(Action.raise_to(total))
        except IllegalAction:
            legal, amount = self.hand.legal_actions(), self.record.amount
            sizes = f"{amount(legal.min_raise_to)}"
            if legal.max_raise_to > legal.min_raise_to:
                is_known = legal.max_raise_to < UNKNOWN_STACK // 2
                sizes += f"-{amount(legal.max_raise_to)}" if is_known else " or more"
            if legal.big_raise_to:
                sizes += f" or {amount(legal.big_raise_to)}"
            rule = f"may raise only to {sizes}" if legal.can_raise else "may not raise"
            raise Illegal(step.index, f"p{(step.seat or 0) + 1} {rule}") from None

    def gives_up(self, seat: int) -> bool:
        """Whether what a seat has shown proves no hand. A part of one proves no low."""
        unknown = [card == "??" for card in self.hand.hole[seat]]
        is_high = self.record.game.variant.rankings[0] == "high"
        return self.hides[seat] or (all(unknown) if is_high else any(unknown))

    def finish(self) -> bool:
        """Pay the pots, if the record says enough."""
        if self.hand.decision != "show":
            return self.hand.is_over
        left = [seat for seat in self.hand.view(0).live if seat not in self.mucked]
        if len(left) > 1:
            if self.due() or "??" in self.hand.board:
                return False
            self.mucked += [seat for seat in self.hides if seat in left and self.gives_up(seat)]
            left = [seat for seat in left if seat not in self.mucked]
            untold = [s for s in left if s not in self.hides and "??" in self.hand.hole[s]]
            if not left or (untold and len(left) > 1):
                return False
        self.hand.show_down(self.mucked)
        return True


def replay(record: Record) -> Ending:
    """Play the record to its end. Raises Illegal for the first action that the rules forbid."""
    trail, fault = CardTrail(record.game.variant), record.unreadable
    try:
        for step in record.steps:
            trail.follow(step)
    except Illegal as illegal:
        fault = illegal
    state = _Replay(record, trail.script())
    for step in record.steps:
        if fault and step.index >= fault.index:
            break
        state.take(step)
    if fault:
        raise fault
    finished = state.finish()
    chips = list(zip(record.stacks, state.hand.stacks, strict=True))
    return Ending(
        stacks=[None if start == UNKNOWN_STACK else record.amount(end) for start, end in chips],
        winnings=[record.amount(end - start) for start, end in chips],
        finished=finished,
    )
