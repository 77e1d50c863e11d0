"""What PokerStars calls games, players and hands."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import count

from engine_ext.bindings.evaluation import rank_cards
from engine_ext.bindings.game import Game
from engine_ext.cards.notation import card_numbers
from tournament.games.stakes import shipped_game

_GAMES = {"holdem": "Hold'em", "omaha": "Omaha", "omaha_hilo": "Omaha Hi/Lo"}
# It has no spread limit, whose bets are all legal at no limit.
_LIMITS = {"fixed": "Limit", "pot": "Pot Limit", "no_limit": "No Limit", "spread": "No Limit"}
_RANKS = (
    *("", "Ace", "Deuce", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine", "Ten"),
    *("Jack", "Queen", "King", "Ace"),
)
_HIGH_HANDS = {
    "high card": "high card {top}",
    "pair": "a pair of {top}s",
    "two pair": "two pair, {top}s and {second}s",
    "three of a kind": "three of a kind, {top}s",
    "straight": "a straight, {bottom} to {top}",
    "flush": "a flush, {top} high",
    "full house": "a full house, {top}s full of {second}s",
    "four of a kind": "four of a kind, {top}s",
    "straight flush": "a straight flush, {bottom} to {top}",
}
_NUMERALS = (
    *((100, "C"), (90, "XC"), (50, "L"), (40, "XL")),
    *((10, "X"), (9, "IX"), (5, "V"), (4, "IV"), (1, "I")),
)


def game_title(game: Game) -> str | None:
    """None unless it has the usual rules of hold'em or Omaha, with two blinds or more."""
    for name, title in _GAMES.items():
        is_usual = replace(game.variant, name=name) == shipped_game(name).variant
        if is_usual and len(game.stakes.blinds) > 1:
            return f"{title} {_LIMITS[game.stakes.limit]}"
    return None


def plain_names(bots: Iterable[str]) -> dict[str, str]:
    """For each bot, a name of its own with no space, colon or bracket, by which readers split."""
    plain = {bot: re.sub(r"[^\w.=-]+", " ", bot).strip().replace(" ", "_") for bot in bots}
    names: dict[str, str] = {}
    taken: set[str] = set()
    for bot in sorted(plain, key=lambda bot: plain[bot] != bot):  # Those that can stay, do.
        stem = plain[bot] or "bot"
        tries = (stem if copy == 1 else f"{stem}_{copy}" for copy in count(1))
        names[bot] = next(name for name in tries if name.casefold() not in taken)
        taken.add(names[bot].casefold())
    return names


def numbered(names: Iterable[str]) -> list[str]:
    """A bot's second seat at a table is NAME+2. No plain name has that sign."""
    seen: Counter[str] = Counter()
    unique = []
    for name in names:
        seen[name] += 1
        unique.append(name if seen[name] == 1 else f"{name}+{seen[name]}")
    return unique


def roman(number: int) -> str:
    text = ""
    for worth, numeral in _NUMERALS:
        times, number = divmod(number, worth)
        text += numeral * times
    return text


def hand_words(game: Game, hole: str, board: str) -> str:
    cards = card_numbers(hole), card_numbers(board)
    high = rank_cards(game, 0, *cards, [])
    top, second = high.value >> 16 & 15, high.value >> 12 & 15
    ranks = {"top": _RANKS[top], "second": _RANKS[second], "bottom": _RANKS[top - 4]}
    words = _HIGH_HANDS[high.category].format(**ranks).replace("Sixs", "Sixes")
    words = words.replace("a straight flush, Ten to Ace", "a Royal Flush")
    if len(game.variant.rankings) == 1:
        return words
    low = rank_cards(game, 1, *cards, [])
    low_ranks = low.name.removesuffix(" low").replace("-", ",")
    return f"HI: {words}; LO: {low_ranks}" if low.value else f"HI: {words}"
