"""Runs with `luck=fitted`: their rates follow from the config alone, however they are played."""

import json
import random
import shutil
import subprocess

import numpy as np
import pytest
from bots.test_batches import PLAIN, write_batch_bot
from execute.test_resume import KILLED
from processes import COMMAND
from programs import json_bot
from support import edit, write_bot
from waiting import ALIKE, answers, waiting_bot

import tournament
from tournament import load
from tournament.execute import dispatcher, pace
from tournament.execute.fitted import past
from tournament.execute.run_writer import RunWriter
from tournament.execute.shown_hands import biggest_pots
from tournament.planning.plan import make_plan
from tournament.records.rows import joined
from tournament.store import ledger, stand_ins
from tournament.store.files import read_sealed, write_sealed
from tournament.store.moves import move_files
from tournament.worker.stand_ins import StandInWorker

KEYS = {"bots": ["tight", "loose", "random"], "luck": "fitted", "hands": 700}
WORDS = ["bots=[tight,loose,random]", "luck=fitted", "seed=1", "cluster=inline"]
STATED = """
def policy(self, obs):
    if obs.can_raise:
        return {Action.raise_to(obs.min_raise_to): 0.25, Action.call(): 0.75}
    return {Action.call(): 1}
"""
slow = pytest.mark.slow


def rows_of(run):
    return joined([batch.rows for batch in ledger.read_ledger(run.path)])


def assert_same(run, other):
    """In every column, and with stand-ins that counted."""
    rows = rows_of(run)
    assert (rows["fitted"] != rows["luck"]).any()
    assert np.array_equal(rows, rows_of(other))
    assert run.standings.equals(other.standings)


def resumed(cli, run, *words):
    status, _, errors = cli("resume", run, *words)
    assert status == 0, errors
    return load(run)


@pytest.fixture
def whole(play):
    return play(**KEYS)


def test_fitting_changes_nothing_but_the_adjustment(play, whole, cli):
    plain = play(**KEYS | {"luck": True})
    rows, plain_rows = rows_of(whole), rows_of(plain)
    assert whole.digest == plain.digest
    assert all(np.array_equal(rows[name], plain_rows[name]) for name in plain_rows.dtype.names)
    is_scored = (rows["trial"] != rows["luck"]).any(axis=1)
    assert np.array_equal(is_scored, rows["block"] >= 2)  # Blocks have 64 hands.
    assert (whole.manifest["estimator"], plain.manifest["estimator"]) == ("fitted", "cards")
    assert cli("verify", whole.path, "cluster=inline")[0] == 0
    said = cli("compare", plain.path, whole.path)[1]
    assert ("only in how much luck" in said, "too few" in said.lower()) == (True, False)
    for run in plain, whole:
        assert all(f"{low:+,.1f} to" in said for low in run.standings["ci_low"])


def test_compare_says_why_a_fitted_difference_is_not_that_of_the_columns(play, whole, cli):
    for seed, is_paired in (whole.config["seed"], True), (987, False):
        other = play(**KEYS | {"luck": True, "hands": 640, "seed": seed})
        assert ("deal by deal" in cli("compare", whole.path, other.path)[1]) == is_paired


def test_a_stage_is_scored_by_stand_ins_of_earlier_deals_alone(play, monkeypatch):
    fitted_to, scored = {}, []
    fit, score = StandInWorker.fit, StandInWorker.score

    def noting_fit(self, request):
        fitted_to[trees := fit(self, request)] = request.rows
        return trees

    def noting_score(self, request):
        scored.extend(zip(request.rows, request.stand_ins, strict=True))
        return score(self, request)

    monkeypatch.setattr(StandInWorker, "fit", noting_fit)
    monkeypatch.setattr(StandInWorker, "score", noting_score)
    monkeypatch.setattr(past, "MOST_FITTED_HANDS", 1000)
    play(**KEYS)
    assert len(scored) == 3 * 9
    assert all(max(old.end for old in fitted_to[trees]) <= row.first for row, trees in scored)
    sizes = [sum(row.end - row.first for row in rows) for rows in fitted_to.values()]
    assert sizes == [3 * 128, 3 * 256, 15 * 64]


