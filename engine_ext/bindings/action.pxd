from engine_ext.game.state cimport Move


cdef class Action:
    cdef Move move
    # A choice is kept in the bot's own terms: one group of cards, three rows, or a role's name.
    cdef readonly str kind
    cdef tuple groups
    cdef readonly str role
    cdef readonly str note      # None if it has none. It can always be encoded as UTF-8.
