"""Defaults lists, the user's own groups, `~key`, sweep functions and `--cfg job`."""

import pytest
from support import write, write_bot

from tournament import InputError, load
from tournament.bots.roster import roster
from tournament.config.as_typed import text_of
from tournament.config.overrides import parse_arguments
from tournament.planning.merge import merge

FILES = {
    "base.yaml": "seats: 3\nante: 1\nbots: {mine: {file: mine.py, tag: 1.10}, caller: caller}",
    "config.yaml": "defaults: [base, {variant: omaha}, {limit: deep}, _self_]\nante: 2",
    "limit/deep.yaml": "\ufeff# Deep.\r\n# @package _global_\r\nlimit: pot\r\nstack: 999\r\n",
    "variant/short.yaml": "defaults: [holdem]\nlowest_rank: '6'\nseats: [2, 6]",
    "bots/nit.yaml": "defaults: [tight]\nplay: 0.05",
    "bots/own.yaml": "file: ../mine.py\ntag: 010",
    "bots/pair.yaml": "defaults: [nit, caller]",
    "experiment/big.yaml": """
        # @package _global_
        defaults:
          - override /variant: razz
          - override /format: ring
        ante: 7
        bots: {mine: {tag: NO}, raiser: raiser}
        """.lstrip("\n"),
    "stakes/high.yaml": "# @package _global_\nsmall_bet: 50",
    "clock/quick.yaml": "seconds: 0.5",
}
CONF = "-cd conf -cn config"


