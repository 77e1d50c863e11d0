"""How far one deal that has not come up yet could move a rate.

A bot that wins small pots steadily and seldom loses its stack may show no such loss in a run, and
then its results say nothing of their own variance. What was bet says how large the loss could be.
"""

import numpy as np
from numpy.typing import NDArray

from engine_ext.bindings.spec import BETTING_PHASES, Structure
from tournament.records.rows import NOT_COUNTED, Rows
from tournament.records.run_info import RunInfo

# A big bet can be as rare as the loss. One that is made once in 2,000 deals has been seen by this
# many deals, 993 times in 1,000. Until then the stack counts as at risk, whatever was bet.
DEALS_TO_SEE_BIG_BETS = 10_000
DEEPEST_PRESUMED = 1000  # Small bets. A stack that stands for "no end" must not swamp a short run.
_OPEN_ENDED = ("dice_pass", "roll_over")  # Each of these phases has many betting rounds.


def presumed_risk(structure: Structure) -> int:
    """The chips that a hand is taken to risk until the bets are known: as a rule, the stack.

    At fixed limit there is no big bet to wait for.
    """
    stack, most = sorted(structure.stacks)[-2], 0
    for game in structure.firsts:
        if game.stakes.limit != "fixed":
            rounds = sum(phase.kind in BETTING_PHASES for phase in game.variant.phases)
            deepest = DEEPEST_PRESUMED * game.stakes.small_bet
            most = max(most, min(stack, deepest, rounds * game.stakes.max_bet))
    return most


def capped_risk(structure: Structure) -> int:
    """The chips that a fixed-limit hand risks if every round is raised to the cap.

    In a run of a few hundred hands even that may be too rare to have been seen.
    """
    most = 0
    for game in structure.firsts:
        stakes = game.stakes
        if stakes.limit == "fixed":
            rounds = [phase for phase in game.variant.phases if phase.kind in BETTING_PHASES]
            sizes = (stakes.big_bet if p.open_pair else stakes.least_bet(p) for p in rounds)
            is_capped = stakes.max_raises is not None and not game.variant.has(*_OPEN_ENDED)
            bets = ((stakes.max_raises or 0) + 1) * sum(sizes) + stakes.ante
            most = max(most, bets if is_capped else DEEPEST_PRESUMED * stakes.small_bet)
    return min(most, sorted(structure.stacks)[-2])


def swing_at_seat(rows: Rows, info: RunInfo) -> NDArray[np.float64]:
    """For each row, the chips that one deal could move: what was at risk, with each rival."""
    if info.format.rates_prizes:
        return np.zeros(len(rows))
    is_counted = rows["at_risk"] != NOT_COUNTED
    at_risk = np.where(is_counted, rows["at_risk"], info.presumed_risk).astype(np.float64)
    if not info.format.carries_stacks:
        return at_risk * info.rivals
    # Stacks cannot all grow at once, so a bet above the buy-in counts once for all a bot's seats.
    own_seats = max(info.seats - info.rivals, 1)
    with_each = np.minimum(at_risk, info.presumed_risk) * info.rivals
    return np.asarray(np.maximum(with_each, at_risk / own_seats))


def presumed_swing(info: RunInfo, length: NDArray[np.float64]) -> NDArray[np.float64]:
    """The chips that one deal could move at a table, after `length` hands of its matchup."""
    is_short = length < DEALS_TO_SEE_BIG_BETS * info.seats
    return np.where(is_short, float(info.presumed_risk * info.rivals), 0)


def swing_of_rate(
    info: RunInfo,
    swing: NDArray[np.float64],
    trials: NDArray[np.float64],
    matches: NDArray[np.float64],
) -> NDArray[np.float64]:
    """How far one deal could move a rate. `swing` is the most so far, over all its tables."""
    length = np.maximum(matches * info.match_size, 1)
    return np.maximum(swing / np.maximum(trials, 1), presumed_swing(info, length) / length)
