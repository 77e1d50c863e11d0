# Bots that do not look at their cards.
from libc.stdint cimport int64_t

from engine_ext.bots.native cimport (
    Memory, Policy, Strategy, add_option, legal_total, plain_move, raise_near
)
from engine_ext.cards.rng cimport below
from engine_ext.game.state cimport BETTING, CALL, FOLD, RAISE, Move, Public
from engine_ext.game.view cimport View


cdef inline Move folder(const Strategy* _, const View* _view, Memory* _memory) noexcept nogil:
    return plain_move(FOLD)


cdef inline Move caller(const Strategy* _, const View* _view, Memory* _memory) noexcept nogil:
    return plain_move(CALL)


cdef inline Move raiser(const Strategy* _, const View* view, Memory* _memory) noexcept nogil:
    return raise_near(view.public, 0)


cdef inline Move at_random(const Strategy* _, const View* view, Memory* memory) noexcept nogil:
    """Uniform over the distinct ones of fold, check or call, a pot-size raise and all in."""
    cdef const Public* public = view.public
    cdef int64_t most = max(public.max_raise_to, public.big_raise_to)
    cdef int64_t pot_size = legal_total(public, public.high + public.pot + public.to_call)
    cdef int first = CALL - ((public.to_call != 0) & (public.decision == BETTING))
    cdef int last = CALL + (most != 0) + (pot_size < most)
    cdef int pick = first + below(&memory.stream, last - first + 1)
    return Move(min(pick, <int>RAISE), (most if pick > RAISE else pot_size) * (pick >= RAISE))


cdef inline void random_policy(
    const Strategy* _, const View* view, Memory* _memory, Policy* policy
) noexcept nogil:
    """The chances by which `at_random` plays."""
    cdef const Public* public = view.public
    cdef int64_t most = max(public.max_raise_to, public.big_raise_to)
    cdef int64_t pot_size = legal_total(public, public.high + public.pot + public.to_call)
    add_option(policy, plain_move(FOLD), public.to_call != 0 and public.decision == BETTING)
    add_option(policy, plain_move(CALL), 1)
    add_option(policy, Move(RAISE, pot_size), most != 0)
    add_option(policy, Move(RAISE, most), pot_size < most)
