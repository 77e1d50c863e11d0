"""The columns that a runner gives for a block. Their names and order are written here alone."""

from engine_ext.estimators import registry

PLAY_STATS = [
    "vpip",
    "pfr",
    "raises",
    "calls",
    "showdowns",
    "showdown_wins",
    "all_ins",
    "showdown_chips",
]
CASHIER = ["buy_ins", "bought_in", "cashed_out", "rake"]
# A row's biggest pot, the first hand that had it, by its number in the matchup, and the second.
POTS = ["top_pot", "top_hand", "next_pot"]
GAME_STATS = ["hands", "chips", "won"]  # For each game of a mix.
PER_SQUARED_BET = 16  # `squares` counts in this many parts of a squared small bet.
# This estimator's rows have `luck` too, and `trial`: the stand-ins' score, whether used or not.
# All three are the same until the row is scored.
FITTED = registry.FITTED


def row_columns(places: int, kind: str, games: int, luck: str) -> dict[str, tuple[int, ...]]:
    """Each column's shape, in order: one 64-bit integer, or one for each place in the line-up.

    `kind` is `reset`, `ring` or `events`, and `luck` names the estimator's column. `at_risk` is
    the most that a seat bet in one hand, called or not, that another could match. `chips_0` and
    `hands_0` are those on the button, `chips_1` those one seat to its left, and so on.
    Over the places of one bot, `squares` adds up to the sum of its squared results in single hands.
    """
    positions = range(0 if kind == "events" else places)
    by_place = ["chips", luck, *(["luck", "trial"] if luck == FITTED else []), *PLAY_STATS]
    by_place += [f"chips_{position}" for position in positions]
    last = []
    if kind != "reset":
        by_place += ["dealt_in", *(f"hands_{position}" for position in positions)]
        last.append("dealt")
    if games > 1:
        by_place += [f"game_{game}_{name}" for game in range(games) for name in GAME_STATS]
    if kind == "ring":
        by_place += CASHIER
    if kind == "events":
        by_place += ["entries", "prizes"]
        last.append("first_event")
    else:
        by_place.append("squares")
    if by_place.count(luck) > 1:
        raise ValueError(f"an estimator's column cannot be named {luck}: a row has one already")
    return {
        **dict.fromkeys(["decisions", "actions", "at_risk", *POTS], ()),
        **dict.fromkeys(by_place, (places,)),
        **dict.fromkeys(last, ()),
    }
