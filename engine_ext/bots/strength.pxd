# Bots that bet by hand strength and pot odds. They differ in how they judge strength.
from engine_ext.bots.native cimport Memory, Strategy
from engine_ext.game.state cimport Move
from engine_ext.game.view cimport View


cdef Move by_tables(const Strategy* strategy, const View* view, Memory* memory) noexcept nogil
cdef Move by_sampling(const Strategy* strategy, const View* view, Memory* memory) noexcept nogil
