"""The progress of a run's own play, which has a leader and may give advice."""

from contextlib import suppress

from tournament.cluster.pools import Pool
from tournament.errors import RunError, harmless
from tournament.execute.bot_messages import Listener
from tournament.execute.progress import SHOW_SECONDS, Progress
from tournament.execute.run_writer import RunWriter
from tournament.formats.registry import format_of
from tournament.processes.signals import uninterrupted
from tournament.records.activity import BotTime
from tournament.records.rows import Results, joined_results
from tournament.records.run_info import Rulings
from tournament.records.words import duration
from tournament.stats.leader import Leader
from tournament.store.ledger import read_ledger
from tournament.worker.job import Job

# A bot is slow from this mean, over this many decisions.
SLOW_SECONDS, FEWEST_DECISIONS = 0.02, 3


def mostly_waits(time: BotTime) -> bool:
    is_slow = time.decisions >= FEWEST_DECISIONS and time.mean >= SLOW_SECONDS
    return is_slow and time.waited > time.seconds / 2


class RunProgress(Progress):
    """Follows what a writer takes in. Close it when done."""

    def __init__(self, job: Job, writer: RunWriter, listener: Listener) -> None:
        super().__init__(
            job, listener, writer.length, writer.length + writer.scheduler.length_ahead
        )
        self._writer, self.times = writer, writer.times
        writer.on_results = self._take
        self._updated = -SHOW_SECONDS
        self._leader: Leader | None = None
        self._ruled: object = None  # The rulings that the leader goes by.
        self._new: list[Results] = []  # Those that the leader has yet to see.
        # In another process, a bot's wait cannot be told from its work.
        plain = {n for n, bot in job.in_process.items() if not (bot.is_batched or bot.waits)}
        self._unadvised = {job.info.bots[entrant] for entrant in plain}

    def _take(self, batch: Results) -> None:
        self.add(batch.rows)
        self._new.append(batch)

    def update(self, pool: Pool) -> None:
        if (now := self._clock()) - self._updated >= SHOW_SECONDS:
            self._updated = now
            self.done = self._writer.length
            self.of = self.done + self._writer.scheduler.length_ahead
            self._follow_leader()
            super().update(pool)

    def _follow_leader(self) -> None:
        scheduler, info = self._writer.scheduler, self._info
        rulings = scheduler.stopper.rulings if scheduler.stopper else Rulings()
        out = [ruling.bot for ruling in scheduler.disqualified]
        new, self._new = self._new, []
        if self._writer.is_in_gap or info.candidates < 2:
            return
        if self._leader is None or self._ruled != (out, rulings.winner):
            self._ruled = out, rulings.winner
            self._leader = Leader(format_of(info).ranking(info, rulings), out)
            if new:
                with uninterrupted():
                    self._writer.save()
            with suppress(RunError):  # The tables will say what is damaged.
                for batch in read_ledger(self._writer.folder):
                    self._leader.add(batch)
        elif new:
            self._leader.add(joined_results(new))
        else:
            return
        self.leader = self._leader.best()

    def show(self) -> None:
        if self.is_due:
            self._advise()
        super().show()

    def close(self) -> None:
        super().close()
        self._advise()

    def _advise(self) -> None:
        """Of the first bot alone, since a grid may have hundreds that are alike."""
        for bot, time in self.all_times().items() if self._unadvised else ():
            if bot in self._unadvised and mostly_waits(time):
                self._unadvised.clear()
                self._listener.note(
                    harmless(
                        f"{bot} takes {duration(time.mean)} a decision, and spends most of that "
                        f"waiting. With `async def act`, or bots.{bot}.resources.concurrency=16, "
                        "it would play many tables at once, and each answer would be saved. See "
                        "docs/language-models.md."
                    )
                )
