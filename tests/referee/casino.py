"""The casino games: flop, stud and draw."""

from itertools import combinations

from . import ranking
from .betting import Round
from .cards import by_suit, by_suit_aces_low
from .showdown import Half, finish


def _blinds(table):
    """The (seat, amount) of each blind, and the big blind's seat."""
    amounts = table.options.blinds
    if table.game == "short_deck":
        return [(table.button, amounts[0])], table.button
    seats = table.live(table.button) if table.size == 2 else table.live()
    # A straddle with no seat left to post it is dropped.
    return list(zip(seats, amounts, strict=False)), seats[1]


def _deal_and_bet_with_blinds(table, count, lifts_cap):
    blinds, big_blind = _blinds(table)
    table.post_antes(big_blind)
    betting = Round(table, lifts_cap=lifts_cap)
    betting.post_blinds(blinds)
    table.deal_round(count)
    largest, _ = max(reversed(blinds), key=lambda blind: blind[1])  # The last of equal blinds.
    betting.run(largest + 1)


def flop_game(table):
    omaha = table.game in ("omaha", "omaha_hilo")
    _deal_and_bet_with_blinds(table, 4 if omaha else 2, lifts_cap=True)
    board = []
    for count, big in ((3, False), (1, True), (1, True)):
        if table.contested():
            table.deck.burn()
            board += [table.deck.deal("board") for _ in range(count)]
            Round(table, big, lifts_cap=True).run(table.button + 1)

    def two_and_three(seat):
        twos = combinations(table.hands[seat], 2)
        return [two + three for two in twos for three in combinations(board, 3)]

    def high(seat):
        if omaha:
            return max(map(ranking.high, two_and_three(seat)))
        short_deck = table.game == "short_deck"
        return ranking.high(table.hands[seat] + board, (), table.lowest_rank(), short_deck)

    def low(seat):
        return max(filter(None, map(ranking.eight_or_better, two_and_three(seat))), default=None)

    if table.game == "omaha_hilo":
        return finish(table, Half(high), Half(low))
    return finish(table, Half(high))


def stud_game(table):
    five_card = table.game == "stud5"
    table.post_antes()
    table.deal_round(1 if five_card else 2)
    table.deal_round(up=True)
    if len(table.with_chips()) > 1:
        seat = _bring_in_seat(table)
        betting = Round(table, lifts_cap=True)
        betting.bring_in(seat)
        betting.run(seat + 1)

    for big in (False, True, True):
        if table.contested():
            table.deck.burn()
            table.deal_round(up=True)
            pair = any(ranking.high(table.up[seat])[0] == ranking.PAIR for seat in table.live())
            open_pair = table.game == "stud7" and not big and pair
            Round(table, big, lifts_cap=True, open_pair=open_pair).run(_stud_opener(table, []))

    common = []
    if not five_card and table.contested():
        common = _deal_seventh_street(table)
        Round(table, big=True, lifts_cap=True).run(_stud_opener(table, common))
    return finish(table, *_stud_halves(table, common))


def _bring_in_seat(table):
    door_cards = {table.up[seat][0]: seat for seat in table.live()}
    if table.game == "razz":
        card = max(door_cards, key=by_suit_aces_low)
    elif table.options.bring_in_by == "high":
        card = max(door_cards, key=by_suit)
    else:
        card = min(door_cards, key=by_suit)
    return table.with_chips(door_cards[card])[0]


def _stud_opener(table, common):
    razz = table.game == "razz"
    ranker = ranking.ace_to_five if razz else ranking.high
    showing = {seat: ranker(table.up[seat] + common) for seat in table.live()}
    best = [seat for seat in table.live() if showing[seat] == max(showing.values())]
    if table.options.opener_ties == "seat":
        return best[0]
    order = _lowest_card_first if razz else _highest_card_first
    return order(best, table.up)[0]


def _deal_seventh_street(table):
    """Returns the common card in a list, which is empty if everyone got their own."""
    deck, players = table.deck, len(table.live())
    if deck.stock_size() > players:
        deck.burn()
    else:
        deck.take_back_burns()
        if deck.stock_size() < players:
            return [deck.deal("board")]
    table.deal_round()
    return []


def _clockwise_from(first, seats):
    return seats[seats.index(first) :] + seats[: seats.index(first)]


def _highest_card_first(seats, cards):
    first = max(seats, key=lambda seat: max(map(by_suit, cards[seat])), default=None)
    return seats and _clockwise_from(first, seats)


def _lowest_card_first(seats, cards):
    first = min(seats, key=lambda seat: min(map(by_suit_aces_low, cards[seat])), default=None)
    return seats and _clockwise_from(first, seats)


def _stud_halves(table, common):
    def half(ranker, order):
        # The common card is everybody's, so it cannot place an odd chip.
        return Half(
            lambda seat: ranker(table.hands[seat] + common),
            lambda seats: order(seats, table.hands),
        )

    if table.game == "razz":
        return [half(ranking.ace_to_five, _lowest_card_first)]
    halves = [half(ranking.high, _highest_card_first)]
    if table.game == "stud7_hilo":
        halves.append(half(ranking.eight_or_better, _lowest_card_first))
    return halves


def draw_game(table):
    game = table.game
    _deal_and_bet_with_blinds(table, 4 if game == "badugi" else 5, lifts_cap=False)
    for big in (False, True, True) if game in ("deuce_triple", "badugi") else (True,):
        if table.contested():
            for seat in table.live():
                thrown = table.give_up_cards("draw", seat)
                table.hands[seat] += [table.deck.draw(seat) for _ in thrown]
                # Only now, so that a reshuffle cannot hand them straight back.
                table.deck.muck.update(thrown)
            Round(table, big).run(table.button + 1)

    def value(seat):
        cards = table.hands[seat]
        if game == "badugi":
            return ranking.badugi(cards)
        if game in ("deuce_single", "deuce_triple"):
            return ranking.deuce_to_seven(cards)
        flush_first = game == "draw5_7a" and table.options.flush_beats_full_house
        return ranking.high(cards, (), table.lowest_rank(), flush_first)

    return finish(table, Half(value))
