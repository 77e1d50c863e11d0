"""Amounts of money, as records write them."""

from decimal import Decimal

from engine_ext.bindings.spec import MAX_CHIPS
from tournament.errors import InputError

MAX_DECIMALS = 6
# What sums of floats may be off by: a little for any amount, and more for a large one.
_FLOAT_ERROR = Decimal("1e-9")
_RELATIVE_FLOAT_ERROR = Decimal("1e-15")


def without_float_error(amount: Decimal) -> Decimal:
    """100.30 for 100.30000000000001, as a program that adds up floats writes it."""
    if not amount.is_finite() or amount.copy_abs() > MAX_CHIPS or amount == round(amount, 2):
        return amount
    error = max(_FLOAT_ERROR, abs(amount) * _RELATIVE_FLOAT_ERROR)
    for decimals in range(2, MAX_DECIMALS + 1):
        if abs(amount - round(amount, decimals)) < error:
            return round(amount, decimals)
    return amount


def decimals_needed(amounts: list[Decimal]) -> int:
    """Whole chips, unless an amount has a decimal point; then cents, or finer if need be."""
    finite = [amount for amount in amounts if amount.is_finite()]
    if all(int(amount.as_tuple().exponent) >= 0 for amount in finite):
        return 0
    inexact = [amount for amount in finite if amount <= MAX_CHIPS]
    for decimals in range(2, MAX_DECIMALS + 1):
        inexact = [amount for amount in inexact if amount != round(amount, decimals)]
        if not inexact:
            return decimals
    raise InputError(f"{inexact[0]!s:.40} has more than {MAX_DECIMALS} decimal places. Round it")
