"""One recorded hand, told in words."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from engine_ext.bindings.evaluation import rank_cards
from engine_ext.bindings.game import Game
from engine_ext.bindings.values import CLOSING_KINDS
from engine_ext.cards.notation import CARDS, card_numbers
from tournament.errors import harmless
from tournament.records.words import counted
from tournament.report.cells import columns
from tournament.report.chinese import ROWS, Setting, duel
from tournament.report.heading import table_words
from tournament.report.reasons import why_out, why_won, wild_cards

Row = dict[str, Any]
UNSEEN = "??"  # In place of a card.

_TELLINGS = {
    "ante": "antes {amount}",
    "blind": "posts a blind of {amount}",
    "bring_in": "brings it in for {amount}",
    "fold": "folds",
    "check": "checks",
    "call": "calls {amount}",
    "bet": "bets {amount}",
    "raise": "raises to {amount}",
    "return": "takes back {amount}, uncalled",
    "muck": "mucks",
    "win": "wins {amount}",
    "deal_down": "is dealt {cards}",
    "deal_up": "is dealt {cards} up",
    "turn_up": "turns up {cards}",
    "out": "is out",
    "discard": "discards {cards}",
    "roll": "rolls a {amount}",
    "pass": "passes {cards}",
    "move_wild": "pays {amount} and turns {cards}: that rank is now the wild one",
    "move_fatal": "pays {amount} and turns {cards}: that rank is now wild down and fatal up",
    "penalty": "pays a penalty of {amount}",
    "protected": "runs out of time, and is treated as all in",
    "rake": "pays {amount} in rake",
    "score": "scores {amount:+}",
}


def split_cards(text: str) -> list[str]:
    return [text[index : index + 2] for index in range(0, len(text), 2)]


def _spaced(cards: list[int]) -> str:
    return " ".join(CARDS[card] for card in cards)


def _setting(game: Game, cards: list[int]) -> tuple[str, list[str]]:
    setting = Setting(game, cards)
    specials = " and ".join(setting.specials)
    text = f"sets {specials}".rstrip() + "".join(
        f"\n    {row:<7}{_spaced(cards[part]):<16}{setting.ranks[row]}"
        for row, part in ROWS.items()
    )
    return text, [*map(str, setting.ranks.values()), specials]


def _showing(game: Game, hand: Row, cards: list[int]) -> tuple[str, list[str]]:
    """The words, and the labels for the seat."""
    if game.variant.has("arrange"):
        return _setting(game, cards)
    board, wild = card_numbers(hand["board"]), wild_cards(game, hand["events"])
    halves = range(len(game.variant.rankings))
    names = [str(rank_cards(game, half, cards, board, wild)) for half in halves]
    held = [card for card in cards if card in wild]
    text = f"shows {_spaced(cards)}: {'; '.join(names)}"
    return f"{text} (wild: {_spaced(held)})" if held else text, names


def _scoring(game: Game, hand: Row, seat: int) -> Iterator[tuple[str, bool]]:
    """How a seat fared against each other, and whether it is the one of the two to say why."""
    names, shows = seat_names(hand), [e for e in hand["events"] if e["kind"] == "show"]
    settings = {show["seat"]: Setting(game, card_numbers(show["cards"])) for show in shows}
    for other in sorted(set(settings) - {seat}):
        points, reason = duel(game, settings[seat], settings[other])
        if points > 0:
            yield f"takes {points} from {names[other]}: {reason}", True
        elif points < 0:
            yield f"gives {-points} to {names[other]}", False
        else:
            yield f"ties with {names[other]}: {reason}", seat < other


def _wording(game: Game, hand: Row, event: Row) -> str:
    if UNSEEN in event["cards"]:
        count = counted(len(split_cards(event["cards"])), "card")
        return _TELLINGS[event["kind"]].format(amount=event["amount"], cards=count)
    kind, cards = event["kind"], card_numbers(event["cards"])
    if kind == "discard" and not cards:
        return "stands pat"
    if kind == "decline":
        return "does not swap" if game.variant.swap else "does not open"
    return _TELLINGS[kind].format(amount=event["amount"], cards=_spaced(cards))


@dataclass(frozen=True)
class Step:
    """One event of a hand in words, with the stacks and bets as they stand after it."""

    event: Row
    text: str
    stacks: list[int]
    bets: list[int]
    starts_part: bool  # It is the first of a later round, or of the showdown and payouts.
    note: str | None  # What the bot wrote of its decision.
    labels: list[str]  # To stand by the seat's cards from now on: what they make, or why it is out.
    payouts: list[str]  # Who took what and why, if this is a part of that.


def seat_names(hand: Row) -> list[str]:
    bots = hand["bots"]
    return [bot if bots.count(bot) == 1 else f"{bot} (seat {n})" for n, bot in enumerate(bots)]


def _starts_part(game: Game, last: Row, event: Row) -> bool:
    if event["round"] != last["round"]:
        return True
    if game.variant.has("arrange") or last["kind"] in (*CLOSING_KINDS, "out"):
        return False
    return event["kind"] in CLOSING_KINDS


class _Teller:
    """Puts a hand's events into words, with the reasons for how it ends."""

    def __init__(self, game: Game, hand: Row) -> None:
        self._game, self._hand, self._names = game, hand, seat_names(hand)
        self._reasons = why_won(game, hand, self._names)

    def tell(self, index: int) -> tuple[str, list[str], list[str]]:
        """The text, the labels and the payouts of a seat's event."""
        game, hand, event = self._game, self._hand, self._hand["events"][index]
        kind, name = event["kind"], self._names[event["seat"]]
        if kind == "show":
            words, labels = _showing(game, hand, card_numbers(event["cards"]))
            return f"{name} {words}", labels, []
        text = f"{name} {_wording(game, hand, event)}"
        if kind == "out":
            reason = why_out(game, hand["events"][: index + 1], self._names)
            return f"{text}: {reason}", [reason], []
        if kind == "score":
            duels = list(_scoring(game, hand, event["seat"]))
            text += "".join(f"\n    {words}" for words, _ in duels)
            return text, [], [f"{name} {words}" for words, says_why in duels if says_why]
        if kind == "win":
            text += next(self._reasons, "")
        return text, [], [text] if kind in ("win", "rake") else []


