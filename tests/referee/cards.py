"""Cards, and the count of which ones can still be dealt."""

RANKS = "23456789TJQKA"
SUITS = "cdhs"  # Lowest first, for the few rules in which suits break a tie.
ACE = 14


def rank(card):
    return RANKS.index(card[0]) + 2


def low_rank(card):
    return 1 if card[0] == "A" else rank(card)


def by_suit(card):
    return rank(card), SUITS.index(card[1])


def by_suit_aces_low(card):
    return low_rank(card), SUITS.index(card[1])


def suited(cards):
    return len({card[1] for card in cards}) <= 1


class Deck:
    """Checks the cards that the source supplies. Nobody sees a burn, so burns are only counted."""

    def __init__(self, source, lowest="2"):
        self.source = source
        self.unseen = {r + s for r in RANKS[RANKS.index(lowest) :] for s in SUITS}
        self.burns = 0
        self.muck = set()

    def stock_size(self):
        return len(self.unseen) - self.burns

    def burn(self):
        assert self.stock_size() > 0, "no card left to burn"
        self.burns += 1

    def take_back_burns(self):
        self.burns = 0

    def deal(self, place):
        assert self.stock_size() > 0, "the stock is empty"
        card = self.source.card(place)
        assert card in self.unseen, f"{card!r}, dealt to {place}, is not in the stock"
        self.unseen.remove(card)
        return card

    def draw(self, seat):
        """Deal in a game where the muck replaces an empty stock."""
        if not self.unseen:
            self.unseen, self.muck = self.muck, set()
        return self.deal(seat)
