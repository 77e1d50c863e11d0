# The phases and decisions that flop games lack. They are ordinary calls, to keep the stepper small.
from engine_ext.game.dealer cimport Dealer
from engine_ext.game.rules cimport Phase
from engine_ext.game.state cimport Move


cdef void prepare_other_phases(Dealer* dealer) noexcept nogil
# Start a phase or go on with it. True if it stopped at a decision, or ended the hand.
cdef bint resume_phase(Dealer* dealer, const Phase* phase) noexcept nogil
cdef bint is_legal_choice(const Dealer* dealer, Move move) noexcept nogil
cdef void apply_choice(Dealer* dealer, Move move) noexcept nogil
