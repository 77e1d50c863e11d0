"""A client of the MIT Pokerbots protocol, which the tests run as a program.

Like an entry, it follows each hand by its own copy of the rules. It exits if a line does not fit
them. Its arguments are an expression for its answer, and the port.
"""

import random
import socket
import sys
import time  # noqa: F401 - An answer may use it.

SMALL_BLIND, BIG_BLIND = 1, 2


class Hand:
    def __init__(self, stack):
        self.stack, self.put_in, self.bets = stack, [0, 0], [SMALL_BLIND, BIG_BLIND]
        self.actor, self.turns, self.street = 0, 0, 0
        self.board, self.cards = [], {}
        self.folder, self.is_over = None, False

    @property
    def to_call(self):
        return self.bets[1 - self.actor] - self.bets[self.actor]

    @property
    def raises(self):
        most, high = self.stack - self.put_in[0], max(self.bets)
        return (
            range(min(high + max(self.to_call, BIG_BLIND), most), most + 1) if most > high else []
        )

    def apply(self, move):
        assert not self.is_over
        assert len(self.board) == [0, 3, 4, 5][self.street]
        assert (move == "K") == (not self.to_call) or move[0] == "R"
        if move[0] == "R":
            assert int(move[1:]) in self.raises
            self.bets[self.actor] = int(move[1:])
        elif move == "C":
            self.bets[self.actor] += self.to_call
        elif move == "F":
            self.folder, self.is_over = self.actor, True
        self.actor, self.turns = 1 - self.actor, self.turns + 1
        if move in "CK" and self.turns > 1:
            self.put_in = [self.put_in[0] + self.bets[0]] * 2
            self.bets, self.actor, self.turns = [0, 0], 1, 0
            self.is_over, self.street = self.street == 3, self.street + 1

    def check_result(self, position, delta):
        assert self.is_over
        if self.folder is None:
            assert set(self.cards) == {0, 1}
            assert len({*self.cards[0], *self.cards[1], *self.board}) == 9
            assert abs(delta) in (0, self.put_in[0])
        else:
            lost = self.put_in[self.folder] + self.bets[self.folder]
            assert set(self.cards) == {position}
            assert delta == (-lost if self.folder == position else lost)


def any_move(hand, rng=random.Random(1)):  # noqa: B008
    moves = ["F", "C", "C", "C"] if hand.to_call else ["K", "K", "K"]
    if hand.raises:
        moves += [f"R{hand.raises[0]}", f"R{rng.choice([*hand.raises[:9], hand.raises[-1]])}"]
    return rng.choice(moves)


def main(answer, port):
    with open("skeleton/states.py") as file:
        exec(file.read(), constants := {})
    link = socket.create_connection(("localhost", int(port)))
    hand = position = None
    for line in link.makefile():
        print(line, end="")
        if line == "Q\n":
            return
        clock, *clauses = line.removesuffix("\n").split(" ")
        assert clock[0] == "T"
        assert float(clock[1:]) > 0
        for clause in clauses:
            letter, rest = clause[0], clause[1:]
            if letter == "P":
                assert hand is None
                assert position != int(rest)
                hand, position = Hand(constants["STARTING_STACK"]), int(rest)
            elif letter in "HO":
                hand.cards[position if letter == "H" else 1 - position] = rest.split(",")
            elif letter == "B":
                assert rest.split(",")[: len(hand.board)] == hand.board
                hand.board = rest.split(",")
            elif letter == "D":
                hand.check_result(position, int(rest))
                hand = None
            else:
                hand.apply(clause)
        assert hand is None or (hand.actor == position and not hand.is_over)
        link.sendall(f"{eval(answer) if hand else 'K'}\n".encode())
    sys.exit("the input ended without Q")


if __name__ == "__main__":
    main(*sys.argv[1:])
