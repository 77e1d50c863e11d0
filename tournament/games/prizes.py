"""What chips are worth in prizes."""

from collections.abc import Sequence

import numpy as np

from engine_ext.bindings.icm import MAX_EXACT, amounts, icm_values
from tournament.errors import InputError


def icm(stacks: Sequence[float], payouts: Sequence[float]) -> tuple[float, ...]:
    """The prize that each stack can expect under the Independent Chip Model.

    `payouts` are the prizes, from first place. Raises InputError.
    """
    try:
        chips, prizes = amounts("stacks", stacks), amounts("payouts", payouts)
    except ValueError as error:
        raise InputError(f"{error}.") from None
    if not 0 < len(chips) <= MAX_EXACT:
        raise InputError(f"icm takes 1 to {MAX_EXACT} stacks, not {len(chips):,}.")
    return icm_values(chips, np.zeros(0), prizes)