@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"format": "gauntlet", "field": ["caller", "equity"], "record": "all"},
        {"format": "race", "field": ["random"], "hands": 3000, "match_length": 4},
        {"stop.decided": True, "hands": 5000, "match_length": 4, "record": "none"},
        {"seats": 3, "duplicate": False, "share_deals": False, "record": "moves"},
        {"seats": 6, "bots": ["tight", "loose"], "stack": [40, 80, 120, 200, 200, 400]},
        {"variant": "stud7"},
        {"variant": "omaha", "format.max_matchups": 3, "bots": [*KEYS["bots"], "caller"]},
    ],
    ids=lambda keys: ",".join(keys),
)
@slow
def test_how_rows_are_cut_into_tasks_changes_nothing(play, cli, monkeypatch, keys):
    monkeypatch.setattr(past, "MOST_FITTED_HANDS", 1000)
    run = play(**KEYS | keys)
    monkeypatch.setattr(dispatcher, "MAX_TASK_ROWS", 2)
    monkeypatch.setattr(pace, "_SCORED_A_SECOND", 4)
    monkeypatch.setattr(ledger, "SEGMENT_SECONDS", 0.05)
    assert_same(run, tournament.run(run.path / "config.yaml", out=run.path.with_name("again")))
    assert cli("verify", run.path)[0] == 0


@slow
@pytest.mark.parametrize("workers", [1, 3])
def test_ray_gives_the_same_with_a_stopping_rule_and_a_disqualification(
    play, cli, tmp_path, workers
):
    flawed = write_bot(tmp_path / "m.py", "return 1 / 0 if obs.hole[0] == 'As' else Action.call()")
    keys = KEYS | {"bots": [*KEYS["bots"], flawed], "hands": 5000, "match_length": 4}
    keys |= {"stop.decided": True, "disqualify.faults": 60}
    inline = play(**keys)
    run = play(**keys, cluster="local", **{"cluster.workers": workers})
    assert inline.standings["disqualified"].sum() == 1
    assert len(set(np.bincount(rows_of(run)["matchup"]))) > 2
    assert_same(run, inline)
    assert cli("verify", run.path)[0] == 0


@pytest.mark.parametrize("shorter", [300, 1, 128, 129, 512])
@pytest.mark.mostly_slow(1)
def test_a_run_made_longer_is_one_that_was_that_long_from_the_start(play, cli, whole, shorter):
    run = play(**KEYS | {"hands": shorter, "record": "none"})
    assert_same(resumed(cli, run.path, "hands=700"), whole)
    assert cli("verify", run.path)[0] == 0


@pytest.mark.parametrize(
    ("owner", "method", "calls"),
    [(StandInWorker, "fit", 2), (StandInWorker, "score", 3), (RunWriter, "saved_files", 3)],
)
@slow
def test_an_interrupted_run_goes_on_as_it_would_have(cli, whole, monkeypatch, owner, method, calls):
    real, made = getattr(owner, method), []

    def interrupted(*arguments):
        made.append(1)
        if len(made) == calls:
            raise KeyboardInterrupt
        return real(*arguments)

    monkeypatch.setattr(owner, method, interrupted)
    assert cli("run", *WORDS, "hands=700", "out=out")[0] == 130
    assert cli("verify", "out")[0] == 0
    assert_same(resumed(cli, "out"), whole)


@slow
@pytest.mark.parametrize("seed", range(4))
def test_kills_at_seeded_steps_of_writing_change_nothing(cli, whole, tmp_path, seed):
    out, rng = tmp_path / "killed", random.Random(seed)

    def killed(*words):
        command = [COMMAND[0], "-c", KILLED, str(rng.randrange(25, 110)), out, *words]
        return subprocess.run(command, capture_output=True).returncode

    statuses = [killed("run", *WORDS, "hands=400", f"out={out}")]
    statuses += [killed("resume", out, "hands=700") for _ in range(2)]
    assert -9 in statuses
    assert set(statuses) <= {0, -9}
    assert_same(resumed(cli, out, "hands=700"), whole)
    assert cli("verify", out)[0] == 0


def _lose_a_segment_and_all_that_would_mend_it(run):
    shutil.rmtree(run / stand_ins.FOLDER)
    first, second = list(move_files(run))[1:3]
    for path in (move_files(run)[first], move_files(run)[second], ledger.segments(run)[second]):
        path.unlink()


