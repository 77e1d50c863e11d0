"""What one entrant may be given of a run: nothing that they could not see at the table.

Every seating and every matchup plays the same deals, so two hands of one deal would show an
entrant cards that a rival kept hidden. Each bot therefore gets a deal once, from one seat.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import polars as pl

from engine_ext.bindings.values import PRIVATE_KINDS
from tournament.bots.output import LOADING
from tournament.bots.protocols.messages import line_of
from tournament.execute.saved_hands import saved_hands
from tournament.execute.saved_run import Run
from tournament.formats.registry import FORMATS
from tournament.report.spreadsheet import csv_of
from tournament.report.story import split_cards
from tournament.store.files import read_frame
from tournament.store.folder import file_names, log_paths
from tournament.store.logs import log_pieces
from tournament.store.manifest import read_manifest
from tournament.store.migrate import upgraded_hands

_PUBLIC_COLUMNS = ("hand", "game", "event", "level", "button", "bots", "stacks", "payouts", "pot")
_SEAT_COLUMNS = ["hand", "matchup", "deal", "event", "bots", "players", "chairs"]
_CARD = r"\b([2-9TJQKA][cdhs])+\b"
_INCIDENT_PLACE = ("hand", "block", "matchup", "seat")


def as_seen(hand: Mapping[str, Any], seat: int) -> dict[str, Any]:
    history = []
    for event in hand["events"]:
        is_hidden = event["kind"] in PRIVATE_KINDS and event["seat"] != seat
        if not (is_hidden and event["kind"] == "deal_down"):
            history.append(event | {"cards": split_cards("" if is_hidden else event["cards"])})
    own = {
        "seat": seat,
        "hole": split_cards(hand["hole"][seat]),
        "board": split_cards(hand["board"]),
    }
    public = {name: hand[name] for name in _PUBLIC_COLUMNS if hand.get(name) is not None}
    return public | own | {"history": history}


def _seats_in(run: Run, path: Path, bots: list[str]) -> pl.DataFrame:
    """A row for each seat that one of the bots had. Of a deal's seats, the lowest `rank` is given.

    The rank is the same for all of a player's hands in one seating of a match, so that those stay
    together. It is a hash, so that all rivals and seats take turns, whatever the cards.
    """
    manifest, seat = run.manifest, pl.col("seat")
    if FORMATS[manifest["format"]].facts.has_events:
        sitting = [pl.col("event"), pl.col("players").list.get(seat)]
    else:
        number = pl.col("hand") // manifest["matchups"]
        sitting = [
            pl.col("matchup"),
            number // manifest["match_hands"],
            number % run.config["seats"],
            pl.coalesce(pl.col("chairs").list.get(seat), seat),
        ]
    rank = pl.struct(part.alias(str(index)) for index, part in enumerate(sitting)).hash()
    return (
        read_frame(path, _SEAT_COLUMNS)
        .with_columns(seat=pl.int_ranges(pl.col("bots").list.len()))
        .explode("bots", "seat")
        .filter(pl.col("bots").is_in(bots))
        .select("deal", "matchup", "hand", "seat", bot="bots", rank=rank)
    )


def _chosen_seats(run: Run, files: list[Path], bots: list[str]) -> Iterator[pl.DataFrame]:
    """One seat for each bot and deal. Only deals that a later file may hold are kept waiting."""
    lowest = pl.Series([read_frame(path, ["deal"])["deal"].min() for path in files], dtype=pl.Int64)
    lowest_later = lowest.cum_min(reverse=True).shift(-1, fill_value=2**63 - 1)
    deal = ["deal"] if read_manifest(run.path).shares_deals else ["deal", "matchup"]
    waiting: list[pl.DataFrame] = []
    for index, path in enumerate(files):
        found = _seats_in(run, path, bots).with_columns(file=index)
        ranked = pl.concat([*waiting, found]).sort("rank", "hand")
        best = ranked.unique(["bot", *deal], keep="first")
        is_settled = pl.col("deal") < lowest_later[index]
        yield best.filter(is_settled)
        waiting = [best.filter(~is_settled)]


def _given_hands(run: Run, bots: list[str]) -> Iterator[tuple[str, pl.DataFrame]]:
    """A bot and some of the hands that it gets, each with its `seat`."""
    version = run.manifest["format_version"]
    with saved_hands(run.path).as_files() as files:
        for chosen in _chosen_seats(run, files, bots):
            for in_file in chosen.sort("file").partition_by("file"):
                hands = upgraded_hands(read_frame(files[in_file["file"][0]]), version)
                for own in in_file.partition_by("bot"):
                    yield own["bot"][0], hands.join(own["hand", "seat"], on="hand").sort("hand")


def write_handouts(run: Run, out: Path, bots: list[str]) -> Counter[str]:
    """Write a folder for each bot or skipped entry. Returns how many hands each got."""
    played, skipped = run.manifest["bots"], run.manifest["skipped"]
    names = file_names(dict.fromkeys([*played, *skipped]))
    for bot in bots:
        (folder := out / names[bot]).mkdir(parents=True)
        if bot in skipped:
            reason = f"{bot} did not load, and played no hand: {skipped[bot]}\n"
            (folder / "skipped.txt").write_text(reason, "utf-8", "backslashreplace")
        if bot in played:
            (folder / "hands.jsonl").touch()
    bots = [bot for bot in bots if bot in played]
    counts = Counter[str]()
    faulted = run.incidents["hand"].drop_nulls().implode()
    given_faulted: dict[str, list[int]] = {bot: [] for bot in bots}
    logs = log_paths(run.path, played)
    withheld = {bot: {place for place, _ in log_pieces(logs[bot])} - {LOADING} for bot in bots}
    for bot, hands in _given_hands(run, bots):
        withheld[bot].difference_update(hands["hand", "seat"].iter_rows())
        with (out / names[bot] / "hands.jsonl").open("ab") as file:
            file.writelines(line_of(as_seen(h, h["seat"])) for h in hands.iter_rows(named=True))
        counts[bot] += len(hands)
        given_faulted[bot] += hands["hand"].filter(hands["hand"].is_in(faulted)).to_list()
    for bot in bots:
        if logs[bot].exists():
            with (out / names[bot] / "log.txt").open("wb") as file:
                pieces = log_pieces(logs[bot])
                file.writelines(text for place, text in pieces if place not in withheld[bot])
        # A fault's text may name cards, which its place or its board would tie to a deal.
        is_given = pl.col("hand").is_in(given_faulted[bot])
        texts = pl.col("message", "traceback")
        incidents = run.incidents.filter(pl.col("bot") == bot).with_columns(
            pl.when(is_given).then(pl.col(*_INCIDENT_PLACE)),
            pl.when(is_given).then(texts).otherwise(texts.str.replace_all(_CARD, "??")),
        )
        (out / names[bot] / "incidents.csv").write_bytes(csv_of(incidents))
    return counts
