"""The end of a hand: who shows, and who gets which chips."""

from collections.abc import Callable
from typing import NamedTuple


class Half(NamedTuple):
    """One way to win a pot. A split game has two, high first."""

    value: Callable  # Seat -> its hand's value, or None if it does not qualify.
    odd_chip_order: Callable = list  # Reorders winners, who come from the button's left.


def finish(table, *halves):
    if not table.contested():
        return table.result()
    values = [{seat: half.value(seat) for seat in table.live()} for half in halves]
    pots = table.pots()

    # Returning an uncalled bet cannot change this: all the bettor's opponents are all in.
    everyone_shows = table.options.show_all or len(table.with_chips()) <= 1
    shown, mucked = [], []
    for seat in table.live(table.first_to_show):
        if everyone_shows or table.stacks[seat] == 0 or _could_win(seat, shown, pots, values):
            shown.append(seat)
        else:
            mucked.append(seat)

    for chips, eligible in pots:
        claimants = [seat for seat in eligible if seat in shown]
        winners = [
            half.odd_chip_order(_best(claimants, value))
            for half, value in zip(halves, values, strict=True)
        ]
        winners = [seats for seats in winners if seats]
        for seats, share in zip(winners, _split(chips, len(winners)), strict=True):
            for seat, amount in zip(seats, _split(share, len(seats)), strict=True):
                table.won[seat] += amount
    return table.result(shown, mucked)


def _could_win(seat, shown, pots, values):
    return any(
        seat in _best([other for other in eligible if other == seat or other in shown], value)
        for _, eligible in pots
        for value in values
    )


def _best(seats, value):
    qualified = [seat for seat in seats if value[seat] is not None]
    return [seat for seat in qualified if all(value[seat] >= value[other] for other in qualified)]


def _split(chips, ways):
    """Equal shares, the odd chips going one each to the first."""
    share, odd = divmod(chips, ways)
    return [share + 1] * odd + [share] * (ways - odd)
