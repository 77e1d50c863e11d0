"""One update of a league: from the keys that are given to a folder that is a finished run's."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from tournament.bots.files.sources import sha256_of
from tournament.cluster.failures import naming_ray
from tournament.cluster.pools import Pools
from tournament.cluster.start import is_ray_job
from tournament.errors import InputError, RunError
from tournament.execute.bot_messages import Listener
from tournament.execute.run_loop import new_manifest
from tournament.execute.run_writer import RunWriter
from tournament.league.fingerprints import Fingerprints, rules_of
from tournament.league.kept_keys import follow_move, merged_with_kept, to_json
from tournament.league.kept_sums import KeptSums
from tournament.league.later_reads import ReadNoting
from tournament.league.old_files import remove_copies, remove_logs, spare_edited_config
from tournament.league.planning import check_handed_out, league_plan
from tournament.league.play import LeaguePlay, NewFindings
from tournament.league.standings_log import add_to_history
from tournament.league.stores import Stores, fitted_bots
from tournament.league.summed_writer import SummedWriter, Unsettled, can_keep_sums
from tournament.planning.plan import Plan, with_lineup_order
from tournament.processes.signals import uninterrupted
from tournament.records.activity import Times
from tournament.records.stream_keys import fresh_seed
from tournament.store.clearing import clear_results, tidy
from tournament.store.files import failure_words
from tournament.store.folder import locked, save_inputs
from tournament.store.kept_rows import KeptRows
from tournament.store.league import LeagueState, is_league, league_command, read_league
from tournament.store.manifest import Manifest, read_manifest
from tournament.store.outcome import Outcome
from tournament.store.settled import Settled
from tournament.worker.job import Job


def _check_unused(folder: Path) -> None:
    """A first update that was killed may have left its lock, or part of a file."""
    if not os.path.lexists(folder) or is_league(folder):
        return
    if not folder.is_dir() or any(not path.name.startswith(".") for path in folder.iterdir()):
        raise InputError(f"{folder} already exists, and is not a league. Pick a new folder.")


class Update:
    """An update that has passed every check, and has written nothing yet. Raises InputError."""

    def __init__(self, folder: Path, file: Path | None, overrides: Mapping[str, Any]) -> None:
        if "out" in overrides:
            raise InputError(f"a league takes no out: its folder is {folder}.")
        self._given, self._folder = folder, folder.absolute()
        self._was = was = read_league(folder) if is_league(folder) else LeagueState()
        self._state = state = replace(was, handed_out=dict(was.handed_out))
        follow_move(state, folder)
        config, definition = merged_with_kept(state, file, overrides, fresh_seed())
        state.file = str(file.absolute()) if file else state.file
        self.plan = plan = league_plan(
            config, definition, Path(state.file) if state.file else None, folder
        )
        state.entries, state.seed = to_json(plan.config.bots), config.seed
        self._fingerprints = Fingerprints(plan, state.read_in_play)
        state.rules, state.bots = rules_of(plan), self._fingerprints.by_name
        state.fitted = fitted_bots(plan)
        check_handed_out(plan, state, folder)
        assert state.seed is not None
        state.seasons = list(dict.fromkeys([*was.seasons, state.seed]))
        state.seen = list(dict.fromkeys([*was.seen, *state.bots.values()]))

    def changes(self) -> Iterator[str]:
        """A sentence for each way in which the league differs from what it was."""
        was, now = self._was, self._state
        if not was.bots:
            return
        if now.seed != was.seed:
            yield f"Season {now.seasons.index(now.seed or 0) + 1}, with deals of its own."
        keys = sorted({*was.rules, *now.rules} - {"seed"})
        if rules := [key for key in keys if was.rules.get(key) != now.rules.get(key)]:
            yield f"Other rules ({', '.join(rules)}): earlier results are kept, and do not count."
        names = {
            "New": [name for name in now.bots if name not in was.bots],
            "Changed": [name for name, bot in now.bots.items() if was.bots.get(name, bot) != bot],
            "Gone": [name for name in was.bots if name not in now.bots],
        }
        for title, bots in names.items():
            if bots:
                more = f" and {len(bots) - 10:,} more" if bots[10:] else ""
                yield f"{title}: {', '.join(bots[:10])}{more}."
        if names["Gone"]:
            yield "A bot that is gone keeps its results, which count if you list it in bots again."

    def play(self, pools: Pools, listener: Listener) -> Outcome:
        """The folder must be locked. An interruption ends it early, and the manifest says so."""
        advice = f"What was saved is safe. To go on: {league_command(self._given)}"
        for note in self.plan.notes:
            listener.note(note)
        for warning in self.plan.warnings:
            listener.warn(warning)
        try:
            with naming_ray(advice):
                return self._play(pools, listener)
        except OSError as error:
            raise RunError(f"{failure_words(error, self._given)}. {advice}") from None

    def _play(self, pools: Pools, listener: Listener) -> Outcome:
        folder, state, times = self._folder, self._state, self._earlier_times()
        # A log names its hands by numbers that follow from the bots and the rules.
        keeps_logs = (state.bots, state.rules) == (self._was.bots, self._was.rules)
        if not keeps_logs:
            remove_logs(folder, self._was.bots)
        state.write(folder)
        kept_in, unsettled = cache(partial(self._kept_rows, listener)), set[str]()
        while True:
            plan, bots = self._plan_by_findings(), list(state.bots.values())
            with uninterrupted():
                remove_copies(folder, listener.warn)
                spare_edited_config(folder, state.config_sum, listener.warn)
                manifest = self._begin(plan, times, keeps_logs)
            messages = ReadNoting(
                plan.job, listener, folder, self._fingerprints, lambda: state.write(folder)
            )
            for bot in () if keeps_logs else plan.job.user_bots.values():
                for printed in bot.printed:
                    messages(printed)
            stores = Stores(plan, state, kept_in)
            users = {entrant for entrant, bot in enumerate(bots) if bot in state.use_globals}
            writer = self._writer(plan.job, manifest, stores, unsettled)
            try:
                playing = LeaguePlay(plan, writer, manifest, stores, users)
                summary = playing.to_the_end(pools, messages, listener)
            except NewFindings as found:
                self._take_in(found, listener)
                keeps_logs = False
                continue
            except Unsettled as found:
                unsettled |= found.bots
                keeps_logs, times = True, manifest.decision_times
                continue
            if manifest.status == "complete":
                add_to_history(folder, state, summary.standings, listener.warn)
            return Outcome(self._given, folder, manifest, summary)

    def _kept_rows(self, listener: Listener, name: str) -> KeptRows:
        def remove(path: Path) -> None:
            listener.warn(
                f"{path} or its file of moves is damaged, so its blocks are played again."
            )
            path.unlink()

        (folder := self._folder / name).mkdir(parents=True, exist_ok=True)
        tidy(folder)
        return KeptRows(folder, remove)

    def _writer(
        self, job: Job, manifest: Manifest, stores: Stores, unsettled: set[str]
    ) -> RunWriter:
        """The kept rows are reopened for it."""
        kept, keys = stores.counted.kept, stores.counted.keys
        for each in stores.all_kept:
            each.keep_to(None)
        if not can_keep_sums(job):
            return RunWriter(job, self._folder, manifest)
        rank = {name: number for number, name in enumerate(self._state.lineup_order)}
        nothing = Settled(
            results=stores.folder,
            identities=keys.identities,
            ranks=[rank[name] for name in job.bots],
            are_settled=[False] * len(rank),
            blocks=job.blocks,
            moves_below=keys.moves_below,
            has_luck=bool(job.dealing.estimator),
        )
        sums = KeptSums(job, nothing, kept, self._folder / stores.folder)
        sums.load(unsettled)
        return SummedWriter(job, self._folder, manifest, sums, kept)

    def _earlier_times(self) -> Times:
        """How long the bots that are unchanged have taken so far."""
        with suppress(InputError):
            times = read_manifest(self._folder).decision_times
            by_bot = {bot: times[name] for name, bot in self._was.bots.items() if name in times}
            return {name: by_bot[bot] for name, bot in self._state.bots.items() if bot in by_bot}
        return {}

    def _plan_by_findings(self) -> Plan:
        """One bot that uses the global generators is enough for each to have its own.

        Its numbers would otherwise change when a second such bot joined.
        """
        state, job = self._state, self.plan.job
        bots = {entrant: state.bots[job.info.bots[entrant]] for entrant in job.in_process}
        apart = {n: state.isolated[bot] for n, bot in bots.items() if bot in state.isolated}
        isolated = {job.info.bots[entrant]: why for entrant, why in apart.items()}
        own = any(bot in state.use_globals for n, bot in bots.items() if n not in apart)
        job = replace(
            job.with_isolated(apart), info=replace(job.info, isolated=isolated), own_generators=own
        )
        config = replace(self.plan.config, isolated=isolated or None, own_generators=own or None)
        return with_lineup_order(replace(self.plan, job=job, config=config), state.lineup_order)

    def _take_in(self, found: NewFindings, listener: Listener) -> None:
        state, names = self._state, self.plan.job.info.bots
        for entrant, why in found.findings.reasons.items():
            state.isolated[state.bots[names[entrant]]] = why
            listener.note(f"{names[entrant]} plays all its matchups isolated: {why}.")
        users = {state.bots[names[entrant]] for entrant in found.findings.use_globals}
        state.use_globals = sorted({*state.use_globals, *users})
        state.write(self._folder)

    def _begin(self, plan: Plan, times: Times, keeps_logs: bool) -> Manifest:
        """Make the folder that of a run that has played nothing. The kept rows stay."""
        folder, manifest = self._folder, new_manifest(plan)
        manifest.decision_times, manifest.hands_added = dict(times), 0
        manifest.write(folder)
        tidy(folder)
        clear_results(folder, keeps_logs=True)
        if not keeps_logs:
            remove_logs(folder, plan.job.bots)
        (folder / "blocks").rmdir()
        save_inputs(folder, plan.config, plan.user_entries)
        self._state.config_sum = sha256_of(folder / "config.yaml")
        self._state.write(folder)
        return manifest


@contextmanager
def prepared(
    folder: Path, file: Path | None, overrides: Mapping[str, Any], pools: Pools
) -> Iterator[Update]:
    """The update, with the league's folder made and locked. An InputError has changed nothing."""
    if is_ray_job() and not folder.is_absolute():
        raise InputError("DIR must be an absolute path in a Ray job, whose own folder is not kept.")
    _check_unused(folder)

    def checked() -> Update:
        update = Update(folder, file, overrides)
        pools.check(update.plan.config.cluster, update.plan.job.resources)
        return update

    first = None if is_league(folder) else checked()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make {folder}: {error.strerror}.") from None
    with locked(folder):
        # Another process may have made the league meanwhile.
        yield first if first and not is_league(folder) else checked()
