"""sweep.json: the runs of a sweep, each with the values that set it apart."""

import json
from pathlib import Path

from tournament.errors import InputError
from tournament.store.files import write_whole

SWEEP_TABLE = "runs.parquet"
_FILE = "sweep.json"

Swept = dict[str, str]  # One run's value of each key that has several, as it was typed.


def is_sweep(folder: Path) -> bool:
    return (folder / _FILE).is_file()


def write_sweep(folder: Path, runs: list[Swept]) -> None:
    write_whole(folder / _FILE, json.dumps({"runs": runs}, indent=2).encode() + b"\n")


def read_sweep(folder: Path) -> list[Swept]:
    """Run `n` of the list is in the folder named `n`. Raises InputError."""
    path = folder / _FILE
    try:
        runs = json.loads(path.read_bytes())["runs"]
        return [{key: str(run[key]) for key in runs[0]} for run in [runs[0], *runs[1:]]]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise InputError(f"{path} is damaged: it does not list a sweep's runs.") from None
