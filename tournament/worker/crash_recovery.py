"""Plays a job's tasks in a child process, and finds the bot to blame when that dies.

A dead child's task is played again in a new one. If it dies at the same call once more, that call
is excused: the bot is not asked, and gets the default. A lost node takes this process with it,
and so is never blamed on a bot. Where threads leave it open which bot was at fault, the suspects
play apart.
"""

import importlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from tournament.bots.faults import dumped_frames
from tournament.bots.forking.fork_server import serve
from tournament.bots.forking.forks import fork_trusted_server
from tournament.errors import RunError
from tournament.processes.faults import last_lines
from tournament.records.incidents import KINDS, Incident, clipped
from tournament.records.rows import last_of
from tournament.worker.audit import IN_AUDIT
from tournament.worker.batching import IN_BATCHES
from tournament.worker.fault_recorder import incident_at, time_limit
from tournament.worker.heartbeats import Pulse
from tournament.worker.job import MAX_PROCESSES, Job
from tournament.worker.spool import Piece, Spool
from tournament.worker.supervised_calls import Death, Link, SupervisedCalls
from tournament.worker.suspects import suspects
from tournament.worker.tasks import BotMessage, Notify, Played, Task
from tournament.worker.waiting.turns import Answers, Report, Turn, crashed_call, table_number
from tournament.worker.worker import LoadError, Worker

_MOST_UNBLAMED = 3  # Deaths in one task.
_workers: list[Worker] = []  # In a child, this holds its one worker.


def _fork_server(_: Link) -> None:
    """A new interpreter for the twins would take as long as a million hands of compiled bots."""
    importlib.import_module("tournament.bots.kinds.compiled")
    fork_trusted_server(serve)


def _set_up(link: Link, job: Job, is_metered: bool, most_memory: int | None) -> None:
    readings = link.readings if is_metered else None
    _workers.append(Worker(job, link.notify, link.call_slot, readings, most_memory))


def _load(_: Link) -> None:
    _workers[0].load()


def _play(link: Link, task: Task) -> Played:
    for message in _workers[0].play(task).messages():
        if isinstance(message, Played):
            return message
        link.notify(message)
    raise AssertionError


def died_loading(name: str, death: Death) -> str:
    advice = {
        "hang": " Raise clock.load_seconds if it needs longer.",
        "memory": f" Say what it needs, as in bots.{name}.resources.memory=8GB.",
    }
    return f"the bot {name} does not load: {death.cause}.{advice.get(death.kind, '')}"


