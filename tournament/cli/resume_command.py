"""tournament resume"""

import shlex
from argparse import Namespace
from pathlib import Path

from tournament.cli.exploit_command import resume_exploit
from tournament.cli.playing import TerminalSession, check_not_worse
from tournament.cli.solve_command import resume_solve
from tournament.cli.sweep import resume_sweep
from tournament.cluster.pools import Pools
from tournament.config.overrides import parse_keys
from tournament.store.exploit import is_exploit
from tournament.store.outcome import resume_command
from tournament.store.solve import is_solve
from tournament.store.sweep import is_sweep


def main(options: Namespace) -> int:
    folder, overrides = Path(options.folder).expanduser(), parse_keys(options.words, "resume")
    if is_solve(folder):
        resume_solve(folder, overrides)
        return 0
    if is_sweep(folder):
        resume_sweep(folder, overrides, options.words)
        return 0
    if is_exploit(folder):
        resume_exploit(folder, overrides)
        return 0
    unsaved = [word for word in options.words if not word.startswith(("hands", "format."))]
    go_on = " ".join([resume_command(folder), *map(shlex.quote, unsaved)])
    with Pools() as pools:
        check_not_worse(*TerminalSession(pools).resume(folder, overrides, go_on))
    return 0