@pytest.mark.parametrize(
    "damage",
    [
        lambda run: edit(stand_ins.stand_ins_path(run, 4), '"trees": "', '"trees": "AAAA'),
        lambda run: stand_ins.stand_ins_path(run, 8).write_bytes(b"\xff"),
        lambda run: shutil.rmtree(run / stand_ins.FOLDER),
        lambda run: shutil.rmtree(run / "moves"),
        lambda run: list(ledger.segments(run).values())[2].unlink(),
        _lose_a_segment_and_all_that_would_mend_it,
    ],
)
@pytest.mark.mostly_slow(1)
def test_damage_is_found_and_mended(cli, whole, damage):
    out = shutil.copytree(whole.path, whole.path.with_name("out"))
    damage(out)
    status, _, errors = cli("verify", out)
    assert (status, "`tournament resume`" in errors) == (1, True), errors
    status, _, errors = cli("resume", out)
    assert status == 0, errors
    assert max(errors.count("fitted again"), errors.count("recorded again")) <= 1
    assert_same(load(out), whole)
    for path in (whole.path / stand_ins.FOLDER).iterdir():
        assert (out / stand_ins.FOLDER / path.name).read_bytes() == path.read_bytes()
    assert cli("verify", out)[0] == 0


@slow
def test_verify_fits_and_scores_again(cli, whole):
    early, late = (stand_ins.stand_ins_path(whole.path, block) for block in (2, 8))
    sound = late.read_bytes()
    write_sealed(late, read_sealed(late) | {"trees": read_sealed(early)["trees"]})
    assert "does not follow from the run's moves" in cli("verify", whole.path)[2]
    late.write_bytes(sound)
    first = max(ledger.segments(whole.path))
    batch = ledger.read_segment(ledger.segment_path(whole.path, first))
    batch.rows["fitted"][-1] += [1, -1]
    ledger.write_segment(whole.path, first, batch)
    assert "its fitted was" in cli("verify", whole.path)[2]


@slow
def test_another_revision_is_refused(cli, whole, monkeypatch):
    was = whole.config["revisions"]["fitted"]
    monkeypatch.setattr("engine_ext.fitted.api.REVISION", was + 1)
    status, _, errors = cli("resume", whole.path, "hands=900")
    assert (status, f"fitted was at revision {was}" in errors) == (2, True)


@slow
@pytest.mark.parametrize("way", ["batched", "isolated", "waiting", "waiting on Ray", "in parts"])
def test_a_bot_has_the_same_rate_however_it_is_run(play, cli, tmp_path, monkeypatch, way):
    keys = ALIKE | {"luck": "fitted", "hands": 600, "share_deals": True}
    plain = bot = write_bot(tmp_path / "plain/mine.py", PLAIN)
    more = {"isolate": way == "isolated", "cluster": "local" if "Ray" in way else "inline"}
    if way == "batched":
        bot = write_batch_bot(tmp_path / "batched/mine.py")
    if "waiting" in way:
        plain, bot = waiting_bot(tmp_path / "plain", is_async=False), waiting_bot(tmp_path)
    expected = play(bots=[plain, "tight"], **keys)
    if way == "in parts":
        monkeypatch.setattr(pace.Pace, "are_long", lambda _, rows, __: np.ones(len(rows), bool))
    run = play(bots=[bot, "tight"], **keys | more)
    assert_same(run, expected)
    assert cli("verify", run.path)[0] == 0


@slow
def test_a_stated_policy_scores_the_same_in_parts_and_isolated(play, tmp_path, monkeypatch):
    bot = write_bot(tmp_path / "mine.py", members=STATED)
    bot.write_text(bot.read_text().partition("    def act")[0])
    keys = KEYS | {"bots": [bot, "tight"]}
    expected = play(**keys)
    assert_same(play(**keys, isolate=True), expected)
    monkeypatch.setattr(pace.Pace, "are_long", lambda _, rows, __: np.ones(len(rows), bool))
    assert_same(play(**keys), expected)


@slow
def test_notes_change_no_score_and_are_sent_to_no_fit(play, tmp_path, monkeypatch):
    # Totals and weights of 19 are the code of a note too.
    act = "return Action.raise_to(obs.min_raise_to + 275, NOTE) if obs.can_raise and obs.pot < 9 "
    act += "else Action.call(NOTE)"
    other = write_bot(tmp_path / "other.py", members=STATED.replace("0.25", "19 / 64"))
    other.write_text(other.read_text().partition("    def act")[0].replace("0.75", "45 / 64"))
    fit, sent = StandInWorker.fit, []
    monkeypatch.setattr(
        StandInWorker, "fit", lambda self, asked: sent.append(asked.rows) or fit(self, asked)
    )
    runs = [
        play(**KEYS | {"bots": [bot, other], "stack": 2000})
        for bot in (
            write_bot(tmp_path / "quiet/mine.py", act.replace("NOTE", "note=None")),
            write_bot(
                tmp_path / "noted/mine.py", act.replace("NOTE", r"note='\x13\x14' * obs.pot")
            ),
        )
    ]
    assert runs[1].hands.collect()["notes"].is_not_null().any()
    assert np.array_equal(*map(rows_of, runs))
    assert sent[:3] == sent[3:]


