"""From the engine's packed hands to a frame, a column at a time."""

from collections.abc import Collection
from itertools import pairwise

import numpy as np
import polars as pl
from numpy.typing import NDArray

from engine_ext.bindings.values import (
    EVENT_KINDS,
    EVENT_LAYOUT,
    HAND_LAYOUT,
    NOTE_LAYOUT,
    SEAT_LAYOUT,
    PackedHands,
)
from tournament.store.hand_schema import EVENT, SCHEMA, in_schema
from tournament.worker.job import Job

_KINDS = pl.Series(EVENT_KINDS, dtype=pl.Enum(EVENT_KINDS))


def _groups(text: bytearray) -> pl.Expr:
    return pl.lit(pl.Series([text[:-1].decode()])).str.split("|").explode()


def _lists(values: pl.Series, sizes: NDArray[np.int64]) -> pl.Series:
    """The values, cut into lists of these sizes, none of which may be 0."""
    if (sizes == sizes[0]).all() and not values.dtype.is_nested():
        return values.reshape((len(sizes), int(sizes[0]))).cast(pl.List(values.dtype))
    owner = pl.Series(np.repeat(np.arange(len(sizes)), sizes)).set_sorted()
    frame = pl.DataFrame({"owner": owner, "values": values})
    return frame.group_by("owner", maintain_order=True).all()["values"]


def _columns(buffer: bytearray, layout: list[tuple[str, str]]) -> dict[str, pl.Series]:
    packed = np.frombuffer(buffer, layout)
    return {name: pl.Series(np.ascontiguousarray(packed[name])) for name, _ in layout}


def _events(piece: PackedHands) -> pl.Series:
    packed = _columns(piece.events, EVENT_LAYOUT)
    derived = {
        "kind": pl.lit(_KINDS).gather(pl.col("kind").cast(pl.UInt32)),
        "seat": pl.when(pl.col("seat") >= 0).then("seat"),
        "cards": _groups(piece.event_cards),
    }
    fields = {field.name: derived.get(field.name, field.name) for field in EVENT.fields}
    return pl.DataFrame(packed).select(**fields).to_struct()


def _notes(piece: PackedHands, counts: NDArray[np.int64]) -> pl.Series:
    """Null for a hand that has none."""
    notes = _columns(piece.notes, NOTE_LAYOUT)
    bounds = pairwise([0, *notes.pop("bytes").cum_sum()])
    texts = [piece.note_texts[start:end].decode(errors="replace") for start, end in bounds]
    lists = _lists(pl.DataFrame(notes | {"text": pl.Series(texts)}).to_struct(), counts[counts > 0])
    return lists.gather(pl.Series((counts > 0).cumsum() - 1).set(pl.Series(counts == 0), None))


def frame_of(
    job: Job,
    piece: PackedHands,
    blocks: NDArray[np.int64],
    matchups: NDArray[np.int64],
    wanted: Collection[str] = SCHEMA,
) -> pl.DataFrame:
    """`blocks` and `matchups` have those of each hand. A column that is not wanted may be null."""
    hands = _columns(piece.hands, HAND_LAYOUT)
    seats, sizes = _columns(piece.seats, SEAT_LAYOUT), hands["seats"].to_numpy()
    matchup = pl.Series(matchups)
    columns = {
        "hand": hands["number"] * job.pairing.matchups + matchup,
        "block": blocks,
        "matchup": matchup,
        **{name: hands[name] for name in ("deal", "button", "pot")},
        "bots": _lists(pl.Series(list(job.bots)).gather(seats["bot"]), sizes),
        "stacks": _lists(seats["stack"], sizes),
        "payouts": _lists(seats["payout"], sizes),
        "game": pl.Series(job.structure.names).gather(hands["game"]),
    }
    if "hole" in wanted or "board" in wanted:
        held = pl.select(_groups(piece.held_cards)).to_series()
        is_board = np.zeros(len(held), bool)
        is_board[(sizes + 1).cumsum() - 1] = True
        columns["hole"] = _lists(held.filter(pl.Series(~is_board)), sizes)
        columns["board"] = held.filter(pl.Series(is_board))
    if "events" in wanted:
        columns["events"] = _lists(_events(piece), hands["events"].to_numpy())
    if piece.notes:
        columns["notes"] = _notes(piece, hands["notes"].to_numpy())
    if piece.scores:
        scores = np.frombuffer(piece.scores, np.int64)
        columns["scores"] = pl.Series(scores.reshape(-1, sizes[0], sizes[0]))
    if job.info.format.carries_stacks:
        columns |= {f"{name}s": _lists(seats[name], sizes) for name in ("player", "chair")}
        columns["big_blind"] = hands["big_blind"].replace(-1, None)
    if job.info.format.has_events:
        columns["event"] = hands["number"] // job.hand_numbers_each
        columns |= {"level": hands["level"] + 1, "table": hands["table"]}
    return in_schema(pl.DataFrame(columns))
