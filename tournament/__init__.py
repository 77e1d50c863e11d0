"""Find out which poker bot is better, fast and with honest error bars.

The names in `__all__` are the whole public interface. They load on first use, so that a bot's
`from tournament import Bot` does not wait for Ray, Hydra or Polars.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from engine_ext.bindings.action import Action
    from engine_ext.bindings.batch import Batch
    from engine_ext.bindings.hand import Hand
    from engine_ext.bindings.lobby import Lobby
    from engine_ext.bindings.observation import HandResult, Observation
    from engine_ext.bindings.values import EventState, IllegalAction, Outcome
    from tournament.api import run
    from tournament.bots.base import BatchBot, Bot
    from tournament.bots.native_bots import load_bot
    from tournament.bots.outages import Unavailable
    from tournament.cluster.shared_workers import shutdown
    from tournament.errors import InputError, RunError
    from tournament.execute.saved_run import Run, load
    from tournament.games.hands import equity, first_deals, rank_hand, start_hand
    from tournament.games.prizes import icm
    from tournament.training import make_env, make_vector_env

__all__ = [
    "Action",
    "Batch",
    "BatchBot",
    "Bot",
    "EventState",
    "Hand",
    "HandResult",
    "IllegalAction",
    "InputError",
    "Lobby",
    "Observation",
    "Outcome",
    "Run",
    "RunError",
    "Unavailable",
    "equity",
    "first_deals",
    "icm",
    "load",
    "load_bot",
    "make_env",
    "make_vector_env",
    "rank_hand",
    "run",
    "shutdown",
    "start_hand",
]

_HOMES = {
    "engine_ext.bindings.action": ("Action",),
    "engine_ext.bindings.hand": ("Hand",),
    "engine_ext.bindings.observation": ("HandResult", "Observation"),
    "engine_ext.bindings.values": ("EventState", "IllegalAction", "Outcome"),
    "engine_ext.bindings.lobby": ("Lobby",),
    "tournament.games.prizes": ("icm",),
    "engine_ext.bindings.batch": ("Batch",),
    "tournament.training": ("make_env", "make_vector_env"),
    "tournament.bots.base": ("Bot", "BatchBot"),
    "tournament.bots.native_bots": ("load_bot",),
    "tournament.bots.outages": ("Unavailable",),
    "tournament.errors": ("InputError", "RunError"),
    "tournament.games.hands": ("equity", "first_deals", "rank_hand", "start_hand"),
    "tournament.api": ("run",),
    "tournament.cluster.shared_workers": ("shutdown",),
    "tournament.execute.saved_run": ("Run", "load"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _HOMES.items():
            if name in names:
                globals()[name] = getattr(import_module(module), name)
                return globals()[name]
        raise AttributeError(f"module 'tournament' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
