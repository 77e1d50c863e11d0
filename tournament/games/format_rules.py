"""The rules of a ring game or of an event, beyond those of a hand."""

import math

from engine_ext.bindings.spec import EventRules, RingRules, Structure
from tournament.config.schema import RunConfig
from tournament.errors import InputError
from tournament.games.payouts import prizes
from tournament.games.stakes import STACK_IN_BETS
from tournament.games.structure import entrants_of

MIN_BUY_IN_BETS = 20  # Configs of format 3 leave it out.
MAX_ENTRIES = 10**9


def ring_rules(config: RunConfig, structure: Structure) -> RingRules:
    format, stacks, bet = config.format, structure.stacks, structure.first.stakes.small_bet
    least = format.min_buy_in or min(MIN_BUY_IN_BETS * bet, *stacks)
    most = format.max_buy_in or max(STACK_IN_BETS * bet, least, *stacks)
    if format.min_buy_in and least > most:
        raise InputError(f"format.min_buy_in ({least:,}) is above format.max_buy_in ({most:,}).")
    if min(stacks) < least:
        raise InputError(f"stack ({min(stacks):,}) is below format.min_buy_in ({least:,}).")
    if max(stacks) > most:
        raise InputError(f"stack ({max(stacks):,}) is above format.max_buy_in ({most:,}).")
    if format.rake_cap and format.rake is None:
        raise InputError("format.rake_cap needs a share of the pot too, as in format.rake=0.05.")
    sit_out, leave, post = format.sit_out or 0, format.leave or 0, format.post or 0
    come_back, is_free = 1 / (format.away or 1), config.free_first_hands
    return RingRules(least, most, format.rebuys, is_free, sit_out, leave, come_back, post)


def event_rules(config: RunConfig, structure: Structure, bots: int) -> EventRules:
    entrants, events = entrants_of(config), config.format.events or 0
    most_hands = math.ceil(entrants / len(structure.stacks)) * sum(structure.level_hands)
    hand_numbers = 10 ** len(str(most_hands))
    if events * entrants > MAX_ENTRIES:
        raise InputError(f"a run takes {MAX_ENTRIES:,} entries in all. Lower format.events.")
    if events * hand_numbers >= 2**62 or events * entrants**2 * structure.stacks[0] >= 2**63:
        raise InputError(
            f"{events:,} such events could overflow a 64-bit count. Lower format.events, "
            "format.level_hands or stack."
        )
    paid = prizes(config.format.payouts, entrants)
    return EventRules(entrants, min(bots, entrants), paid, hand_numbers)
