"""What the engine sees of a bot in another process."""

from engine_ext.bindings.values import OPTIONAL_METHODS
from tournament.config.schema import ClockConfig
from tournament.processes.process import GRACE_SECONDS, Process


class Remote:
    """It lives for one sitting, and so is never shown a deal twice."""

    def __init__(self, process: Process, clock: ClockConfig) -> None:
        self._process, self._clock = process, clock

    def _keep_only(self, wanted: list[str]) -> None:
        """The engine calls no optional method that is None."""
        vars(self).update(dict.fromkeys(set(OPTIONAL_METHODS) - set(wanted)))

    def __del__(self) -> None:
        if hasattr(self, "_process"):  # Else it could not be started.
            self._process.end(min(GRACE_SECONDS, self._clock.seconds / 2))
