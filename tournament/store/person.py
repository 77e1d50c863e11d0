"""The folder of a session of `tournament play`."""

from contextlib import suppress
from pathlib import Path

from tournament.bots.kinds.person import PersonSpec
from tournament.config.yaml_file import read_yaml
from tournament.errors import InputError


def has_person(run: Path) -> bool:
    """If so, every hand is recorded, most in a file of their own, and none can be played again."""
    entries = None
    with suppress(InputError):  # Recorded hands can be read without a config.
        entries = read_yaml(run / "config.yaml").get("bots")
    return isinstance(entries, dict) and {PersonSpec.key: True} in entries.values()
