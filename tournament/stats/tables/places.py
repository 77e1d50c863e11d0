"""Where the entrants of events finished."""

from collections.abc import Collection, Iterable, Iterator
from itertools import compress

import numpy as np
import polars as pl

from engine_ext.bindings.values import FINISH_LAYOUT
from tournament.records.rows import Results, Rows
from tournament.records.run_info import RunInfo
from tournament.stats.block_sums import counting
from tournament.stats.rates import Floats

BANDS = 10  # Of places, in the spread of finishes.
_SCHEMA = pl.Schema(
    {
        "event": pl.Int64(),
        "place": pl.Int64(),
        "bot": pl.String(),
        "prize": pl.Float64(),
        **dict.fromkeys(["tied", "hands", "player", "table", "chair"], pl.Int64()),
    }
)


def _prizes(finishes: Rows, info: RunInfo) -> Floats:
    """Each entrant's prize. Those who tie share the prizes of their places equally."""
    by_place: Floats = np.append(info.prizes, np.zeros(info.entrants - len(info.prizes)))
    paid_from = np.append(by_place[::-1].cumsum()[::-1], 0)
    first, tied = finishes["place"].astype(int) - 1, finishes["tied"].astype(int)
    shared: Floats = (paid_from[first] - paid_from[first + tied]) / tied
    return np.where(tied == 1, by_place[first], shared)


def place_tables(ledger: Iterable[Results], info: RunInfo) -> Iterator[pl.DataFrame]:
    """A row for each entrant of each event, a segment at a time."""
    yield pl.DataFrame(schema=_SCHEMA)
    for batch in ledger if info.format.has_events else ():
        finishes = np.frombuffer(b"".join(batch.finishes), FINISH_LAYOUT)
        sizes = batch.rows["hands"]
        gaps = batch.rows["first_event"] - (sizes.cumsum() - sizes)
        events = np.arange(sizes.sum()) + gaps.repeat(sizes)
        table, chair = np.divmod(finishes["chair"], info.seats)
        columns = {
            "event": events.repeat(info.entrants),
            "bot": pl.Series(info.bots).gather(finishes["bot"].astype(int)),
            "prize": _prizes(finishes, info),
            **{name: finishes[name].astype(int) for name in ("place", "tied", "hands")},
            "player": np.tile(np.arange(info.entrants), len(events)),
            "table": table,
            "chair": chair,
        }
        frame = pl.DataFrame(columns).select(_SCHEMA.names()).cast(_SCHEMA)
        yield frame.sort("event", "place", "player")


class Finishes:
    """Adds up where each bot's entries finished. A tie counts evenly toward each of its places."""

    def __init__(self, ledger: Iterable[Results], info: RunInfo, out: Collection[str]) -> None:
        self._info = info
        bands = min(BANDS, info.entrants)
        self._edges = np.arange(bands + 1) * info.entrants // max(bands, 1)
        self._sums = np.zeros((5, len(info.bots)), np.int64)
        self._bands = np.zeros((bands, len(info.bots)))
        self._prizes = np.zeros(len(info.bots), np.int64)
        for batch in ledger if info.format.has_events else ():
            counts = counting(batch.rows, info, out)
            np.add.at(self._prizes, batch.rows["bots"][counts], batch.rows["prizes"][counts])
            self._add(np.frombuffer(b"".join(compress(batch.finishes, counts)), FINISH_LAYOUT))

    def _add(self, finishes: Rows) -> None:
        bots, size = finishes["bot"].astype(int), len(self._info.bots)
        first, tied = finishes["place"].astype(int) - 1, finishes["tied"].astype(int)
        twice = 2 * first + tied + 1  # The middle place, doubled to keep it whole.
        counts = 1, first < len(self._info.prizes), first == 0, twice, twice * twice
        for total, each in zip(self._sums, counts, strict=True):
            np.add.at(total, bots, np.asarray(each, int))
        for band, low, high in zip(self._bands, self._edges, self._edges[1:], strict=False):
            inside = np.minimum(first + tied, high) - np.maximum(first, low)
            band += np.bincount(bots, np.maximum(inside, 0) / tied, size)

    def columns(self) -> pl.DataFrame:
        """The columns that events add to the standings, with a row for each bot."""
        entries, cashes, wins, twice, squares = self._sums
        some = np.where(entries, entries, np.nan)
        columns = {
            "entries": entries,
            "winnings": (self._prizes - entries * self._info.unit_chips) / self._info.unit_chips,
            "in_the_money": cashes / some,
            "wins": wins,
            "mean_place": twice / some / 2,
            "place_sd": np.sqrt(np.maximum(squares / some - (twice / some) ** 2, 0)) / 2,
        }
        return pl.DataFrame(columns, nan_to_null=True)

    def spread(self, order: list[int]) -> pl.DataFrame:
        """The share of each bot's entries that ended in each band of places."""
        order, bands = [bot for bot in order if self._sums[0, bot]], len(self._bands)
        names = [self._info.bots[bot] for bot in order for _ in range(bands)]
        columns = {
            "bot": pl.Series(names, dtype=pl.String),
            "from_place": np.tile(self._edges[:-1] + 1, len(order)),
            "to_place": np.tile(self._edges[1:], len(order)),
            "share": (self._bands[:, order] / self._sums[0, order]).T.ravel(),
        }
        return pl.DataFrame(columns)
