"""The estimators that `luck=NAME` can choose."""

from importlib import import_module

from engine_ext.estimators.estimator import EstimatorHandle

# The module that defines each one's ESTIMATOR, by its name.
ESTIMATORS = {
    "cards": "engine_ext.estimators.luck",
}
DEFAULT_ESTIMATOR = "cards"  # What `luck=true` means.


def estimator_named(name: str) -> EstimatorHandle:
    handle: EstimatorHandle = import_module(ESTIMATORS[name]).ESTIMATOR
    return handle


def luck_column(name: str | None) -> str:
    """The ledger's column for this estimator. A run with none has zeros in the default one's."""
    return estimator_named(name or DEFAULT_ESTIMATOR).column
