"""Works out how a run stands, from the rows that are done and from the workers' heartbeats."""

import time
from collections.abc import Callable, Generator, Iterable
from contextlib import closing

from tournament.cluster.pools import Pool
from tournament.execute.ahead import Ahead
from tournament.execute.bot_messages import Listener
from tournament.records.activity import BotTime, Heartbeat, Status, Times, add_times
from tournament.records.rows import Results, Rows, hands_dealt, last_of
from tournament.worker.job import Job
from tournament.worker.tasks import Played

SHOW_SECONDS = 0.2
LONG_CALL_SECONDS = 2.0
_SPEED_SECONDS = 60.0  # The speed is that of at least this long, so that it follows a change.

Row = tuple[int, int]  # A block and a matchup.
Replayed = tuple[Results, Played]


def _overlap(one: range | None, other: range | None) -> bool:
    """Whether two stretches of a row share a seating. None is the whole row."""
    return one is None or other is None or (one.start < other.stop and other.start < one.stop)


class _Unfinished:
    """What heartbeats have told of the rows that are not yet done.

    A row, or a part of one, may be played twice at once, and counts for the furthest that it has
    got. One that was lost may come back cut up in another way, which then takes its place.
    """

    def __init__(self) -> None:
        self._hands: dict[Row, dict[range | None, int]] = {}  # By the seatings.
        # Each task's last heartbeat, and when that is out of date.
        self._latest: dict[tuple[Row | None, range | None], tuple[Heartbeat, float]] = {}

    def add(self, beat: Heartbeat, now: float) -> None:
        own = beat.seatings
        for row, hands in beat.hands.items():
            parts = self._hands.get(row, {})
            others = {part: count for part, count in parts.items() if not _overlap(part, own)}
            self._hands[row] = others | {own: max(parts.get(own, 0), hands)}
        self._latest[min(beat.hands, default=None), own] = beat, now + 2 * beat.interval + 1

    def keep(self, is_unfinished: Callable[[Row, range | None], bool], now: float) -> None:
        self._hands = {
            row: kept
            for row, parts in self._hands.items()
            if (kept := {part: n for part, n in parts.items() if is_unfinished(row, part)})
        }
        self._latest = {
            task: (beat, until)
            for task, (beat, until) in self._latest.items()
            if now < until and (not beat.hands or is_unfinished(max(beat.hands), beat.seatings))
        }

    @property
    def hands(self) -> int:
        return sum(sum(parts.values()) for parts in self._hands.values())

    @property
    def beats(self) -> list[Heartbeat]:
        return [beat for beat, _ in self._latest.values()]


class _Speed:
    """How fast a count has grown of late."""

    def __init__(self, count: float, now: float) -> None:
        self._earlier = self._later = count, now

    def at(self, count: float, now: float) -> float:
        if count > self._later[0] and now - self._later[1] > _SPEED_SECONDS:
            self._earlier, self._later = self._later, (count, now)
        was, then = self._earlier
        return max(count - was, 0) / (now - then) if now > then else 0.0


class Progress:
    """Tells a listener, a few times a second at most, how some rows are getting on.

    Rows are finished in order. `doing` says what they are played for, unless they are new.
    """

    def __init__(
        self,
        job: Job,
        listener: Listener,
        done: int,
        of: int,
        doing: str = "",
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._info, self._listener, self._doing, self._clock = job.info, listener, doing, clock
        self.done, self.of = done, of  # In hands or events.
        self.workers = self.busy = 0
        self.ahead = Ahead(job)  # What is finished, and waits for earlier rows.
        self.times: Times = {}  # Over the rows that are done.
        self._heard: Times = {}
        self.leader: tuple[str, float] | None = None
        self._unfinished, self._last_row = _Unfinished(), (-1, -1)
        self._hands_each: float = job.stacks.hands_each
        self._length = self._dealt = 0
        self._began = clock()
        self._speed: _Speed | None = None
        self._shown = -SHOW_SECONDS

    def add(self, rows: Rows) -> None:
        """Count the next rows as done."""
        if len(rows):
            length = int(rows["hands"].sum())
            self.done, self._last_row = self.done + length, last_of(rows)
            if self._info.format.has_events and length:
                self._length, self._dealt = self._length + length, self._dealt + hands_dealt(rows)
                self._hands_each = max(self._dealt / self._length, 1)

    def hear(self, beat: Heartbeat) -> None:
        self._unfinished.add(beat, self._clock())
        self._heard |= beat.times
        self.workers, self.busy = max(self.workers, 1), max(self.busy, 1)
        self.show()

    def forget_unfinished(self) -> None:
        """The rows in play have been called off."""
        self._unfinished = _Unfinished()

    @property
    def is_due(self) -> bool:
        return self._clock() - self._shown >= SHOW_SECONDS

    def show(self) -> None:
        if self.is_due:
            self._shown = self._clock()
            self._listener.progress(self.status())

    def update(self, pool: Pool) -> None:
        """Call this after each wait for the workers."""
        self.workers = pool.workers
        self.busy = max(pool.workers - pool.idle, min(pool.workers, 1))  # Even between two tasks.
        self.show()

    def following(self, results: Iterable[Replayed]) -> Generator[Replayed, None, None]:
        """The saved rows that this process plays again, each counted as it passes."""
        self.workers = self.busy = 1
        with closing(self):
            for saved, played in results:
                yield saved, played
                self.add(saved.rows)
                self.show()

    def close(self) -> None:
        self._listener.progress(None)

    def all_times(self) -> Times:
        """With the last that was heard of each bot. Some decisions may be in both."""
        times = dict(self.times)
        add_times(times, self._heard)
        return times

    def _is_unfinished(self, row: Row, seatings: range | None) -> bool:
        if row <= self._last_row or self.ahead.has(*row):
            return False
        parts = self.ahead.parts_of(row[0] * self._info.matchups + row[1])
        return not any(_overlap(part.seatings, seatings) for part in parts)

    def status(self) -> Status:
        info, now = self._info, self._clock()
        self._unfinished.keep(self._is_unfinished, now)
        hands, beats = self._unfinished.hands, self._unfinished.beats
        finished = self.done + self.ahead.length
        reached = min(finished + hands / self._hands_each, self.of)
        # Neither what was done before nor the wait for the first worker is part of the speed.
        if self._speed is None or not (self.workers or hands):
            self._speed = _Speed(reached, now)
        speed = self._speed.at(reached, now)
        bot, slowest = max(
            self.all_times().items(), key=lambda item: item[1].mean, default=("", BotTime())
        )
        longest = max(beats, key=lambda beat: beat.waited, default=Heartbeat())
        is_long = longest.waited >= LONG_CALL_SECONDS
        return Status(
            doing=self._doing,
            done=min(finished, self.of) if info.format.has_events else round(reached),
            of=self.of,
            unit=info.counts,
            unfinished=hands,
            seconds=now - self._began,
            speed=speed,
            seconds_left=(self.of - reached) / speed if speed and reached < self.of else None,
            may_end_early=info.is_watched and not self._doing,
            workers=self.workers,
            busy=self.busy,
            open_calls=max((beat.open_calls for beat in beats), default=0),
            slowest=(bot, slowest.mean) if slowest.decisions else None,
            leader=self.leader,
            rate_unit=info.rate_unit,
            long_call=(longest.waits_for, longest.waited) if is_long else None,
            text=next((beat.text for beat in beats if beat.text), ""),
        )