@pytest.fixture(autouse=True)
def conf(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        write(tmp_path / "conf" / name, text)
    write_bot(tmp_path / "conf/mine.py", members="def __init__(self, tag: str = ''): pass")
    return tmp_path / "conf"


def config_of(words):
    arguments = parse_arguments(words.split())
    return merge(arguments.file, arguments.single())[0]


def test_a_file_builds_on_a_base_and_on_groups(conf):
    config = config_of("conf/config.yaml")
    assert (config.seats, config.ante, config.limit, config.stack) == (3, 2, "pot", 999)
    assert (config.variant["name"], config.bots["mine"]["file"]) == ("omaha", f"{conf}/mine.py")
    assert config == config_of(CONF)


def test_self_says_where_a_files_own_keys_come(conf):
    write(conf / "sub/first.yaml", "defaults: [_self_, ../base]\nante: 5\nhands: 7")
    config = config_of("conf/sub/first.yaml")
    assert (config.ante, config.hands, config.bots["mine"]["file"]) == (1, 7, f"{conf}/mine.py")


def test_a_choice_replaces_the_listed_one_whole():
    config = config_of(f"{CONF} limit=fixed variant=short")
    assert (config.limit, config.stack, config.variant["name"]) == ("fixed", None, "short")
    assert config.variant["lowest_rank"] == "6"


def test_an_experiment_overrides_groups_and_merges_into_the_bots():
    config = config_of(f"{CONF} +experiment=big")
    assert (config.variant["name"], config.format["name"], config.ante) == ("razz", "ring", 7)
    assert list(config.bots) == ["caller", "mine", "raiser"]
    assert text_of(config.bots["mine"]["tag"]) == "NO"
    assert config_of(f"{CONF} experiment=big variant=short").variant["name"] == "short"


def test_own_groups_stand_beside_the_shipped_ones(conf):
    config = config_of("-cd conf bots=[pair,own,loose] limit=deep +stakes=high clock=quick")
    assert list(config.bots) == ["caller", "loose", "nit", "own"]
    assert (config.bots["nit"]["play"], config.bots["nit"]["value"]) == (0.05, 0.62)
    assert text_of(config.bots["own"]["tag"]) == "010"
    assert (config.stack, config.small_bet, config.clock.seconds) == (999, 50, 0.5)
    write(conf / "plain.yaml", "variant: [short, razz]\nlimit: deep\nbots: {hero: nit}")
    config = config_of("conf/plain.yaml limit=fixed")
    assert (config.variant["name"], config.stack) == ("short+razz", None)
    assert {name: bot["play"] for name, bot in config.bots.items()} == {"hero": 0.05}


def test_a_list_may_choose_bots_and_a_field(conf):
    listed = "[{bots: [nit, loose]}, {bots@field: own}, {format: gauntlet}]"
    write(conf / "my.yaml", f"defaults: {listed}\nbots: {{loose: {{play: 0.9}}}}")
    config = config_of("conf/my.yaml")
    assert {name: bot["play"] for name, bot in config.bots.items()} == {"loose": 0.9, "nit": 0.05}
    assert list(config.field) == ["own"]


def test_a_tilde_deletes():
    config = config_of(f"{CONF} ~limit ~variant ~seats=3 ~bots.caller ~bots.mine.tag")
    assert (config.stack, config.seats, config.variant["name"]) == (None, None, "holdem")
    assert {name: list(entry) for name, entry in config.bots.items()} == {"mine": ["file"]}
    assert len(config_of("~bots.random").bots) == 6


@pytest.mark.parametrize(
    ("word", "values"),
    [
        ("variant=glob(s*,exclude=stud*)", ["short", "short_deck"]),
        ("variant=choice(razz,my/é.yaml)", ["razz", "my/é.yaml"]),
        ("limit=glob([d*,p*])", ["deep", "pot"]),
        ("experiment=glob(b*)", ["big"]),
        ("bots=choice([nit,a.py],[own])", [["nit", "a.py"], ["own"]]),
        ("format.schedule=glob(t*)", ["turbo"]),
        ("variant=range(1,3)", ["1", "2"]),
        ("bots.mine.weights=~/café/a (1).pt", ["~/café/a (1).pt"]),
    ],
)
def test_what_a_word_sweeps(word, values):
    choices = parse_arguments(["-cd", "conf", word], multirun=True).choices
    assert choices[word.partition("=")[0]] == values


def test_grids_take_hydras_functions(conf):
    for name in ("a", "b", "c"):
        write(conf / f"ckpt/{name}.pt", "")
    for call, names in {
        "range(0.1,0.35,0.1)": ["tag=0.1", "tag=0.2", "tag=0.3"],
        "choice(1.10,NO)": ["tag=1.10", "tag=NO"],
        "glob(ckpt/*.pt,exclude=b*)": ["a", "c"],
    }.items():
        config = config_of(f"conf/base.yaml bots.mine.grid.tag={call}")
        assert [bot.name for bot in roster(config)][1:] == [f"mine({name})" for name in names]


@pytest.mark.parametrize(
    ("words", "text", "cause"),
    [
        ("bots.tight.play=0.1,0.2,", "", "cannot read the value"),
        ("variant=holdem,razz,", "", "cannot read the value"),
        ("bots=[tight,,loose]", "", "cannot read the value"),
        ("bots.tight.play=rnge(1)", "", "cannot read the value"),
        ("variant=glob(zz*)", "", "matches no name"),
        ("~sed", "", "Did you mean 'seed'"),
        ("~bots.nobody", "", "cannot delete bots.nobody"),
        ("~ante=5", "ante: 1", "its value is 1, and not 5"),
        ("-cd nowhere", "", "must be a folder"),
        ("", "defaults: [my]", "my.yaml: its defaults include one another in a circle"),
        ("", "defaults: [bas]", "my.yaml: in defaults: Could not load 'bas'"),
        ("", "defaults: [{limit: dep}]", "Could not find 'limit/dep'.* deep, fixed"),
        ("", "defaults:\n- variant: ???", "You must specify 'variant'"),
        ("", "defaults: base", "my.yaml: defaults must be a list"),
        ("", "defaults: [[base]]", "my.yaml: in defaults"),
        ("", "defaults: [stakes/high, clock/quick@stop]", "quick.yaml: unknown stop key"),
    ],
)
def test_a_mistake_gets_one_line(conf, words, text, cause):
    write(conf / "my.yaml", text)
    with pytest.raises(InputError, match=cause) as caught:
        config_of(f"conf/my.yaml {words}")
    assert "\n" not in str(caught.value)


@pytest.mark.slow
def test_defaults_that_multiply_are_refused(conf):
    for level in range(18):
        write(conf / f"{level}.yaml", f"defaults: ['{level + 1}', '{level + 1}']")
    write(conf / "18.yaml", "ante: 1")
    with pytest.raises(InputError, match="over 1,000 files"):
        config_of("conf/0.yaml")


@pytest.mark.slow
def test_the_printed_config_plays_the_same_run(cli, tmp_path):
    words = [*CONF.split(), "cluster=inline", "hands=6", "seed=5"]
    status, out, _ = cli("run", *words, "--cfg", "job")
    assert (status, [path.name for path in tmp_path.iterdir()]) == (0, ["conf"])
    assert cli("run", write(tmp_path / "far/job.yaml", out), "out=again")[0] == 0
    assert cli("run", *words, "out=first")[0] == 0
    assert load("again").config == load("first").config
    assert load("again").config["bots"]["mine"]["tag"] == "1.10"
    assert load("again").digest == load("first").digest


@pytest.mark.parametrize(
    "words", ["conf/two.yaml", "-cd conf bots=[nit,caller]", "-cd conf bots=[pair]"]
)
def test_a_bot_with_a_file_of_its_own_can_be_deleted(conf, words):
    write(conf / "two.yaml", "defaults: [{bots: [nit, caller]}]")
    assert list(config_of(f"{words} ~bots.nit").bots) == ["caller"]


def test_null_gives_a_path_its_default(conf):
    write(conf / "kept.yaml", "out: kept")
    assert config_of("conf/kept.yaml out=null").out is None


def test_a_long_range_is_refused_before_it_is_shuffled():
    with pytest.raises(InputError, match="1 to 1,000 values"):
        parse_arguments([f"seed=shuffle(range(0,{10**15}))"], multirun=True)


@pytest.mark.parametrize("option", ["--config-path", "-cp"])
def test_a_config_path_is_a_config_dir(cli, tmp_path, option):
    write(tmp_path / "elsewhere/mine.yaml", "hands: 123")
    status, out, _ = cli("run", option, "elsewhere", "--config-name", "mine", "--cfg", "job")
    assert (status, "\nhands: 123\n" in out) == (0, True)
