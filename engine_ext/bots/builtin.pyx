"""The built-in bots by name."""
from engine_ext.bots.choices cimport choose_at_random, choose_by_default, choose_well
from engine_ext.bots.native cimport ONE, Memory, Policy, add_option
from engine_ext.bots.simple cimport at_random, caller, folder, raiser, random_policy
from engine_ext.bots.strength cimport by_sampling, by_tables
from engine_ext.game.view cimport View

# Raise a bot's number whenever it would play any hand differently.
REVISIONS = {
    "folder": 1, "caller": 1, "raiser": 1, "random": 1, "tight": 1, "loose": 1, "equity": 1,
    "solver": 1,
}


cdef void sure_policy(
    const Strategy* strategy, const View* view, Memory* memory, Policy* policy
) noexcept nogil:
    """That of a bot which leaves nothing to chance."""
    add_option(policy, strategy.decide(strategy, view, memory), 1)


cdef int make_strategy(Strategy* strategy, str name, dict settings, bint stacks_carry) except -1:
    strategy.choose = choose_by_default
    if name == "folder":
        strategy.decide, strategy.policy = folder, sure_policy
    elif name == "caller":
        strategy.decide, strategy.policy = caller, sure_policy
    elif name == "raiser":
        strategy.decide, strategy.policy = raiser, sure_policy
    elif name == "random":
        strategy.decide, strategy.policy = at_random, random_policy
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
