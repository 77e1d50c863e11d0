"""A ledger's incidents, added up."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl

from tournament.records.distinct_errors import OTHER_ERRORS
from tournament.records.incidents import DISQUALIFIED, Incident
from tournament.records.rows import Rows, dealt_in
from tournament.stats.block_sums import add_up
from tournament.stats.rates import Counts

_SCHEMA = {
    **dict.fromkeys(["bot", "kind"], pl.String),
    **dict.fromkeys(["hand", "block", "matchup", "seat"], pl.Int64),
    **dict.fromkeys(["message", "traceback"], pl.String),
}


def hands_by_bot(rows: Rows, bots: int) -> Counts:
    """How many hands each bot played. One with two seats at a table has two in each deal."""
    return add_up(np.ascontiguousarray(rows["bots"]), dealt_in(rows), bots)


@dataclass
class Error:
    """The faults of a bot that are alike. With no `first`, it is all the others of their kind."""

    bot: str
    kind: str
    count: int = 0
    first: Incident | None = None


class Faults:
    """How often each bot went wrong in a run, and which are disqualified."""

    def __init__(self, incidents: Iterable[Incident] = ()) -> None:
        self._counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._errors: defaultdict[str, dict[tuple[str, str], Error]] = defaultdict(dict)
        self._kept: list[Incident] = []
        self.disqualified: dict[str, str] = {}  # Why, by bot.
        self.hands: dict[str, int] = {}  # By bot, with those at tables that do not count.
        for incident in incidents:
            self.add(incident)

    def add(self, incident: Incident) -> None:
        if incident.kind == DISQUALIFIED:
            self.disqualified[incident.bot] = incident.message
        else:
            self._counts[incident.bot][incident.kind] += incident.count
            self._add_to_error(incident)
        if incident.message:
            self._kept.append(incident)

    def _add_to_error(self, fault: Incident) -> None:
        errors, name = self._errors[fault.bot], fault.known_error or OTHER_ERRORS
        error = errors.setdefault((fault.kind, name), Error(fault.bot, fault.kind))
        error.count += fault.count
        is_first = error.first is None or fault.turn < error.first.turn
        if fault.message and name != OTHER_ERRORS and is_first:
            error.first = fault

    def errors(self, bot: str) -> list[Error]:
        """The bot's distinct errors, the commonest first, and then what is left of each kind."""
        errors = self._errors[bot]
        order = sorted(errors, key=lambda key: (not errors[key].first, -errors[key].count, key))
        return [errors[key] for key in order]

    def all_errors(self) -> list[Error]:
        return [error for bot in self._errors for error in self.errors(bot)]

    def of(self, bot: str) -> Counter[str]:
        """The bot's number of faults of each kind."""
        return self._counts[bot]

    @property
    def table(self) -> pl.DataFrame:
        columns = {name: [getattr(each, name) for each in self._kept] for name in _SCHEMA}
        for name in ("hand", "seat"):
            columns[name] = [place if place >= 0 else None for place in columns[name]]
        return pl.DataFrame(columns, _SCHEMA)
