"""Every row that a league has played under one set of rules, found by its key.

The files are laid out as a ledger's and its moves are, but their rows are in no order.
"""

import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tournament.errors import RunError
from tournament.records.incidents import Incident
from tournament.records.rows import Results, joined_results
from tournament.store.files import read_frame
from tournament.store.ledger import (
    SEGMENT_BYTES,
    SEGMENT_SECONDS,
    read_segment,
    segment_path,
    segments,
    write_segment,
)
from tournament.store.moves import Moves, read_moves, write_moves
from tournament.store.row_keys import Keys

HELD_BYTES = 512 << 20  # Of files in memory.
# Where a row is: the number of its file, and its place there.
Places = NDArray[np.int32]
_FRESH, _MISSING = -1, -2  # In place of a file's number.


class DamagedRows(Exception):
    """Rows that were counted on have turned out to be damaged, and are gone."""


class _Index:
    """Finds where the row of each key is."""

    def __init__(self, keys_by_file: dict[int, Keys], wanted: Keys | None = None) -> None:
        sizes = [1, *map(len, keys_by_file.values())]  # No search runs past the first key here.
        keys = np.concatenate([[np.iinfo(np.int64).max], *keys_by_file.values()])
        if wanted is None:
            chosen = np.arange(len(keys))
        else:
            is_wanted = pl.Series(keys | 1).is_in(pl.Series(wanted | 1).implode())
            chosen = np.union1d(is_wanted.arg_true().to_numpy().astype(np.int64), [0])
        starts = np.cumsum([0, *sizes])
        file = starts.searchsorted(chosen, "right") - 1
        keys, files = keys[chosen], np.array([_MISSING, *keys_by_file], np.int32)[file]
        within = (chosen - starts[file]).astype(np.int32)
        order = keys.argsort()
        self._keys, self._places = keys[order], np.column_stack([files, within])[order]

    def find(self, keys: Keys) -> Places:
        """A row that has its moves will do for one that needs none."""
        order = keys.argsort()  # A search for keys in order stays in the processor's cache.
        at = np.empty(len(keys), np.intp)
        at[order] = self._keys.searchsorted(keys[order])
        places = self._places[at]
        places[(self._keys[at] | 1) != (keys | 1), 0] = _MISSING
        return places


class _File:
    """One file's rows in memory, and their moves once those have been asked for."""

    def __init__(self, batch: Results, logs: list[bytes | None] | None = None) -> None:
        rows, self.logs, self.size = batch.rows, logs, batch.rows.nbytes
        self.table, self.row_type = rows.view(np.int64).reshape(len(rows), -1), rows.dtype
        by_row = defaultdict(list)
        for incident in batch.incidents:
            by_row[incident.row].append(incident)
        suspects = np.flatnonzero(np.isin(rows["matchup"], [key for _, key in by_row])).tolist()
        self.incidents = {n: by_row[rows["block"][n], rows["matchup"][n]] for n in suspects}


