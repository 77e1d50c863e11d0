"""A ledger's incidents, added up."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np
import polars as pl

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


class Faults:
    """How often each bot went wrong in a run, and which are disqualified."""

    def __init__(self, incidents: Iterable[Incident] = ()) -> None:
        self._counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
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
        if incident.message:
            self._kept.append(incident)

    def of(self, bot: str) -> Counter[str]:
        """The bot's number of faults of each kind."""
        return self._counts[bot]

    @property
    def table(self) -> pl.DataFrame:
        columns = {name: [getattr(each, name) for each in self._kept] for name in _SCHEMA}
        for name in ("hand", "seat"):
            columns[name] = [place if place >= 0 else None for place in columns[name]]
        return pl.DataFrame(columns, _SCHEMA)
