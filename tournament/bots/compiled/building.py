"""Building a compiled bot's library."""

import fcntl
import hashlib
import shutil
from pathlib import Path

from tournament.bots.commands import run_build
from tournament.bots.files.sources import Sources, lay_out
from tournament.bots.spec import BotContext
from tournament.processes.faults import Reported


def built_folder(sources: Sources, command: list[str], library: str, context: BotContext) -> Path:
    """The folder in which the command has made the library. Raises Reported or OutOfTime.

    It lies in the run's copy of the files, so one build serves all the processes that share those.
    """
    name = hashlib.sha256(repr((command, library)).encode()).hexdigest()[:12]
    folder, done = sources.home / f".built-{name}", sources.home / f".built-{name}.done"
    with (sources.home / ".building").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not done.exists():
            shutil.rmtree(folder, ignore_errors=True)
            lay_out(sources, folder)
            (folder / library).unlink(missing_ok=True)  # An old one must not pass for the new.
            run_build(command, folder, context)
            if not (folder / library).is_file():
                raise Reported("crash", f"its build made no {library}, which `library` names.")
            done.touch()
    return folder