def steps(game: Game, hand: Row) -> Iterator[Step]:
    teller, stacks = _Teller(game, hand), list(hand["stacks"])
    bets = [0] * len(stacks)
    board: list[int] = []
    last = hand["events"][0]
    notes = {note["event"]: note["text"] for note in hand.get("notes") or ()}
    for index, event in enumerate(hand["events"]):
        kind, seat, amount = event["kind"], event["seat"], event["amount"]
        starts_part, last = _starts_part(game, last, event), event
        if starts_part:
            bets = [0] * len(stacks)
        labels: list[str] = []
        payouts: list[str] = []
        if seat is None:
            new = card_numbers(event["cards"])
            text = " ".join(["Board:", *(CARDS[card] for card in board), f"[{_spaced(new)}]"])
            board += new
        else:
            paid = amount - bets[seat] if kind in ("bet", "raise") else 0
            if kind in ("ante", "blind", "bring_in", "call", "move_wild", "move_fatal", "penalty"):
                paid = amount
            stacks[seat] -= amount if kind == "rake" else paid
            if kind in ("return", "win", "score"):
                stacks[seat] += amount
            if kind in ("blind", "bring_in", "call", "bet", "raise"):
                bets[seat] += paid
            if kind == "return":
                bets[seat] = max(bets[seat] - amount, 0)
            text, labels, payouts = teller.tell(index)
            if paid > 0 and stacks[seat] == 0:
                text += ", all in"
        note = notes.get(index)
        yield Step(event, text, list(stacks), list(bets), starts_part, note, labels, payouts)


def _lines(step: Step) -> Iterator[str]:
    """Each line of a note is marked, so that none can pass for a part of the hand."""
    if step.starts_part:
        yield ""
    yield step.text
    for line in (step.note or "").splitlines():
        yield f"    | {harmless(line)}".rstrip()


def story(game: Game, hand: Row) -> str:
    """A row of a run's recorded hands, as `tournament show` prints it."""
    bots, names = hand["bots"], seat_names(hand)
    post = "has the button" if game.stakes.blinds else "deals"
    place = f"deal {hand['deal']}"
    if hand.get("event") is not None:
        place = f"event {hand['event']}, level {hand['level']}, table {hand['table']}"
    lines = [
        f"Hand {hand['hand']}, {place}: {table_words(game, hand['stacks'])}",
        f"In seat order: {', '.join(bots)}. {names[hand['button']]} {post}.",
        "",
        *(line for step in steps(game, hand) for line in _lines(step)),
        "",
    ]
    if hand["scores"]:
        rows = [["", *names, "total"]]
        for name, scores in zip(names, hand["scores"], strict=True):
            rows.append([name, *(f"{points:+}" for points in [*scores, sum(scores)])])
        return "\n".join(lines + columns(rows, "<" + ">" * (len(names) + 1)))
    results = [f"{name} {won:+,}" for name, won in zip(names, hand["payouts"], strict=True)]
    return "\n".join([*lines, f"Pot of {counted(hand['pot'], 'chip')}: {', '.join(results)}"])
