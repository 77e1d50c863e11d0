from collections.abc import Sequence

from engine_ext.bindings.game import Game
from engine_ext.bindings.values import Equity, HandRank

def rank_cards(
    game: Game, half: int, hole: Sequence[int], board: Sequence[int], wild: Sequence[int]
) -> HandRank: ...
def compute_equity(
    game: Game,
    holes: Sequence[Sequence[int]],
    board: Sequence[int],
    dead: Sequence[int],
    samples: int,
    key: int,
    holdings: dict[int, list[tuple[int, int]]],
    renamings: Sequence[Sequence[int]],
) -> list[Equity] | None: ...
def census(game: Game, half: int, size: int) -> dict[int, int]: ...
