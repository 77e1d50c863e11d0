"""Tells the user at once what bots do wrong and what they print, without a flood of either."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Protocol

from tournament.bots.files.lookups import Lookups, advice_on, advice_to_list, lacking
from tournament.bots.output import Printed
from tournament.errors import RunError, harmless
from tournament.records.activity import Heartbeat, Status
from tournament.records.incidents import DISQUALIFIED, Incident
from tournament.store.folder import log_paths
from tournament.store.logs import add_to_log
from tournament.worker.job import Job
from tournament.worker.tasks import BotMessage

MAX_TRACEBACKS = 10
MAX_LINES = 10  # Of each bot's output,
MAX_ALL_LINES = 100  # and of all together.
_LONGEST_LINE = 200


class LacksFiles(RunError):
    """A bot has looked in its copy for a file that only the user's folder has."""


class Listener(Protocol):
    """Whatever shows the user a run's progress and messages."""

    def progress(self, status: Status | None) -> None:
        """Show how the run stands, or that it is over. Any thread may call this."""

    def warn(self, message: str) -> None:
        """Show a warning about the input."""

    def note(self, text: str) -> None:
        """Show a message about what happens in play."""


class BotMessages:
    """Passes bots' faults and output to a listener, and keeps the output in a run's logs."""

    def __init__(self, job: Job, listener: Listener, run: Path | None = None) -> None:
        self._listener, self._most = listener, job.max_log
        self._logs = log_paths(run, job.bots) if run else {}
        self._bots, self._began = job.user_bots, time.time()
        self._versions: dict[str, str] = {}  # Of the files that bots read outside their copies.
        self._told: set[tuple[str, str]] = set()
        self._lines: Counter[str] = Counter()
        self._is_muted = False
        self.on_heartbeat: Callable[[Heartbeat], None] = lambda _: None

    @contextmanager
    def muted(self) -> Iterator[None]:
        """Meanwhile output and faults are dropped, as of rows that will not count."""
        self._is_muted = True
        try:
            yield
        finally:
            self._is_muted = False

    def __call__(self, message: BotMessage) -> None:
        if self._is_muted and isinstance(message, Printed | Incident):
            return
        if isinstance(message, Heartbeat):
            self.on_heartbeat(message)
        elif isinstance(message, Printed):
            self._show(message)
            self._keep(message)
        elif isinstance(message, Lookups):
            self._check_copy(message)
        elif isinstance(message, str):
            self._listener.note(f"warning: {harmless(message)}")
        elif isinstance(message, Incident) and (message.bot, message.kind) not in self._told:
            self._told.add((message.bot, message.kind))
            self._listener.note(f"warning: {harmless(self._wording(message))}")

    def _check_copy(self, message: Lookups) -> None:
        """Raises LacksFiles. A file that has appeared since the run began is none of the bot's."""
        sources = self._bots[message.bot].sources
        for lookup in message.lookups:
            path, version = lookup.pattern, lookup.version
            if version and self._versions.setdefault(path, version) != version:
                raise LacksFiles(
                    f"the bot {message.bot} reads {path}, which has changed since the run began. "
                    "Keep the file in the bot's folder, and open it by Path(__file__).parent."
                )
        names, apart = lacking(sources, set(message.lookups) - self._bots[message.bot].lookups)
        if apart := self._older(apart):
            raise LacksFiles(advice_on(message.bot, sources, apart))
        if paths := self._older([sources.root / name for name in names]):
            raise LacksFiles(advice_to_list(message.bot, sources, paths))

    def _older(self, paths: list[Path]) -> list[Path]:
        with suppress(OSError):
            return [path for path in paths if path.stat().st_ctime < self._began]
        return []

    def _wording(self, incident: Incident) -> str:
        if incident.kind == DISQUALIFIED:
            return f"the bot {incident.bot} is disqualified: {incident.message}."
        if len(self._told) <= MAX_TRACEBACKS:
            return incident.story
        return f"{incident.headline}: {incident.message.splitlines()[0][:_LONGEST_LINE]}"

    def _show(self, printed: Printed) -> None:
        bot = printed.bot
        for line in printed.text.decode(errors="replace").splitlines()[: MAX_LINES + 1]:
            if self._lines[bot] > MAX_LINES or self._lines.total() >= MAX_ALL_LINES:
                return
            self._lines[bot] += 1
            if self._lines[bot] > MAX_LINES:
                line = "..." + (f" more is in {self._logs[bot]}" if bot in self._logs else "")
            else:
                line = harmless(line[:_LONGEST_LINE])
            self._listener.note(f"[{bot}] {line}")

    def _keep(self, printed: Printed) -> None:
        if path := self._logs.get(printed.bot):
            with suppress(OSError):  # A full disk is the ledger's to report.
                add_to_log(path, printed, self._most)
