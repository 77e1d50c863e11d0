from engine_ext.bindings.croupier import Croupier

class EventPlayer(Croupier):
    @property
    def finishes(self) -> bytes: ...
