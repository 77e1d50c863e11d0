"""tournament verify"""

from argparse import Namespace
from pathlib import Path

from tournament.cluster.pools import Pools
from tournament.config.overrides import parse_keys
from tournament.errors import InputError
from tournament.execute.verify import prepare, verify
from tournament.league.checking import check_kept_scores
from tournament.records.words import counted
from tournament.report.progress import Console


def main(options: Namespace) -> int:
    overrides = parse_keys(options.words, "verify")
    if options.sample is not None and options.sample < 1:
        raise InputError(f"--sample must be 1 or more, not {options.sample}.")
    check = prepare(Path(options.folder).expanduser(), overrides, options.sample)
    with Pools() as pools, Console() as console:
        verify(check, pools, console)
        if check.plan.job.is_fitted and check.plan.job.fits_alone:
            check_kept_scores(check, pools, console)
    whole, part = check.totals.hands, check.replayed.hands
    if check.manifest.format.has_events:
        whole, part = check.totals.length, check.replayed.length
    extent, noun = "all" if part == whole else f"{part:,} of", check.manifest.counts[:-1]
    print(f"Verified: {extent} {counted(whole, noun)} repeat exactly.")
    if check.manifest.status != "complete":
        print(f"The run is not complete: its status is {check.manifest.status}.")
    for omission in check.omissions():
        print(omission)
    print(f"Digest {check.totals.digest}")
    return 0
