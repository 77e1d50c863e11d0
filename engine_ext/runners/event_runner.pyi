from engine_ext.runners.table_runner import Croupier

class EventPlayer(Croupier):
    @property
    def finishes(self) -> bytes: ...
