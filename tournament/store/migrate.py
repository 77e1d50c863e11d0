"""What a run of format 3 stored, read as today's."""

from typing import TypeVar

import polars as pl

from engine_ext.bindings.values import CLOSING_KINDS

Frame = TypeVar("Frame", pl.DataFrame, pl.LazyFrame)


def upgraded_hands(hands: Frame, format_version: int) -> Frame:
    """Format 3 gave most hands' closing events a round one past that in which the hand ended."""
    if format_version > 3:
        return hands
    event = pl.element().struct
    played = pl.when(~event.field("kind").cast(pl.String).is_in(CLOSING_KINDS)).then(
        event.field("round")
    )
    ended_in = played.forward_fill().alias("round")
    return hands.with_columns(pl.col("events").list.eval(event.with_fields(ended_in)))
