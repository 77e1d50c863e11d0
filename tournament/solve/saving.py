"""Making a folder a bot."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tournament.bots.spec import BotContext
from tournament.bots.strategy_files import FILE_NAME, Arrays, write_strategy
from tournament.store.files import whole_file


def save_strategy(
    folder: Path,
    method: str,
    context: BotContext,
    arrays: Arrays,
    facts: Mapping[str, Any],
    packs_tightly: bool = False,
) -> None:
    """Write the strategy file, by which `bots=[folder]` then enters the bot."""
    with whole_file(folder / FILE_NAME) as file:
        write_strategy(file, method, context, arrays, facts, packs_tightly)
