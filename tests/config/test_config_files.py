"""Configs and bots' files as people save them, their limits, and reading back a saved config."""

import resource
import subprocess
from contextlib import suppress

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from processes import COMMAND
from support import write, write_bot

from tournament import InputError, load
from tournament.bots.roster import roster
from tournament.config.yaml_file import read_yaml, saved_config
from tournament.execute.run_loop import begin
from tournament.planning.merge import merge
from tournament.planning.plan import make_plan

QUICK = ["cluster=inline", "hands=2", "out=out"]


def entered(*words):
    return sorted(merge(None, {"bots": list(words)})[0].bots)


@pytest.mark.parametrize("on_bad_entry", ["refuse", "skip"])
def test_a_file_in_a_glob_that_is_no_entry_is_listed(cli, tmp_path, on_bad_entry):
    write_bot(tmp_path / "class/ann.py")
    write_bot(tmp_path / "class/__init__.py")
    write(tmp_path / "class/ann.rar", "Rar!")
    (tmp_path / "class/bob.py").symlink_to("nowhere")
    status, out, err = cli("run", "bots=[caller,class/*]", f"on_bad_entry={on_bad_entry}", *QUICK)
    assert (status, load("out").manifest["bots"]) == (0, ["ann", "caller"])
    assert list(load("out").manifest["skipped"]) == ["class/ann.rar", "class/bob.py"]
    assert ("class/ann.rar" in out, "unpack it" in err) == (True, True)
    assert cli("verify", "out")[0] == 0


@pytest.mark.parametrize("name", ["bot.YAML", "Bot.Yml"])
def test_suffixes_may_be_in_any_case(cli, tmp_path, name):
    write_bot(tmp_path / "class/ann/main.PY", members="def __init__(self, k): assert k == 3")
    write(tmp_path / "class/ann" / name, "file: main.PY\nk: 3")
    write_bot(tmp_path / "class/bob.PY")
    write(tmp_path / "class/nit.YML", "builtin: tight")
    assert cli("run", "bots=class/*", *QUICK)[0] == 0
    assert load("out").manifest["bots"] == ["ann", "bob", "nit"]
    assert cli("verify", "out")[0] == 0


def test_brackets_in_a_folders_name_are_no_pattern(cli, tmp_path):
    for path in ("[v2]/ann.py", "[v2]/bob.py", "v/eve.py", "all/[v2]/cy.py"):
        write_bot(tmp_path / path)
    assert entered("[v2]/*.py") == entered(f"{tmp_path}/[v2]/[ab]*") == ["ann", "bob"]
    assert entered("*/[v2]/*") == ["cy"]
    assert entered("[vw]/*") == ["eve"]
    assert sorted(merge(write(tmp_path / "[v2]/my.yaml", "bots: ['*.py']"), {})[0].bots) == [
        "ann",
        "bob",
    ]
    assert cli("run", "bots=[v2]/*.py", *QUICK)[0] == 0


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("bots:\n\ttight: tight", "line 2: it has a tab"),
        ("```yaml\nseats: 2\n```", "line 1: ``` marks a block of code"),
        ("seats:\t2", "line 1: it has a tab"),
        ("hands: 2\nseats: 2\t# Two.", "line 2: it has a tab"),
        ("seats:\xa02", "line 1: it has an invisible no-break space"),
        ("hands: 2\nseats:\xa02\nseed: 1", "line 2: it has an invisible no-break space"),
        ("bots:\n\xa0\xa0tight: tight", "line 2: it has an invisible no-break space"),
        ("bots:\n-\xa0tight", "line 2: it has an invisible no-break space"),
        ("bots: [tight,\xa0loose]", "line 1: it has an invisible no-break space"),
        ("seats: 2\xa0# Two.", "line 1: it has an invisible no-break space"),
        ("seats: 2\u200b", "line 1: it has an invisible zero width space"),
    ],
)
def test_what_pasting_leaves_in_yaml_is_named(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read_yaml(write(tmp_path / "my.yaml", text))


def test_a_number_may_stand_in_quotes(tmp_path):
    file = write(tmp_path / "my.yaml", "format: {name: ring, rake: '0.05'}")
    assert merge(file, {})[0].format["rake"] == 0.05


def test_odd_spaces_may_stand_in_text_and_comments(tmp_path):
    file = write(tmp_path / "my.yaml", "#\xa0A\tnote.\na: b\xa0c\nd: '\xa0\t'")
    assert read_yaml(file) == {"a": "b\xa0c", "d": "\xa0\t"}


def test_a_bot_never_plays_without_the_settings_in_its_broken_file(tmp_path):
    write_bot(tmp_path / "ann/bot.py")
    write(tmp_path / "ann/bot.yaml", "file: bot.py\nbluff:\t0.5")
    with pytest.raises(InputError, match="line 2: it has a tab"):
        entered(str(tmp_path / "ann"))


@pytest.mark.slow
def test_one_long_text_repeated_by_alias_is_refused_within_a_memory_cap(tmp_path):
    write_bot(tmp_path / "mine.py", members="def __init__(self, a, b): pass")
    entry = f"{{file: mine.py, a: &a {'x' * 400_000}, b: [{'*a, ' * 40_000}]}}"
    write(tmp_path / "my.yaml", f"bots: {{caller: caller, mine: {entry}}}")
    done = subprocess.run(
        [*COMMAND, "run", "my.yaml", *QUICK],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30)),
    )
    assert (done.returncode, "each alias counted in full" in done.stderr) == (2, True)