@slow
def test_a_waiting_bot_is_asked_nothing_twice(play, cli, tmp_path, monkeypatch):
    calm = play(bots=[waiting_bot(tmp_path / "calm"), "tight"], hands=600)
    run = play(bots=[waiting_bot(tmp_path), "tight"], hands=200)
    with monkeypatch.context() as patch:
        patch.setattr(StandInWorker, "score", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt))
        assert cli("resume", run.path, "hands=600")[0] == 130
    shutil.rmtree(run.path / stand_ins.FOLDER)
    assert_same(resumed(cli, run.path), calm)
    assert answers(tmp_path) == answers(tmp_path / "calm")


@slow
def test_lost_moves_of_a_waiting_bot_leave_the_run_sound(play, cli, tmp_path):
    run = play(bots=[waiting_bot(tmp_path), "tight"], hands=400)
    before = rows_of(run)
    move_files(run.path)[0].unlink()
    longer = rows_of(resumed(cli, run.path, "hands=600"))
    assert np.array_equal(longer[: len(before) - 1], before[:-1])
    assert cli("verify", run.path)[0] == 0


@slow
def test_a_program_is_fitted_by_default(play, cli, tmp_path):
    keys = {"hands": 600, "match_length": 32}
    run = play(bots=[{"mine": json_bot(tmp_path)}, "tight"], **keys)
    alike = play(bots=[write_bot(tmp_path / "mine.py"), "tight"], luck="fitted", **keys)
    assert_same(run, alike)
    assert (run.config["luck"], cli("verify", run.path)[0]) == ("fitted", 0)


@slow
def test_a_run_that_starts_over_keeps_no_stand_ins(play, tmp_path, monkeypatch):
    monkeypatch.undo()  # Audits are wanted here.
    act = "SEEN.append(1)\nreturn Action.fold() if len(SEEN) > 500 else Action.call()"
    keys = KEYS | {"bots": [write_bot(tmp_path / "mine.py", act, "SEEN = []"), "tight"]}
    run = play(**keys)
    assert list(run.manifest["isolated"]) == ["mine"]
    assert_same(run, play(**keys, isolate=True))


def add_noise(monkeypatch, size, from_hand=0):
    """Make the scores worse, by so many 65,536ths of a big blind in each row."""
    score, rng = StandInWorker.score, random.Random(1)

    def noisy(self, request):
        shifts = [rng.choice([-size, size]) * (row.first >= from_hand) for row in request.rows]
        return [[a + by, b - by] for (a, b), by in zip(score(self, request), shifts, strict=True)]

    monkeypatch.setattr(StandInWorker, "score", noisy)


def test_stand_ins_do_not_count_where_luck_true_leaves_no_noise(play, monkeypatch):
    add_noise(monkeypatch, 1000)
    rows = rows_of(play(bots=["tight", {"twin": "tight"}], luck="fitted", hands=400))
    assert (rows["trial"] != rows["luck"]).any()
    assert np.array_equal(rows["fitted"], rows["luck"])


@slow
def test_stand_ins_that_turn_out_poor_stop_counting(play, monkeypatch):
    add_noise(monkeypatch, 10**8, from_hand=512)
    rows = rows_of(play(bots=["tight", "loose"], luck="fitted", hands=3000))
    counts = (rows["fitted"] != rows["luck"]).any(axis=1)
    assert counts[8:16].all()  # Nothing before that stage could have shown it.
    assert not counts[16:].any()


