"""The table's options, and what holds where one is left out."""

from types import SimpleNamespace


def with_defaults(game, options):
    given = {name: value for name, value in options.items() if value is not None}
    small_bet = given.get("small_bet", 2)
    defaults = {
        "blinds": [small_bet] if game == "short_deck" else [small_bet // 2, small_bet],
        "ante_by": "all",
        "max_raises": 3,
        "heads_up_cap": False,
        "check_raise": True,
        "show_all": False,
        "bring_in": small_bet // 2,
        "bring_in_by": "low",
        "opener_ties": "seat",
        "flush_beats_full_house": False,
        "bonus_card": "up",
        "swap_fee": small_bet,
        "pass_penalty": 1,
        "kickers": False,
        "specials": "duel",
    }
    return SimpleNamespace(**(defaults | given))
