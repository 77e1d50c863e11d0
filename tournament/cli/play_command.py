"""tournament play"""

import os
import re
import shlex
from argparse import Namespace
from pathlib import Path
from typing import Any

from tournament.config.overrides import parse_arguments
from tournament.errors import InputError, RunError
from tournament.execute.run_loop import begin
from tournament.person.planning import person_in, plan_session
from tournament.person.screen import Quit, Screen
from tournament.person.session import Session
from tournament.planning.plan import Plan
from tournament.processes.leftovers import clear_leftovers
from tournament.records.words import counted
from tournament.report import cells
from tournament.report.findings import findings
from tournament.report.heading import structure_words
from tournament.report.page import write_report
from tournament.report.progress import Console
from tournament.store.files import failure_words
from tournament.store.folder import claim_folder, locked
from tournament.store.outcome import Outcome


def _bots_and_words(first: str, words: list[str]) -> tuple[list[Any], list[str]]:
    """Any word but the first that ends in .yaml is the config's file, and not a bot's."""
    named = [word for word in words if not re.search(r"(?i)=|\.ya?ml$|^~[^/]+$", word)]
    bots: list[Any] = []
    for word in (first, *named):
        if word.startswith(("[", "{", "bots=")):
            listed = parse_arguments([f"bots={word.removeprefix('bots=')}"]).single()["bots"]
            bots += listed if isinstance(listed, list) else [listed]
        elif "=" in word and not os.path.exists(word):
            raise InputError(f"name a bot first, as in `tournament play tight {word}`.")
        else:
            bots.append(word)
    return bots, [word for word in words if word not in named]


def _conclude(plan: Plan, outcome: Outcome, screen: Screen) -> None:
    manifest, summary, folder = outcome.manifest, outcome.summary, outcome.folder
    if not manifest.hands_played:
        screen.say("", f"No hand was finished, so {folder} has none.")
        return
    if plan.config.report:
        write_report(outcome)
    rows = cells.standings_cells(summary, manifest)
    screen.say("", *cells.columns(rows, "><" + ">" * (len(rows[0]) - 2)), *cells.legend(rows[0]))
    charts = ", with charts in report.html" if plan.config.report else ""
    screen.say("", *findings(summary, manifest))
    screen.say(f"Saved {counted(manifest.hands_played, 'hand')} in {folder}{charts}")
    screen.say(f"To see all the cards of one: tournament show {shlex.quote(str(folder))} HAND")


def _play(plan: Plan, folder: Path, screen: Screen, console: Console) -> None:
    session = Session(plan, folder, begin(plan, folder), screen, console)
    try:
        session.play()
    except Quit:
        pass
    finally:
        summary = session.writer.finish()
        _conclude(
            plan, Outcome(folder, folder.absolute(), session.writer.manifest, summary), screen
        )


def main(options: Namespace) -> int:
    bots, words = _bots_and_words(options.bot, options.words)
    arguments = parse_arguments(words)
    plan = plan_session(bots, arguments.file, arguments.single())
    clear_leftovers()
    folder = claim_folder(plan.config.out, plan.job.structure.name)
    screen = Screen(list(plan.job.bots)[person_in(plan.job)])
    with locked(folder), Console() as console:
        for note in plan.notes:
            console.note(note)
        for warning in plan.warnings:
            console.warn(warning)
        screen.say(structure_words(plan.job.structure))
        screen.say(f"Each hand is saved in {folder} as it ends. Type ? for help, or q to quit.")
        try:
            _play(plan, folder, screen, console)
        except BrokenPipeError:
            raise
        except OSError as error:
            raise RunError(f"{failure_words(error, folder)}. What was saved is safe.") from None
    return 0
