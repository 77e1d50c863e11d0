# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""Passes over a whole game tree: values, best responses and discounted CFR.

A policy is an array with the chance of each slot, for both positions.
"""
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport sqrt
from libc.stdint cimport int64_t
from libc.string cimport memset

from engine_ext.game.state cimport CALL
from engine_ext.solve.game_tree cimport GameTree

import numpy as np


cdef int check_size(GameTree tree, const double[::1] array) except -1:
    if array.shape[0] != tree.slots:
        raise ValueError(f"the tree has {tree.slots} slots, not {array.shape[0]}")
    return 0


cdef void find_reach(GameTree tree, const double* policy, double* reach) noexcept:
    """The chance that each slot's player makes all its own moves up to that one."""
    cdef int view, slot
    reach[0] = 1
    for view in range(tree.views):
        for slot in range(tree.start[view], tree.start[view + 1]):
            reach[slot] = reach[tree.parent[view]] * policy[slot]


cdef void sum_endings(GameTree tree, int position, const double* reach, double* value) noexcept:
    """What a position wins in the hands where each slot is its last move, if it plays to there."""
    cdef int ending
    memset(value, 0, tree.slots * sizeof(double))
    for ending in range(tree.endings):
        value[tree.last_slot[ending, position]] += (
            tree.payout[ending, position] * reach[tree.last_slot[ending, 1 - position]]
        )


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


def policy_from(GameTree tree not None, const double[::1] weights not None):
    """The policy that plays each view's moves in proportion to their weights."""
    cdef double[::1] policy = np.zeros(tree.slots)
    cdef int view
    check_size(tree, weights)
    for view in range(tree.views):
        share_out(tree, view, &weights[0], &policy[0])
    return np.asarray(policy)


def reach_of(GameTree tree not None, const double[::1] policy not None):
    cdef double[::1] reach = np.empty(tree.slots)
    check_size(tree, policy)
    find_reach(tree, &policy[0], &reach[0])
    return np.asarray(reach)


def values_of(GameTree tree not None, const double[::1] policy not None):
    """What each position wins in a hand, if both play the policy."""
    cdef double[::1] reach = reach_of(tree, policy), value = np.empty(tree.slots)
    values = []
    for position in range(2):
        sum_endings(tree, position, &reach[0], &value[0])
        values.append(float(np.multiply(reach, value).sum()))
    return tuple(values)


def best_response(GameTree tree not None, const double[::1] policy not None):
    """The most that each position can win in a hand from the policy, and a policy that does."""
    cdef double[::1] reach = reach_of(tree, policy), value = np.empty(tree.slots)
    cdef double[::1] response = np.zeros(tree.slots)
    cdef int position, view, slot, best
    values = []
    for position in range(2):
        sum_endings(tree, position, &reach[0], &value[0])
        for view in range(tree.views - 1, -1, -1):
            if tree.position[view] != position:
                continue
            best = tree.start[view]
            for slot in range(best + 1, tree.start[view + 1]):
                if value[slot] > value[best]:
                    best = slot
                elif value[slot] == value[best] and tree.kind[slot] == CALL:
                    best = slot  # Where the policy never goes, all are worth 0. A call is safest.
            response[best] = 1
            value[tree.parent[view]] += value[best]
        values.append(value[0])
    return tuple(values), np.asarray(response)


def run_cfr(
    GameTree tree not None,
    double[::1] regrets not None,
    double[::1] played not None,
    int64_t done,
    int64_t count,
):
    """Do `count` more iterations of discounted CFR (Brown and Sandholm, 2019), in place.

    The positions take turns. `played` has the weights of the average policy.
    """
    cdef double[::1] policy = policy_from(tree, regrets)
    cdef double[::1] reach = np.empty(tree.slots), value = np.empty(tree.slots)
    cdef double time, gain_kept, worth, regret
    cdef int position, view, slot
    cdef int64_t iteration
    check_size(tree, played)
    for iteration in range(done + 1, done + count + 1):
        PyErr_CheckSignals()
        time = iteration
        gain_kept = time * sqrt(time) / (time * sqrt(time) + 1)
        for position in range(2):
            find_reach(tree, &policy[0], &reach[0])
            sum_endings(tree, position, &reach[0], &value[0])
            for view in range(tree.views - 1, -1, -1):
                if tree.position[view] != position:
                    continue
                worth = value_at(tree, view, &policy[0], &value[0])
                value[tree.parent[view]] += worth
                for slot in range(tree.start[view], tree.start[view + 1]):
                    regret = regrets[slot] + value[slot] - worth
                    regrets[slot] = regret * (gain_kept if regret > 0 else 0.5)
                    played[slot] += time * time * reach[slot]
                share_out(tree, view, &regrets[0], &policy[0])
