"""Recorded hands of hold'em and Omaha as PokerStars text."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from engine_ext.bindings.game import Game
from tournament.phh.pokerstars_terms import hand_words, numbered, roman
from tournament.phh.pots import pot_shares

Row = dict[str, Any]

_STREETS = ("Flop", "Turn", "River")


@dataclass(frozen=True)
class Source:
    """What all the hands of a run have in common."""

    number: int  # Of six digits. It keeps the numbers of hands apart from those of other runs.
    names: Mapping[str, str]  # By bot.
    chairs: int


def _bracketed(cards: str) -> str:
    return f"[{' '.join(cards[index : index + 2] for index in range(0, len(cards), 2))}]"


class _HandText:
    """Writes one hand. Its sections must be gone through in order, since they count the chips."""

    def __init__(self, source: Source, game: Game, hand: Row) -> None:
        self._source, self._game, self._hand = source, game, hand
        self._names = numbered(source.names[bot] for bot in hand["bots"])
        self._seats = range(len(self._names))
        self._chairs = [chair + 1 for chair in hand["chairs"] or self._seats]
        self._sign = "$" if hand["event"] is None else ""
        self._stacks, self._bets = list(hand["stacks"]), Counter[int]()
        self._street = 0
        self._unwritten = 0  # The chips of a raise that is written as a call.
        self._roles: dict[int, str] = {}  # The two blinds.
        self._fates: dict[int, str] = {}
        self._have_bet: set[int] = set()
        self._pots = pot_shares(game, hand)

    def _events(self, *kinds: str) -> list[Row]:
        return [event for event in self._hand["events"] if event["kind"] in kinds]

    def _money(self, chips: int) -> str:
        return f"{self._sign}{chips}"

    def head(self, title: str, time: datetime) -> Iterator[str]:
        hand, stakes, run = self._hand, self._game.stakes, self._source.number
        sizes = (stakes.small_bet, stakes.big_bet) if stakes.limit == "fixed" else stakes.blinds[:2]
        level = "/".join(map(self._money, sizes))
        if hand["event"] is None:
            game, table = f" {title} ({level} USD)", f"Run {run} {hand['matchup'] + 1}"
        else:
            event = run * 10**4 + hand["event"]
            game = (
                f"Tournament #{event}, $1+$0 USD {title} - Level {roman(hand['level'])} ({level})"
            )
            table = f"{event} {hand['table'] + 1}"
        yield f"PokerStars Hand #{run * 10**9 + hand['hand']}: {game} - {time:%Y/%m/%d %H:%M:%S} ET"
        button = self._chairs[hand["button"]]
        yield f"Table '{table}' {self._source.chairs}-max Seat #{button} is the button"
        for chair, name, stack in zip(self._chairs, self._names, self._stacks, strict=True):
            yield f"Seat {chair}: {name} ({self._money(stack)} in chips)"

    def _pay(self, seat: int, chips: int, deed: str) -> str:
        self._stacks[seat] -= chips
        return f"{self._names[seat]}: {deed}{'' if self._stacks[seat] else ' and is all-in'}"

    def _blind_seats(self) -> list[int]:
        """Where the small blind, the big blind and any straddles are due."""
        seats, big = len(self._seats), self._hand["big_blind"]
        if big is None:
            big = self._hand["button"] + (1 if seats == 2 else 2)
        return [(big - 1 + step) % seats for step in range(len(self._game.stakes.blinds))]

    def posts(self) -> Iterator[str]:
        stakes, (small, big, *straddles) = self._game.stakes, self._blind_seats()
        live = {event["seat"]: event["amount"] for event in self._events("blind")}
        if 0 < live.get(small, 0) <= stakes.blinds[0]:  # Else the small blind is dead.
            self._roles[small] = "small blind"
        self._roles[big] = "big blind"
        dead = {}
        for event in self._events("ante"):
            seat, ante = event["seat"], event["amount"]
            has_missed = ante == stakes.blinds[0] + (0 if stakes.big_blind_ante else stakes.ante)
            # Readers know a missed small blind only beside a big one, or after the usual small one.
            is_plain = live[seat] == stakes.blinds[1] if seat in live else small in self._roles
            if stakes.blinds[0] and has_missed and is_plain and seat not in self._roles:
                dead[seat], ante = stakes.blinds[0], ante - stakes.blinds[0]
            if ante:
                yield self._pay(seat, ante, f"posts the ante {self._money(ante)}")
        for seat in dict.fromkeys([*self._roles, *straddles, *live, *dead]):
            self._bets[seat] = live.get(seat, 0)
            blind = self._roles.get(seat, "straddle" if seat in straddles else "big blind")
            if seat in dead:
                blind = "small & big blinds" if seat in live else "small blind"
            if chips := self._bets[seat] + dead.get(seat, 0):
                self._have_bet.add(seat)
                yield self._pay(seat, chips, f"posts {blind} {self._money(chips)}")

    def _bet(self, kind: str, seat: int, amount: int) -> str:
        high = max(self._bets.values(), default=0)
        rivals = set(self._seats) - {seat, *self._fates}
        if kind != "call" and all(self._bets[n] + self._stacks[n] <= high for n in rivals):
            # PokerStars has no raise that nobody could call. It comes to the same as a call.
            self._unwritten, kind, amount = amount - high, "call", high - self._bets[seat]
            if not amount:
                return f"{self._names[seat]}: checks"
        chips = amount if kind == "call" else amount - self._bets[seat]
        deed = f"{'calls' if kind == 'call' else 'bets'} {self._money(amount)}"
        if kind != "call" and high:
            deed = f"raises {self._money(amount - high)} to {self._money(amount)}"
        self._bets[seat] += chips
        self._have_bet.add(seat)
        return self._pay(seat, chips, deed)

    def _fold(self, seat: int) -> str:
        when = f"on the {_STREETS[self._street - 1]}" if self._street else "before Flop"
        has_bet = self._street or seat in self._have_bet
        self._fates[seat] = f"folded {when}" + ("" if has_bet else " (didn't bet)")
        return f"{self._names[seat]}: folds"

    def play(self) -> Iterator[str]:
        yield "*** HOLE CARDS ***"
        for name, hole in zip(self._names, self._hand["hole"], strict=True):
            yield f"Dealt to {name} {_bracketed(hole)}"
        board = ""
        for event in self._hand["events"]:
            kind, seat, amount = event["kind"], event["seat"], event["amount"]
            if kind == "board":
                cards = " ".join(map(_bracketed, filter(None, (board, event["cards"]))))
                yield f"*** {_STREETS[self._street].upper()} *** {cards}"
                board, self._street = board + event["cards"], self._street + 1
                self._bets.clear()
            elif kind in ("call", "bet", "raise"):
                yield self._bet(kind, seat, amount)
            elif kind == "check":
                yield f"{self._names[seat]}: checks"
            elif kind == "fold":
                yield self._fold(seat)
            elif kind == "return" and (amount := amount - self._unwritten):
                self._stacks[seat] += amount
                yield f"Uncalled bet ({self._money(amount)}) returned to {self._names[seat]}"

    def _pot_name(self, index: int) -> str:
        if not index:
            return "main pot" if len(self._pots) > 1 else "pot"
        return f"side pot-{index}" if len(self._pots) > 2 else "side pot"

    def ending(self) -> Iterator[str]:
        won = Counter[int]()
        for seat, chips in (share for pot in self._pots for share in pot):
            won[seat] += chips
        shown = []
        if showdown := self._events("show", "muck"):
            yield "*** SHOW DOWN ***"
        for event in showdown:
            seat, hole = event["seat"], self._hand["hole"][event["seat"]]
            if event["kind"] == "muck":
                self._fates[seat] = f"mucked {_bracketed(hole)}"
                yield f"{self._names[seat]}: mucks hand"
                continue
            shown.append(hand_words(self._game, hole, self._hand["board"]))
            result = f"won ({self._money(won[seat])})" if seat in won else "lost"
            self._fates[seat] = f"showed {_bracketed(hole)} and {result} with {shown[-1]}"
            yield f"{self._names[seat]}: shows {_bracketed(hole)} ({shown[-1]})"
        for index, pot in reversed([*enumerate(self._pots)]):
            for seat, chips in pot:
                self._fates.setdefault(seat, f"collected ({self._money(won[seat])})")
                taken = f"{self._money(chips)} from {self._pot_name(index)}"
                yield f"{self._names[seat]} collected {taken}"
        if shown and all(words.startswith("HI:") and "LO:" not in words for words in shown):
            yield "No low hand qualified"

    def summary(self) -> Iterator[str]:
        yield "*** SUMMARY ***"
        sizes = [sum(chips for _, chips in pot) for pot in self._pots]
        rake = sum(event["amount"] for event in self._events("rake"))
        parts = [
            f" {self._pot_name(n).capitalize()} {self._money(s)}." for n, s in enumerate(sizes)
        ]
        pots = "".join(parts) if len(parts) > 1 else ""
        yield f"Total pot {self._money(sum(sizes) + rake)}{pots} | Rake {self._money(rake)}"
        if self._hand["board"]:
            yield f"Board {_bracketed(self._hand['board'])}"
        for seat, name in enumerate(self._names):
            roles = " (button)" if seat == self._hand["button"] else ""
            roles += f" ({self._roles[seat]})" if seat in self._roles else ""
            # A walk with a dead small blind leaves nothing to win.
            fate = self._fates.get(seat, f"collected ({self._money(0)})")
            yield f"Seat {self._chairs[seat]}: {name}{roles} {fate}"


def pokerstars_text(source: Source, game: Game, title: str, hand: Row, time: datetime) -> str:
    """One hand, with the blank lines that end it. It must have had no all-in protection."""
    text = _HandText(source, game, hand)
    lines = [*text.head(title, time), *text.posts(), *text.play(), *text.ending(), *text.summary()]
    return "\n".join(lines) + "\n\n\n\n"
