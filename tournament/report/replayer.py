"""Hands as frames for the report to step through."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from engine_ext.bindings.game import Game
from engine_ext.bindings.spec import Structure
from engine_ext.cards.notation import CARDS
from tournament.execute.shown_hands import BiggestPots
from tournament.games.structure import game_of
from tournament.report.reasons import wild_cards
from tournament.report.spectator import as_watched
from tournament.report.story import UNSEEN, Row, Step, seat_names, split_cards, steps

Held = tuple[str, bool]  # A card, and whether all can see it.
Frame = dict[str, Any]

_STEPS_AT_EACH_END = 150  # A raising war would fill the page, so its middle is left out.
_GONE = {"fold": "folded", "muck": "mucked", "out": "out"}
_CHANGES_WILDS = ("deal_up", "move_wild", "move_fatal")


@dataclass(frozen=True)
class Example:
    """A hand that the page links to, as `#hand-N`, or as `#hand-N-E` for a marked event."""

    hand: Row
    group: str  # Its heading in the list of hands.
    marks: Mapping[int, str] = field(default_factory=dict)  # What to say at an event, by its index.


def _replace(held: list[Held], card: str, *new: Held) -> None:
    """Take a card from a seat's. One that has not been seen before is any of the unseen ones."""
    names = [name for name, _ in held]
    if found := [name for name in (card, UNSEEN) if name in names]:
        index = names.index(found[0])
        held[index : index + 1] = new
    else:  # Cards that not even their owner may look at have no event until they are turned up.
        held += new


class _Felt:
    """The cards on the table, as a hand's events move them."""

    def __init__(self, game: Game, hand: Row) -> None:
        self._game, self._events, self.seats = game, hand["events"], range(len(hand["bots"]))
        self._held: list[list[Held]] = [[] for _ in self.seats]
        self._board: list[Held] = []
        self._gone: dict[int, str] = {}
        self._labels: list[list[str]] = [[] for _ in self.seats]
        self._wild = {CARDS[card] for card in wild_cards(game, [])}

    def take(self, index: int, step: Step) -> None:
        kind, seat, cards = step.event["kind"], step.event["seat"], split_cards(step.event["cards"])
        if kind == "board":
            self._board += [(card, True) for card in cards]
        elif kind in ("deal_down", "deal_up"):
            self._held[seat] += [(card, kind == "deal_up") for card in cards]
        elif kind == "turn_up":
            for card in cards:
                _replace(self._held[seat], card, (card, True))
        elif kind == "show":
            self._held[seat] = [(card, True) for card in cards]
        elif kind in _GONE:
            self._gone[seat] = _GONE[kind]
        elif kind in ("discard", "pass"):
            for card in cards:
                _replace(self._held[seat], card)
        if kind == "pass":
            others = [*self.seats[seat + 1 :], *self.seats]
            receiver = next(other for other in others if other not in self._gone)
            self._held[receiver] += [(card, False) for card in cards]
        if step.labels:
            self._labels[seat] = step.labels
        if kind in _CHANGES_WILDS:
            self._wild = {CARDS[card] for card in wild_cards(self._game, self._events[: index + 1])}

    def _cards(self, held: list[Held]) -> list[tuple[object, ...]]:
        """A wild card has a third item."""
        return [(*card, True) if card[0] in self._wild else card for card in held]

    @property
    def board(self) -> list[tuple[object, ...]]:
        return self._cards(self._board)

    def seat(self, seat: int, step: Step) -> list[object]:
        gone, cards = self._gone.get(seat, ""), self._cards(self._held[seat])
        return [step.stacks[seat], step.bets[seat], gone, cards, self._labels[seat]]


def _frames(game: Game, hand: Row, marks: Mapping[int, list[str]]) -> Iterator[Frame]:
    felt, count = _Felt(game, hand), len(hand["events"])
    before: list[object] = [None for _ in felt.seats]
    raked = skipped = 0
    for index, step in enumerate(steps(game, hand)):
        felt.take(index, step)
        raked += step.event["amount"] if step.event["kind"] == "rake" else 0
        if _STEPS_AT_EACH_END <= index < count - _STEPS_AT_EACH_END and index not in marks:
            skipped += 1
            continue
        now = [felt.seat(seat, step) for seat in felt.seats]
        pot = sum(hand["stacks"]) - sum(step.stacks) - raked
        extras = {"note": step.note, "payouts": step.payouts, "skipped": skipped}
        yield (
            {
                "text": step.text,
                "actor": step.event["seat"],
                "pot": pot if game.stakes.small_bet else None,
                "board": felt.board,
                "changes": {n: now[n] for n in felt.seats if now[n] != before[n]},
            }
            | {key: value for key, value in extras.items() if value}
            | ({"event": index, "marks": marks[index]} if index in marks else {})
        )
        before, skipped = list(now), 0


def _replay(structure: Structure, hand: Row, group: str, marks: Mapping[int, list[str]]) -> Frame:
    game = game_of(structure, hand)
    return {key: hand[key] for key in ("hand", "pot", "button", "payouts") if key in hand} | {
        "group": group,
        "names": seat_names(hand),
        "game": hand["game"] if structure.is_mixed else None,
        "hasRows": game.variant.has("arrange"),
        "frames": list(_frames(game, hand, marks)),
    }


def _heading(pots: BiggestPots) -> str:
    return "The biggest pots" if pots.are_the_runs else "The biggest of the pots that were kept"


def replays(
    structure: Structure, pots: BiggestPots, examples: Iterable[Example] = ()
) -> list[Frame]:
    """The biggest pots, and then the examples. A hand comes once, with all its marks."""
    biggest = [Example(hand, _heading(pots)) for hand in pots.hands.iter_rows(named=True)]
    firsts: dict[int, Example] = {}
    marks: dict[int, dict[int, list[str]]] = {}
    for example in [*biggest, *examples]:
        firsts.setdefault(number := example.hand["hand"], example)
        for event, text in example.marks.items():
            marks.setdefault(number, {}).setdefault(event, []).append(text)
    return [_replay(structure, e.hand, e.group, marks.get(n, {})) for n, e in firsts.items()]


def watched_replays(structure: Structure, pots: BiggestPots, names: dict[str, str]) -> list[Frame]:
    """As a spectator saw them. No two may be of one deal, or one could show what the other hid."""
    group = f"{_heading(pots)}, no two of one deal"
    return [
        _replay(structure, hand | {"bots": [names[bot] for bot in hand["bots"]]}, group, {})
        for hand in map(as_watched, pots.hands.iter_rows(named=True))
    ]
