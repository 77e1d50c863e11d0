from engine_ext.bindings.game import Game

class Holdings:
    def __init__(self, game: Game) -> None: ...
