from engine_ext.bindings.game import Game
from engine_ext.solve.learned.watcher import Watcher

class Model(Watcher):
    def __init__(self, game: Game, hands: int) -> None: ...
