"""A public report is searched, text and data alike, for all that it must leave out."""

import json
import re
import shutil
from collections import defaultdict

import pytest
from support import GAMES, ROOT, write, write_bot

import tournament
from tournament.execute.shown_hands import BiggestPots
from tournament.report import public_page
from tournament.store.handed_out import has_handed_out

SEED = 8_675_309_112_358_132_134
CARD = re.compile(r"(?<![A-Za-z0-9#])[2-9TJQKA][cdhs](?![A-Za-z0-9])")
# By the rules: what is dealt face up, turned over, or tabled at the showdown.
FACE_UP = ("board", "deal_up", "turn_up", "show", "move_wild", "move_fatal")
FORMATS = {
    "round_robin": {"seats": 2, "baseline": "ann"},
    "gauntlet": {"format": "gauntlet"},
    "race": {"format": "race", "match_length": 1},
    "ring": {"format": "ring", "seats": 3, "variant": "razz"},
    "mix": {"variant": "horse", "seats": 3, "record": "moves"},
    "sit_and_go": {"format": "sit_and_go", "format.events": 6, "stack": 100},
    "multi_table": {"format": "multi_table", "format.events": 2, "format.entrants": 12},
}
ACT = """
print("MARKER_printed", obs.hole)
if obs.hole[0][0] == "2":
    raise ValueError("MARKER_message")  # MARKER_source
return Action.call(note="MARKER_note")
"""


def publish(cli, folder, tmp_path):
    status, _, said = cli("report", folder, "--public", "public.html")
    assert status == 0, said
    page = (tmp_path / "public.html").read_text()
    return page, json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])


def cards_in(text):
    return {text[index : index + 2] for index in range(0, len(text), 2)}


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize("keys", FORMATS.values(), ids=FORMATS)
def test_no_planted_marker_is_on_the_page(play, cli, tmp_path, keys):
    home = tmp_path / "MARKER_folder"
    init = "def __init__(self, word='', weights=''): pass"
    file = write_bot(home / "MARKER_file.py", ACT, members=init)
    for step in (731, 947):
        write(home / f"MARKER_step_{step}.pt", "")
    grid = {"builtin": "tight", "grid": {"play": [0.31337, 0.27183]}}
    bots = {
        "ann": {"file": file, "word": "MARKER_setting"},
        "broken": write_bot(home / "broken.py", "raise KeyError('MARKER_out')"),
        "net": {"file": file, "grid": {"weights": "*.pt"}},
        "t": grid,
        "unloaded": write(home / "unloaded.py", "import MARKER_module"),
    }
    if keys.get("format") in ("gauntlet", "race"):
        keys = keys | {"field": {"t": grid, "f": {"builtin": "loose", "grid": {"play": [0.61803]}}}}
    length = {} if "format.events" in keys else {"hands": 60}
    run = play(keys, {"disqualify.share": 0.6}, bots=bots, seed=SEED, on_bad_entry="skip", **length)
    page, data = publish(cli, run.path, tmp_path)
    secrets = ["MARKER", str(SEED), run.digest[:12], str(tmp_path), "31337", "27183", "Traceback"]
    secrets += ["config.yaml", "play="]
    assert [text for text in [*secrets, "61803", "step_731", ".parquet"] if text in page] == []
    assert set(data["standings"]["bot"]) == {"ann", "broken", "net #1", "net #2", "t #1", "t #2"}
    assert data["standings"]["rate"] == pytest.approx(run.standings["rate"].to_list(), abs=0.006)
    assert "broken raised an exception" in page
    assert data["hands"]
    assert cli("report", run.path)[0] == 0  # The same search finds each in the private report.
    private = (run.path / "report.html").read_text()
    assert [text for text in secrets if text not in private] == []