class KeptRows:
    """The rows in one folder. Until `reopen`, only the last that were added can be found.

    Of a file whose rows are not asked for, only the keys are read. `on_damage` is given the path of
    each file that cannot be used.
    """

    def __init__(self, folder: Path, on_damage: Callable[[Path], object]) -> None:
        self._folder, self._on_damage = folder, on_damage
        self._held: dict[int, _File] = {}  # Those that were read last.
        self._keys: dict[int, Keys] = {}
        self._wanted: Keys | None = None
        self.losses = 0  # Of damaged files.
        found = segments(folder)
        self._next = self._first_new = max(found, default=-1) + 1
        for number, path in found.items():
            try:
                self._keys[number] = read_frame(path, ["matchup"])["matchup"].to_numpy()
            except RunError:
                self._drop(number)
        self._unsaved: list[Moves] = []
        self._unsaved_bytes, self._saved_at = 0, time.monotonic()
        self.reopen()

    def reopen(self) -> None:
        self.save()
        vars(self).pop("_index", None)
        self._indexed, self._fresh_index = dict(self._keys), _Index({})
        self.has_changed = False

    def keep_to(self, wanted: Keys | None) -> None:
        """Reopen, to find only these keys, which spares sorting all the others. None is for all."""
        self._wanted = wanted
        self.reopen()

    @cached_property
    def _index(self) -> _Index:
        return _Index(self._indexed, self._wanted)

    def versions(self) -> list[tuple[int, int, int]]:
        """The number, size and time of each file."""
        facts = {number: segment_path(self._folder, number).stat() for number in self._keys}
        return [(number, each.st_size, each.st_mtime_ns) for number, each in facts.items()]

    def _drop(self, number: int) -> None:
        self._on_damage(segment_path(self._folder, number))
        self.has_changed = True
        self.losses += 1
        self._keys.pop(number, None)

    def _file(self, number: int) -> _File:
        if number == _FRESH:
            return self._fresh
        if number not in self._held:
            while sum(file.size for file in self._held.values()) > HELD_BYTES:
                del self._held[next(iter(self._held))]
            try:
                batch = read_segment(segment_path(self._folder, number), needs_checksum=True)
            except RunError:
                self._drop(number)
                raise DamagedRows from None
            self._held[number] = _File(batch)
        return self._held[number]

    def _logs(self, number: int) -> list[bytes | None]:
        file = self._file(number)
        if file.logs is None:
            try:
                file.logs = read_moves(self._folder, number).logs
            except RunError:
                self._drop(number)
                raise DamagedRows from None
            file.size += sum(map(len, filter(None, file.logs)))
        return file.logs

    def find(self, keys: Keys) -> Places:
        """As things stood at the last `reopen`."""
        return self._index.find(keys)

    def lacks(self, keys: Keys) -> NDArray[np.bool_]:
        return np.asarray(self.find(keys)[:, 0] == _MISSING)

    def at_hand(self, keys: Keys, places: Places) -> Places:
        """With the rows that were added last too, up to the first that is still missing."""
        places, lacked = places.copy(), places[:, 0] == _MISSING
        places[lacked] = self._fresh_index.find(keys[lacked])
        return places[: np.append(places[:, 0] == _MISSING, True).argmax()]

    def are_new(self, places: Places) -> NDArray[np.bool_]:
        """Whether each row has been added to this object."""
        return np.asarray((places[:, 0] == _FRESH) | (places[:, 0] >= self._first_new))

    def read(self, places: Places, with_moves: NDArray[np.bool_] | bool = False) -> Moves:
        """Some rows, all or some `with_moves`. An incident's `block` is its row's index.

        Raises DamagedRows.
        """
        (files, within), first = places.T, self._file(int(places[0, 0]))
        table = np.empty((len(places), first.table.shape[1]), np.int64)
        logs: list[bytes | None] = [None] * len(places)
        incidents: list[Incident] = []
        order = files.argsort(kind="stable")
        for own in np.split(order, np.flatnonzero(np.diff(files[order])) + 1):
            file = self._file(number := int(files[own[0]]))
            table[own] = file.table[within[own]]
            for index in own[np.isin(within[own], list(file.incidents))].tolist():
                incidents += [replace(each, block=index) for each in file.incidents[within[index]]]
            for index in own[np.broadcast_to(with_moves, len(places))[own]].tolist():
                logs[index] = self._logs(number)[within[index]]
        incidents.sort(key=lambda each: each.block)
        return Moves(Results(table.view(first.row_type)[:, 0], incidents), logs)

    def add(self, moves: Moves) -> None:
        """Take rows as `JobKeys.as_kept` gives them."""
        self._fresh = _File(moves.batch, moves.logs)
        self._fresh_index = _Index({_FRESH: moves.batch.rows["matchup"]})
        self._unsaved.append(moves)
        self.has_changed = True
        self._unsaved_bytes += moves.batch.rows.nbytes + sum(map(len, filter(None, moves.logs)))

    def is_due(self, within: float) -> bool:
        """Whether to save now, if the next chance is `within` seconds off."""
        is_late = time.monotonic() - self._saved_at + within >= SEGMENT_SECONDS
        return bool(self._unsaved) and (is_late or self._unsaved_bytes >= SEGMENT_BYTES)

    def save(self) -> None:
        if not self._unsaved:
            return
        batch = joined_results([moves.batch for moves in self._unsaved])
        logs = [log for moves in self._unsaved for log in moves.logs]
        if any(log is not None for log in logs):  # First, so that no saved row lacks its moves.
            write_moves(self._folder, self._next, Moves(batch, logs))
        write_segment(self._folder, self._next, batch)
        self._keys[self._next] = batch.rows["matchup"].copy()
        self._next += 1
        self._unsaved, self._unsaved_bytes, self._saved_at = [], 0, time.monotonic()
