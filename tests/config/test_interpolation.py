"""`${...}` is resolved in what the user writes, and nowhere else."""

import re

import pytest
from support import write, write_bot

from tournament import InputError, load
from tournament.cli import main
from tournament.config.as_typed import text_of
from tournament.config.overrides import parse_arguments
from tournament.planning.merge import merge

QUICK = ["cluster=inline", "hands=2", "report=false"]


@pytest.fixture(autouse=True)
def place(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SECRET", "${seed}")
    write_bot(tmp_path / "mine.py", members="def __init__(self, tag: str = ''): pass")


def config_of(tmp_path, text, *words):
    arguments = parse_arguments([str(write(tmp_path / "my.yaml", text)), *words])
    return merge(arguments.file, arguments.single(), seed=77)[0]


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        ("run_${seed}", "run_77"),
        ("${oc.env:SECRET}", "${seed}"),
        ("${oc.env:NOT_SET_HERE,plain}", "plain"),
        (r"\${seed}", "${seed}"),
        ("${variant}_${limit}_${seats}_${format.name}", "omaha_pot_2_round_robin"),
        ("v${version}", "v1.10"),
        ("${version}", "1.10"),
        ("${..tight.play}", "0.2"),
        ("???", "???"),
    ],
)
def test_what_a_setting_comes_to(tmp_path, typed, text):
    lines = "variant: omaha\nversion: 1.10\nout: ${version}\nbots:\n  tight: tight\n  mine:\n"
    lines += "    file: mine.py\n"
    in_file = config_of(tmp_path, f"{lines}    tag: {typed}")
    on_the_line = config_of(tmp_path, lines, f"bots.mine.tag={typed}")
    assert [text_of(c.bots["mine"]["tag"]) for c in (in_file, on_the_line)] == [text, text]


def test_the_last_value_counts_and_a_replaced_one_is_not_resolved(tmp_path):
    text = "small_bet: 2\nante: ${small_bet}\nseed: ${oc.env:NOT_SET_HERE}\nhands: ???"
    config = config_of(tmp_path, text, "small_bet=8", "seed=1", "hands=${ante}")
    assert (config.ante, config.seed, config.hands) == (8, 1, 8)


def test_a_fresh_seed_names_the_folder_and_a_saved_config_stays_text(cli, tmp_path):
    words = ["bots=[mine.py,caller]", "bots.mine.tag=${oc.env:SECRET}", "out=run_${seed}"]
    assert cli("run", *words, *QUICK)[0] == 0
    [folder] = tmp_path.glob("run_*")
    config = load(folder).config
    assert (folder.name, config["bots"]["mine"]["tag"]) == (f"run_{config['seed']}", "${seed}")
    write(tmp_path / "on.yaml", f"defaults: [{folder.name}/config]\nout: ${{now:%Y}}")
    again = merge(tmp_path / "on.yaml", {})[0]
    assert again.bots["mine"]["tag"] == "${seed}"
    assert re.fullmatch(r"20\d\d", again.out.rpartition("/")[2])


@pytest.mark.parametrize("entry", ["bots: [ann]", "bots: ['a*']", "defaults: [ann/bot@bots.ann]"])
def test_an_entrants_file_is_text(tmp_path, entry):
    write(tmp_path / "ann/bot.yaml", "file: ../mine.py\ntag: ${seed} ${oc.env:HOME}")
    config = config_of(tmp_path, entry, "out=run_${seed}")
    assert config.bots["ann"]["tag"] == "${seed} ${oc.env:HOME}"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("out: ${sed}", "key 'sed' not found"),
        ("out: ${oc.env:NOT_SET_HERE}", "'NOT_SET_HERE' not found"),
        ("out: a${", r"write \\\$\{"),
        ("ante: ${stack}\nstack: ${ante}", "depends on itself"),
        ("".join(f"a{n}: ${{a{n + 1}}}\n" for n in range(30)), "chain of over 20"),
        ("a9: xxxx\n" + "".join(f"a{n}: {f'${{a{n + 1}}}' * 9}\n" for n in range(9)), "8 MiB"),
        ("unused: 1\nout: ${seed}", "unknown key 'unused'"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_gets_one_line_that_names_the_file(tmp_path, text, cause):
    with pytest.raises(InputError, match=rf"^\S*my.yaml: [^\n]*{cause}[^\n]*$"):
        config_of(tmp_path, text)


@pytest.mark.slow
def test_each_run_of_a_sweep_goes_where_its_out_says(cli, tmp_path):
    words = ["-m", "bots=[caller,raiser]", "seed=1,2", *QUICK]
    assert cli("run", *words, "out=run_${seed}")[0] == 0
    assert [load(f"run_{seed}").config["seed"] for seed in (1, 2)] == [1, 2]
    [sweep] = tmp_path.glob("runs/*")
    assert cli("resume", sweep, "hands=4")[0] == 0
    assert load("run_2").config["hands"] == 4
    assert cli("run", *words, "out=at_${now:%f}")[0] == 0
    [sweep] = tmp_path.glob("at_*")
    assert load(sweep / "1").config["seed"] == 2


@pytest.mark.parametrize("left_open", ["???", "${oc.env:NOT_SET_HERE}"])
@pytest.mark.parametrize("given", ["mine.py", "${oc.env:NOT_SET_HERE,mine}.py"])
def test_a_bots_file_may_be_left_to_the_command_line(tmp_path, left_open, given):
    file = write(tmp_path / "conf/my.yaml", f"bots:\n  mine:\n    file: {left_open}\n    tag: a")
    arguments = parse_arguments([str(file), f"bots.mine.file={given}"])
    mine = merge(arguments.file, arguments.single())[0].bots["mine"]
    assert (mine["file"], text_of(mine["tag"])) == (str(tmp_path / "mine.py"), "a")


def test_a_bots_file_may_be_named_after_a_default(tmp_path):
    bot = write_bot(tmp_path / "holdem.py")
    assert config_of(tmp_path, "bots: {a: {file: '${variant}.py'}}").bots["a"]["file"] == str(bot)


@pytest.mark.parametrize(
    ("word", "cause"),
    [("seed=x", "seed must"), ("bots=[tihgt]", "unknown bot"), ("hand=1", "unknown key")],
)
def test_a_mistake_is_not_blamed_on_an_interpolation(tmp_path, word, cause):
    with pytest.raises(InputError, match=cause):
        config_of(tmp_path, "out: run_${variant}", word)


def test_a_sweeps_run_without_an_out_is_saved_in_the_sweeps_folder(tmp_path):
    write(tmp_path / "conf/experiment/own.yaml", "out: ../../own")
    write(tmp_path / "conf/experiment/plain.yaml", "ante: 1")
    words = ["-cd", "conf", "experiment=own,plain", "bots=[caller,raiser]", *QUICK]
    assert main(["run", "-m", *words]) == 0
    (root,) = (tmp_path / "runs").iterdir()
    places = [load(root / index).path.resolve() for index in "01"]
    assert places == [tmp_path / "own", root / "1"]


def test_a_key_of_ones_own_may_outlast_the_value_that_named_it(tmp_path):
    text = "often: 0.3\nbots: {tight: {bluff: '${often}'}, loose: loose}"
    assert list(config_of(tmp_path, text, "~bots.tight").bots) == ["loose"]


def test_a_mix_that_is_a_list_can_be_named(tmp_path):
    config = config_of(
        tmp_path, "bots: {a: {file: mine.py, tag: 'x${variant}'}}", "variant=[razz,omaha]"
    )
    assert text_of(config.bots["a"]["tag"]) == "x['razz', 'omaha']"
