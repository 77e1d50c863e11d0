"""Follows one event through its recorded hands, and checks the floor's work and the places."""

import math
from collections import defaultdict
from fractions import Fraction
from itertools import groupby

from .audit import posts


def _left_of(chair, chairs, size):
    return min(chairs, key=lambda other: (other - chair - 1) % size)


class Floor:
    def __init__(self, entrants, size, stack):
        self.size, self.entrants = size, entrants
        self.stacks = dict.fromkeys(range(entrants), stack)
        self.tables = {}  # Players by chair, as the last round left them.
        self.big = {}  # The chair, by table.
        self.had_big = set()
        self.places = {}  # The first and the number tied, by player.
        self.seen = defaultdict(int)  # What has come up.

    def follow(self, hands):
        step = math.ceil(self.entrants / self.size)
        start = hands[0]["deal"] - hands[0]["table"]
        for _, in_step in groupby(hands, lambda hand: (hand["deal"] - start) // step):
            self._round(list(in_step))
        (winner,) = self.stacks
        self.places[winner] = 1, 1
        return self

    def _round(self, hands):
        tables = {h["table"]: dict(zip(h["chairs"], h["players"], strict=True)) for h in hands}
        sizes = [len(table) for table in tables.values()]
        has_bye = self.size == 2 and len(self.stacks) % 2
        assert sum(sizes) + has_bye == len(self.stacks)
        assert len(hands) == len(tables) == math.ceil(len(self.stacks) / self.size) - has_bye
        assert max(sizes) - min(sizes) <= 1
        assert len({hand["level"] for hand in hands}) == 1
        is_final = len(self.stacks) <= self.size and len(self.tables) > 1
        if is_final or self.size == 2:
            self.big = {}
            was = {(chair, p) for table in self.tables.values() for chair, p in table.items()}
            self.seen["redraw"] += is_final and not set(tables[hands[0]["table"]].items()) <= was
        elif self.tables:
            self._check_moves(tables)
        had_big = set()
        for hand in hands:
            assert hand["stacks"] == [self.stacks[player] for player in hand["players"]]
            assert sum(hand["payouts"]) == 0
            had_big.add(self._check_blinds(hand))
        self.had_big -= {player for hand in hands for player in hand["players"]}
        self.had_big |= had_big
        self._eliminate(hands)
        self.tables = {
            number: {chair: player for chair, player in table.items() if player in self.stacks}
            for number, table in tables.items()
        }

    def _check_moves(self, tables):
        assert tables.keys() <= self.tables.keys()
        self.seen["break"] += len(self.tables) - len(tables)
        moved = 0
        for number, table in tables.items():
            before = self.tables[number]
            order = [(self.big[number] + step) % self.size for step in range(1, self.size + 1)]
            gone = [
                chair for chair in order if chair in before and table.get(chair) != before[chair]
            ]
            come = [
                chair for chair in order if chair in table and before.get(chair) != table[chair]
            ]
            assert not (gone and come)
            assert gone == [chair for chair in order if chair in before][: len(gone)]
            assert come == [chair for chair in order if chair not in before][: len(come)]
            moved += len(gone)
        sizes = [len(self.tables[number]) for number in tables]
        assert not moved or max(sizes) - min(sizes) > 1
        self.seen["move"] += moved

    def _check_blinds(self, hand):
        chairs, last = hand["chairs"], self.big.get(hand["table"])
        big, player = chairs[hand["big_blind"]], hand["players"][hand["big_blind"]]
        posted = {chairs[seat] for seat in posts(hand, "blind")}
        self.big[hand["table"]] = big
        if len(chairs) == 2:
            assert hand["button"] != hand["big_blind"]
            assert player not in self.had_big or self.had_big >= set(hand["players"])
            self.seen["heads_up"] += 1
        elif last is not None:
            assert big == _left_of(last, chairs, self.size)
            assert chairs[hand["button"]] == max(
                (chair for chair in chairs if chair != last), key=lambda c: (c - last) % self.size
            )
            # An ante may have left a blind with nothing to post.
            antes = posts(hand, "ante")
            able = {c for s, c in enumerate(chairs) if hand["stacks"][s] > antes.get(s, 0)}
            assert posted == {last, big} & able
            self.seen["dead_small"] += last not in chairs
        return player

    def _eliminate(self, hands):
        tiers = defaultdict(list)
        for hand in hands:
            out = {}
            for player, stack, won in zip(
                hand["players"], hand["stacks"], hand["payouts"], strict=True
            ):
                self.stacks[player] += won
                if not self.stacks[player]:
                    out[player] = stack
                    del self.stacks[player]
            for player, stack in out.items():
                tiers[len({other for other in out.values() if other > stack})].append(player)
        place = len(self.stacks) + 1
        for _, players in sorted(tiers.items()):
            self.places |= dict.fromkeys(players, (place, len(players)))
            place += len(players)
            self.seen["tie"] += len(players) > 1
        self.seen["order"] += len(tiers) > 1

    def prizes(self, shares):
        """In buy-ins, by player."""
        pool = Fraction(self.entrants, sum(shares))
        return {
            player: float(pool * sum(shares[place - 1 : place - 1 + tied]) / tied)
            for player, (place, tied) in self.places.items()
        }
