"""Compiled bots in runs."""

import json
import shutil
import zipfile

import pytest
from compiled import build, c_bot, need
from support import ROOT, by_bot, edit, write, write_bot

import tournament
from tournament import InputError
from tournament.bots.entries import Entries
from tournament.store.ledger import read_incidents, segments

EXAMPLES = ROOT / "examples/compiled"
BUILD = ["cc", "-shared", "-fPIC", "-o", "bot.so", "bot.c"]
RAISE = "return (PokerMove){view->max_raise_to ? POKER_RAISE_TO : POKER_CALL, view->min_raise_to};"
PYTHON_RAISE = "return Action.raise_to(obs.min_raise_to) if obs.can_raise else Action.call()"
IN_ONE_HAND = "if (view->hand_number == 3 && view->seat == 0 && !view->round)"
BATCHED = """import numpy as np
from tournament import BatchBot
class Batched(BatchBot):
    def act(self, batch):
        return np.where(batch.hole[:, 0] % 3, self.CALL, self.FOLD)
"""
# The same rows, whatever the kinds of the bots.
ALIKE = {"max_block": 4, "luck": False, "limit": "fixed"}
TWINS = {
    "c": (
        "cc",
        """equity = obs.equity(200)
if equity > 0.7 and obs.can_raise:
    return Action.raise_to(obs.min_raise_to)
return Action.call() if equity * (obs.pot + obs.to_call) >= obs.to_call else Action.fold()""",
        "",
    ),
    "cpp": (
        "c++",
        f"if 2 * self.folds >= self.hands:\n    {PYTHON_RAISE}\nreturn Action.call()",
        """hands = folds = 0
def hand_ended(self, result):
    self.hands += 1
    self.folds += sum(e.kind == "fold" and e.seat != result.seat for e in result.history)""",
    ),
    "rust": (
        "rustc",
        f"if obs.can_raise and self.rng.random() < 0.25:\n    {PYTHON_RAISE}\nreturn Action.call()",
        "",
    ),
}


def faults(run):
    return run.incidents.select("bot", "kind").rows()


def isolated(run):
    return list(json.loads((run.path / "manifest.json").read_text())["isolated"])


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize("language", TWINS)
def test_an_example_plays_as_the_same_strategy_in_python(play, tmp_path, language):
    compiler, act, members = TWINS[language]
    need(compiler)
    twin = write_bot(tmp_path / "twin.py", act, members=members)
    runs = [play(bots={"a": bot, "b": "random"}, **ALIKE) for bot in (EXAMPLES / language, twin)]
    assert runs[0].digest == runs[1].digest
    assert faults(runs[0]) == []
    assert not list((runs[0].path / "bots").rglob("*.so"))


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["library", "build", "zip"])
def test_a_run_repeats_resumes_and_verifies_without_the_users_files(play, cli, tmp_path, kind):
    bot = library = c_bot(tmp_path / "own/bot.c", f"if (view->randrange(2)) {RAISE}")
    if kind != "library":
        library.write_text("left from an earlier build")
        write(library.parent / "bot.yaml", json.dumps({"library": "bot.so", "build": BUILD}))
        bot = library.parent
    if kind == "zip":
        with zipfile.ZipFile(bot := tmp_path / "own.zip", "w") as archive:
            for path in library.parent.iterdir():
                archive.write(path, path.name)
    longer, run = (play(bots={"a": bot, "b": "tight"}, hands=n) for n in (640, 128))
    shutil.rmtree(library.parent)
    assert play(run.path / "config.yaml", hands=128).digest == run.digest
    assert cli("verify", run.path, "cluster=inline")[0] == 0
    assert cli("show", run.path, 100)[0] == 0
    assert cli("resume", run.path, "hands=640", "cluster=inline")[0] == 0
    assert tournament.load(run.path).digest == longer.digest
    assert cli("compare", run.path, longer.path)[0] == 0


