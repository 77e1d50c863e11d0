"""Follows a record's cards, so that one dealt as `??` has its name when the engine needs it."""

from collections import defaultdict
from dataclasses import dataclass

from engine_ext.bindings.spec import Variant
from engine_ext.cards.notation import CARDS, UNKNOWN
from tournament.phh.actions import Illegal, Step

MAX_BURNS = 3  # A record leaves them out, so its stock may end this many cards early.


@dataclass(eq=False)
class _Slot:
    """A card that was dealt, which the record may name only later."""

    card: int = UNKNOWN


class CardTrail:
    """Where each card of a record has been, from its deal to its discard or showdown."""

    def __init__(self, variant: Variant) -> None:
        self._variant = variant
        self._deck = variant.deck
        self._dealt: dict[int | None, list[_Slot]] = defaultdict(list)
        self._held: dict[int | None, list[_Slot]] = defaultdict(list)
        self._thrown: dict[int | None, list[_Slot]] = defaultdict(list)  # In the latest draw.
        self._folded: set[int | None] = set()
        self._seen: set[int] = set()

    def script(self) -> dict[int | str, list[int]]:
        return {
            "board" if place is None else place: [slot.card for slot in slots]
            for place, slots in self._dealt.items()
        }

    def follow(self, step: Step) -> None:
        """Raises Illegal for a card that cannot be where the step has it."""
        held = self._held[step.seat]
        if step.verb in ("dh", "db"):
            for card in step.cards:
                held.append(_Slot())
                self._dealt[step.seat].append(held[-1])
                self._name(held[-1], card, step)
        elif step.verb == "f":
            self._folded.add(step.seat)
        elif step.verb == "sd":
            self._thrown[step.seat] = self._match(step)
            held[:] = [slot for slot in held if slot not in self._thrown[step.seat]]
        elif step.verb == "sm":
            if held and len(step.cards) > len(held):
                raise Illegal(step.index, f"the player holds only {len(held)} cards")
            self._match(step)

    def _match(self, step: Step) -> list[_Slot]:
        """The seat's slots that hold the step's cards. An unknown one takes a new card's name."""
        free = list(self._held[step.seat])
        matched = []
        for card in step.cards:
            if card == UNKNOWN and step.verb == "sm":
                continue
            same = [slot for slot in free if slot.card == card]
            same = same or [slot for slot in free if slot.card == UNKNOWN]
            if not same:
                raise Illegal(step.index, f"p{(step.seat or 0) + 1} does not hold {CARDS[card]}")
            if same[0].card != card:
                self._name(same[0], card, step)
            free.remove(same[0])
            matched.append(same[0])
        return matched

    def _name(self, slot: _Slot, card: int, step: Step) -> None:
        if card == UNKNOWN:
            return
        if card not in self._deck:
            raise Illegal(step.index, f"{CARDS[card]} is not in this game's deck")
        if card in self._seen and not self._may_return(card, step):
            raise Illegal(step.index, f"{CARDS[card]} is dealt twice")
        self._seen.add(card)
        slot.card = card

    def _may_return(self, card: int, step: Step) -> bool:
        """Only in a draw game whose stock has run out, and never to one who has just thrown it."""
        dealt = sum(map(len, self._dealt.values()))
        if not self._variant.has("draw") or dealt + MAX_BURNS <= self._variant.deck_size:
            return False
        out = [slots for seat, slots in self._held.items() if seat not in self._folded]
        if step.verb == "dh":
            out.append(self._thrown[step.seat])
        return all(slot.card != card for slots in out for slot in slots)
