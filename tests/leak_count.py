"""The breakdowns and a tracker's figures, counted slowly from recorded hands."""

from collections import Counter, defaultdict
from fractions import Fraction

RANKS = "23456789TJQKA"
BETS = ("fold", "check", "call", "bet", "raise", "bring_in")
BREAKDOWNS = ["starting_hand", "position", "opponent", "street", "pot", "last_bet"]
FIGURES = ["three_bet", "fold_to_three_bet", "cbet", "fold_to_cbet"]
STREETS = {0: "preflop", 3: "flop", 4: "turn", 5: "river"}


def starting_hand(text):
    cards = sorted(zip(text[::2], text[1::2], strict=True), key=lambda card: -RANKS.index(card[0]))
    ranks = [rank for rank, _ in cards]
    if len(cards) == 1:
        return ranks[0]
    if len(cards) == 2:
        suited = "s" if cards[0][1] == cards[1][1] else "o"
        return "".join(ranks) + ("" if ranks[0] == ranks[1] else suited)
    pairs = [rank for rank, count in Counter(ranks).items() if count == 2]
    if max(Counter(ranks).values()) > 2:
        made = "trips or better"
    else:
        made = "two pair" if pairs[1:] else f"pair of {pairs[0]}" if pairs else f"{ranks[0]} high"
    suits = [*sorted(Counter(suit for _, suit in cards).values(), reverse=True), 0]
    words = {1: "rainbow", 2: "double-suited" if suits[1] == 2 else "two of a suit"}
    return f"{made}, {(words | {3: 'three of a suit'}).get(suits[0], 'four of a suit')}"


def position(seat, button, seats, has_blinds):
    after = (seat - button) % seats
    if not has_blinds:
        return f"button+{after}" if after else "button"
    if seats == 2:
        return ["button", "big blind"][after]
    late = ["cutoff", "hijack", "lojack", "button-4", "button-5", "button-6"][: seats - 3]
    return ["button", "small blind", "big blind", *reversed(late)][after]


def pot_size(blinds):
    for top in (4, 8, 16, 32, 64, 128):
        if blinds < top:
            return "under 4" if top == 4 else f"{top // 2} to {top}"
    return "128 or more"


def bet_size(owed, pot, stack):
    if owed >= stack:
        return "all in"
    share = Fraction(owed, pot - owed)
    return "up to 1/2 pot" if share <= 0.5 else "up to pot" if share <= 1 else "over pot"


class Walk:
    """One hand, gone through event by event."""

    def __init__(self, hand, big_blind, has_board):
        seats = range(len(hand["bots"]))
        self.big_blind, self.has_board = big_blind, has_board
        self.stacks, self.paid, self.bets = list(hand["stacks"]), [0] * len(seats), Counter()
        self.first_cards, self.faced = [""] * len(seats), ["none"] * len(seats)
        self.folded_on, self.street, self.board, self.round = {}, None, 0, 0
        self.raisers, self.acted = defaultdict(list), set()
        self.chances = []  # The seat, the figure, and whether it was taken.
        for event in hand["events"]:
            self.take(**event)

    def take(self, kind, seat, amount, cards, round):
        if kind == "return":
            self.paid[seat] -= amount
        if round != self.round:
            self.round, self.bets, self.acted = round, Counter(), set()
        if kind in ("deal_down", "deal_up") and self.street is None:
            self.first_cards[seat] += cards.replace(" ", "")
        if kind == "board":
            self.board += len(cards.replace(" ", "")) // 2
        if kind in BETS:
            self.bet(kind, seat)
        if kind in ("ante", "blind", "call", "bring_in", "bet", "raise"):
            chips = amount - self.bets[seat] if kind in ("bet", "raise") else amount
            self.stacks[seat] -= chips
            self.paid[seat] += chips
            self.bets[seat] += 0 if kind == "ante" else chips

    def bet(self, kind, seat):
        self.street = STREETS[self.board] if self.has_board else f"round {self.round + 1}"
        owed = max(self.bets.values(), default=0) - self.bets[seat]
        first, raisers = self.raisers[0], self.raisers[self.round]
        if raisers:
            self.faced[seat] = bet_size(owed, sum(self.paid), self.stacks[seat])
        rivals = [n for n, left in enumerate(self.stacks) if left and n not in self.folded_on]
        may_raise = self.stacks[seat] > owed and len(rivals) > 1
        may_raise &= seat not in self.acted or owed >= self.big_blind / 2
        raises = kind in ("bet", "raise")
        if self.round == 0 and len(first) == 1 and may_raise:
            self.chances.append((seat, "three_bet", raises))
        if self.round == 0 and len(first) == 2 and first[0] == seat:
            self.chances.append((seat, "fold_to_three_bet", kind == "fold"))
        if self.round == 1 and not raisers and first[-1:] == [seat] and may_raise:
            self.chances.append((seat, "cbet", raises))
        if self.round == 1 and raisers and raisers == first[-1:]:
            self.chances.append((seat, "fold_to_cbet", kind == "fold"))
        if raises:
            raisers.append(seat)
        if kind == "fold":
            self.folded_on[seat] = self.street
        self.acted.add(seat)