@pytest.mark.parametrize(
    ("keys", "estimator", "reason"),
    [
        ({"format": "ring"}, "cards", "stacks carry over"),
        ({"format": "sit_and_go", "format.events": 4}, "", "pays for places"),
        ({"variant": "chinese"}, "cards", "no betting"),
        ({"match_length": 100_000}, "cards", "a match has over"),
    ],
)
@pytest.mark.mostly_slow(2)
def test_a_run_that_cannot_be_fitted_says_why(play, cli, keys, estimator, reason):
    keys = {"bots": ["tight", "loose"], **keys}
    run, plain = play(**keys, luck="fitted"), play(**keys, luck=bool(estimator))
    assert (run.manifest["estimator"], run.manifest["asks_fitted"]) == (estimator, True)
    assert reason in run.manifest["not_fitted"]
    assert run.standings.equals(plain.standings)
    assert resumed(cli, run.path).manifest["not_fitted"] == run.manifest["not_fitted"]


@pytest.mark.parametrize(
    ("mine", "keys", "luck"),
    [
        ("waiting", {}, "fitted"),
        ("program", {}, "fitted"),
        ("program", {"format": "ring"}, True),
        ("python", {}, True),
        ("python", {"isolate": True}, True),
        ("built-in", {}, False),
    ],
)
@pytest.mark.mostly_slow(1)
def test_auto_goes_by_the_kind_of_bot(tmp_path, mine, keys, luck):
    entries = {"waiting": waiting_bot(tmp_path), "program": {"mine": json_bot(tmp_path)}}
    entries |= {"python": str(write_bot(tmp_path / "mine.py")), "built-in": "loose"}
    assert make_plan(None, {"bots": [entries[mine], "tight"], **keys}).config.luck == luck


@slow
def test_a_config_of_format_3_keeps_its_adjustment(play, tmp_path):
    run = play(bots=[{"mine": json_bot(tmp_path)}, "tight"], luck=True, hands=4)
    config = run.path / "config.yaml"
    edit(config, "config_version: 4\n", "")
    edit(config, "defaulted:\n", "defaulted:\n  luck: true\n")
    assert make_plan(config, {"hands": 1000, "seed": 2}).job.dealing.estimator == "cards"


@slow
def test_an_exploit_measures_with_it(cli, tmp_path):
    status, _, errors = cli(
        "exploit", write_bot(tmp_path / "m.py"), "luck=fitted", "hands=2000", *WORDS[2:], "out=out"
    )
    assert status == 0, errors
    manifests = [json.loads(path.read_text()) for path in tmp_path.glob("out/*/manifest.json")]
    assert "fitted" in [manifest["estimator"] for manifest in manifests]


@pytest.mark.parametrize("record", ["none", "sample"])
@pytest.mark.mostly_slow(1)
def test_a_fitted_run_gives_out_only_the_hands_that_record_asks_for(play, cli, tmp_path, record):
    """Its moves would give every hand, and a contest of programs is fitted without asking."""

    def given_out(luck):
        run = play(bots=["tight", "loose"], hands=2100, record=record, luck=luck)
        said = cli("handout", run.path, tmp_path / str(luck))[1]
        files = sorted((tmp_path / str(luck)).glob("*/hands.jsonl"))
        handed = [file.read_text() for file in files]
        shown = biggest_pots(run.path).hands["hand"].to_list()
        return len(run.hands.collect()), handed, shown, "record=all" in said

    assert given_out("fitted") == given_out(True)


@pytest.mark.slow
def test_show_asks_the_bots_once_the_moves_are_lost(play, cli, tmp_path, monkeypatch):
    act = "return Action.fold() if 'FOLDS' in os.environ and obs.to_call else Action.call()"
    bot = write_bot(tmp_path / "mine.py", act, head="import os")
    run = play(bots=[bot, "loose"], luck="fitted", hands=200, record="none")
    status, hand, _ = cli("show", run.path, "190")
    assert status == 0
    shutil.rmtree(run.path / "moves")
    assert cli("show", run.path, "190")[:2] == (0, hand)
    monkeypatch.setenv("FOLDS", "1")
    status, _, errors = cli("show", run.path, "190")
    assert status == 1
    assert f"{run.path / 'moves'} is lost" in errors


def test_a_matchup_that_needs_no_fitting_keeps_its_exact_result(play):
    """Neither bot looks at its cards, so every deal's two seatings cancel."""
    run = play(bots=["raiser", "caller", "random"], hands=1024, luck="fitted")
    rows, is_blind = rows_of(run), rows_of(run)["bots"].max(axis=1) == 1
    assert not rows["chips"][is_blind].any()
    assert not rows["fitted"][is_blind].any()
    assert rows["trial"][is_blind].any()
    assert (rows["fitted"] != rows["luck"])[~is_blind].any()
