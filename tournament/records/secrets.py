"""Keeping the keys and passwords in the environment out of what a run saves."""

import os
import re
from functools import lru_cache

_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$", re.IGNORECASE)
_SHORTEST = 8  # A shorter value would match ordinary text.


@lru_cache(maxsize=1)
def _names(_variables: int) -> list[str]:
    """Searched again whenever a variable is added, as by a bot that reads a .env file."""
    return list(filter(_NAME.search, os.environ))


def without_secrets(content: bytes) -> bytes:
    """The content with the value of each variable such as `OPENAI_API_KEY` put as its name."""
    for name in _names(len(os.environ)):
        if len(value := os.environ.get(name, "").strip()) >= _SHORTEST:
            content = content.replace(os.fsencode(value), os.fsencode(f"${name}"))
    return content
