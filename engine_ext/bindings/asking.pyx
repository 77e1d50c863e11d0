"""Puts questions to bots away from a run's table."""
from libc.stdint cimport int64_t
from libc.string cimport memset

from engine_ext.bindings.action cimport Action
from engine_ext.bindings.hand cimport Hand
from engine_ext.bindings.moves cimport action_of
from engine_ext.bindings.observation cimport HandResult, Observation, point_at
from engine_ext.bindings.policy cimport decision_key
from engine_ext.bots.choices cimport choose_at_random
from engine_ext.bots.native cimport Memory, Policy, Strategy
from engine_ext.bots.native_bot cimport NativeBot
from engine_ext.bots.tables cimport tables_for
from engine_ext.cards.card cimport MAX_SEATS
from engine_ext.game.betting cimport as_meant
from engine_ext.game.events cimport MOVED_FATAL, MOVED_WILD, POSTED_ANTE, Entry
from engine_ext.game.state cimport Move, Public, is_betting
from engine_ext.game.view cimport View, is_to_act


cdef int fill_memory(Memory* memory, const Strategy* strategy, Observation obs) except -1:
    if not is_to_act(&obs.view):
        raise ValueError(f"seat {obs.view.seat} is not to act")
    if strategy.needs_tables and obs.game.tables == NULL:
        obs.game.tables = tables_for(&obs.game.rules)
    memset(memory, 0, sizeof(Memory))
    memory.stream.state = decision_key(&obs.view)
    memory.tables, memory.log = obs.game.tables, obs.log
    return 0


cdef Action action_for(Move move, const View* view):
    return action_of(as_meant(view.public, move), view)


def native_action(NativeBot bot not None, Observation obs not None):
    """The bot's answer to any decision. The same view gets the same one."""
    cdef const Strategy* strategy = &bot.strategy
    cdef Memory memory
    fill_memory(&memory, strategy, obs)
    if is_betting(obs.view.public):
        return action_for(strategy.decide(strategy, &obs.view, &memory), &obs.view)
    return action_of(strategy.choose(strategy, &obs.view, &memory), &obs.view)


def native_policy(NativeBot bot not None, Observation obs not None):
    """The probability of each answer. Raises ValueError if the bot does not state them."""
    cdef const Strategy* strategy = &bot.strategy
    cdef Memory memory
    cdef Policy stated
    cdef double total = 0
    cdef int index
    if strategy.policy == NULL:
        raise ValueError("this bot does not state its policy")
    fill_memory(&memory, strategy, obs)
    # A bot whose two functions are one draws its other choices from its policy too.
    if not is_betting(obs.view.public) and strategy.choose != strategy.decide:
        if strategy.choose == choose_at_random:
            actions = obs.actions()
            return dict.fromkeys(actions, 1.0 / len(actions))
        return {native_action(bot, obs): 1.0}
    stated.count = 0
    strategy.policy(strategy, &obs.view, &memory, &stated)
    for index in range(stated.count):
        total += stated.weight[index]
    policy = {}
    for index in range(stated.count):
        if stated.weight[index]:
            action = action_for(stated.move[index], &obs.view)
            policy[action] = policy.get(action, 0.0) + stated.weight[index] / total
    return policy


def table_of(Observation obs not None):
    """The game, the stacks as the hand began, and whether they carry over to the next."""
    cdef const Public* public = obs.view.public
    cdef const Entry* entry
    cdef int64_t stack[MAX_SEATS]
    cdef size_t index
    cdef int seat
    for seat in range(public.seats):
        stack[seat] = public.stack[seat] + public.paid[seat]
    for index in range(obs.log.count if public.dead else 0):
        entry = &obs.log.entry[index]
        if entry.kind in (MOVED_WILD, MOVED_FATAL) or (
            entry.kind == POSTED_ANTE and obs.view.rules.big_blind_ante
        ):
            stack[entry.seat] += entry.amount
    return obs.game, tuple([stack[seat] for seat in range(public.seats)]), obs.company is not None


def result_of(Hand hand not None, int seat):
    """What `hand_ended` would be told of a hand that is over."""
    cdef Observation obs = hand.view(seat)
    cdef HandResult result = HandResult.__new__(HandResult)
    point_at(result, obs.game, &obs.view, obs.log)
    result.match_hands, result.time_left = obs.match_hands, obs.time_left
    result.started_with = hand.setup.stack
    result.keep()
    return result
