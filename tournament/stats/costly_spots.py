"""Which rows of a run's leaks are worth naming.

Every bot loses with 72o and in the big blind, so a spot is judged against what the other bots made
in it. A bot that is worse everywhere has no one spot to mend, so the gap must also be wider than
its gap over all hands.
"""

from statistics import NormalDist

import polars as pl

from tournament.stats.rates import ALPHA
from tournament.stats.tables.standings import Summary

_BIG_POTS = ("32 to 64", "64 to 128", "128 or more")
_FOLDING_COSTS = -100  # At most, as a rate: the big blind in every hand.
_BY, _VALUE = pl.col("by"), pl.col("value")


def own_bots(summary: Summary) -> list[str]:
    """The rated bots that are the user's, which alone are timed, or else all. Best first."""
    rated = summary.standings.filter(~pl.col("disqualified"))["bot"].to_list()
    return [bot for bot in rated if bot in summary.times] or rated


def _is_telling(losers: list[str]) -> pl.Expr:
    """Whether a gap in this row could point to a mistake."""
    # A bot that folds trash trails one that bluffs with it, and loses no more than its blind.
    is_playable = pl.col("rate") + pl.col("others_rate") > 0
    is_overplayed = pl.col("ci_high") < _FOLDING_COSTS
    # The play decides which hands fall in these rows, so a style alone makes gaps, which cancel
    # out. They count only for a bot that loses. Small pots and early endings are its folds.
    is_late = (
        ((_BY == "street") & (_VALUE == "showdown"))
        | ((_BY == "pot") & _VALUE.is_in(_BIG_POTS))
        | ((_BY == "last_bet") & (_VALUE != "none"))
    )
    return (_VALUE != "not counted") & (
        ((_BY == "starting_hand") & (is_playable | is_overplayed))
        | (_BY == "position")
        | (is_late & pl.col("bot").is_in(losers))
    )


def _widening(rows: int, bots: int) -> float:
    """From margins that hold for one bot's rows on both sides, to all bots' rows on one side."""
    alone, together = (
        NormalDist().inv_cdf(1 - ALPHA / max(rows, 1) / sides) for sides in (2, max(bots, 2))
    )
    return (together / alone) ** 2  # The allowance for unseen pots grows with the square.


def costly_spots(summary: Summary) -> pl.DataFrame:
    """The rows of `summary.leaks` that luck does not explain, the costliest first.

    Their `cost` is the gap spread over all the bot's hands. Where no bot has a leak, all but one
    run in twenty give no row.
    """
    bots = own_bots(summary)
    leaks = summary.leaks.filter(pl.col("bot").is_in(bots)).drop_nulls("gap")
    losers = summary.standings.filter(pl.col("ci_high") < 0)["bot"].to_list()
    hands, gap, is_position = pl.col("hands"), pl.col("gap"), _BY == "position"
    all_hands = hands.filter(is_position).sum().over("bot")
    usual_gap = (gap * hands).filter(is_position).sum().over("bot") / all_hands
    margin = pl.col("gap_margin") * _widening(len(leaks) // max(len(bots), 1), len(bots))
    return (
        leaks.with_columns(cost=gap * hands / all_hands, gap_margin=margin)
        .filter(gap + pl.col("gap_margin") < usual_gap.clip(upper_bound=0), _is_telling(losers))
        .sort("cost", maintain_order=True)
    )
