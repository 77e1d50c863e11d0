"""tournament init"""

import os
import shlex
from argparse import Namespace
from importlib.resources import files
from pathlib import Path

from tournament.errors import InputError
from tournament.store.files import write_whole

# The bot is kept as text, so that it is no module of this package.
_FILES = {"my_bot.py": "my_bot.py.txt", "config.yaml": "config.yaml"}


def main(options: Namespace) -> int:
    folder = Path(options.folder).expanduser()
    for name in _FILES:
        if os.path.lexists(folder / name):
            raise InputError(f"{folder / name} already exists, and init never overwrites.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {folder}: {error.strerror}.") from None
    starter = files("tournament.configs") / "starter"
    try:
        for name, source in _FILES.items():
            write_whole(folder / name, (starter / source).read_bytes())
    except OSError:
        for name in _FILES:
            (folder / name).unlink(missing_ok=True)  # One of the two would block a retry.
        raise
    print(f"Wrote a bot, {folder / 'my_bot.py'}, and a config that measures it. To play:")
    print(f"  tournament run {shlex.quote(str(folder / 'config.yaml'))}")
    return 0
