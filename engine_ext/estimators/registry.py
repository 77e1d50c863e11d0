"""The estimators that `luck=NAME` can choose."""

from importlib import import_module

from engine_ext.estimators.estimator import EstimatorHandle

# The module that defines each one's ESTIMATOR, by its name.
ESTIMATORS = {
    "cards": "engine_ext.estimators.luck",
}
DEFAULT_ESTIMATOR = "cards"  # What `luck=true` means.
# Its rows are played as the default one's are, and then scored by engine_ext/fitted.
FITTED = "fitted"


def estimator_named(name: str) -> EstimatorHandle:
    played_as = DEFAULT_ESTIMATOR if name == FITTED else name
    handle: EstimatorHandle = import_module(ESTIMATORS[played_as]).ESTIMATOR
    return handle


def luck_column(name: str | None) -> str:
    """The ledger's column for this estimator. A run with none has zeros in the default one's."""
    return FITTED if name == FITTED else estimator_named(name or DEFAULT_ESTIMATOR).column
