"""Which rows of a ledger hold its biggest pots. Of equal pots, the earlier row's comes first."""

import numpy as np

from tournament.records.rows import Rows
from tournament.stats.rates import Counts

POTS_SHOWN = 40


def _by_size(rows: Rows) -> Counts:
    return np.lexsort((rows["matchup"], rows["block"], -rows["top_pot"]))


def leading(rows: Rows) -> Counts:
    """The indexes of the rows with the biggest pots, and of the best row of each best block.

    Those blocks have different deals. Whatever rows are added, none of the others will lead.
    """
    order = _by_size(rows)
    order = order[rows["top_pot"][order] > 0]
    is_leading = np.arange(len(order)) < POTS_SHOWN
    is_leading[np.sort(np.unique(rows["block"][order], return_index=True)[1])[:POTS_SHOWN]] = True
    return order[is_leading]


def pots_held(rows: Rows) -> Counts:
    """How many of the biggest pots each of these leading rows has: none, one, or two for more."""
    pots = np.column_stack([rows["top_pot"], rows["next_pot"]]).ravel()
    best = np.argsort(-pots, kind="stable")[:POTS_SHOWN]
    return np.bincount(best[pots[best] > 0] // 2, minlength=len(rows))
