"""Files outside their copies that bots turn out to read only once they play."""

from collections.abc import Callable
from pathlib import Path

from tournament.bots.files.lookups import Lookups
from tournament.execute.bot_messages import BotMessages, Listener
from tournament.league.fingerprints import Fingerprints
from tournament.worker.job import Job
from tournament.worker.tasks import BotMessage


class ReadNoting(BotMessages):
    """Passes on messages, and has each such file noted and saved before any row that used it."""

    def __init__(
        self, job: Job, listener: Listener, run: Path, bots: Fingerprints, save: Callable[[], None]
    ) -> None:
        super().__init__(job, listener, run)
        self._fingerprints, self._save = bots, save

    def __call__(self, message: BotMessage) -> None:
        if isinstance(message, Lookups) and self._fingerprints.note(message):
            self._save()
        super().__call__(message)
