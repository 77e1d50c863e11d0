"""tournament run"""

from argparse import Namespace
from functools import partial
from pathlib import Path

import polars as pl

from tournament.cli.playing import announce, conclude
from tournament.config.overrides import parse_arguments
from tournament.errors import RunError
from tournament.execute.begin import folder_for
from tournament.execute.conduct import conduct
from tournament.execute.plan import make_plan
from tournament.execute.pools import Pools
from tournament.keys import fresh_seed
from tournament.report.multirun import overview, run_rows
from tournament.report.progress import Console
from tournament.store.files import write_frame
from tournament.store.folder import claim_folder
from tournament.store.outcome import resume_command


def main(options: Namespace) -> int:
    arguments = parse_arguments(options.words, options.multirun)
    sweep = arguments.combinations() if options.multirun else [arguments.single()]
    # Every run is checked before the first starts. They share a seed, and so their deals.
    seed = fresh_seed()
    plans = [make_plan(arguments.file, overrides, seed) for overrides in sweep]
    name = "multirun" if options.multirun else plans[0].job.structure.name

    with Pools() as pools:
        root = folder_for(plans[0], name, pools)
        say = partial(print, file=pools.stdout, flush=True)
        tables, shortfalls = [], []
        for index, (plan, overrides) in enumerate(zip(plans, sweep, strict=True)):
            folder, swept = root, {key: _written(overrides[key]) for key in arguments.swept()}
            if options.multirun:
                folder = claim_folder(str(Path(root, str(index))), name)
                words = " ".join(f"{key}={value}" for key, value in swept.items())
                say("\n" * (index > 0) + f"Run {index}: {words}".rstrip(": "))
            with Console() as console:
                announce(plan, arguments.file and arguments.file.parent, say, console)
                outcome = conduct(plan, folder, pools, console)
            conclude(plan, outcome, resume_command(folder), say)
            tables.append(run_rows(index, swept, outcome))
            if plan.config.fail_if_worse and outcome.shortfall:
                shortfalls.append(f"run {index}: " * options.multirun + outcome.shortfall)
        if options.multirun:
            write_frame(root / "runs.parquet", pl.concat(tables))
            say(f"\nAll runs, also in {root / 'runs.parquet'}:\n{overview(pl.concat(tables))}")
    if shortfalls:
        raise RunError(" ".join(shortfalls))
    return 0


def _written(value: object) -> str:
    return f"[{','.join(map(_written, value))}]" if isinstance(value, list) else str(value)
