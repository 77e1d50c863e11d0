# What a learner has found its moves and its situations to be worth, in pots. A cell with few
# visits leans on the rougher cell that it is part of.
from libc.math cimport sqrt

from engine_ext.game.state cimport CALL
from engine_ext.solve.learned.cells cimport Cell, Cells, claim, place_of
from engine_ext.solve.learned.situation cimport LEVELS, Keys
from engine_ext.solve.learned.slots cimport SLOTS

cdef enum:                      # Numbers of visits.
    TRUSTED_GAINS = 100         # A cell then counts for as much as the rougher one.
    TRUSTED_VALUE = 20
    FEWEST_FOR_GAINS = 30       # Before it has finer cells.
    FEWEST_FOR_VALUE = 10


cdef inline double visit(Cell* cell) noexcept:
    """Gives the new result's weight in the mean. Later ones come of better play, so count more."""
    cell.visits += 1
    return 1.5 / (cell.visits + 0.5)


cdef inline int best_slot(Cells cells, const Keys* keys) noexcept:
    cdef const Cell* cell
    cdef int level
    for level in reversed(range(LEVELS)):
        if (cell := place_of(cells, keys.at[level])).is_needed:
            return cell.best
    return CALL


cdef inline void record_gains(
    Cells cells, const Keys* keys, const double* gains, const double* risks
) noexcept:
    """Add what each slot gained over a call. `risks` are the chips that each adds to a call."""
    cdef double expected[SLOTS]
    cdef double weight, trust, doubt, value, most
    cdef int level, slot, rougher = CALL
    cdef Cell* cell
    for slot in range(SLOTS):
        expected[slot] = 0
    for level in range(LEVELS):
        if (cell := claim(cells, keys.at[level])) == NULL:
            return
        weight = visit(cell)
        trust = cell.visits / <double>(cell.visits + TRUSTED_GAINS) if level else 1
        # A large bet's results vary most, so it would often look best by luck alone.
        doubt = 0.5 / sqrt(cell.visits + TRUSTED_GAINS)
        cell.best, most = CALL, 0
        for slot in range(SLOTS):
            cell.of[slot] += (gains[slot] - cell.of[slot]) * weight
            expected[slot] += (cell.of[slot] - expected[slot]) * trust
            if (value := expected[slot] - doubt * risks[slot]) > most:
                cell.best, most = slot, value
        cell.is_needed = cell.best != rougher or cell.visits > TRUSTED_GAINS
        rougher = cell.best
        if cell.visits < FEWEST_FOR_GAINS:
            return


cdef inline void record_value(Cells cells, const Keys* keys, double value) noexcept:
    """The roughest level is left out, since it does not know the round."""
    cdef Cell* cell
    cdef int level
    for level in range(1, LEVELS):
        if (cell := claim(cells, keys.at[level])) == NULL:
            return
        cell.of[0] += (value - cell.of[0]) * visit(cell)
        if cell.visits < FEWEST_FOR_VALUE:
            return


cdef inline bint find_value(Cells cells, const Keys* keys, double* value) noexcept:
    """False if too little is known."""
    cdef const Cell* cell = place_of(cells, keys.at[1])
    cdef int level
    if cell.visits < FEWEST_FOR_VALUE:
        return False
    value[0] = cell.of[0]
    for level in range(2, LEVELS):
        if not (cell := place_of(cells, keys.at[level])).visits:
            break
        value[0] += (cell.of[0] - value[0]) * cell.visits / (cell.visits + TRUSTED_VALUE)
    return True
