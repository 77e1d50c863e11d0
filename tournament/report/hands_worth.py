"""What a run's hands were worth, and how many more it needs, in sentences."""

from collections.abc import Iterable

from engine_ext.estimators.registry import DEFAULT_ESTIMATOR
from tournament.records.run_info import RunInfo
from tournament.stats.tables.standings import Summary
from tournament.store.manifest import Manifest

MOST_GROWTH = 100  # A gap that needs more times the hands than this is lost in its own error.
LEAST_FALL_BACK = 0.05  # A smaller share of the hands is not worth a line.
FITTED_SECONDS = 0.0002  # About what luck=fitted costs a hand.
LEAST_SAVING = 0.1  # Of the bots' time, for luck=fitted to be suggested.
_WORTHS = ("for_rate", "for_difference")


def _rough(number: float) -> str:
    """To two figures."""
    return f"{number:.1f}" if number < 9.95 else f"{float(f'{number:.2g}'):,.0f}"


def _span(numbers: Iterable[float]) -> str:
    ends = [_rough(each) for each in sorted(numbers)]
    return " to ".join(dict.fromkeys(ends[:1] + ends[-1:]))


def _fall_back_lines(summary: Summary, info: RunInfo) -> list[str]:
    if info.asks_fitted and not info.is_fitted:
        outcome = "fell back on luck=true" if info.luck else "took no luck out"
        return [f"luck=fitted {outcome}, since {info.not_fitted}."]
    if not info.is_fitted:
        return []
    shares = summary.worth["fell_back"].drop_nulls().to_numpy()
    if not len(shares):
        return ["luck=fitted came to the same as luck=true, as it does for the first hands."]
    if (share := shares.mean()) < LEAST_FALL_BACK:
        return []
    return [f"luck=fitted fell back on luck=true for {share:.0%} of the hands, as it did not pay."]


def luck_lines(summary: Summary, info: RunInfo) -> list[str]:
    """How the luck was taken out, and what that gave."""
    lines = []
    if info.luck:
        is_used = (summary.worth["fell_back"] < 1).any()
        how = "luck taken out by stand-ins" if is_used else "the luck of the cards taken out"
        lines.append(f"Rates have {how}. Chips are the real count.")
    rates, leads = (_span(summary.worth[name].drop_nulls()) for name in _WORTHS)
    if rates:
        key = "true" if info.estimator in ("", DEFAULT_ESTIMATOR) else info.estimator
        for_leads = f", and {leads} against the baseline" if leads else ""
        lines.append(f"With luck={key}, a hand was worth {rates} plain ones{for_leads}.")
    return lines + _fall_back_lines(summary, info)


def saving_lines(summary: Summary, manifest: Manifest) -> list[str]:
    """What luck=fitted would have saved a run of slow bots, if that is much."""
    if manifest.is_fitted or manifest.not_fitted:
        return []
    share, hands = summary.share_if_fitted, manifest.hands_played
    seconds = sum(time.seconds for time in summary.times.values())
    saved = 1 - share * (seconds + FITTED_SECONDS * hands) / max(seconds, 1e-9)
    if saved < LEAST_SAVING:
        return []
    return [
        f"An estimate: luck=fitted would have been as sure after {_rough(share * hands)} hands, "
        f"and saved {saved:.0%} of the time."
    ]


def _lengths(summary: Summary) -> list[tuple[int, int]]:
    """What was played and what is needed, for each open verdict that is in reach, nearest first."""
    known = summary.open_verdicts["played", "needed"].drop_nulls().sort("needed").rows()
    if summary.info.precision is not None:  # That is reached whatever the gap.
        return known
    return [(played, needed) for played, needed in known if needed <= MOST_GROWTH * played]


def next_length(summary: Summary) -> int | None:
    """The length that would likely settle the nearest open verdict, or reach `stop.precision`."""
    needs = [needed for _, needed in _lengths(summary)]
    return (min if summary.info.precision is None else max)(needs, default=None)


def more_hands_lines(summary: Summary, info: RunInfo) -> list[str]:
    count, lengths = summary.open_verdicts["needed"].count(), _lengths(summary)
    if not count:
        return []
    far = f"over {MOST_GROWTH} times the {info.counts}"
    if not lengths:
        return [f"A verdict needs {far}, if there is a gap at all."]
    mores = _span(needed - played for played, needed in lengths).replace(".0", "")
    each = " a matchup" if info.matchups > 1 and not info.format.has_events else ""
    more = f"about {mores} more {info.counts}{each}"
    if info.precision is not None:
        return [f"To meet stop takes {more}."]
    if count == 1:
        return [f"If the gap is as it looks, a verdict needs {more}. There may be no gap."]
    if rest := count - len(lengths):
        more += f", and {rest:,} {far}"
    some = "1 verdict needs" if len(lengths) == 1 else f"{len(lengths):,} verdicts need"
    return [f"If the gaps are as they look, {some} {more}. There may be no gaps."]