@pytest.mark.slow
def test_opening_a_run_runs_none_of_its_code(play, cli, tmp_path):
    mark = tmp_path / "loaded"
    head = f'__attribute__((constructor)) void mark(void) {{ fclose(fopen("{mark}", "w")); }}'
    run = play(bots=[c_bot(tmp_path / "bot.c", head=head), "tight"], record="moves")
    mark.unlink()
    assert len(tournament.load(run.path).hands.collect()) == 200
    assert cli("report", run.path)[0] == cli("export", run.path, "hands.phhs")[0] == 0
    assert not mark.exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    "keys",
    [
        {"format": "ring", "seats": 3, "hands": 600},
        {"format": "multi_table", "format.events": 2, "format.entrants": 12},
        {"variant": "horse", "seats": 3},
        {"isolate": True, "variant": "stud7"},
        {"cluster": "local", "luck": "fitted", "leaks": True},
    ],
    ids=lambda keys: str(next(iter(keys.values()))),
)
def test_it_plays_as_the_built_in_raiser_does(play, tmp_path, keys):
    bots = c_bot(tmp_path / "bot.c", RAISE), "raiser"
    first, second = (play(bots={"a": bot, "b": "random"}, **ALIKE | keys) for bot in bots)
    assert first.digest == second.digest


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize(
    "keys",
    [
        {"format": "sit_and_go", "format.events": 12, "seats": 4},
        {"format": "ring", "seats": 4, "hands": 2400},
        {"variant": "horse", "seats": 3, "hands": 1200},
        {"hands": 210, "match_length": 32},
    ],
)
def test_it_sees_its_own_table_while_tables_take_turns(play, tmp_path, keys):
    sizes = "view->seats + view->small_bet / 10 + view->match_length / 3"
    library = c_bot(tmp_path / "bot.c", f"if (({sizes}) % 2) {RAISE}")
    sizes = "obs.seats + obs.small_bet // 10 + (obs.match_length or 0) // 3"
    twin = write_bot(
        tmp_path / "twin.py", f"if ({sizes}) % 2:\n    {PYTHON_RAISE}\nreturn Action.call()"
    )
    batched = write(tmp_path / "batched.py", BATCHED)
    first, second = (play(bots={"a": bot, "b": batched}, **ALIKE | keys) for bot in (library, twin))
    assert first.digest == second.digest
    assert faults(second) == []


@pytest.mark.slow
def test_one_that_waits_keeps_its_view_while_other_calls_are_open(play, tmp_path):
    """As it prints, Python runs, and gives way to any thread that has waited long enough."""
    act = f'usleep(12000); view->print("thinking"); if (view->hole[0] % 3 == 0) {RAISE}'
    library = str(c_bot(tmp_path / "bot.c", act))
    keys = ALIKE | {"hands": 32, "match_length": 2, "duplicate": True, "share_deals": True}
    waiting, plain = (
        play(bots={"a": {"library": library, "resources": resources}, "b": "caller"}, **keys)
        for resources in ({"concurrency": 8}, {})
    )
    assert waiting.digest == plain.digest
    assert faults(waiting) == []


def test_an_illegal_move_is_a_fault_at_its_step(play, tmp_path):
    head = "PokerMove wrong = {POKER_RAISE_TO, 3};"
    compiled = c_bot(
        tmp_path / "c.c", "if (view->hand_number == 3 && view->round == 1) return wrong;", head
    )
    body = "return Action.raise_to(3) if (obs.hand_number, obs.round) == (3, 1) else Action.call()"
    bots = compiled, write_bot(tmp_path / "p.py", body)
    first, second = (play(bots={"a": bot, "b": "caller"}, record="none", **ALIKE) for bot in bots)
    assert first.digest == second.digest
    assert set(faults(first)) == {("a", "illegal_action")}
    assert first.incidents.drop("traceback").equals(second.incidents.drop("traceback"))


