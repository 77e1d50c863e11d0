"""The runs of `tournament run -m`, played one after another or resumed as a whole."""

import os
import shlex
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from tournament.cli.playing import TerminalSession
from tournament.cluster.pools import Pools
from tournament.config.overrides import Arguments
from tournament.config.yaml_file import read_yaml
from tournament.errors import InputError, RunError
from tournament.execute.run_loop import begin, folder_for
from tournament.execute.saved_run import Run
from tournament.planning.plan import Plan, make_plan
from tournament.processes.signals import uninterrupted
from tournament.records.stream_keys import fresh_seed, stream_key
from tournament.report.multirun import overview, run_rows, with_differences
from tournament.store.files import all_or_nothing, failure_words, write_frame
from tournament.store.folder import check_unused, claim_folder, locked
from tournament.store.manifest import read_manifest
from tournament.store.migrate import upgraded_config
from tournament.store.outcome import Outcome, resume_command
from tournament.store.results import REPORT, derive_summary
from tournament.store.sweep import SWEEP_TABLE, Swept, read_sweep, write_sweep


class _Overview:
    """Gathers the runs' standings into the sweep's one table."""

    def __init__(self, root: Path, runs: list[Swept], say: Callable[[str], None]) -> None:
        self._root, self._runs, self._say = root, runs, say
        self._file = root.absolute() / SWEEP_TABLE  # A bot may change the working folder.
        self._tables: list[pl.DataFrame] = []
        self._shortfalls: list[str] = []
        self._gap = ""

    def introduce(self, index: int) -> None:
        self._say(f"{self._gap}Run {_label(index, self._runs[index])}")
        self._gap = "\n"

    def add(self, index: int, outcome: Outcome, fails_if_worse: bool) -> None:
        self._tables.append(run_rows(index, self._runs[index], outcome))
        if fails_if_worse and outcome.shortfall:
            self._shortfalls.append(f"run {index}: {outcome.shortfall}")

    def finish(self) -> None:
        """Raises RunError if any run failed `fail_if_worse`."""
        runs = [Run(self._file.with_name(str(index))) for index in range(len(self._runs))]
        table = with_differences(pl.concat(self._tables), self._runs, runs)
        try:
            write_frame(self._file, table)
        except OSError as error:
            cause, go_on = failure_words(error, self._file), resume_command(self._root)
            raise RunError(f"{cause}. The runs are saved. To finish: {go_on}") from None
        self._say(f"\nAll runs, also in {self._root / SWEEP_TABLE}:\n{overview(table)}")
        if self._shortfalls:
            raise RunError(" ".join(self._shortfalls))


def _label(index: int, swept: Swept) -> str:
    words = " ".join(f"{key}={value}" for key, value in swept.items())
    return f"{index}: {words}".rstrip(": ")


def _written(value: object) -> str:
    return f"[{','.join(map(_written, value))}]" if isinstance(value, list) else str(value)


def _plans(file: Path | None, combinations: list[dict[str, Any]], runs: list[Swept]) -> list[Plan]:
    """The runs share a seed, and so their deals, but for those that must not share deals."""
    plans: list[Plan] = []
    seed = fresh_seed()
    for index, overrides in enumerate(combinations):
        try:
            plan = make_plan(file, overrides, seed)
        except InputError as error:
            error.args = (f"{error} (Run {_label(index, runs[index])})",)
            raise
        asked = plan.config.seed
        assert asked is not None
        if not plan.config.share_deals and asked in (earlier.config.seed for earlier in plans):
            plan = make_plan(file, overrides | {"seed": None}, stream_key(asked, f"run {index}"))
        plans.append(plan)
    return plans


def _own_outs(plans: list[Plan]) -> dict[int, str]:
    """The runs' own folders, if `out` differs between them. The sweep's folder then has links."""
    outs = [plan.config.out and os.path.normpath(plan.config.out) for plan in plans]
    if len(set(outs)) == 1:
        return {}
    own = {n: out if outs.count(out) == 1 else f"{out}/{n}" for n, out in enumerate(outs) if out}
    for out in own.values():
        check_unused(Path(out))
    return own


def run_sweep(arguments: Arguments) -> None:
    combinations = arguments.combinations()
    runs = [{key: _written(each[key]) for key in arguments.swept()} for each in combinations]
    plans = _plans(arguments.file, combinations, runs)  # All are checked before the first starts.
    with Pools() as pools:
        outs = _own_outs(plans)
        first = replace(plans[0], config=replace(plans[0].config, out=None)) if outs else plans[0]
        root = folder_for(first, "multirun", pools)
        session = TerminalSession(pools, arguments.file)
        table = _Overview(root, runs, session.say)
        with locked(root):
            # Each run's config and bots are saved first, so a resume needs nothing from outside.
            with uninterrupted(), all_or_nothing(root):
                write_sweep(root, runs)
                places = [outs.get(n, str(root / str(n))) for n in range(len(runs))]
                folders = [claim_folder(place, "") for place in places]
                for index, out in outs.items():
                    (root / str(index)).symlink_to(
                        os.path.relpath(Path(out).resolve(), root.resolve())
                    )
                manifests = [begin(*pair) for pair in zip(plans, folders, strict=True)]
            for index, plan in enumerate(plans):
                table.introduce(index)
                outcome = session.start(plan, (folders[index], manifests[index]))
                table.add(index, outcome, plan.config.fail_if_worse)
            table.finish()


def _is_finished(folder: Path) -> bool:
    try:
        if read_manifest(folder).status != "complete":
            return False
        config = upgraded_config(read_yaml(folder / "config.yaml"))
        return not config.get("report") or (folder / REPORT).exists()
    except InputError:
        return False


def resume_sweep(root: Path, overrides: Mapping[str, Any], words: list[str]) -> None:
    """`words` are the overrides as they were typed."""
    runs = read_sweep(root)
    folders = [root / str(index) for index in range(len(runs))]
    for key in overrides.keys() & runs[0].keys():
        raise InputError(f"the runs of {root} differ in {key}. Resume one of them: {folders[0]}")
    with locked(root), Pools() as pools:
        for folder in folders:
            if not (folder / "config.yaml").exists():
                raise InputError(
                    f"{folder} has no config: it was removed, or the sweep was killed before its "
                    "first hand. Resume the other runs one by one, or start the sweep again."
                )
        session = TerminalSession(pools)
        table = _Overview(root, runs, session.say)
        finished = set(filter(_is_finished, folders))
        # With a new length every run has work to do. With none left, each is checked and mended.
        if len(finished) == len(folders) or any(not key.startswith("cluster") for key in overrides):
            finished.clear()
        for index, folder in enumerate(folders):
            if folder in finished:
                manifest = read_manifest(folder)
                outcome = Outcome(folder, folder, manifest, derive_summary(folder, manifest))
                table.add(index, outcome, read_yaml(folder / "config.yaml")["fail_if_worse"])
                continue
            table.introduce(index)
            go_on = " ".join([resume_command(root), *map(shlex.quote, words)])
            plan, outcome = session.resume(folder, overrides, go_on, outdated=root / SWEEP_TABLE)
            table.add(index, outcome, plan.config.fail_if_worse)
        table.finish()