def test_names_and_grids_cannot_multiply_a_long_text_either(tmp_path):
    mine = {"file": str(write_bot(tmp_path / "mine.py")), "a": "x" * 400_000}
    with pytest.raises(InputError, match="8 MiB of text in all"):
        merge(None, {"bots": [mine] * 500})
    with pytest.raises(InputError, match="each bot of a grid has its own"):
        roster(merge(None, {"bots": [mine | {"grid": {"k": list(range(500))}}]})[0])


@pytest.mark.slow
def test_a_saved_config_may_be_larger_than_a_written_one(tmp_path):
    content = {"bots": {"mine": {"a": "x" * 600_000, "b": "y" * 600_000}}}
    (tmp_path / "config.yaml").write_bytes(saved_config(content))
    assert read_yaml(tmp_path / "config.yaml") == content
    with pytest.raises(InputError, match="would be over"):
        saved_config({"bots": ["x" * 600_000] * 30})


ODD = [
    ".iNf",
    "1e6",
    "010",
    "no",
    "~",
    "${x}",
    "???",
    "<<",
    "=",
    "\x85",
    "a\u2028b",
    "\xa0a",
    "\udc80",
]
texts = (
    st.sampled_from(ODD) | st.text(max_size=8) | st.text(" \t\n:#-'a", min_size=90, max_size=140)
)
numbers = st.integers() | st.floats() | st.sampled_from([10**98, -(10**99), 10**200])
keys = texts | st.integers() | st.booleans()
values = st.recursive(
    st.none() | st.booleans() | numbers | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=8,
)
chips = st.sampled_from([1, 2, 7, 10**10, 10**11, 10**12])
tables = st.fixed_dictionaries(
    {},
    optional={
        "variant": st.sampled_from(
            ["holdem", "razz", "chameleon", "horse", ["short_deck", "baseball"]]
        ),
        "limit": st.sampled_from(["fixed", "spread", "pot"]),
        "format": st.sampled_from(["round_robin", "gauntlet", "ring", "sit_and_go"]),
        "small_bet": chips,
        "stack": chips,
        "max_log": st.sampled_from(["1kB", "9" * 20 + "TB"]),
    },
)


def rules_of(structure):
    games = [game for level in structure.games for sizes in level for game in sizes.values()]
    return [(game.variant, game.stakes) for game in games], structure.stacks


def check_reads_back(folder, overrides):
    """Whatever is accepted gives the same job from its saved config, and is saved the same."""
    plan = None
    with suppress(InputError):
        plan = make_plan(None, {"cluster": "inline", "hands": 2, "seed": 1} | overrides)
    if plan is None:
        return
    begin(plan, folder)
    again = make_plan(folder / "config.yaml", {})
    for first, second in zip(plan.job.bots.items(), again.job.bots.items(), strict=True):
        assert first[0] == second[0]
        assert repr(getattr(first[1], "settings", first[1])) == repr(
            getattr(second[1], "settings", second[1])
        )
    assert rules_of(again.job.structure) == rules_of(plan.job.structure)
    assert (again.job.stacks.rules, again.job.blocks) == (plan.job.stacks.rules, plan.job.blocks)


@settings(max_examples=40)
@given(name=texts, setting=texts, value=values, grid=st.lists(values, max_size=2))
def test_an_accepted_bot_reads_back_once_saved(tmp_path_factory, name, setting, value, grid):
    bot = tmp_path_factory.getbasetemp() / "takes_all.py"
    if not bot.exists():
        write_bot(bot, members="def __init__(self, text: str = '', **others): pass")
    entry = {setting: value, "text": value, "file": str(bot), "grid": {"k": grid or None}}
    bots = [{name or "x" * 100: entry}] * 2
    check_reads_back(tmp_path_factory.mktemp("run"), {"bots": bots})


@settings(max_examples=40)
@given(tables)
@example({"small_bet": 10**11})
@example({"small_bet": 10**12, "limit": "spread"})
def test_an_accepted_table_reads_back_once_saved(tmp_path_factory, table):
    check_reads_back(tmp_path_factory.mktemp("run"), table | {"bots": ["caller", "tight"]})


@pytest.mark.parametrize("values", [list(range(501)), {f"v{n}": n for n in range(501)}])
def test_a_grid_that_is_too_long_is_quoted_as_it_was_given(values):
    with pytest.raises(InputError, match=r"1 to 500 values, written \[a,b\], not \[0, 1, 2, "):
        merge(None, {"bots": {"t": {"builtin": "tight", "grid": {"value": values}}}})
