"""A run with a waiting bot is short, and gives that bot no deal twice."""

import json
import re

import pytest
from simulation import hands_of, job_for
from support import ROOT, write_bot

from tournament import load
from tournament.planning.plan import make_plan
from tournament.stats.stopping import look_after

LEARNS = "def hand_ended(self, result): pass"
KEYS = ("hands", "duplicate", "share_deals", "match_length")
WAITING, USUAL = (1000, False, False, 1), (100_000, True, True, 32)


@pytest.fixture
def entry(tmp_path):
    def entry(members="", name="slow"):
        file = write_bot(tmp_path / f"{name}.py", members=members)
        return {name: {"file": str(file), "resources": {"concurrency": 4}}}

    return entry


@pytest.fixture
def slow(entry):
    return entry()


def chosen(file=None, **keys):
    config = make_plan(file, keys).config
    return tuple(getattr(config, key) for key in KEYS)


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({}, WAITING),
        ({"duplicate": True}, (1000, True, True, 1)),
        ({"share_deals": True}, (1000, False, True, 1)),
        ({"duplicate": True, "share_deals": False}, (1000, True, False, 1)),
        ({"hands": 100_000, "match_length": 32}, (100_000, False, False, 32)),
    ],
)
def test_what_is_given_stands(slow, keys, expected):
    assert chosen(bots=[slow, "tight"], **keys) == expected


def test_other_runs_share_their_deals_even_without_duplicate():
    assert chosen(bots=["tight", "loose"], duplicate=False) == (100_000, False, True, 32)


def test_a_waiting_bot_in_the_field_counts(slow):
    assert chosen(format="gauntlet", bots=["tight", "loose"], field=[slow]) == WAITING


def test_a_saved_configs_defaults_follow_its_new_bots(play, slow, tmp_path):
    plain = play(bots=[tmp_path / "slow.py", "tight"], hands=2).path / "config.yaml"
    assert chosen(plain, hands=None, bots=[slow, "tight"]) == WAITING
    assert chosen(plain, hands=None, **{"bots.slow.resources": {"concurrency": 2}}) == WAITING
    waiting = play(bots=[slow, "tight"], hands=2).path / "config.yaml"
    assert chosen(waiting) == (2, *WAITING[1:])
    assert chosen(waiting, duplicate=True) == (2, True, True, 1)
    assert chosen(waiting, hands=None, bots=["tight", "loose"]) == USUAL


@pytest.mark.slow
def test_so_does_a_length_that_was_not_given(cli, slow):
    assert cli("run", "bots=[caller,folder]", "cluster=inline", "out=run")[0] == 0
    assert chosen(load("run").path / "config.yaml", bots=[slow, "tight"]) == WAITING


def test_a_config_of_format_3_shares_deals_until_it_gets_a_waiting_bot(slow):
    file = ROOT / "tests/stored_runs/format_3_ring/config.yaml"
    assert chosen(file)[1:3] == (True, True)
    assert chosen(file, bots=[slow, "tight"])[1:3] == (False, False)


@pytest.mark.mostly_slow(2)
@pytest.mark.parametrize(
    "keys",
    [
        {"hands": 8},
        {"seats": 3, "hands": 9, "format.max_matchups": 1},
        {"format": "gauntlet", "hands": 8},
        {"format": "race", "hands": 48},
        {"format": "ring", "seats": 3, "hands": 45},
        {"variant": ["omaha", "omaha_hilo"], "hands": 8},
        {"format": "sit_and_go", "seats": 3, "format.events": 6, "stack": 20},
        {"format": "multi_table", "seats": 3, "format.entrants": 6, "format.events": 4},
    ],
    ids=str,
)
def test_no_deal_is_played_twice(slow, keys):
    keys = {"bots": [slow, "caller", "raiser", "random"], "variant": "omaha"} | keys

    def repeats(**more):
        deals = [frozenset(hand["hole"]) for hand in hands_of(**keys | more)]
        return len(deals) - len(set(deals))

    assert repeats() == 0 < repeats(duplicate=True)


def test_a_row_that_gets_another_lineup_gets_other_cards(slow):
    job = job_for(bots=[slow, "caller", "raiser"], seats=3)
    assert job.span([5, 0, 3, 0, 1, 2]).deals != job.span([5, 0, 3, 0, 1, 0]).deals


