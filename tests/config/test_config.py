import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import by_bot, write, write_bot

from tournament import InputError, load
from tournament.config.shipped import shipped
from tournament.config.yaml_file import read_yaml, yaml_text

QUICK = ["cluster=inline", "hands=64", "out=out"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("varient=omaha", "unknown key 'varient'. Did you mean 'variant'?"),
        ("variant=omahaa", "Did you mean 'omaha'?"),
        ("limit=pott", "Did you mean 'pot'?"),
        ("format=roundrobin", "Did you mean 'round_robin'?"),
        ("cluster.worker=2", "Did you mean 'workers'?"),
        ("cluster.workers=0", "cluster.workers must be a whole number from 1"),
        ("experiment=showcas", "Did you mean 'showcase'?"),
        ("players=6", "Did you mean 'seats'?"),
        ("blinds=1/2", "written [a,b]"),
        ("hands=1,000", "Write numbers as 1000"),
        ("seats=11", "seats must be a whole number from 2 to 10, not 11"),
        ("blinds=[-1,2]", "blinds must be a whole number from 0"),
        ("blinds=[0,0]", "big blind in blinds must be 1 or more"),
        ("blinds=[4,2]", "blinds must rise"),
        ("blinds=[1,2,4]", "3 blinds for 2 seats"),
        ("blinds=[1,2] small_bet=4", "make them equal"),
        ("limit=spread spread=[5,1]", "spread must be [least, most]"),
        ("limit=fixed big_bet=1", "big_bet (1) cannot be less"),
        ("stack=0", "stack must be"),
        ("stack=[10,20] seats=3", "2 stacks for 3 seats"),
        ("stack=1e9", "1,000,000 minimum bets at most"),
        ("stack=1e12 blinds=1e9 hands=1e9", "could overflow"),
        ("hands=0", "hands must be"),
        ("hands=1.5", "hands must be"),
        ("hands=true", "hands must be"),
        ("hands=inf", "hands must be"),
        ("seed=-1", "seed must be"),
        ("duplicate=maybe", "duplicate must be true or false"),
        ("luck=fited", "unknown luck 'fited'. Did you mean 'fitted'?"),
        ("luck=2", "Choose from auto, cards, false, fitted, true."),
        ("bots=[tihgt,loose]", "unknown bot 'tihgt'. Did you mean 'tight'?"),
        ("bots=[]", "bots is empty"),
        ("bots=[tight, loose]", "lacks its `]`"),
        ("bots=[missing.py]", "missing.py does not exist"),
        ("bots=[none/*]", "matches 'none/*'"),
        ("bots.tight.bluf=0.1", "Did you mean 'bluff'?"),
        ("bots.tight.bluff=2", "bots.tight.bluff must be a number from 0 to 1"),
        ("bots.tigt.bluff=0.1", "Did you mean 'tight'?"),
        ("variant=holdem,omaha", "tournament run -m"),
        ("-m seats=2,11", "not 11"),
        ("-m seed=range(5000)", "1 to 1,000 values"),
        ("blinds=" + "[" * 500, "nested over 20 deep"),
        ("blinds=[1,", "cannot read the value of blinds"),
        ("missing.yaml", "cannot read missing.yaml"),
        ("omaha", "key=value"),
        ("--fast", "unrecognized arguments: --fast"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(cli, tmp_path, words, cause):
    status, out, err = cli("run", "cluster=inline", *words.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("seats: 2\nseats: 3", "line 2: seats is given twice"),
        ("bots: [tight\nhands: 3", "line 2"),
        ("- tight", "key: value"),
        ("hand: 5", "Did you mean 'hands'"),
        ("blinds: 1:2", "not '1:2'"),
        ("a: " + "[" * 5000, "nested over 20 deep"),
        ("a: &a [*a]", "nested over 20 deep"),
        ("a: !!python/object/apply:os.getcwd []", "not supported"),
        ("#" * (2**20 + 1), "over 1 MiB"),
        (
            "a0: &a0 [1]\n" + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i},' * 9}]\n" for i in range(9)),
            "over 100,000 values",
        ),
        ("bots: {mine: {bluff: 1}}", "must say what it is"),
        ("variant: {name: x, phases: [blinds, {dael_down: 2}]}", "Did you mean 'deal_down'"),
        ("variant: {name: x, phases: [{deal_down: 2}, {bet: big}]}", "showdown must be the last"),
        (
            "variant: {name: x, seats: [2, 10], phases: [{deal_down: 6}, {bet: big}, showdown]}",
            "10 seats need 60 cards",
        ),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_file_is_named_with_its_fault(cli, tmp_path, text, cause):
    status, _, err = cli("run", write(tmp_path / "my.yaml", text), *QUICK)
    assert (status, err.count("\n")) == (2, 1)
    assert cause in err
    assert "my.yaml" in err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_of_a_few_plain_lines(cli, tmp_path, encoding):
    lines = [
        "variant: Omaha",
        "limit: no",
        "bots: [tight, loose]  # café",
        "hands: 1e2",
        "seed: 010",
    ]
    (tmp_path / "my.yaml").write_bytes("\r\n".join(lines).encode(encoding))
    assert cli("run", "my.yaml", "cluster=inline", "out=out")[0] == 0
    config = load("out").config
    assert (config["variant"]["name"], list(config["bots"])) == ("omaha", ["loose", "tight"])
    assert (config["limit"], config["hands"], config["seed"]) == ("no_limit", 100, 10)


def test_overrides_beat_the_file_which_beats_the_experiment(play, tmp_path):
    file = write(
        tmp_path / "my.yaml", "experiment: six_max\nseats: 3\nante: 1\nbots.tight.play: 0.3"
    )
    config = play(file, "ante=2").config
    assert (len(config["bots"]), config["seats"], config["ante"]) == (3, 3, 2)
    assert config["bots"]["tight"]["play"] == 0.3


@pytest.mark.parametrize(
    ("variant", "limit"), [("holdem", "no_limit"), ("OMAHA", "pot"), ("omaha_hilo", "fixed")]
)
def test_each_game_has_its_usual_limit(play, variant, limit):
    config = play(variant=variant, bots=["caller"]).config
    assert (config["limit"], config["blinds"], config["stack"]) == (limit, [1, 2], 200)


def test_a_spread_means_spread_limit_unless_another_is_named(play):
    assert play(spread=[1, 5], bots=["caller"]).config["limit"] == "spread"
    assert play(spread=[1, 5], limit="pot", bots=["caller"]).config["blinds"] == [1, 2]


def test_a_file_brings_its_own_variant_and_bots(play, tmp_path):
    write_bot(tmp_path / "my/rule.py", members="def __init__(self, k): assert k == 3")
    write(tmp_path / "my/nit.yaml", "builtin: tight\nplay: 0.05")
    write(
        tmp_path / "my/five_card_omaha.yaml",
        """
        two_and_three: true
        phases: [blinds, deal_down: 5, bet: small, board: 5, bet: big, showdown]
        usual: {limit: pot}
        """,
    )
    file = write(
        tmp_path / "my/run.yaml",
        """
        variant: five_card_omaha.yaml
        bots:
          mine: {file: rule.py, k: 3}
          nit: nit.yaml
          wild: {builtin: loose, bluff: 1}
          tight: tight
        """,
    )
    run = play(file)
    assert set(by_bot(run, "rate")) == {"mine", "nit", "wild", "tight"}
    assert (run.config["variant"]["seats"], run.config["limit"]) == ([2, 9], "pot")
    assert set(by_bot(play(file, "bots=[nit,caller]"), "rate")) == {"nit", "caller"}
    (tmp_path / "my").rename(tmp_path / "gone")
    assert play(run.path / "config.yaml").digest == run.digest


def test_a_name_given_twice_enters_twice_with_its_own_settings(play):
    bots = play("bots.tight_2.play=0.5", "bots=[tight,tight]").config["bots"]
    assert (bots["tight"]["play"], bots["tight_2"]["play"]) == (0.2, 0.5)


@pytest.mark.parametrize("out", ["2024_01", "a,b", "é (x)=[1]*", "$HOME", "???", "it's"])
def test_any_path_works_for_out(cli, tmp_path, out):
    assert cli("run", "bots=[caller,raiser]", *QUICK, f"out={out}")[0] == 0
    assert len(load(tmp_path / out).standings) == 2
    assert cli("verify", out)[0] == 0


@pytest.mark.mostly_slow(2)
@pytest.mark.parametrize("name", ["2x", "my bot", "v1.2", "é${x}", "on", "007", "<script>"])
def test_any_file_name_works_for_a_bot(cli, tmp_path, name):
    write_bot(tmp_path / f"{name}.py", members="def __init__(self, k): assert k == '${x}'")
    file = name.replace("${", r"\${")
    words = [f"bots=[caller,{file}.py]", rf"bots.{name}.k=\${{x}}"]
    assert cli("run", *words, *QUICK)[0] == 0
    assert name in by_bot(load("out"), "rate")
    assert cli("verify", "out")[0] == 0


scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()
tricky = st.sampled_from(
    ["1e6", "010", "1:2", "no", "1_0", ".inf", "${x}", "???", "<<", "=", "+.5"]
)


@pytest.mark.slow
@given(
    st.recursive(scalars | tricky, lambda inner: st.lists(inner) | st.dictionaries(tricky, inner))
)
def test_a_saved_setting_reads_back_the_same(tmp_path_factory, value):
    path = tmp_path_factory.getbasetemp() / "setting.yaml"
    content = {"bots": {"mine": {"setting": value}}}
    path.write_bytes(yaml_text(content).encode())
    assert repr(read_yaml(path)) == repr(content)


@pytest.mark.parametrize("name", shipped("experiment"))
def test_every_experiment_runs(play, name):
    run = play(
        {"format.events": 2} if name in ("sit_and_go", "multi_table") else {"match_length": 2},
        experiment=name,
    )
    assert run.manifest["status"] == "complete"


def test_multirun_plays_every_combination_on_the_same_seed(cli):
    words = ["variant=holdem,omaha", "limit=pot,fixed", "bots=[caller,raiser]"]
    assert cli("run", "-m", *words, *QUICK)[0] == 0
    configs = [load(f"out/{index}").config for index in range(4)]
    assert [(config["variant"]["name"], config["limit"]) for config in configs] == [
        ("holdem", "pot"),
        ("holdem", "fixed"),
        ("omaha", "pot"),
        ("omaha", "fixed"),
    ]
    assert len({config["seed"] for config in configs}) == 1


def test_multirun_sweeps_lists(cli):
    words = ["bots=[caller,raiser],[caller,folder]", "blinds=[1,2],[2,4]"]
    assert cli("run", *words, *QUICK, "-m")[0] == 0
    config = load("out/3").config
    assert (list(config["bots"]), config["blinds"]) == (["caller", "folder"], [2, 4])


def test_list_names_every_shipped_config(cli):
    status, out, _ = cli("list")
    assert status == 0
    for name in ["omaha_hilo", "spread", "round_robin", "inline", "equity", "heads_up_cap"]:
        assert re.search(rf"\b{name}\b", out)


def test_the_library_raises_what_the_command_prints(play):
    with pytest.raises(InputError, match="Did you mean 'seats'"):
        play(seat=3)
