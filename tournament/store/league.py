"""league.json: what a league remembers from one update to the next, besides its results."""

import shlex
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tournament.errors import InputError
from tournament.store.files import read_sealed, write_sealed
from tournament.store.migrate import FORMAT_VERSION, check_version

STATE = "league.json"
HISTORY = "history.parquet"


@dataclass
class LeagueState:
    """The keys that a league was given, and what it knows of its bots, by their fingerprints."""

    format_version: int = FORMAT_VERSION
    layers: list[Any] = field(default_factory=list)  # The keys as they were typed, oldest first.
    deletions: list[str] = field(default_factory=list)  # Each `~bots.NAME` that still holds.
    entries: Any = None  # What `bots` came to.
    home: str | None = None  # Where the league was at its last update.
    file: str | None = None  # The last config file that was given.
    config_folders: list[str] = field(default_factory=list)  # Of all that were given or included.
    config_sum: str | None = None  # Of the config.yaml that it wrote last.
    seed: int | None = None
    seasons: list[int] = field(default_factory=list)  # The seed of each.
    rules: dict[str, str] = field(default_factory=dict)  # All that results depend on but the bots.
    bots: dict[str, str] = field(default_factory=dict)  # The fingerprint of each, by name.
    seen: list[str] = field(default_factory=list)  # Every bot that was ever entered.
    # The files that a bot was first seen to read in play, and the version of each then.
    read_in_play: dict[str, dict[str, str | None]] = field(default_factory=dict)
    isolated: dict[str, str] = field(default_factory=dict)  # Why, for each that an audit found.
    use_globals: list[str] = field(default_factory=list)  # The generators of `random` or NumPy.
    fitted: list[str] = field(default_factory=list)  # By name. Their matchups have stand-ins.
    # For each seed whose hands were handed out, the bots that had been entered before that.
    handed_out: dict[str, list[str]] = field(default_factory=dict)

    @property
    def lineup_order(self) -> list[str]:
        """The bots as they stand in line-ups, which no name may decide."""
        return sorted(self.bots, key=self.bots.__getitem__)

    def write(self, folder: Path) -> None:
        write_sealed(folder / STATE, vars(self))


def is_league(folder: Path) -> bool:
    return (folder / STATE).is_file()


def league_command(folder: Path) -> str:
    return f"tournament league {shlex.quote(str(folder))}"


def read_league(folder: Path) -> LeagueState:
    """Raises InputError if the file is damaged."""
    content = read_sealed(folder / STATE)
    if content is None:
        raise InputError(
            f"{folder / STATE} is damaged, or has been edited. Put back a copy of it. Or make a "
            "new league with the same keys and seed, stop it, and move results/ into it."
        )
    check_version(folder, content["format_version"])
    return LeagueState(**content)
