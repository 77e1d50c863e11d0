"""A setting that a bot takes as text arrives as it was typed, and is saved so."""

import ast
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import edit, write, write_bot

from tournament import InputError, load
from tournament.bots.settings import fit_settings
from tournament.config.overrides import parse_arguments
from tournament.planning.merge import merge

QUICK = ["cluster=inline", "hands=2", "record=none"]
SPELLINGS = ["1.10", "010", "NO", "true", "1e3", "1_000", "+5", "-0", "inf", ".inf", "nan", "NULL"]


def bot_with(path, parameters="version: str = ''"):
    shown = parameters.partition(":")[0]
    members = f"def __init__(self, {parameters}): print('got', repr({shown}))"
    return write_bot(path, members=members)


def received(cli, *words):
    """What each bot's constructor was given."""
    status, _, err = cli(*words)
    assert status == 0, err
    return {
        bot: ast.literal_eval(value) for bot, value in re.findall(r"^\[(.*)\] got (.*)", err, re.M)
    }


def fitted(tmp_path, annotation, typed, in_file):
    names = {}
    source = f"from typing import *\nclass Mine:\n def __init__(self, v: {annotation} = 0): ..."
    exec(source, names)
    file = write(tmp_path / "my.yaml", f"bots: [{write_bot(tmp_path / 'mine.py').name}]\n")
    overrides = {}
    if in_file:
        file.write_text(f"{file.read_text()}bots.mine.v: {typed}")
    else:
        overrides = parse_arguments([f"bots.mine.v={typed}"]).single()
    entry = {"v": merge(file, overrides)[0].bots["mine"]["v"]}
    return fit_settings("mine", names["Mine"], entry)["v"]


@pytest.mark.parametrize("in_file", [True, False])
@pytest.mark.parametrize(
    ("annotation", "typed", "expected"),
    [
        *(("str", word, word) for word in SPELLINGS),
        ("str", "'1.10'", "1.10"),
        ("str", "null", None),
        ("str | None", "010", "010"),
        ("str | None", "NULL", None),
        ("Optional[str]", "1.10", "1.10"),
        ("'str'", "1.10", "1.10"),
        ("'None | str | OnlyForTypeCheckers'", "1.10", "1.10"),
        ("Optional['str']", "1.10", "1.10"),
        ("Annotated[str, 'a note']", "1.10", "1.10"),
        ("NewType('Version', str)", "1.10", "1.10"),
        ("Literal['1.10', '2']", "1.10", "1.10"),
        ("list[str]", "[1.10, 010, 'a,b']", ["1.10", "010", "a,b"]),
        ("str | Sequence[str]", "[1.10]", ["1.10"]),
        ("tuple[str, int]", "[010, 10]", ["010", 10]),
        ("dict[str, list[str]]", "{a: [1.10], b: []}", {"a": ["1.10"], "b": []}),
        ("dict[str, float]", "{a: 1.10}", {"a": 1.1}),
        ("str | int", "1.10", "1.10"),
        ("str | int", "10", 10),
        ("str | float", "1.10", 1.1),
        ("float", "1.10", 1.1),
        ("int", "1e3", 1000),
        ("bool", "NO", False),
        ("bool | None", "no", False),
        ("bool | None", "On", True),
        ("bool | None", "null", None),
        ("'Optional[bool]'", "off", False),
        ("Annotated[bool, 'a note']", "no", False),
        ("bool | Literal['auto']", "no", False),
        ("bool | Literal['auto']", "auto", "auto"),
        ("list[bool]", "[no, yes]", [False, True]),
        ("dict[str, bool | None]", "{a: off}", {"a": False}),
        ("int | None", "1e3", 1000),
        ("int | None", "'5'", 5),
        ("float | None", "2", 2.0),
        ("Optional[float]", "'0.5'", 0.5),
        ("int | float | None", "2", 2),
        ("list", "[1.10]", [1.1]),
        ("'any sentence at all'", "1.10", 1.1),
    ],
)
def test_the_annotation_decides_what_is_text(tmp_path, annotation, typed, expected, in_file):
    assert repr(fitted(tmp_path, annotation, typed, in_file)) == repr(expected)


@pytest.mark.parametrize(
    ("annotation", "typed", "wanted"),
    [
        ("bool | None", "maybe", "true or false"),
        ("int | None", "2.5", "a whole number"),
        ("Optional[float]", "no", "a number"),
    ],
)
def test_an_optional_setting_is_checked_too(tmp_path, annotation, typed, wanted):
    with pytest.raises(InputError, match=f"bots.mine.v must be {wanted}"):
        fitted(tmp_path, annotation, typed, in_file=False)


@settings(max_examples=30)
@given(st.from_regex(r"[-+]?[0-9_.eE]{1,8}|(?i:yes|no|on|off|true|false)", fullmatch=True))
def test_whatever_looks_like_a_number_stays_text(tmp_path_factory, typed):
    folder = tmp_path_factory.getbasetemp()
    assert [fitted(folder, "str", typed, in_file) for in_file in (True, False)] == [typed, typed]


def test_brackets_on_the_command_line_are_text_too(tmp_path):
    assert fitted(tmp_path, "str", "[1.10]", in_file=False) == "[1.10]"


