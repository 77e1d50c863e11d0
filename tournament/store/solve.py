"""The folder that `tournament solve` writes."""

from pathlib import Path

CONFIG, FACTS, STATE = "config.yaml", "solve.json", "state.npz"


def is_solve(folder: Path) -> bool:
    return (folder / FACTS).is_file() and (folder / CONFIG).is_file()
