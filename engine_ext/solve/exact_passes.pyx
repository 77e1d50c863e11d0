"""Passes over a whole game tree: values, best responses and discounted CFR.

A policy is an array with the chance of each slot, for both positions.
"""
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport sqrt
from libc.stdint cimport int64_t
from libc.string cimport memset

from engine_ext.game.state cimport CALL
from engine_ext.solve.arrays cimport address_of
from engine_ext.solve.game_tree cimport GameTree

import numpy as np


cdef double* by_slot(GameTree tree, array) except NULL:
    """The caller must hold on to the array."""
    if len(array) != tree.slots:
        raise ValueError(f"the tree has {tree.slots} slots, not {len(array)}")
    return <double*>address_of(array, "float64", (tree.slots,))


cdef void find_reach(GameTree tree, const double* policy, double* reach) noexcept:
    """The chance that each slot's player makes all its own moves up to that one."""
    cdef int view, slot
    reach[0] = 1
    for view in range(tree.views):
        for slot in range(tree.start[view], tree.start[view + 1]):
            reach[slot] = reach[tree.parent[view]] * policy[slot]


cdef void sum_endings(GameTree tree, int position, const double* reach, double* value) noexcept:
    """What a position wins in the hands where each slot is its last move, if it plays to there."""
    cdef int ending, own
    memset(value, 0, tree.slots * sizeof(double))
    for ending in range(tree.endings):
        own = 2 * ending + position
        value[tree.last_slot[own]] += tree.payout[own] * reach[tree.last_slot[own ^ 1]]


cdef inline double value_at(
    GameTree tree, int view, const double* policy, const double* value
) noexcept:
    cdef double total = 0
    cdef int slot
    for slot in range(tree.start[view], tree.start[view + 1]):
        total += policy[slot] * value[slot]
    return total


cdef void share_out(GameTree tree, int view, const double* weight, double* policy) noexcept:
    """In proportion to the weights above 0, or evenly if there are none."""
    cdef int first = tree.start[view], end = tree.start[view + 1], slot
    cdef double total = 0
    for slot in range(first, end):
        total += max(weight[slot], 0)
    for slot in range(first, end):
        policy[slot] = max(weight[slot], 0) / total if total > 0 else 1.0 / (end - first)


def policy_from(GameTree tree not None, weights):
    """The policy that plays each view's moves in proportion to their weights."""
    policy = np.zeros(tree.slots)
    cdef const double* weight = by_slot(tree, weights)
    cdef double* chance = by_slot(tree, policy)
    cdef int view
    for view in range(tree.views):
        share_out(tree, view, weight, chance)
    return policy


def reach_of(GameTree tree not None, policy):
    reach = np.empty(tree.slots)
    find_reach(tree, by_slot(tree, policy), by_slot(tree, reach))
    return reach


def values_of(GameTree tree not None, policy):
    """What each position wins in a hand, if both play the policy."""
    reach, value, values = reach_of(tree, policy), np.empty(tree.slots), []
    for position in range(2):
        sum_endings(tree, position, by_slot(tree, reach), by_slot(tree, value))
        values.append(float(np.multiply(reach, value).sum()))
    return tuple(values)


def best_response(GameTree tree not None, policy):
    """The most that each position can win in a hand from the policy, and a policy that does."""
    reaches, slot_values = reach_of(tree, policy), np.empty(tree.slots)
    response = np.zeros(tree.slots)
    cdef const double* reach = by_slot(tree, reaches)
    cdef double* value = by_slot(tree, slot_values)
    cdef double* chance = by_slot(tree, response)
    cdef int position, view, slot, best
    values = []
    for position in range(2):
        sum_endings(tree, position, reach, value)
        for view in range(tree.views - 1, -1, -1):
            if tree.position[view] != position:
                continue
            best = tree.start[view]
            for slot in range(best + 1, tree.start[view + 1]):
                if value[slot] > value[best]:
                    best = slot
                elif value[slot] == value[best] and tree.kind[slot] == CALL:
                    best = slot  # Where the policy never goes, all are worth 0. A call is safest.
            chance[best] = 1
            value[tree.parent[view]] += value[best]
        values.append(value[0])
    return tuple(values), response


def run_cfr(GameTree tree not None, slot_regrets, slot_weights, int64_t done, int64_t count):
    """Do `count` more iterations of discounted CFR (Brown and Sandholm, 2019), in place.

    The positions take turns. `slot_weights` are those of the average policy.
    """
    arrays = policy_from(tree, slot_regrets), np.empty(tree.slots), np.empty(tree.slots)
    cdef double* policy = by_slot(tree, arrays[0])
    cdef double* reach = by_slot(tree, arrays[1])
    cdef double* value = by_slot(tree, arrays[2])
    cdef double* regrets = by_slot(tree, slot_regrets)
    cdef double* played = by_slot(tree, slot_weights)
    cdef double time, gain_kept, worth, regret
    cdef int position, view, slot
    cdef int64_t iteration
    for iteration in range(done + 1, done + count + 1):
        PyErr_CheckSignals()
        time = iteration
        gain_kept = time * sqrt(time) / (time * sqrt(time) + 1)
        for position in range(2):
            find_reach(tree, policy, reach)
            sum_endings(tree, position, reach, value)
            for view in range(tree.views - 1, -1, -1):
                if tree.position[view] != position:
                    continue
                worth = value_at(tree, view, policy, value)
                value[tree.parent[view]] += worth
                for slot in range(tree.start[view], tree.start[view + 1]):
                    regret = regrets[slot] + value[slot] - worth
                    regrets[slot] = regret * (gain_kept if regret > 0 else 0.5)
                    played[slot] += time * time * reach[slot]
                share_out(tree, view, regrets, policy)
