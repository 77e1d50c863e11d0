"""The built-in bots by name."""
from engine_ext.bots.choices cimport choose_at_random, choose_by_default, choose_well
from engine_ext.bots.native cimport ONE
from engine_ext.bots.simple cimport at_random, caller, folder, raiser
from engine_ext.bots.strength cimport by_sampling, by_tables

# Raise a bot's number whenever it would play any hand differently.
REVISIONS = {
    "folder": 1, "caller": 1, "raiser": 1, "random": 1, "tight": 1, "loose": 1, "equity": 1
}


cdef int make_strategy(Strategy* strategy, str name, dict settings, bint stacks_carry) except -1:
    strategy.choose = choose_by_default
    if name == "folder":
        strategy.decide = folder
    elif name == "caller":
        strategy.decide = caller
    elif name == "raiser":
        strategy.decide = raiser
    elif name == "random":
        strategy.decide = at_random
        strategy.choose = choose_at_random
    elif name == "tight" or name == "loose":
        strategy.decide = by_tables
        strategy.choose = choose_well
        strategy.needs_tables = True
    elif name == "equity":
        strategy.decide = by_sampling
        strategy.choose = choose_well
        strategy.needs_tables = stacks_carry
        strategy.style.samples = settings["samples"]
    else:
        raise ValueError(f"no built-in bot is named {name!r}")
    strategy.style.minds_short_stacks = stacks_carry
    strategy.style.play = round(settings.get("play", 0) * ONE)
    strategy.style.aggression = round(settings.get("aggression", 0) * ONE)
    strategy.style.value = round(settings.get("value", 0) * ONE)
    strategy.style.caution = round(settings.get("caution", 0) * ONE)
    strategy.style.bluff = round(settings.get("bluff", 0) * ONE)
    strategy.style.bet_size = round(settings.get("bet_size", 0) * ONE)
    return 0
