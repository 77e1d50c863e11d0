"""How long a run would have to be, to settle what it has left open."""

from dataclasses import replace
from statistics import NormalDist

import numpy as np
import polars as pl

from tournament.records.run_info import RunInfo
from tournament.stats.rates import ALPHA, Evidence, Floats, growth_to, unseen_variance, verdicts

POWER = 0.8  # The chance of a verdict in that many hands, if the gap is as it looks.
OPEN_VERDICTS = {
    "bot": pl.String,
    "rival": pl.String,
    "difference": pl.Float64,
    "played": pl.Int64,
    "needed": pl.Int64,
}
_MOST = 1e15


def _growth(evidence: Evidence, room: Floats, spare: float, info: RunInfo, tests: int) -> Floats:
    """How many times as long, for an interval and `spare` more standard errors to fit in `room`."""
    alpha, times = ALPHA / max(tests, 1), np.ones(room.shape)
    variance, unseen = evidence.seen_variance, unseen_variance(evidence.swing, alpha)
    for _ in range(3):  # The standard errors that an interval spans change slowly with the length.
        longer = replace(
            evidence,
            concentration=evidence.concentration / times,
            matches=evidence.matches * times,
            may_stop=evidence.blocks * times >= info.first_look,
        )
        errors = longer.errors(info.is_watched, alpha) + spare
        times = np.nan_to_num(growth_to((room.clip(0) / errors) ** 2, variance, unseen), nan=_MOST)
        times = times.clip(1, _MOST)
    return times


def _rounded_up(length: Floats) -> Floats:
    """To two figures, since an estimate has no more."""
    step = 10 ** np.floor(np.log10(length.clip(10)) - 1)
    return np.asarray(np.ceil(length / step) * step)


def open_verdicts(
    bots: pl.Series, rivals: pl.Series | None, gaps: Evidence, tests: int, info: RunInfo
) -> pl.DataFrame:
    """A row for each of these gaps that is open, with the length that would settle it.

    With a stopping rule, a gap is open until that rule is met. With no `rivals`, it is the
    gap between a rate and zero.
    """
    size, margin = np.abs(gaps.mean), info.margin / info.scale
    is_open, times = np.ones(size.shape, bool), np.full(size.shape, _MOST)
    if info.decided or not info.stops_early:
        is_open = (
            verdicts(gaps.mean, gaps.half_width(info.is_watched, tests), margin) == "undecided"
        )
        times = _growth(gaps, size.clip(margin - size), NormalDist().inv_cdf(POWER), info, tests)
    if info.precision is not None:
        room = np.full(size.shape, info.precision / info.scale)
        is_open &= gaps.half_width(True) > room
        times = np.minimum(times, _growth(gaps, room, 0, info, 1))
    played = np.rint(gaps.matches * info.match_size)
    first_look = info.first_look * info.match_size * info.stops_early
    needed = _rounded_up(np.maximum(played * times, played + 1).clip(first_look))
    unknown = np.flatnonzero(~gaps.is_enough | (needed >= _MOST))
    columns = {
        "bot": bots,
        "rival": bots.clear(len(bots)) if rivals is None else rivals,
        "difference": gaps.mean * info.scale,
        "played": played,
        "needed": pl.Series(needed.clip(0, _MOST)).scatter(unknown, None),
    }
    return pl.DataFrame(columns, OPEN_VERDICTS)[np.flatnonzero(is_open)]
