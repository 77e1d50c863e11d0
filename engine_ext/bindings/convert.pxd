# Between the engine's structs and Python's values.
from libc.stdint cimport int64_t, uint32_t, uint64_t

from engine_ext.cards.card cimport Cards
from engine_ext.game.events cimport Log
from engine_ext.game.rules cimport Rules
from engine_ext.game.state cimport Public
from engine_ext.ranking.value cimport Ranking


cdef tuple card_tuple(const Cards* cards)
cdef tuple seat_tuple(uint32_t seats)
cdef tuple chip_tuple(const int64_t* chips, int seats)
# As one seat saw them; for NO_SEAT, with every secret.
cdef tuple event_tuple(const Log* log, int viewer)
cdef object score_table(const Public* public, const Rules* rules)
cdef object rank_of(
    const Ranking* ranking, int half, const Cards* hole, const Cards* board, uint64_t wild
)