class CrashRecovery:
    """A worker whose bots play in a child, which is replaced if it dies. Close it when done."""

    def __init__(
        self, job: Job, most_memory: int | None, child: SupervisedCalls | None = None
    ) -> None:
        self._job, self._most_memory, self._is_metered = job, most_memory, False
        self._child = child or SupervisedCalls()
        self._to_set_up: Job | None = job  # Until the child has been given it.
        self._told: set[tuple[str, str]] = set()

    def close(self) -> None:
        self._child.close()

    def _call(
        self, function: Callable[..., object], *arguments: object, heartbeats: Pulse | None = None
    ) -> Iterator[Any]:
        call_slot = self._child.link.call_slot
        call = partial(
            self._child.call,
            seconds=lambda: time_limit(self._job, call_slot)[1],
            most_memory=self._most_memory,
        )
        call_slot.row = call_slot.hands = 0
        if job := self._to_set_up:
            self._to_set_up = None
            if any(bot.is_compiled for bot in job.audited.values()):
                list(call(_fork_server))
            list(call(_set_up, job, self._is_metered, self._most_memory))
        yield from call(function, *arguments, heartbeats=heartbeats)

    def load(self) -> list[BotMessage]:
        """Raises RunError if any bot does not load."""
        try:
            return list(self._call(_load))[:-1]
        except Death as death:
            if death.kind != "killed":
                raise RunError(died_loading(self._latest_bot(), death)) from None
            self._replace_child()
            return []

    def play(self, task: Task) -> Iterator[BotMessage | Played]:
        """Bots' messages as they come, and last the result."""
        if task.turn:
            yield from self._play_turn(task, task.turn)
            return
        prior = defaultdict(list, {row: list(old) for row, old in task.prior.items()})
        places: set[tuple[int, ...]] = set()  # Where children have died.
        unblamed = 0
        while True:
            spool = None
            try:
                asked = replace(task, prior=dict(prior))
                for message in self._call(_play, asked, heartbeats=Pulse(self._job, asked)):
                    if isinstance(message, Piece):
                        spool = spool or Spool()
                        spool.add(message)
                        continue
                    if isinstance(message, Played) and spool:
                        message = replace(message, hands=spool)
                    if isinstance(message, Incident) and message.is_excused:
                        prior[message.row].append(message)
                    if not isinstance(message, Incident) or self._is_first(message):
                        yield message
                return
            except (Death, LoadError) as error:
                death = error if isinstance(error, Death) else Death("load", str(error), "", 0)
                call_slot = self._child.link.call_slot
                if call_slot.row in (IN_BATCHES, IN_AUDIT):  # Plain play will show any real fault.
                    audit = None if call_slot.row == IN_AUDIT else task.audit
                    task = replace(task, may_batch=False, audit=audit)
                    self._replace_child()
                    continue
                # The rest can wait, so that what is done here is not played yet again.
                task = replace(task, requests=task.requests[: call_slot.row + 1])
                name = None
                if death.kind != "killed" or places:  # The first kill may have come from outside.
                    death, name = self._culprit(death, replace(task, prior=dict(prior)))
                call_slot = self._child.link.call_slot
                row = last_of(task.requests[: call_slot.row + 1])
                incident = self._blame(death, name, row) if name else None
                place = call_slot.row, *call_slot.place
                if incident is None:
                    unblamed += 1
                    yield self._warning_of(death, unblamed)
                else:
                    is_certain = place in places or incident.kind == "hang"
                    self._note(incident, prior[incident.row], is_certain)
                    if self._is_first(incident):
                        yield incident
                places.add(place)
                self._is_metered |= death.kind == "memory"
                self._replace_child()

    def _play_turn(self, task: Task, turn: Turn) -> Iterator[BotMessage | Played]:
        """A call that kills the child is excused at once, as each death costs all open calls."""
        try:
            yield from self._call(_play, task)
            return
        except Death as error:
            death = error
        call_slot, bots = self._child.link.call_slot, self._job.in_process
        if death.kind == "crash" and (in_thread := crashed_call(death.last_words)):
            call_slot.row = in_thread[0]
            call_slot.begin(*in_thread[1:])
        acting = call_slot.entrant if call_slot.is_running and call_slot.entrant in bots else None
        found = suspects(death.last_words, death.kind == "hang", acting, bots)
        key = next((key for key in turn.wanted if table_number(key) == call_slot.row), None)
        report = Report(is_lost=True)
        if key and found == [acting] and death.kind in ("crash", "hang"):
            incident = self._blame(death, self._latest_bot(), (key[0][0], key[0][1]))
            report.answers[key] = Answers(crashes=[incident])
            yield incident
        else:
            yield f"the worker starts afresh, since {death.cause}. Its open calls are made again."
        self._replace_child()
        yield report
        yield Played.of_part(self._job, None)

    def result_of(self, task: Task, notify: Notify = lambda _: None) -> Played:
        for message in self.play(task):
            if isinstance(message, Played):
                return message
            notify(message)
        raise AssertionError

    def _replace_child(self, job: Job | None = None) -> None:
        self._child.close()
        self._child, self._to_set_up = SupervisedCalls(), job or self._job

    def _latest_bot(self) -> str:
        return list(self._job.bots)[self._child.link.call_slot.entrant]

    def _is_first(self, incident: Incident) -> bool:
        is_first = (incident.bot, incident.kind) not in self._told
        self._told.add((incident.bot, incident.kind))
        return is_first

    def _warning_of(self, death: Death, count: int) -> str:
        if count > _MOST_UNBLAMED:
            raise RunError(f"a worker keeps dying, and no bot is to blame: {death.cause}.")
        return f"a worker starts afresh, since {death.cause}. No hand is lost."

    def _culprit(self, death: Death, task: Task) -> tuple[Death, str | None]:
        """The bot that is proved to be at fault, if any, with the death that proves it."""
        call_slot = self._child.link.call_slot
        names, bots = list(self._job.bots), self._job.in_process
        if death.kind == "load":
            return death, self._latest_bot()
        if death.kind == "memory":
            # The limit may be passed on another's turn, so this goes by what each bot has added.
            readings = self._child.link.readings
            growth = readings["growth"][: len(names)].copy()
            began = int(readings["began"][call_slot.entrant])
            growth[call_slot.entrant] += death.memory - began if began else 0
            name = names[growth.argmax()]
            return death, name if self._is_metered and name in self._job.user_bots else None
        acting = call_slot.entrant if call_slot.is_running and call_slot.entrant in bots else None
        found = suspects(death.last_words, death.kind == "hang", acting, bots)
        if len(found) == 1:
            return death, names[found[0]]
        playing = set(task.requests["bots"].flat)
        for suspect in (entrant for entrant in found if entrant in playing):
            if again := self._death_alone(suspect, playing & bots.keys(), task):
                return again, names[suspect]
        return death, None

    def _death_alone(self, suspect: int, others: set[int], task: Task) -> Death | None:
        """Play the task with every other bot in a process of its own."""
        job = self._job.with_isolated(others - {suspect})
        if job.processes > MAX_PROCESSES or job.in_process.keys() & others != {suspect}:
            return None
        self._replace_child(replace(job, recorded=range(0), stops_at_fault=False))
        try:
            list(self._call(_play, replace(task, may_batch=False, audit=None)))
        except Death as death:
            # On a busy machine, a wait for another bot's process may itself seem a hang.
            call_slot = self._child.link.call_slot
            acting = suspect if call_slot.is_running and call_slot.entrant == suspect else None
            alone = {suspect: job.in_process[suspect]}
            is_proof = suspects(death.last_words, death.kind == "hang", acting, alone)
            return death if is_proof and death.kind != "memory" else None
        except LoadError:
            pass
        return None

    def _blame(self, death: Death, name: str, row: tuple[int, int]) -> Incident:
        call_slot = self._child.link.call_slot
        is_loading = death.kind == "load" or (call_slot.is_running and call_slot.place[0] < 0)
        frames = dumped_frames(death.last_words, self._job.user_bots[name].sources)
        dump = r"^(?:Fatal Python error|Current thread 0x|Thread 0x)"
        said = re.split(dump, death.last_words, flags=re.M)[0]
        cause = f"{death.cause[0].upper()}{death.cause[1:]}."
        incident = replace(
            incident_at(self._job, call_slot, row, death.kind if death.kind in KINDS else "crash"),
            bot=name,
            is_excused=call_slot.is_running and not is_loading and name == self._latest_bot(),
            message=death.cause,
            traceback=clipped("\n".join([*frames, *last_lines(said, 5), cause])),
        )
        if self._job.stops_at_fault:
            raise RunError(incident.story)
        return incident

    @staticmethod
    def _note(incident: Incident, prior: list[Incident], is_certain: bool) -> None:
        """Add the incident to its row's prior ones. A death that repeats is still one fault."""
        doubtful = replace(incident, is_excused=False)
        if not (is_certain and incident.is_excused):
            prior.append(doubtful)
            return
        call = incident.bot, incident.hand, incident.seat, incident.step
        prior[:] = [e for e in prior if e.is_excused or (e.bot, e.hand, e.seat, e.step) != call]
        prior.append(incident)
