"""tournament run"""

from argparse import Namespace
from functools import partial

from tournament.cli.playing import announce, conclude
from tournament.cli.sweep import run_sweep
from tournament.cluster.pools import Pools
from tournament.config.overrides import parse_arguments
from tournament.errors import RunError
from tournament.execute.begin import folder_for
from tournament.execute.run_loop import play_run
from tournament.planning.plan import make_plan
from tournament.report.progress import Console
from tournament.store.outcome import resume_command


def main(options: Namespace) -> int:
    arguments = parse_arguments(options.words, options.multirun)
    if options.multirun:
        run_sweep(arguments)
        return 0
    plan = make_plan(arguments.file, arguments.single())
    with Pools() as pools:
        folder = folder_for(plan, plan.job.structure.name, pools)
        say = partial(print, file=pools.stdout, flush=True)
        with Console() as console:
            announce(plan, arguments.file and arguments.file.parent, say, console)
            outcome = play_run(plan, folder, pools, console)
        conclude(plan, outcome, resume_command(folder), say)
    if plan.config.fail_if_worse and outcome.shortfall:
        raise RunError(outcome.shortfall)
    return 0
