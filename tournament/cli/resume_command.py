"""tournament resume"""

import shlex
from argparse import Namespace
from functools import partial
from pathlib import Path

from tournament.cli.playing import announce, conclude
from tournament.cli.sweep import resume_sweep
from tournament.cluster.pools import Pools
from tournament.config.overrides import parse_keys
from tournament.errors import RunError
from tournament.execute.resume import reopened
from tournament.execute.run_loop import continue_run
from tournament.report.progress import Console
from tournament.store.outcome import resume_command
from tournament.store.sweep import is_sweep


def main(options: Namespace) -> int:
    folder, overrides = Path(options.folder).expanduser(), parse_keys(options.words, "resume")
    if is_sweep(folder):
        resume_sweep(folder, overrides, options.words)
        return 0
    with Pools() as pools:
        say = partial(print, file=pools.stdout, flush=True)
        with Console() as console, reopened(folder, overrides, pools, console) as (plan, manifest):
            announce(plan, folder, say, console)
            outcome = continue_run(plan, folder, manifest, pools, console)
        cluster = [shlex.quote(word) for word in options.words if word.startswith("cluster")]
        conclude(plan, outcome, " ".join([resume_command(folder), *cluster]), say)
    if plan.config.fail_if_worse and outcome.shortfall:
        raise RunError(outcome.shortfall)
    return 0