DEEP = "int deep(int n) { volatile char room[999]; room[0] = n; return deep(n + 1) + room[0]; }"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "code", "kind", "words"),
    [
        ("bot.c", "*(volatile int *)0 = 1;", "crash", "signal 11"),
        ("bot.c", "abort();", "crash", "signal 6"),
        ("bot.c", "exit(0);", "crash", "status 0"),
        ("bot.c", "deep(0);", "crash", "signal 11"),
        ("bot.c", "for (;;);", "hang", "could not be interrupted"),
        ("bot.c", "sleep(9);", "timeout", "clock.seconds"),
        ("bot.cpp", 'throw std::runtime_error("no idea");', "crash", "no idea"),
    ],
)
def test_a_failure_is_a_fault_and_gets_the_default(play, cli, tmp_path, file, code, kind, words):
    head = "#include <stdexcept>" if file == "bot.cpp" else DEEP
    act = f"int raises = view->randrange(2); {IN_ONE_HAND} {code} if (raises) {RAISE}"
    bot = c_bot(tmp_path / file, act, head)
    clock = {"clock.seconds": 0.5} if kind != "crash" else {}
    run = play(bots={"a": "caller", "b": bot}, hands=40, record="all", **clock)
    assert faults(run) == [("b", kind)]
    assert words in run.incidents["traceback"][0]
    assert len(run.hands.collect()) == 40
    assert cli("verify", run.path, "cluster=inline")[0] == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rival", "code", "kind"),
    [("c", "abort();", "crash"), ("py", "abort();", "crash"), ("c", "for (;;);", "hang")],
)
def test_a_fault_has_the_name_and_the_place_of_an_illegal_move_there(
    play, tmp_path, rival, code, kind
):
    other = c_bot(tmp_path / "a.c") if rival == "c" else write_bot(tmp_path / "a.py")
    found = []
    for name, failure in {"b": code, "illegal": "return (PokerMove){9};"}.items():
        act = f"if (view->hand_number == 3 && view->seat == 0 && view->round == 2) {failure}"
        bots = {"a": other, "b": c_bot(tmp_path / f"{name}.c", act)}
        run = play(bots=bots, hands=16, record="none", **{"clock.seconds": 0.5})
        assert faults(run) == [("b", kind if name == "b" else "illegal_action")]
        saved = read_incidents(segments(run.path).items())
        found.append([(each.hand, each.seat, each.step, each.entry) for each in saved])
    assert found[0] == found[1]


@pytest.mark.slow
def test_printf_goes_to_the_log_of_the_bot_that_calls_it(play, tmp_path):
    act = f'{IN_ONE_HAND} {{ printf("%s %d", "NAME", view->seats); puts(" seats"); }}'
    bots = {name: c_bot(tmp_path / f"{name}.c", act.replace("NAME", name)) for name in "ab"}
    run = play(bots=bots, hands=16)
    for name in bots:
        assert (run.path / f"logs/{name}.log").read_text().count(" 2 seats\n") == 1
        assert f"{name} 2 seats\n" in (run.path / f"logs/{name}.log").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("isolate", [False, True])
def test_a_panic_is_a_crash_with_its_message(play, tmp_path, isolate):
    source = shutil.copy(EXAMPLES / "rust/bot.rs", tmp_path / "bot.rs")
    panic = 'assert!(view.hand_number != 3 || view.seat != 0 || view.round != 0, "no idea");'
    edit(source, "    if view.max_raise_to", f"{panic} if view.max_raise_to")
    bots = {"a": {"library": str(build(source)), "share": 0}, "b": "caller"}
    run = play(bots=bots, hands=40, isolate=isolate)
    assert faults(run) == [("a", "crash")]
    assert "no idea" in run.incidents["traceback"][0]


@pytest.mark.slow
@pytest.mark.parametrize("function", ["new", "hand_ended", "free"])
def test_a_crash_in_another_function_is_a_fault_too(play, tmp_path, function):
    head = {
        "new": "void *poker_new(uint64_t seed) { if (seed % 8 == 0) abort(); return NULL; }",
        "hand_ended": "void poker_hand_ended(void *self, const PokerView *view) {"
        "if (view->hand_number == 3 && view->seat == 0) abort(); }",
        "free": "int last; void poker_free(void *self) { if (last) abort(); }",
    }[function]
    act = "last = view->hand_number == 3 && view->seat == 0;" if function == "free" else ""
    keys = {"hands": 8, "match_length": 4} if function != "new" else {"match_length": 20}
    run = play(bots={"a": c_bot(tmp_path / "bot.c", act, head), "b": "caller"}, **keys)
    assert set(faults(run)) - {("a", "disqualified")} == {("a", "crash")}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("head", "act"),
    [("", "if (rand() % 2)"), ("static int calls;", "if (++calls % 7 < 3)")],
    ids=["rand", "static"],
)
def test_one_that_remembers_is_isolated_and_then_repeats(play, tmp_path, head, act):
    bot = c_bot(tmp_path / "bot.c", f"{act} {RAISE}", head)
    run = play(bots={"a": bot, "b": "caller"}, hands=64, limit="fixed")
    assert isolated(run) == ["a"]
    if head:
        assert play(run.path / "config.yaml", hands=64).digest == run.digest


