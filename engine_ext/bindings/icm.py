"""The Independent Chip Model: each next place goes to a player in proportion to their chips.

That is a race of exponential clocks, each as fast as its stack. So a player's value is one integral
over time, where the usual sum over all orders of finishing would never end in a large field.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from engine_ext.bindings.values import EventState

Floats = NDArray[np.float64]

MAX_EXACT = 200  # Players.
_GROUPS = 256  # Of like stacks, in a larger field.


def amounts(name: str, given: Sequence[float]) -> Floats:
    try:
        values = np.array(given, float)
    except (TypeError, ValueError, OverflowError):
        values = np.array(math.nan)
    if values.ndim != 1 or not ((values >= 0) & (values < math.inf)).all():
        raise ValueError(f"{name} must be a list of numbers, none below 0")
    return values


def _times(least: float, places: int) -> tuple[Floats, Floats]:
    """Points and weights, for stacks that add up to 1. Late places need them closer together."""
    step = 0.3 / math.sqrt(1 + places / 8)
    slow = np.arange(-3.5, math.log(40 / least) + 0.5, step)
    times = np.exp(slow - np.exp(-slow))  # The early times hold little, and are hurried through.
    return times, step * times * (1 + np.exp(-slow))


def _counts_ahead(field: Floats, times: Floats, places: int) -> Floats:
    """By time, the chance that so many of a large field are ahead: a binomial of equal spread."""
    starts = np.unique(np.rint(np.geomspace(1, len(field), _GROUPS)).astype(int)) - 1
    starts = np.union1d(starts, np.arange(0, len(field), len(field) // _GROUPS + 1))
    sizes = np.diff(starts, append=len(field))
    stacks = np.add.reduceat(np.sort(field)[::-1], starts) / sizes
    chances = -np.expm1(-np.outer(times, stacks))
    mean = (chances @ sizes)[:, None]
    trials = np.maximum(np.rint(mean**2 / ((chances**2) @ sizes)[:, None]), np.ceil(mean))
    chance, counts = np.minimum(mean / trials, 1 - 1e-15), np.arange(1, places)
    with np.errstate(divide="ignore"):
        steps = np.log(np.maximum(trials - counts + 1, 0) / counts * chance / (1 - chance))
    logs: Floats = np.hstack([trials * np.log1p(-chance), steps]).cumsum(axis=1)
    return np.exp(logs)


def _race(stacks: Floats, field: Floats, prizes: Floats) -> Floats:
    """The values of `stacks`, all above 0, with `field` racing too."""
    total = stacks.sum() + field.sum()
    rates = stacks / total
    times, weights = _times(max(rates.min(), 1e-30), len(prizes))
    behind = np.exp(-np.outer(rates, times))[:, :, None]
    ahead = np.eye(1, len(prizes)).repeat(len(times), axis=0)
    if len(field):
        ahead = _counts_ahead(field / total, times, len(prizes))
    # Forwards, how many of the earlier players are ahead. Backwards, the prize that then awaits.
    earlier = []
    for stays in behind:
        earlier.append(ahead)
        ahead, passed = ahead * stays, ahead * (1 - stays)
        ahead[:, 1:] += passed[:, :-1]
    values, awaiting = np.empty(len(rates)), np.tile(prizes, (len(times), 1))
    for index in reversed(range(len(rates))):
        stays = behind[index]
        values[index] = (earlier.pop() * awaiting * stays).sum(axis=1) @ weights * rates[index]
        awaiting, passed = awaiting * stays, awaiting * (1 - stays)
        awaiting[:, :-1] += passed[:, 1:]
    return values


def icm_values(stacks: Floats, others: Floats, payouts: Floats) -> tuple[float, ...]:
    """Each stack's expected prize, with `others` in too. Empty stacks share the last places."""
    has_chips = stacks > 0
    alive = int(has_chips.sum()) + len(others)
    last_prizes = payouts[alive : len(stacks) + len(others)].sum()
    values = np.full(len(stacks), last_prizes / max((~has_chips).sum(), 1))
    if has_chips.any() and len(payouts):
        exact = len(others) * (alive <= MAX_EXACT)
        racing = np.concatenate([stacks[has_chips], others[:exact]])
        values[has_chips] = _race(racing, others[exact:], payouts[:alive])[: has_chips.sum()]
    return tuple(values.tolist())


def table_values(
    event: EventState, players: Sequence[int], stacks: Sequence[float] | None
) -> tuple[float, ...]:
    everyone = np.array(event.stacks, float)
    own = everyone[list(players)] if stacks is None else amounts("stacks", stacks)
    if len(own) != len(players):
        raise ValueError(f"stacks must have one for each of the {len(players)} seats")
    everyone[list(players)] = 0
    return icm_values(own, everyone[everyone > 0], np.array(event.payouts))
