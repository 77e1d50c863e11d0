"""Where saved rows and hands differ from the same rows played again."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from tournament.errors import RunError
from tournament.records.rows import NOT_COUNTED, Results, Rows, differing
from tournament.store.hand_index import INDEX
from tournament.worker.job import Job

# The faults that repeat. Other kinds depend on the machine and the moment.
_REPEATED_KINDS = ("exception", "illegal_action", "wrong_type")
_REMEDY = f"Without any {INDEX}, `tournament resume` records all hands again."


def _fault_counts(batch: Results) -> Counter[tuple[tuple[int, int], str, str]]:
    counts: Counter[tuple[tuple[int, int], str, str]] = Counter()
    for incident in batch.incidents:
        if incident.kind in _REPEATED_KINDS:
            counts[incident.row, incident.bot, incident.kind] += incident.count
    return counts


def _changes(new: Results, old: Results) -> Iterator[tuple[int, str]]:
    """Rows by their index, each with what differs. Of each sort, only the first."""
    for index in np.flatnonzero(differing(new.rows, old.rows))[:1]:
        was, now = old.rows["chips"][index].tolist(), new.rows["chips"][index].tolist()
        change = f"the chips were {was}, and now {now}"
        yield index, "the play was not the same" if was == now else change
    for column in old.rows.dtype.names or ():
        saved, played = (batch.rows[column].reshape(len(old), -1) for batch in (old, new))
        differs = (saved != played).any(axis=1) & (saved != NOT_COUNTED).any(axis=1)
        for index in np.flatnonzero(differs)[:1]:
            was, now = old.rows[column][index].tolist(), new.rows[column][index].tolist()
            yield index, f"its {column} was {was}, and now {now}"
    if new.finishes != old.finishes:
        is_same = map(bytes.__eq__, new.finishes, old.finishes)
        yield [*is_same, False].index(False), "the places were not the same"
    before, after = _fault_counts(old), _fault_counts(new)
    for key in sorted((before - after) | (after - before))[:1]:
        row, bot, kind = key
        index = old.rows[["block", "matchup"]].tolist().index(row)
        yield index, f"{bot} had {before[key]} faults of kind {kind}, and now {after[key]}"


def bank_advice(job: Job) -> str:
    """A sentence to end a message about a replay that differs, if a bank may be the cause."""
    if not job.dealing.idle_bank or not job.user_bots:
        return ""
    return (
        " A bot that goes by obs.time_left cannot be played again: a replay shows it all of "
        "clock.bank."
    )


def compare_rows(job: Job, new: Results, old: Results) -> None:
    """Raises RunError, naming the first row that differs in anything."""
    if first := min(_changes(new, old), key=lambda change: change[0], default=None):
        advice = " `tournament check-bot` tells if a bot repeats itself." if job.user_bots else ""
        advice += bank_advice(job)
        if job.waits:
            advice = " Its saved moves are not of the game and the seed in config.yaml."
        raise RunError(f"{job.row_name(old.rows[first[0]])} differs: {first[1]}.{advice}")


def compare_scores(job: Job, new: Rows, old: Rows) -> None:
    """Raises RunError, naming the first row that `luck=fitted` has now scored otherwise."""
    for index, change in _changes(Results(new, []), Results(old, [])):
        raise RunError(f"{job.row_name(old[index])} differs: {change}.")


class HandComparer:
    """Compares the saved hands, file by file, with those that are played again."""

    def __init__(self, saved: Iterator[tuple[Path, pl.DataFrame]]) -> None:
        self._saved = saved
        self._path, self._left = Path(), pl.DataFrame()

    def _has_more(self) -> bool:
        while self._left.is_empty():
            if (more := next(self._saved, None)) is None:
                return False
            self._path, self._left = more
        return True

    def add(self, hands: pl.DataFrame) -> None:
        """Raises RunError unless these are the next saved ones."""
        while len(hands):
            if not self._has_more():
                raise RunError(f"hand {hands['hand'][0]} is missing from hands/. {_REMEDY}")
            count = min(len(hands), len(self._left))
            old, self._left = self._left[:count], self._left[count:]
            new, hands = hands[:count], hands[count:]
            # Like the digest, this leaves out the notes, which may hold such things as a time.
            if not old.drop("notes", strict=False).equals(new.drop("notes")):
                raise RunError(
                    f"{self._path} does not hold the hands that the run plays. {_REMEDY}"
                )

    def finish(self) -> None:
        if self._has_more():
            raise RunError(f"{self._path} holds hands that the run does not play. {_REMEDY}")