@pytest.mark.slow
def test_each_isolated_seating_has_other_numbers_from_rand(play, tmp_path):
    bot = c_bot(tmp_path / "bot.c", 'printf("%d\\n", rand()); fflush(stdout);')
    run = play(bots={"a": bot, "b": "caller"}, hands=8, match_length=1, isolate=True)
    numbers = (run.path / "logs/a.log").read_text().split()
    assert len(set(numbers)) == len(numbers) > 8


@pytest.mark.slow
def test_entries_and_libraries_keep_their_own_globals_and_symbols(play, tmp_path):
    """The loader would share `raises`, and take `step` from the C library."""
    head = """inline double &raises() { static double value; return value; }
    extern "C" int step(void) { return %d; }
    const char *poker_load(const PokerSettings *s) {
        raises() = s->number("raises", 0);
        return NULL;
    }"""
    act = f"if (step()) return {{POKER_FOLD}}; if (raises()) {RAISE}"
    one, other = (c_bot(tmp_path / f"{n}/bot.cpp", act, head % n) for n in range(2))
    grid = {"library": str(one), "grid": {"raises": [0, 1]}}
    run = play(bots={"a": grid, "b": other}, **ALIKE)
    plain = play(bots={"a0": "caller", "a1": "raiser", "b": "folder"}, **ALIKE)
    assert isolated(run) == []
    assert sorted(by_bot(run, "rate").values()) == sorted(by_bot(plain, "rate").values())


@pytest.mark.slow
def test_a_league_plays_again_only_once_the_code_has_changed(cli, tmp_path):
    need("cc")
    bot = shutil.copytree(EXAMPLES / "c", tmp_path / "mine")

    def added():
        assert cli("league", "l", "bots=[mine,tight]", "hands=64", "cluster=inline")[0] == 0
        return json.loads((tmp_path / "l/manifest.json").read_text())["hands_added"]

    assert (added(), added()) == (64, 0)
    edit(bot / "bot.c", "0.7", "0.6")
    assert added() == 64


@pytest.mark.slow
@pytest.mark.parametrize(
    ("head", "settings", "words"),
    [
        ("__attribute__((constructor)) void f(void) { abort(); }", {}, "signal 6"),
        ("const char *poker_load(const PokerSettings *s) { exit(3); }", {}, "status 3"),
        ("const char *poker_load(const PokerSettings *s) { for (;;); }", {}, "load_seconds"),
        ("void *poker_new(uint64_t seed) { return *(void *volatile *)0; }", {}, "signal 11"),
        ("", {"depth": 1}, "no poker_load to read the setting 'depth'"),
    ],
)
def test_a_failure_to_load_is_bad_input(play, tmp_path, head, settings, words):
    entry = {"library": str(c_bot(tmp_path / "bot.c", head=head))} | settings
    with pytest.raises(InputError, match=f"the bot a does not load.*{words}"):
        play(bots={"a": entry, "b": "caller"}, **{"clock.load_seconds": 3})


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ({"build": BUILD}, "must say what that makes"),
        ({"build": BUILD, "library": "../bot.so"}, "within the bot's folder"),
        ({"build": ["true"], "library": "bot.so"}, "its build made no bot.so"),
        ({"build": ["false"], "library": "bot.so"}, "its build failed"),
        ({"library": "absent.so"}, "absent.so does not exist"),
    ],
)
def test_a_mistake_in_an_entry_is_named(play, entry, words):
    with pytest.raises(InputError, match=words):
        play(bots={"a": entry, "b": "caller"})


def test_a_helper_library_is_no_bot_in_a_folder_or_a_pattern(tmp_path):
    c_bot(tmp_path / "entries/ann.c")
    write_bot(tmp_path / "entries/bob/src/player.py")
    helper = build(write(tmp_path / "entries/helper.c", "int odds;"))
    shutil.copy(helper, tmp_path / "entries/bob")
    entries = Entries()
    entries.replace(["entries/*"], tmp_path)
    kinds = {name: next(iter(entry)) for name, entry in entries.checked(skips=False).items()}
    assert kinds == {"ann": "library", "bob": "file"}


def test_the_command_prints_where_the_header_is(cli):
    assert (ROOT / cli("--include")[1].strip() / "poker_bot.h").is_file()