def results(hands, big_blind=2, has_blinds=True, has_board=True):
    """For each seat of each hand: the hand, the seat, its cell of each breakdown, its chances."""
    for hand in hands.iter_rows(named=True):
        walk, seats = Walk(hand, big_blind, has_board), len(hand["bots"])
        is_shown = seats - len(walk.folded_on) > 1
        for seat in range(seats):
            others = [(seat + step) % seats for step in range(1, seats)]
            cells = {
                "starting_hand": starting_hand(walk.first_cards[seat]),
                "position": position(seat, hand["button"], seats, has_blinds),
                "opponent": hand["bots"][max(others, key=walk.paid.__getitem__)],
                "street": walk.folded_on.get(seat, "showdown" if is_shown else walk.street),
                "pot": pot_size(sum(walk.paid) / big_blind),
                "last_bet": walk.faced[seat],
            }
            yield hand, seat, cells, [each[1:] for each in walk.chances if each[0] == seat]


def count(hands, **game):
    """The hands and chips of each bot's cells, and each bot's share of each kind of chance."""
    cells, chances = defaultdict(lambda: [0, 0]), defaultdict(list)
    for hand, seat, own, taken in results(hands, **game):
        bot = hand["bots"][seat]
        for by, value in own.items():
            cells[bot, by, value][0] += 1
            cells[bot, by, value][1] += hand["payouts"][seat]
        for figure, is_taken in taken:
            chances[bot, figure].append(is_taken)
    shares = {key: sum(taken) / len(taken) for key, taken in chances.items()}
    return {key: tuple(sums) for key, sums in cells.items()}, shares


def cells_of(run):
    """What `count` should give, from `run.leaks`."""
    unit, rows = run.manifest["unit_chips"], run.leaks.drop_nulls("rate").iter_rows()
    return {tuple(row[:3]): (row[3], round(row[4] * row[3] * unit / 100)) for row in rows}


def shares_of(run):
    rows = run.play.rows(named=True)
    shares = {(row["bot"], name): row[name] for row in rows for name in FIGURES}
    return {key: share for key, share in shares.items() if share is not None}


def check_totals(run):
    """Each breakdown of each rated bot has the hands and the chips that the standings give it."""
    totals = defaultdict(lambda: (0, 0))
    for (bot, by, _), (hands, chips) in cells_of(run).items():
        totals[bot, by] = totals[bot, by][0] + hands, totals[bot, by][1] + chips
    rows = run.standings.drop_nulls("rate").select("bot", "hands", "chips").rows()
    assert rows
    assert totals == {(bot, by): (hands, chips) for bot, hands, chips in rows for by in BREAKDOWNS}