def test_a_base_class_may_take_the_setting():
    class Base:
        def __init__(self, version: str = "", bluffs: bool = True): ...

    class Mine(Base):
        def __init__(self, **others): ...

    entry = {"version": parse_arguments(["bots.mine.version=1.10"]).single().popitem()[1]}
    assert fit_settings("mine", Mine, entry) == {"version": "1.10"}
    assert fit_settings("mine", Mine, {"bluffs": "no"}) == {"bluffs": False}


def test_text_stays_text_from_a_bots_own_file_to_the_saved_config(cli, tmp_path):
    bot_with(tmp_path / "ann/main.py")
    write(tmp_path / "ann/bot.yaml", "file: main.py\nversion: 010")
    assert received(cli, "run", "bots=[caller,ann]", *QUICK, "out=a") == {"ann": "010"}
    assert load("a").config["bots"]["ann"]["version"] == "010"
    assert received(cli, "run", "a/config.yaml", "out=b") == {"ann": "010"}


def test_an_isolated_bot_gets_the_same(play, tmp_path):
    members = """
        def __init__(self, version: str, by_name: dict[str, str], by_seat: dict):
            assert (version, by_name, by_seat) == ("1.10", {"01": "NO"}, {1: [1.1]})
    """
    write_bot(tmp_path / "mine.py", members=members)
    entry = "{file: mine.py, version: 1.10, by_name: {01: NO}, by_seat: {01: [1.10]}}"
    file = write(tmp_path / "my.yaml", f"bots: {{caller: caller, mine: {entry}}}")
    run = play(file, isolate=True, hands=2)
    assert run.incidents.is_empty()
    assert run.config["bots"]["mine"]["by_name"] == {"01": "NO"}


def test_a_grid_of_text_names_its_bots_as_typed(cli, tmp_path):
    bot_with(tmp_path / "v.py", "version: str = '', k: float = 0")
    words = ["bots=[v.py]", "bots.v.grid.version=[1.10,1.1]", "bots.v.grid.k=[0.50]"]
    names = {"v(version=1.10,k=0.5)": "1.10", "v(version=1.1,k=0.5)": "1.1"}
    got = received(cli, "run", *words, "format=gauntlet", "field=caller", *QUICK, "out=a")
    assert got == names
    assert load("a").config["baseline"] == "v(version=1.10,k=0.5)"
    assert received(cli, "run", "a/config.yaml", "out=b") == names
    status, _, err = cli("run", "bots=[v.py]", "bots.v.grid.k=[0.50,0.5]", *QUICK)
    assert (status, "lists a value twice" in err) == (2, True)


@pytest.mark.parametrize("values", ["1.10,010,'a,b'", "choice(1.10, 010, 'a,b')"])
@pytest.mark.mostly_slow(1)
def test_a_sweep_of_text(cli, tmp_path, values):
    bot_with(tmp_path / "v.py")
    words = ["bots=[caller,v.py]", f"bots.v.version={values}"]
    out = cli("run", "-m", *words, *QUICK, "out=m")[1]
    saved = [load(f"m/{index}").config["bots"]["v"]["version"] for index in range(3)]
    assert saved == ["1.10", "010", "a,b"]
    assert "Run 0: bots.v.version=1.10\n" in out


def test_a_config_of_format_3_gives_its_bot_the_number_that_it_gave_then(cli, tmp_path):
    bot_with(tmp_path / "v.py")
    received(cli, "run", "bots=[caller,v.py]", "bots.v.version=1.10", *QUICK, "out=a")
    edit(tmp_path / "a/config.yaml", "settings_as_typed: true\n", "")
    edit(tmp_path / "a/config.yaml", "config_version: 4\n", "")
    edit(tmp_path / "a/config.yaml", "'1.10'", "1.1")
    assert received(cli, "run", "a/config.yaml", "out=b") == {"v": 1.1}
    assert received(cli, "run", "b/config.yaml", "out=c") == {"v": 1.1}
    assert received(cli, "run", "b/config.yaml", "bots.v.version=2.0", "out=d") == {"v": "2.0"}
    assert received(cli, "run", "d/config.yaml", "out=e") == {"v": "2.0"}


def test_a_config_of_format_3_gives_its_bot_the_word_that_it_gave_then(cli, tmp_path):
    bot_with(tmp_path / "v.py", "bluffs: bool | None = None")
    words = ["bots=[caller,v.py]", "bots.v.bluffs=no"]
    assert received(cli, "run", *words, *QUICK, "out=a") == {"v": False}
    edit(tmp_path / "a/config.yaml", "settings_as_typed: true\n", "")
    edit(tmp_path / "a/config.yaml", "config_version: 4\n", "")
    edit(tmp_path / "a/config.yaml", "bluffs: false", "bluffs: 'no'")
    assert received(cli, "run", "a/config.yaml", "out=b") == {"v": "no"}
    assert received(cli, "run", "b/config.yaml", "out=c") == {"v": "no"}
    assert received(cli, "run", "b/config.yaml", "bots.v.bluffs=no", "out=d") == {"v": False}
    assert received(cli, "run", "b/config.yaml", "bots.v.bluffs=null", "out=e") == {"v": None}


def test_a_programs_arguments_are_text(tmp_path):
    entry = "{command: [./bot, 1.10, 010, NO], protocol: json, k: 1.10}"
    bot = merge(write(tmp_path / "my.yaml", f"bots: {{mine: {entry}}}"), {})[0].bots["mine"]
    assert (bot["command"], bot["k"]) == (["./bot", "1.10", "010", "NO"], 1.1)
