"""A report that is safe to publish. It is given nothing that it should not show."""

from pathlib import Path

from tournament.config.yaml_file import parsing_once, read_yaml
from tournament.execute.saved_hands import records_moves
from tournament.execute.shown_hands import biggest_pots
from tournament.records.words import counted
from tournament.report.findings import faults_by_bot
from tournament.report.history import read_history
from tournament.report.page import FAULTY_UNDER_STANDINGS, render
from tournament.report.public_results import public_names, public_results, renamed
from tournament.report.replayer import watched_replays
from tournament.store.files import write_whole
from tournament.store.handed_out import mark_handed_out
from tournament.store.league import is_league
from tournament.store.migrate import read_structure
from tournament.store.outcome import Outcome

# A smaller seed could be found by trying each against the cards that were shown.
LEAST_SAFE_SEED = 10**15


@parsing_once()
def write_public_report(outcome: Outcome, out: Path) -> str:
    """Returns a sentence on the hands that it shows, or on why it shows none."""
    folder = outcome.place
    config, structure = read_yaml(folder / "config.yaml"), read_structure(folder)
    names = public_names(outcome.summary, config)
    summary, info = public_results(outcome.summary, outcome.manifest, names)
    history, hands = read_history(folder), []
    if history is not None:
        history = renamed(history, names)
    if is_league(folder):
        said = "It shows no cards, so the season can go on."
    elif config["seed"] < LEAST_SAFE_SEED:
        said = "It shows no cards, since from them anyone could find a seed as short as this run's."
    elif (config.get("record") != "none" or records_moves(folder)) and (
        hands := watched_replays(structure, biggest_pots(folder, one_a_deal=True), names)
    ):
        mark_handed_out(folder, config["seed"])
        said = (
            f"It shows the face-up cards of {counted(len(hands), 'hand')}. From now on, rate a "
            "changed entry only with a new seed."
        )
    else:
        said = "It shows no cards, since no hands were recorded."
    faults = faults_by_bot(summary.faults, info, FAULTY_UNDER_STANDINGS)
    if skipped := len(outcome.manifest.skipped):
        faults.append(f"Entries that did not load, and were skipped: {skipped:,}.")
    page = render(
        "results.html",
        summary,
        info,
        structure,
        history=history,
        entries={},
        hands=hands,
        faults=faults,
        faulty_bots=faults_by_bot(summary.faults, info, len(info.bots)),
    )
    write_whole(out, page)
    return said
