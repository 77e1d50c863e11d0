"""tournament run"""

from argparse import Namespace

from tournament.cli.composed import composed_config
from tournament.cli.playing import TerminalSession, check_not_worse
from tournament.cli.sweep import run_sweep
from tournament.cluster.pools import Pools
from tournament.config.interpolation import at_one_time
from tournament.config.overrides import parse_arguments
from tournament.errors import InputError
from tournament.planning.plan import make_plan


def main(options: Namespace) -> int:
    arguments = parse_arguments(options.words, options.multirun)
    if options.cfg and options.multirun:
        raise InputError("--cfg prints the config of one run, so it cannot go with -m.")
    if options.cfg:
        print(composed_config(arguments), end="")
        return 0
    if options.multirun:
        with at_one_time():
            run_sweep(arguments)
        return 0
    plan = make_plan(arguments.file, arguments.single())
    with Pools() as pools:
        check_not_worse(plan, TerminalSession(pools, arguments.file).start(plan))
    return 0
