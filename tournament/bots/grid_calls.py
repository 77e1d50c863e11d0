"""Hydra's `choice()`, `range()` and `glob()` as the values of a grid's setting."""

from pathlib import Path
from typing import Any

from tournament.bots.grid_files import files_by_name, is_pattern
from tournament.config.hydra_api import Glob
from tournament.config.overrides import call_values


def values_of_call(
    label: str, call: str, home: Path | None, others: list[Path]
) -> list[Any] | dict[str, str]:
    """`glob()` gives files by their brief names, as a plain pattern does."""
    files: dict[str, str] = {}

    def matching(glob: Glob) -> list[str]:
        is_kept = Glob(["*"], [*glob.exclude, *(f"*/{each}" for each in glob.exclude)]).filter
        for pattern in glob.include:
            found = files_by_name(label, pattern, home, others) if is_pattern(pattern) else None
            for name, path in (found or {Path(pattern).stem: pattern}).items():
                if len(is_kept([name, path])) == 2:
                    files[path if name in files else name] = path
        return list(files)

    values = call_values(label, call, matching)
    # Steps of 0.1 come to 0.30000000000000004, which would stand in a bot's name.
    return files or [float(f"{v:.12g}") if isinstance(v, float) else v for v in values]
