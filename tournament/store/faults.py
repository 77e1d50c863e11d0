"""The faults of a saved run."""

from pathlib import Path

from tournament.stats.faults import Faults
from tournament.store.ledger import read_incidents, segments
from tournament.store.manifest import Manifest


def read_faults(run: Path, manifest: Manifest) -> Faults:
    return Faults(read_incidents(segments(run).items()))