@pytest.mark.slow
@pytest.mark.parametrize("words", [[], ["seed=5"]])
def test_the_runs_of_a_sweep_have_deals_of_their_own(cli, slow, words):
    def seeds(out, *more):
        bots = "bots=[slow.py,tight]", "bots.slow.resources={concurrency: 2}"
        sweep = "-m", *bots, "stack=50,100,200", "hands=4", "cluster=inline", f"out={out}"
        assert cli("run", *sweep, *words, *more)[0] == 0
        return [load(f"{out}/{index}").config["seed"] for index in range(3)]

    own = seeds("own")
    assert (len(set(own)), len(set(seeds("shared", "share_deals=true")))) == (3, 1)
    assert (seeds("again") == own) == bool(words)


@pytest.mark.mostly_slow(4)
@pytest.mark.parametrize("seats", range(2, 11))
@pytest.mark.parametrize(
    ("members", "keys"),
    [("", {}), (LEARNS, {}), ("", {"format": "ring"}), ("", {"variant": ["holdem", "omaha"]})],
    ids=["plain", "learns", "ring", "mix"],
)
def test_five_blocks_fit_in_200_hands_and_a_look_in_1000(entry, members, keys, seats):
    job = job_for(bots=[entry(members), "tight"], seats=seats, hands=2000, **keys)
    assert job.blocks.start(5) <= 200
    assert job.blocks.start(look_after(job.info.first_look - 1)) <= 1000
    assert (job.dealing.match_length == 1) == (not members and "format" not in keys)


def test_a_mix_changes_game_each_hand_or_else_has_whole_turns(slow):
    config = make_plan(None, {"bots": [slow, "tight"], "variant": "horse"}).config
    assert (config.game_hands, config.match_length) == (1, 1)
    assert chosen(bots=[slow, "tight"], variant="horse", game_hands=3)[3] == 15


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize(
    ("keys", "others", "events"),
    [
        ({"format": "sit_and_go"}, 1, 10),
        ({"format": "sit_and_go", "seats": 2}, 1, 40),
        ({"format": "sit_and_go", "seats": 2}, 2, 60),
        ({"format": "sit_and_go", "duplicate": True}, 2, 18),
        ({"format": "multi_table"}, 3, 6),
    ],
    ids=str,
)
def test_the_events_are_just_enough_for_an_interval(play, slow, keys, others, events):
    bots = [slow, *["raiser", "random", "loose"][:others]]
    run = play(bots=bots, stack=10, record="none", **keys, **{"format.events": None})
    assert run.config["format"]["events"] == events
    assert run.standings["ci_high"].is_finite().all()


def test_the_output_says_once_what_was_chosen(cli, slow):
    bots = "bots=[slow.py,tight]", "bots.slow.resources={concurrency: 2}"
    words = "format=gauntlet", "field=[loose]", "hands=20", "cluster=inline", "out=run"
    _, out, err = cli("run", *bots, *words)
    assert err.count("duplicate=false share_deals=false match_length=1 max_block=20") == 1
    assert err.count("duplicate=true gives narrower intervals") == 1
    assert "several seats" not in err
    assert "Less the baseline, slow, over as many hands:" in out


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"seats": 6}, "several seats"),
        ({"format": "sit_and_go"}, "several seats"),
        ({"duplicate": True}, "played more than once"),
        ({"seed": 1}, "seed=null"),
    ],
)
def test_it_says_how_the_bot_may_yet_learn_of_a_deal(slow, keys, said):
    def notes(**more):
        return " ".join(make_plan(None, {"bots": [slow, "tight"]} | more).notes)

    assert said in notes(**keys)
    assert said not in notes()


def test_two_entries_of_one_bot_are_several_seats_of_it(slow):
    bots = [slow, {"other": slow["slow"]}]
    assert "several seats" in make_plan(None, {"bots": bots}).notes[-1]
    assert "several seats" not in make_plan(None, {"bots": bots, "format": "gauntlet"}).notes[-1]


@pytest.mark.slow
def test_runs_are_paired_only_if_they_have_the_same_deals(cli, play, slow):
    first = play(bots=[slow, "tight"]).path
    same, other = play(bots=[slow, "loose"]), play(bots=[slow, "loose"], share_deals=True)
    assert re.search(r"slow .* 200 hands", cli("compare", first, same.path)[1])
    assert re.search(r"slow .* not paired", cli("compare", first, other.path)[1])


@pytest.mark.slow
def test_a_handout_has_every_hand_when_no_deal_repeats(cli, play, slow, tmp_path):
    run = play(bots=[slow, "tight", "loose"], hands=10, record="all")
    assert cli("handout", run.path, "given")[0] == 0
    lines = (tmp_path / "given/slow/hands.jsonl").read_text().splitlines()
    assert len({json.loads(line)["hand"] for line in lines}) == 20
