"""tournament verify"""

from argparse import Namespace
from pathlib import Path

from tournament.config.overrides import parse_keys
from tournament.errors import InputError
from tournament.execute.pools import Pools
from tournament.execute.verify import prepare, verify
from tournament.report.progress import Console
from tournament.report.terminal import counted


def main(options: Namespace) -> int:
    overrides = parse_keys(options.words, "verify")
    if options.sample is not None and options.sample < 1:
        raise InputError(f"--sample must be 1 or more, not {options.sample}.")
    check = prepare(Path(options.folder).expanduser(), overrides, options.sample)
    with Pools() as pools, Console() as console:
        verify(check, pools, console)
    extent = "all" if check.hands == check.totals.hands else f"{check.hands:,} of"
    print(f"Verified: {extent} {counted(check.totals.hands, 'hand')} repeat exactly.")
    if check.manifest.status != "complete":
        print(f"The run is not complete: its status is {check.manifest.status}.")
    print(f"Digest {check.totals.digest}")
    return 0
