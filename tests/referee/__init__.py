"""A slow, plain referee: the oracle that the engine is compared with on random hands.

It shares no code with the engine, and must not, or the two would share their mistakes too.
"""

from . import casino, chinese, home, ranking
from .options import with_defaults
from .table import Question, Result, Table

__all__ = ["GAMES", "Question", "Result", "chinese", "play", "ranking"]

GAMES = {
    "holdem": casino.flop_game,
    "omaha": casino.flop_game,
    "omaha_hilo": casino.flop_game,
    "short_deck": casino.flop_game,
    "stud5": casino.stud_game,
    "stud7": casino.stud_game,
    "stud7_hilo": casino.stud_game,
    "razz": casino.stud_game,
    "draw5": casino.draw_game,
    "draw5_7a": casino.draw_game,
    "deuce_single": casino.draw_game,
    "deuce_triple": casino.draw_game,
    "badugi": casino.draw_game,
    "baseball": home.baseball,
    "baseball_hilo": home.baseball,
    "chameleon": home.baseball,
    "rollover": home.rollover,
    "craps": home.craps,
    "chinese": chinese.play,
}


def play(game, stacks, button, options, source, decide):
    """Play one hand and return its Result.

    `source.card(place)` gives the next card for a seat, "board" or "stock", `source.die()` a roll,
    and `decide(question)` a player's answer. An illegal card or answer fails an assertion.
    """
    table = Table(game, stacks, button, with_defaults(game, options), source, decide)
    return GAMES[game](table)
