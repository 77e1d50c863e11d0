from libc.stdint cimport int64_t, uint64_t

from engine_ext.bindings.game cimport Game
from engine_ext.bindings.observation cimport Observation
from engine_ext.bindings.rng cimport Rng
from engine_ext.runners.call_slot cimport Call
from engine_ext.runners.decision_timer cimport Timing
from engine_ext.play.table cimport Table


cdef class Host:
    cdef Game game
    cdef int game_number
    cdef Table* table
    cdef Call* call
    cdef object fault_recorder  # Is told of faults. See table_runner.pyi.
    cdef dict excused           # Calls that are not made, each with its kind of incident.
    cdef bint protects          # A late bet gets all-in protection.
    cdef double bank            # Seconds, or 0 for no limit.
    cdef double shown_bank      # What a bot sees of a bank that it has not touched.
    cdef int64_t match_hands    # For `SeatView`.
    cdef int64_t hands_due      # How many of those will have begun when the table's sitting ends.
    cdef int64_t number_step, number_offset
    cdef tuple company          # For `SeatView`.
    cdef Observation observation


cdef inline int64_t hand_number(Host host) noexcept:
    """The number of the hand in play, within its matchup."""
    return host.table.deal * host.number_step + host.number_offset


cdef class PythonSeat:
    cdef Host host
    cdef int entrant, seat
    cdef uint64_t key
    cdef Rng rng
    cdef bint is_banked
    cdef double spent, began    # The seconds used of its bank, and when this call began.
    cdef Timing* timing
    cdef object factory
    cdef object bot, act        # None if it could not be made.
    cdef bint is_direct         # It is a compiled bot, which the table asks by itself.
    cdef object hand_ended      # None if the bot has no use for results.
    cdef object choose_seat, choose_buy_in  # Each is None if the bot lacks it.

    cdef int sit_down(self) except -1
    cdef int join_sitting(self, int seat) except -1
    cdef int decide(self) except -1
    cdef int report_hand(self) except -1
    cdef object consult(self, object method, object lobby)
    cdef int stand_up(self) except -1
