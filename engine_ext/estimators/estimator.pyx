"""What all estimators share."""
cimport cython

from engine_ext.game.stepper cimport apply_move

PER_BET = LUCK_PER_BET


@cython.auto_pickle(False)
cdef class EstimatorHandle:
    """An estimator as a Python object, which the registry can hand to a runner."""

    @property
    def column(self):
        return self.estimator.column.decode("ascii")

    @property
    def revision(self):
        return self.estimator.revision


cdef EstimatorHandle handle_of(Estimator estimator):
    cdef EstimatorHandle handle = EstimatorHandle()
    handle.estimator = estimator
    return handle


cdef void apply_watched_move(
    const Estimator* estimator, Estimate* estimate, Dealer* dealer, Move move
) noexcept nogil:
    estimator.before_move(estimate, dealer, move)
    apply_move(dealer, move)
    estimator.after_move(estimate, dealer, move)
