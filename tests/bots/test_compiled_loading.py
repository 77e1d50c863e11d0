"""Loading a library, and saying why one does not load."""

import re
import subprocess
import sys

import pytest
from compiled import build, c_bot, loaded, need
from support import write

from engine_ext.bindings.rng import Rng
from tournament import Action, start_hand
from tournament.bots.commands import INCLUDE
from tournament.processes.faults import Reported

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the messages are Linux's")


def refusal(library, tmp_path, **settings):
    with pytest.raises(Reported) as raised:
        loaded(library, tmp_path / "copy", **settings)
    return str(raised.value)


@pytest.fixture(scope="module")
def with_settings(tmp_path_factory):
    head = """static double total; static const char *text;
    const char *poker_load(const PokerSettings *settings) {
        total = settings->number("total", 4), text = settings->text("text", "none");
        return total < 0 ? "total is negative" : NULL;
    }"""
    act = "view->print(text); return (PokerMove){POKER_RAISE_TO, total};"
    return c_bot(tmp_path_factory.mktemp("bot") / "bot.c", act, head)


def test_each_entry_has_its_own_settings(with_settings, tmp_path, capsys):
    entries = [{}, {"total": 9, "text": "café"}, {"total": 7.0, "text": [1, "a"]}]
    bots = [loaded(with_settings, tmp_path / str(n), **each) for n, each in enumerate(entries)]
    obs = start_hand("holdem").view()
    assert [bot(Rng()).act(obs) for bot in bots] == list(map(Action.raise_to, [4, 9, 7]))
    assert capsys.readouterr().out == 'none\ncafé\n[1, "a"]\n'


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"totl": 5}, "does not ask for the setting 'totl'. Did you mean 'total'?"),
        ({"total": "many"}, "total must be a number"),
        ({"total": 10**400}, "total must be a number"),
        ({"total": -1}, "poker_load says: total is negative"),
    ],
)
def test_a_wrong_setting_is_named(with_settings, tmp_path, settings, words):
    assert words in refusal(with_settings, tmp_path, **settings)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda _: b"", "is no Linux library"),
        (lambda _: b"version https://git-lfs", "it begins with b'version https"),
        (lambda whole: whole[:3000], "was cut short"),
        (lambda whole: whole[:18] + b"\x02\x00" + whole[20:], "another kind of processor"),
    ],
)
def test_a_file_that_is_no_library_is_named(with_settings, tmp_path, change, words):
    (path := tmp_path / "other.so").write_bytes(change(with_settings.read_bytes()))
    assert words in refusal(path, tmp_path)


@pytest.mark.parametrize(
    ("code", "flags", "words"),
    [
        ("int poker_act;", [], "has no poker_version"),
        ("int poker_act, poker_version = 99;", [], "built for version 99 of poker_bot.h"),
        ('#include "poker_bot.h"', [], "has no function poker_act"),
        ("int absent(void); int f(void) { return absent(); }", [], "undefined symbol: absent"),
        ("int poker_act;", ["-c"], "Build it with -shared"),
    ],
)
def test_what_a_library_lacks_is_named(tmp_path, code, flags, words):
    assert words in refusal(build(write(tmp_path / "bot.c", code), *flags), tmp_path)


def test_a_missing_dependency_is_named(tmp_path):
    build(write(tmp_path / "libodds.c", "int odds(void) { return 1; }"))
    bot = c_bot(tmp_path / "bot.c", "odds();", "int odds(void);", [f"-L{tmp_path}", "-lodds"])
    assert "needs libodds.so, which is not installed" in refusal(bot, tmp_path)


@pytest.mark.slow
def test_a_function_that_cpp_took_for_an_overload_is_named(tmp_path):
    bot = c_bot(tmp_path / "bot.cpp", head="void poker_hand_ended(void *, PokerView *) {}")
    assert "poker_hand_ended whose parameters are not" in refusal(bot, tmp_path)


def test_fast_math_does_not_change_our_arithmetic(tmp_path):
    loaded(c_bot(tmp_path / "bot.c", flags=["-ffast-math"]), tmp_path / "copy")
    assert repr(sys.float_info.min / 2) == "1.1125369292536007e-308"


@pytest.mark.slow
def test_rust_has_the_layout_and_the_numbers_of_c(tmp_path):
    rust = (INCLUDE / "poker_bot.rs").read_text()
    structs = re.findall(r"pub struct (View|Event|Move) \{(.*?)\n    \}", rust, re.S)
    fields = [(name, field) for name, body in structs for field in re.findall(r"pub (\w+):", body)]
    names = " ".join(re.findall(r"numbered!\(\d; ([^)]*)\)", rust)).split()
    pairs = [(f"std::mem::offset_of!({s}, {f})", f"offsetof(Poker{s}, {f})") for s, f in fields]
    pairs += [(f"size_of::<{name}>()", f"sizeof(Poker{name})") for name, _ in structs]
    pairs += [(name, f"POKER_{name}") for name in names]
    prints = "".join(f'println!("{{}}", {theirs});' for theirs, _ in pairs)
    source = write(tmp_path / "layout.rs", f"{rust}\nuse poker::*; fn main() {{ {prints} }}")
    need("rustc")
    subprocess.run(["rustc", "--edition=2021", source], cwd=tmp_path, check=True)
    numbers = subprocess.check_output([tmp_path / "layout"], text=True).split()
    assert len(numbers) > 80
    checks = [f'_Static_assert({c} == {n}, "");' for (_, c), n in zip(pairs, numbers, strict=True)]
    c_bot(tmp_path / "bot.c", head="\n".join(checks))
