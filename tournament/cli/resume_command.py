"""tournament resume"""

import shlex
from argparse import Namespace
from functools import partial
from pathlib import Path

from tournament.config.overrides import parse_keys
from tournament.errors import RunError
from tournament.execute.conduct import carry_on, resume_command
from tournament.execute.pools import Pools
from tournament.execute.resume import reopened
from tournament.report import terminal
from tournament.report.heading import heading
from tournament.report.page import write_report
from tournament.report.progress import Console


def main(options: Namespace) -> int:
    folder, overrides = Path(options.folder).expanduser(), parse_keys(options.words, "resume")
    with Pools() as pools:
        say = partial(print, file=pools.stdout, flush=True)
        with Console() as console, reopened(folder, overrides, pools, console) as (plan, manifest):
            say(heading(plan))
            if plan.job.guests:
                console.note(f"The bots play from the run's own copies, in {folder / 'bots'}.")
            outcome = carry_on(plan, folder, manifest, pools, console)
        cluster = [shlex.quote(word) for word in options.words if word.startswith("cluster")]
        go_on = " ".join([resume_command(folder), *cluster])
        say("\n" + terminal.results(outcome, plan.job.places, go_on))
        write_report(outcome)
    if outcome.manifest.status != "complete":
        raise KeyboardInterrupt
    if plan.config.fail_if_worse and outcome.shortfall:
        raise RunError(outcome.shortfall)
    return 0