def check_cards(run, page, data):
    """Each replay has just the face-up cards of one hand, and no two are of one deal."""
    deals = defaultdict(set)
    for hand in run.hands.collect().iter_rows(named=True):
        seen = "".join(event["cards"] for event in hand["events"] if event["kind"] in FACE_UP)
        deals[frozenset(cards_in(seen)), tuple(hand["payouts"])].add(hand["deal"])
    found = [
        deals[frozenset(CARD.findall(json.dumps(hand).replace("\\n", " "))), tuple(hand["payouts"])]
        for hand in data["hands"]
    ]
    assert found
    assert all(found)
    sure = [min(each) for each in found if len(each) == 1]
    assert len(sure) == len(set(sure))
    assert len(found) <= len(set().union(*deals.values()))
    assert not CARD.findall(re.sub(r'"hands": \[\{.*?"heatMap"', "", page).split("<script>")[0])


@pytest.mark.mostly_slow(2)
@pytest.mark.parametrize("game", [*GAMES, "horse"])
def test_only_cards_that_lay_face_up_are_on_the_page(play, cli, tmp_path, game):
    bots = ["random", "loose", "caller"]
    run = play(variant=game, seats=3, bots=bots, hands=60, seed=SEED, record="all")
    page, data = publish(cli, run.path, tmp_path)
    check_cards(run, page, data)


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize("game", GAMES)
def test_the_page_is_the_same_whatever_the_hidden_cards(play, cli, tmp_path, monkeypatch, game):
    """So nothing on it follows from them, not even an order."""
    run = play(variant=game, seats=3, bots=["random", "loose", "caller"], hands=30, seed=SEED)
    page, data = publish(cli, run.path, tmp_path)
    hands = public_page.biggest_pots(run.path, one_a_deal=True).hands
    rows = hands.to_dicts()
    for hand, shown in zip(rows, data["hands"], strict=True):
        counts = {}
        for frame in shown["frames"]:
            counts |= {int(seat): len(state[3]) for seat, state in frame["changes"].items()}
        assert [counts[seat] for seat in range(3)] == [len(hole) // 2 for hole in hand["hole"]]
        hand["hole"], up = ["XxXx"] * 3, set()
        for event in hand["events"]:
            if event["kind"] in FACE_UP:
                up |= cards_in(event["cards"])
            else:
                event["cards"] = re.sub(
                    "..", lambda c, up=up: c[0] if c[0] in up else "Xx", event["cards"]
                )
    pots = BiggestPots(type(hands)(rows, hands.schema), True)
    monkeypatch.setattr(public_page, "biggest_pots", lambda *_, **__: pots)
    assert publish(cli, run.path, tmp_path)[0] == page


def test_showing_cards_hands_them_out_and_changes_no_file(play, cli, tmp_path):
    run = play(bots=["tight", "loose"], seed=SEED, hands=20)
    before = files_in(run.path)
    publish(cli, run.path, tmp_path)
    assert before.items() <= files_in(run.path).items()
    assert cli("run", run.path / "config.yaml", "bots.tight.play=0.3", "out=next")[0] == 0
    assert tournament.load("next").config["seed"] != SEED


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize("name", ["format_3_ring", "format_3_events", "stopped_in_format_3/race"])
def test_a_stored_run_with_a_short_seed_shows_no_cards(cli, tmp_path, name):
    folder = shutil.copytree(ROOT / "tests/stored_runs" / name, tmp_path / "old")
    page, data = publish(cli, folder, tmp_path)
    assert (data["hands"], has_handed_out(folder), "play=" in page) == ([], False, False)
    rates = tournament.load(folder).standings["rate"].to_list()
    assert data["standings"]["rate"] == pytest.approx(rates, abs=0.006)


def test_it_is_never_written_over_a_runs_own_files(cli, tmp_path):
    folder = shutil.copytree(ROOT / "tests/stored_runs/format_3_ring", tmp_path / "old")
    write(folder / "report.html", "private")
    (tmp_path / "link.html").symlink_to(folder / "report.html")
    before = files_in(folder)
    for out in ["old/report.html", "link.html", "old/config.yaml", "old/bots/x.html", "no/x.html"]:
        assert cli("report", "old", "--public", out)[0] == 2
    assert files_in(folder) == before
