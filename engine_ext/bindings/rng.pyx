"""A Python bot's generator. Starting it afresh for a hand costs one store."""
cimport cython

from engine_ext.cards.rng cimport below, next_word

import random
from operator import index


class Standard(random.Random):
    """The standard library's rarer methods, drawing from an Rng."""

    def random(self):
        return self.source.random()

    def getrandbits(self, bits):
        return self.source.getrandbits(bits)


cdef object standard(Rng rng):
    if rng.standard is None:
        rng.standard = Standard(0)
        rng.standard.source = rng
    return rng.standard


cdef object number_below(Rng rng, object bound):
    if bound <= 0xFFFFFFFF:
        return below(&rng.stream, bound)
    return standard(rng).randrange(bound)


@cython.final
@cython.freelist(16)
cdef class Rng:
    """The everyday methods of `random.Random`, on a stream that depends on the deal and seat."""

    def __init__(self, uint64_t seed=0):
        self.key = self.stream.state = seed

    def __reduce__(self):
        return Rng, (self.stream.state,)

    @property
    def _position(self):
        """How far along its stream it is, for a bot that goes on in the middle of a hand."""
        return self.stream.state

    @_position.setter
    def _position(self, uint64_t position):
        self.stream.state = position

    def random(self):
        return (next_word(&self.stream) >> 11) / 9007199254740992.0

    def getrandbits(self, int k):
        if k < 0:
            raise ValueError("the number of bits cannot be negative")
        bits = <object>0
        for _ in range((k + 63) // 64):
            bits = bits << 64 | next_word(&self.stream)
        return bits >> (-k & 63)

    def randrange(self, start, stop=None, step=1):
        if stop is None:
            start, stop = 0, start
        start, stop, step = index(start), index(stop), index(step)
        count = -((start - stop) // step)
        if count <= 0:
            raise ValueError(f"randrange({start}, {stop}, {step}) is empty")
        return start + step * number_below(self, count)

    def randint(self, a, b):
        return self.randrange(a, b + 1)

    def choice(self, seq):
        cdef Py_ssize_t count = len(seq)
        if not count:
            raise IndexError("cannot choose from an empty sequence")
        if count > 0xFFFFFFFFLL:
            return seq[number_below(self, count)]
        return seq[<Py_ssize_t>below(&self.stream, count)]

    def uniform(self, a, b):
        return a + (b - a) * self.random()

    def shuffle(self, x):
        standard(self).shuffle(x)

    def sample(self, population, k, *, counts=None):
        return standard(self).sample(population, k, counts=counts)

    def choices(self, population, weights=None, *, cum_weights=None, k=1):
        return standard(self).choices(population, weights, cum_weights=cum_weights, k=k)

    def normalvariate(self, mu=0.0, sigma=1.0):
        return standard(self).normalvariate(mu, sigma)

    def gauss(self, mu=0.0, sigma=1.0):
        # The library's own gauss would carry a spare number over from one hand to the next.
        return self.normalvariate(mu, sigma)

    def expovariate(self, lambd=1.0):
        return standard(self).expovariate(lambd)

    def betavariate(self, alpha, beta):
        return standard(self).betavariate(alpha, beta)

    def triangular(self, low=0.0, high=1.0, mode=None):
        return standard(self).triangular(low, high, mode)
