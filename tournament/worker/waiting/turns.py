"""What the driver says to a worker that keeps many tables open, and what it hears back."""

import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from tournament.bots.protocols.messages import Message
from tournament.bots.resources import DEFAULT_CONCURRENCY
from tournament.records.activity import Times
from tournament.records.incidents import Incident
from tournament.worker.job import MAX_PROCESSES, Job

if TYPE_CHECKING:  # It imports the tasks, which carry these.
    from tournament.worker.parts import Part

TableKey = tuple[tuple[int, ...], range]  # A row's request, and which of its seatings.
SPARE_TABLES = 8  # So that others can play, and show whether a service is up, while some are held.


@dataclass
class Answers:
    """What the user's bots have answered at one table, or the part of it that is new."""

    first: int = 0  # How many calls came before these.
    calls: list[Message] = field(default_factory=list)
    memories: dict[str, bytes] = field(default_factory=dict)  # Of the waiting bots' objects.
    crashes: list[Incident] = field(default_factory=list)


@dataclass(frozen=True)
class Turn:
    """A request to play on for a moment. Tables that are not finished stay open for the next."""

    wanted: set[TableKey]  # Any other is closed.
    new: dict[TableKey, Answers]  # In the order in which to open them.
    records: dict[int, tuple[int, int]]  # By entrant, its answers and its faults in the ledger.


@dataclass
class Report:
    """What has happened since the last one."""

    answers: dict[TableKey, Answers] = field(default_factory=dict)
    parts: "list[Part]" = field(default_factory=list)  # Of the tables that are finished.
    times: Times = field(default_factory=dict)
    held: set[TableKey] | None = None  # At the end of a turn, the tables that the worker has.
    is_lost: bool = False  # The bots' process has died, and every open table with it.
    outage: str = ""  # Why the run must stop.


def table_number(key: TableKey) -> int:
    """What stands for a table in the call slot. It is the same in every process."""
    return hash((key[0], key[1].start))


def frame_name(table: int, entrant: int, place: tuple[int, int, int]) -> str:
    """What stands for a call in the stack of its thread, since the call slot has only one."""
    return " ".join(map(str, ["call", table, entrant, *place]))


def crashed_call(dump: str) -> list[int]:
    """The numbers in `frame_name`, if a dead process's stacks say that such a thread ended it."""
    found = re.search(r"^Current thread.*(?:\n  .*)* in call ([-\d ]+)$", dump, re.MULTILINE)
    return list(map(int, found[1].split())) if found else []


def concurrency(job: Job) -> dict[int, int]:
    """How many calls each waiting bot may have open, by entrant."""
    bots = enumerate(job.bots.values())
    return {n: bot.resources.concurrency or DEFAULT_CONCURRENCY for n, bot in bots if bot.waits}


def most_tables(job: Job) -> int:
    """How many are in play at once."""
    tables = sum(concurrency(job).values()) + SPARE_TABLES
    return min(tables, MAX_PROCESSES // job.processes) if job.processes else tables
