# Every way that the cards can come between one decision and the next, with its chance.
# The stepper does not pause for a deal, so the step is played again for each way, from a script.
from libc.stdint cimport uint64_t

from engine_ext.cards.deck cimport Deck
from engine_ext.game.dealer cimport Dealer, Script
from engine_ext.game.state cimport Hand, Move, Setup

cdef enum:
    MAX_DRAWS = 64              # Of one step: no more than the deck, and a roll.
    DIE_FACES = 6


cdef struct Draw:               # One card, or one roll of a die, that chance decides.
    int place, slot             # In the script.
    int card
    uint64_t stock              # The cards that it can be.
    double chance               # Of this draw and all before it.


cdef struct Outcomes:
    Hand hand                   # These three are as they were before the step.
    Deck deck
    size_t entries
    const Setup* setup          # If the step begins the hand; else NULL, and it makes `move`.
    Move move
    bint in_order               # Whether cards that come together count again in another order.
    bint has_begun
    int count
    Draw draw[MAX_DRAWS]


# Keep a script's unused cards, with room for chance's after them. The dealer must have such a one.
cdef void open_script(Script* opened, const Script* script) noexcept nogil
cdef void start_outcomes(
    Outcomes* outcomes, const Dealer* dealer, const Setup* setup, Move move, bint in_order
) noexcept nogil
# Play the step with the draws so far. If that left more to chance, add the first such draw, with
# its card yet to be set, and return True.
cdef int play_draws(Outcomes* outcomes, Dealer* dealer) except -1 nogil
# Leave the dealer at the end of the next outcome, or return False if there is none.
cdef int next_outcome(Outcomes* outcomes, Dealer* dealer) except -1 nogil
cdef bint can_come(const Draw* draw, int card) noexcept nogil


cdef inline double chance_of(const Outcomes* outcomes) noexcept nogil:
    return outcomes.draw[outcomes.count - 1].chance if outcomes.count else 1.0
