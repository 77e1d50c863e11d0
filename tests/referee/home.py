"""The home games with betting: baseball and chameleon, rollover, craps."""

from . import ranking
from .betting import Round
from .showdown import Half, finish


class _BaseballDealer:
    """Deals cards with their effects, and knows which ranks hold the two roles."""

    def __init__(self, table):
        self.table = table
        self.roles = {"wild": "9", "fatal": "3"}
        self.dealt_down = set()

    def wild(self, cards):
        return {
            card
            for card in cards
            if card[0] == self.roles["wild"]
            or (card[0] == self.roles["fatal"] and card in self.dealt_down)
        }

    def deal_down(self, seat):
        card = self.table.deal(seat)
        self.dealt_down.add(card)
        if card[0] == "J":
            self.table.up[seat].append(card)
            self.deal_down(seat)

    def deal_up(self, seat):
        table = self.table
        card = table.deal(seat, up=True)
        if card[0] == self.roles["fatal"]:
            table.put_out(seat)
        elif card[0] == "J" and table.options.bonus_card == "up":
            self.deal_up(seat)
        elif card[0] == "J":
            self.deal_down(seat)
        elif card[0] == "7" and table.game == "chameleon":
            self.offer_swap(seat)

    def offer_swap(self, seat):
        table = self.table
        if table.stacks[seat] < table.options.swap_fee:
            return
        role = table.ask("swap", seat)
        assert role in (None, "wild", "fatal"), f"seat {seat} names the role {role!r}"
        if role is not None:
            table.pay_dead(seat, table.options.swap_fee)
            self.roles[role] = table.deck.deal("stock")[0]


def baseball(table):
    dealer = _BaseballDealer(table)

    def value(ranker, cards):
        return ranker(cards, dealer.wild(cards))

    table.post_antes()
    for _ in range(3):
        for seat in table.in_turn():
            dealer.deal_down(seat)
    for big in (False, False, True, True):
        for seat in table.in_turn():
            dealer.deal_up(seat)
        if table.contested():
            # max() keeps the first of equal hands, the one nearest the dealer's left.
            opener = max(table.live(), key=lambda seat: value(ranking.high, table.up[seat]))
            Round(table, big).run(opener)

    halves = [Half(lambda seat: value(ranking.high, table.hands[seat]))]
    if table.game == "baseball_hilo":
        halves.append(Half(lambda seat: value(ranking.eight_or_better, table.hands[seat])))
    return finish(table, *halves)


def rollover(table):
    table.post_antes()
    piles = [[] for _ in range(table.size)]
    for _ in range(7):
        for seat in table.live():
            piles[seat].append(table.deck.deal(seat))

    def showing(seat):
        if not table.hands[seat]:
            return ()
        value = ranking.high(table.hands[seat])
        return value if table.options.kickers else ranking.without_kickers(value)

    turner = table.button
    while table.contested():
        # Live hands that show never tie: each one beat all the others when it stopped turning.
        leader = max((seat for seat in table.live() if table.hands[seat]), key=showing, default=-1)
        to_beat = showing(leader) if leader >= 0 else ()
        turner = next(seat for seat in table.live(turner + 1) if seat != leader)
        while piles[turner] and showing(turner) <= to_beat:
            table.hands[turner].append(piles[turner].pop(0))
        if showing(turner) <= to_beat:
            table.put_out(turner)
            continue
        if leader >= 0 and not piles[leader]:
            table.put_out(leader)
        if len(table.with_chips()) > 1:
            anyone_bet = Round(table).run(turner + 1)
            if not anyone_bet:
                table.collect(table.options.pass_penalty)
    return table.result()


def craps(table):
    table.post_antes()
    table.deal_round(7)
    for seat in table.in_turn():
        if table.stacks[seat] > 0 and len(table.with_chips()) > 1:
            Round(table).offer_to_open(seat)
        if table.contested() and seat not in table.out:
            roll = table.source.die()
            assert roll in range(1, 7), f"the die shows {roll!r}"
            receiver = table.live(seat + 1)[0]
            table.hands[receiver] += table.give_up_cards("pass", seat, roll)

    if table.contested():
        for seat in table.live():
            extra = len(table.hands[seat]) - 5
            if extra > 0:
                table.deck.muck.update(table.give_up_cards("discard", seat, extra))
        for seat in table.live():
            while len(table.hands[seat]) < 5:
                table.hands[seat].append(table.deck.draw(seat))
        Round(table, big=True).run(table.button + 1)
    return finish(table, Half(lambda seat: ranking.high(table.hands[seat])))
