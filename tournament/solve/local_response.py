"""Making a folder the local best response to a bot."""

from collections.abc import Sequence
from pathlib import Path

from tournament.bots.files.sources import lay_out
from tournament.bots.kinds.local_response import LocalResponseBot
from tournament.bots.spec import NO_FILES, BotSpec
from tournament.config.yaml_file import yaml_text
from tournament.store.files import write_whole

TARGET_FOLDER = "target"


def save_local_response(
    folder: Path,
    target: BotSpec,
    rounds: Sequence[int] | None = None,
    bet_sizes: Sequence[float | str] | None = None,
) -> None:
    """Write a bot.yaml and a copy of the target's files. The target has had its preflight."""
    given = {"rounds": rounds, "bet_sizes": bet_sizes}
    bot = LocalResponseBot.of(target, **{k: list(v) for k, v in given.items() if v is not None})
    folder.mkdir(parents=True, exist_ok=True)
    if target.sources != NO_FILES:
        lay_out(target.sources, folder / TARGET_FOLDER)
    entry = bot.saved_entry(TARGET_FOLDER, {})
    entry.setdefault("files", [])  # Or else the whole folder would count as the bot's.
    write_whole(folder / "bot.yaml", yaml_text(entry).encode())
