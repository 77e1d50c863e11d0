"""tournament verify"""

from argparse import Namespace
from pathlib import Path

from tournament.config.overrides import parse_arguments
from tournament.errors import InputError
from tournament.execute.pools import Pools
from tournament.execute.verify import prepare, verify
from tournament.report.progress import progress_bar
from tournament.report.terminal import counted


def main(options: Namespace) -> int:
    arguments = parse_arguments(options.words)
    if arguments.file is not None:
        raise InputError("verify takes one run's folder, and reads the config in it.")
    if options.sample is not None and options.sample < 1:
        raise InputError(f"--sample must be 1 or more, not {options.sample}.")
    check = prepare(Path(options.folder).expanduser(), arguments.single(), options.sample)
    with Pools() as pools, progress_bar(check.hands) as progress:
        verify(check, pools, progress)
    extent = "all" if check.hands == check.totals.hands else f"{check.hands:,} of"
    print(f"Verified: {extent} {counted(check.totals.hands, 'hand')} repeat exactly.")
    if check.manifest.status != "complete":
        print(f"The run is not complete: its status is {check.manifest.status}.")
    print(f"Digest {check.totals.digest}")
    return 0
