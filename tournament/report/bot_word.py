"""How a folder that has become a bot is typed in a list of bots."""

import re
from pathlib import Path

from tournament.config.shipped import shipped


def bot_word(folder: Path) -> str:
    """A bare `solver` would be the built-in bot, and a comma would end the word."""
    word = f"./{folder}" if str(folder) in shipped("bots") else str(folder)
    return f'"{word}"' if re.search(r"[,\[\]{}']", word) else word
