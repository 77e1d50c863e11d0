from libc.stdint cimport uint8_t, uint16_t

from engine_ext.fitted.features cimport FEATURES


cdef struct Sample:             # One bet of a bot.
    uint8_t feature[FEATURES]
    uint16_t weight             # Larger in a larger pot.
    uint8_t option
    uint8_t whole               # How much of a decision it is, in sixteenths.


# A list of trees, each as the bytes of its nodes and those of its leaves. The root comes first.
cdef list grow_trees(const Sample* samples, int count, int trees)
