"""tournament run"""

from argparse import Namespace

from tournament.cli.playing import TerminalSession, check_not_worse
from tournament.cli.sweep import run_sweep
from tournament.cluster.pools import Pools
from tournament.config.overrides import parse_arguments
from tournament.planning.plan import make_plan


def main(options: Namespace) -> int:
    arguments = parse_arguments(options.words, options.multirun)
    if options.multirun:
        run_sweep(arguments)
        return 0
    plan = make_plan(arguments.file, arguments.single())
    with Pools() as pools:
        check_not_worse(plan, TerminalSession(pools, arguments.file).start(plan))
    return 0
