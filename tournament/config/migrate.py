"""Saved configs of earlier formats, read as today's. Such a file may be far from its run."""

from typing import Any

from tournament.config.schema import CONFIG_VERSION
from tournament.errors import InputError


def upgraded(values: dict[str, Any]) -> dict[str, Any]:
    """A config file's keys, with those that its format left out. Raises InputError."""
    version = values.get("config_version")
    if isinstance(version, int) and version > CONFIG_VERSION:
        raise InputError(
            f"config_version is {version}, and this release reads up to {CONFIG_VERSION}. "
            "Upgrade poker-tournament."
        )
    is_format_3 = "defaulted" in values and version is None
    if not is_format_3:
        return values
    return {"settings_as_typed": False, "free_first_hands": True} | values
