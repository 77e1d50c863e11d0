"""One hand of hold'em, in the messages that PyPokerEngine's dealer would send a player."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from random import Random
from string import ascii_lowercase

from engine_ext.bindings.observation import HandResult, Observation
from engine_ext.bindings.values import Event
from tournament.bots.protocols.messages import Message
from tournament.games.hands import rank_hand

STREETS = ("preflop", "flop", "turn", "river")
Seen = Observation | HandResult
# The package's own account of a hand, given its hole cards and the board.
Describe = Callable[[list[str], list[str]], Message]


def uuid_of(player: int) -> str:
    return "".join(Random(player).choices(ascii_lowercase, k=22))


def _cards(cards: tuple[str, ...]) -> list[str]:
    return [card[1].upper() + card[0] for card in cards]


def starting_stacks(seen: Seen) -> list[int]:
    """By seat, before the antes and blinds."""
    if isinstance(seen, HandResult):
        return [stack - won for stack, won in zip(seen.stacks, seen.payouts, strict=True)]
    stacks, bets = list(seen.stacks), dict[tuple[int, int], int]()
    for kind, seat, amount, _, round in seen.history:
        if seat is None:
            continue
        if kind in ("blind", "call"):
            bets[seat, round] = bets.get((seat, round), 0) + amount
        elif kind in ("bet", "raise"):
            bets[seat, round] = amount
        elif kind in ("ante", "protected", "return"):
            stacks[seat] += -amount if kind == "return" else amount
    for (seat, _), amount in bets.items():
        stacks[seat] += amount
    return stacks


@dataclass
class Chair:
    """One player at the table. One who was not dealt in has folded, with no chips."""

    name: str
    uuid: str
    stack: int = 0
    state: str = "folded"
    paid: int = 0  # In this hand.
    bet: int = 0  # On this street.

    def pay(self, chips: int) -> None:
        self.stack -= chips
        self.paid += chips
        if not self.stack:
            self.state = "allin"

    def encoded(self) -> Message:
        return {"name": self.name, "uuid": self.uuid, "stack": self.stack, "state": self.state}


class Round:
    """Follows a hand's events, and makes each message from the table as it then stood.

    `uuids` are by player, in the order of the chairs. Places are indices into those.
    """

    def __init__(self, seen: Seen, number: int, uuids: dict[int, str]) -> None:
        self.chairs = [Chair(f"p{player + 1}", uuid) for player, uuid in uuids.items()]
        self._places = [list(uuids).index(player) for player in seen.players]  # By seat.
        for place, stack in zip(self._places, starting_stacks(seen), strict=True):
            self.chairs[place].stack, self.chairs[place].state = stack, "participating"
        self.me = self.chairs[self._places[seen.seat]]
        self._number, self._hole = number, _cards(seen.hole)
        self._button = self._places[seen.button]
        self._small_blind, self._big_blind = seen.blinds[:2]
        self._blind_places = 0, 0
        self._board: list[str] = []
        self._streets: list[list[Message]] = [[]]  # The last is open. Only it may be empty.
        self.high = self._rise = self._big_blind  # The street's highest bet, and its last rise.
        self._told = 0  # How many events have been followed.

    @property
    def least_raise(self) -> int:
        """By the package's rules, which allow less than ours after the blinds or a short all-in."""
        return self.high + self._rise

    def news(self, seen: Seen) -> Iterator[Message]:
        """The notifications of all that has happened since the last call."""
        history = seen.history
        if not self._told:
            yield from self._begin(seen, history)
        for event in history[self._told :]:
            if event.kind == "board":
                self._board += _cards(event.cards)
                self._close_street()
                yield self._street_start(self._button)
            elif event.kind in ("fold", "check", "call", "bet", "raise", "protected"):
                yield self._update(event)
        self._told = len(history)

    def _begin(self, seen: Seen, history: tuple[Event, ...]) -> Iterator[Message]:
        for event in history:
            if event.kind == "ante":
                self._chair_of(event).pay(event.amount)
                self._record(self._chair_of(event), "ANTE", amount=event.amount)
        last_blind = self._post_blinds(seen, [event for event in history if event.kind == "blind"])
        yield {
            "message_type": "round_start_message",
            "round_count": self._number,
            "hole_card": list(self._hole),
            "seats": self.seats(),
        }
        yield self._street_start(last_blind)

    def _post_blinds(self, seen: Seen, posts: list[Event]) -> int:
        """Gives the last place that posted. A straddle is a raise, and a missed blind a call."""
        places = [self._places[event.seat or 0] for event in posts] or [self._button]
        big = max(len(posts) - 1 - len(seen.blinds[2 : seen.seats]), 0)
        small = big - 1 if big and posts[big - 1].amount <= self._small_blind else None
        self._blind_places = (
            (places[big] - 1) % len(self.chairs) if small is None else places[small],
            places[big],
        )
        self._rise = self._big_blind - self._small_blind or self._big_blind
        for index, event in enumerate(posts):
            chair = self._chair_of(event)
            if index in (small, big):
                chair.pay(event.amount)
                chair.bet = event.amount
                name, rise = ("BIGBLIND", self._rise) if index == big else ("SMALLBLIND", chair.bet)
                self._record(chair, name, amount=event.amount, add_amount=rise)
            else:
                self._bet(chair, event.amount)
        return places[-1]

    def _chair_of(self, event: Event) -> Chair:
        return self.chairs[self._places[event.seat or 0]]

    def _record(self, chair: Chair, action: str, **amounts: int) -> None:
        self._streets[-1].append({"action": action, **amounts, "uuid": chair.uuid})

    def _bet(self, chair: Chair, total: int) -> None:
        paid, chair.bet = total - chair.bet, total
        chair.pay(paid)
        if total > self.high:
            self.high, self._rise = total, total - self.high
            self._record(chair, "RAISE", amount=total, paid=paid, add_amount=self._rise)
        else:
            self._record(chair, "CALL", amount=total, paid=paid)

    def _close_street(self) -> None:
        if self._streets[-1]:
            self._streets.append([])
        self.high, self._rise = 0, self._big_blind
        for chair in self.chairs:
            chair.bet = 0

    def _update(self, event: Event) -> Message:
        chair, action = self._chair_of(event), "call"
        if event.kind == "fold":
            action = "fold"
            chair.state = "folded"
            self._record(chair, "FOLD")
        elif event.kind in ("bet", "raise"):
            action = "raise"
            self._bet(chair, event.amount)
        elif event.kind == "protected":
            self._bet(chair, chair.bet)
            chair.state = "allin"
        else:
            self._bet(chair, chair.bet + event.amount)
        amount = 0 if action == "fold" else self.high
        return {
            "message_type": "game_update_message",
            "action": {"player_uuid": chair.uuid, "action": action, "amount": amount},
            "round_state": self._state(self._places[event.seat or 0]),
            "action_histories": {"action_histories": self._histories()},
        }

    def _street_start(self, opens_after: int) -> Message:
        state = self._state(self._next_after(opens_after))
        return {
            "message_type": "street_start_message",
            "round_state": state,
            "street": state["street"],
        }

    def question(self, obs: Observation) -> Message:
        """The request for an action. Any raise that it offers can be carried out, or is a call."""
        least, most = self.least_raise, self.me.stack + self.me.bet
        if most < least:
            least = most = -1
        elif obs.can_raise:
            least, most = obs.min_raise_to, obs.max_raise_to
        return {
            "message_type": "ask_message",
            "hole_card": list(self._hole),
            "valid_actions": [
                {"action": "fold", "amount": 0},
                {"action": "call", "amount": self.high},
                {"action": "raise", "amount": {"min": least, "max": most}},
            ],
            "round_state": self._state(self._places[obs.seat]),
            "action_histories": {"action_histories": self._histories()},
        }

    def result(self, result: HandResult, describe: Describe) -> Message:
        """The last notification. Its winners are those of the main pot."""
        self._close_street()
        chairs = [self.chairs[place] for place in self._places]
        for chair, stack in zip(chairs, result.stacks, strict=True):
            chair.stack = stack
        shown = dict(sorted(result.shown.items()))
        ranks = {seat: rank_hand(cards, result.board) for seat, cards in shown.items()}
        winners = [seat for seat in ranks if ranks[seat] == max(ranks.values())] or result.live
        return {
            "message_type": "round_result_message",
            "round_count": self._number,
            "hand_info": [
                {"uuid": chairs[seat].uuid, "hand": describe(_cards(cards), self._board)}
                for seat, cards in shown.items()
            ],
            "round_state": self._state(self._next_after(self._button)) | {"street": "showdown"},
            "winners": [chairs[seat].encoded() for seat in winners],
        }

    def seats(self) -> list[Message]:
        return [chair.encoded() for chair in self.chairs]

    def _next_after(self, place: int) -> int | str:
        count = len(self.chairs)
        places = ((place + step) % count for step in range(1, count + 1))
        return next((p for p in places if self.chairs[p].state == "participating"), "not_found")

    def _histories(self) -> Message:
        return dict(zip(STREETS, map(list, self._streets), strict=False))

    def _pot(self) -> Message:
        """Each player who is all in closes a pot. The last has the rest, even if that is none."""
        pots, below = [], 0
        for level in sorted(chair.paid for chair in self.chairs if chair.state == "allin"):
            chips = sum(min(chair.paid, level) for chair in self.chairs)
            able = [c.uuid for c in self.chairs if c.paid >= level and c.state != "folded"]
            pots.append({"amount": chips - below, "eligibles": able})
            below = chips
        paid = [chair.paid for chair in self.chairs]
        able = [chair.uuid for chair in self.chairs if chair.paid == max(paid)]
        pots.append({"amount": sum(paid) - below, "eligibles": able})
        return {"main": {"amount": pots[0]["amount"]}, "side": pots[1:]}

    def _state(self, next_player: int | str) -> Message:
        return {
            "street": STREETS[max(len(self._board) - 2, 0)],
            "pot": self._pot(),
            "community_card": list(self._board),
            "dealer_btn": self._button,
            "next_player": next_player,
            "small_blind_pos": self._blind_places[0],
            "big_blind_pos": self._blind_places[1],
            "round_count": self._number,
            "small_blind_amount": self._small_blind,
            "seats": self.seats(),
            "action_histories": self._histories(),
        }
