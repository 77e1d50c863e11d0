# Answers to the decisions that are not bets.
from engine_ext.bots.native cimport Memory, Strategy
from engine_ext.game.state cimport Move
from engine_ext.game.view cimport View


# The sound default for any decision. It never spends a chip that it need not.
cdef Move default_move(const View* view) noexcept nogil
cdef Move choose_by_default(const Strategy* _, const View* view, Memory* _memory) noexcept nogil
cdef Move choose_well(const Strategy* _, const View* view, Memory* _memory) noexcept nogil
cdef Move choose_at_random(const Strategy* _, const View* view, Memory* memory) noexcept nogil
