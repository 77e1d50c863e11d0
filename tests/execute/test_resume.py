import errno
import os
import random
import shutil
import subprocess
import time
from contextlib import suppress
from itertools import count

import polars as pl
import pytest
from processes import COMMAND, finish, started, wait_until
from support import edit, write, write_bot

from tournament import RunError, load
from tournament.execute import dispatcher, resume
from tournament.store import ledger
from tournament.store.folder import locked

# The faults disqualify the bot partway, so that there is state to rebuild.
FLAWED = "return 1 / 0 if obs.hole[0] == 'As' else Action.call()"
WORDS = ["seed=1", "cluster=inline", "record=all", "disqualify.faults=60", "hands=1300"]


def assert_same(folder, expected):
    run = load(folder)
    assert (run.manifest["status"], run.digest) == ("complete", expected.digest)
    for table in ("standings", "matchups", "incidents"):
        ours, theirs = (
            getattr(each, table).drop("traceback", strict=False) for each in (run, expected)
        )
        assert ours.equals(theirs)
    assert run.hands.collect().equals(expected.hands.collect())


@pytest.fixture
def words(tmp_path, monkeypatch):
    """For a run that writes many segments."""
    monkeypatch.setattr(ledger, "SEGMENT_SECONDS", 0)
    monkeypatch.setattr(dispatcher, "MAX_TASK_ROWS", 5)
    return [f"bots=[caller,random,{write_bot(tmp_path / 'm.py', FLAWED)}]", *WORDS]


@pytest.fixture
def whole(cli, words):
    assert cli("run", *words, "out=whole")[0] == 0
    assert load("whole").standings["disqualified"].sum() == 1
    return load("whole")


@pytest.mark.parametrize("shorter", [1, 100, 640, 1299])
@pytest.mark.mostly_slow(1)
def test_a_run_made_longer_is_one_that_was_that_long_from_the_start(cli, words, whole, shorter):
    assert cli("run", *words, f"hands={shorter}", "out=out")[0] == 0
    assert cli("resume", "out", "hands=1300")[0] == 0
    assert_same("out", whole)
    assert (load("out").config["hands"], cli("verify", "out")[0]) == (1300, 0)


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize("which", [0, 3, -1])
@pytest.mark.parametrize("keep", [0, 0.5, None])
def test_a_torn_segment_costs_only_its_own_blocks(cli, whole, which, keep):
    shutil.copytree("whole", "out")
    files = list(ledger.segments(load("out").path).values())
    torn = files.pop(which)
    stamps = [path.stat().st_mtime_ns for path in files]
    torn.unlink() if keep is None else os.truncate(torn, int(torn.stat().st_size * keep))
    assert cli("resume", "out")[0] == 0
    assert_same("out", whole)
    assert [path.stat().st_mtime_ns for path in files] == stamps


@pytest.mark.parametrize("room", [4, 5, 6, 7, 8, 9, 20, 31])
@pytest.mark.mostly_slow(1)
def test_a_full_disk_stops_the_run_and_loses_nothing(cli, words, whole, monkeypatch, room):
    writes, fsync = count(), os.fsync

    def until_full(file):
        if next(writes) >= room:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        fsync(file)

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", until_full)
        status, _, err = cli("run", *words, "out=out")
    assert status == 1
    assert "No space left on device. What was saved is safe. To go on: tournament resume out" in err
    assert cli("resume", "out")[0] == 0
    assert_same("out", whole)


@pytest.mark.slow
def test_resuming_a_finished_run_plays_nothing_and_starts_no_ray(cli, whole):
    before = whole.manifest
    assert cli("resume", "whole", "cluster=local")[0] == 0
    assert load("whole").manifest == before


@pytest.mark.parametrize(
    ("change", "more", "cause"),
    [
        (lambda run: edit(run / "bots/m/m.py", "As", "Ks"), [], "m.py has changed"),
        (lambda run: (run / "bots/m/m.py").unlink(), [], "m.py has changed"),
        (
            lambda run: edit(run / "config.yaml", "seed: 1", "seed: 2"),
            [],
            "config.yaml has changed",
        ),
        (lambda run: None, ["hands=1000"], "at least 1,300"),
        (lambda run: None, ["seed=2"], "would be a new run"),
        (lambda run: None, ["cluster=ray", "cluster.address=http://x"], "HOST:PORT"),
    ],
)
@pytest.mark.mostly_slow(1)
def test_what_would_change_the_run_is_refused(cli, whole, change, more, cause):
    change(whole.path)
    status, _, err = cli("resume", "whole", "hands=2000", *more)
    assert (status, cause in err, err.count("\n")) == (2, True, 1), err
    assert (load("whole").manifest, load("whole").config["hands"]) == (whole.manifest, 1300)


def test_a_folder_that_is_being_written_or_is_no_run_is_refused(cli, whole, tmp_path):
    with locked(whole.path):
        status, _, err = cli("resume", "whole")
    assert (status, "another process is writing" in err) == (2, True)
    assert cli("resume", tmp_path)[0] == 2
    assert not (tmp_path / ".lock").exists()


def test_an_interruption_that_a_bot_swallows_still_stops_the_run(cli, tmp_path):
    act = """
        with suppress(BaseException):
            next(CALLS) == 5000 and signal.raise_signal(signal.SIGINT)
        return Action.call()
    """
    head = "import itertools, signal; from contextlib import suppress; CALLS = itertools.count()"
    write_bot(tmp_path / "m.py", act, head)
    status, out, _ = cli("run", "bots=[m.py,caller]", "cluster=inline", "hands=1e9", "out=a b")
    assert (status, out.endswith("To go on: tournament resume 'a b'\n")) == (130, True)


@pytest.mark.slow
def test_a_run_in_progress_opens_and_reports(cli, tmp_path):
    out = tmp_path / "out"
    words = ["bots=[tight,random,caller]", "hands=1e11", "cluster=inline", f"out={out}"]
    with started(tmp_path, *COMMAND, "run", *words) as process:
        wait_until(lambda: (out / "manifest.json").exists() and load(out).digest, process)
        run = load(out)
        assert (run.manifest["status"], run.standings["bot"][0]) == ("running", "tight")
        assert len(run.hands.collect()) == 2000
        assert "So far" in cli("report", out)[1]
        assert "another process is writing" in cli("resume", out)[2]
        process.kill()
        process.communicate()


# The driver kills itself at its nth step of writing, with many segments to write.
KILLED = """if True:
    import itertools, os, signal, sys
    from tournament.cli import main
    from tournament.execute import dispatcher
    from tournament.store import ledger
    ledger.SEGMENT_SECONDS, dispatcher.MAX_TASK_ROWS = 0, 9
    steps, last, out = itertools.count(), int(sys.argv[1]), sys.argv[2]
    def step(event, arguments):
        if event in ("open", "os.rename", "os.remove") and out in str(arguments[0]):
            if next(steps) == last:
                os.kill(os.getpid(), signal.SIGKILL)
    sys.addaudithook(step)
    sys.exit(main(sys.argv[3:]))
"""


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 16))]
)
def test_kills_at_seeded_steps_of_writing_lose_nothing(cli, words, whole, tmp_path, seed):
    out, rng = tmp_path / "killed", random.Random(seed)

    def killed(*words):
        command = [COMMAND[0], "-c", KILLED, str(rng.randrange(12, 70)), out, *words]
        return subprocess.run(command, capture_output=True).returncode

    assert killed("run", *words, "hands=700", f"out={out}") in (0, -9)
    statuses = [killed("resume", out, "hands=1300") for _ in range(3 if seed else 1)]
    assert statuses[0] == -9
    assert set(statuses) <= {0, -9}
    assert cli("resume", out, "hands=1300")[0] == 0
    assert_same(out, whole)


@pytest.mark.slow
def test_kills_of_a_driver_on_ray_at_seeded_times_lose_nothing(play, tmp_path):
    out, rng = tmp_path / "out", random.Random(1)
    words = [f"bots=[tight,random,{write_bot(tmp_path / 'm.py')}]", "hands=3e6", "seed=1"]
    words.append("luck=false")
    command, saved = ["run", *words, f"out={out}"], []
    for _ in range(3):
        with started(tmp_path, *COMMAND, *command) as process:
            wait_until(lambda: len(ledger.segments(out)) > max(saved, default=0), process)
            time.sleep(rng.uniform(0, 1))
            process.kill()
            process.wait()
            with suppress(ProcessLookupError):
                os.killpg(process.pid, 9)  # Two of Ray's processes would stay for a minute.
        command = ["resume", out]
        saved.append(len(ledger.segments(out)))
    assert finish(tmp_path, *COMMAND, *command)[0] == 0
    assert load(out).digest == play(*words, hands=3e6).digest


@pytest.mark.slow
def test_a_disk_that_really_fills(cli, tmp_path):
    if not shutil.which("unshare") or subprocess.run(["unshare", "-m", "true"]).returncode:
        pytest.skip("needs the right to make a mount namespace")
    (tmp_path / "disk").mkdir()
    run = " ".join([*COMMAND, "run bots=random,random hands=2e5 seed=1 record=all cluster=inline"])
    script = f"""
        mount -t tmpfs -o size=2m none disk && {run} out=disk/out; echo "status $?"
        mount -o remount,size=100m disk && {" ".join(COMMAND)} resume disk/out && cp -r disk/out out
    """
    done = subprocess.run(["unshare", "-m", "sh", "-c", script], capture_output=True, text=True)
    assert ("status 1" in done.stdout, "No space left" in done.stderr) == (True, True)
    assert cli("verify", "out")[0] == 0
    assert load("out").hands.select(pl.col("hand").n_unique(), pl.len()).collect().row(0) == (
        2e5,
        2e5,
    )


@pytest.mark.slow
def test_a_flipped_bit_in_the_ledger_is_never_taken_for_a_result(whole):
    path = next(p for p in ledger.segments(whole.path).values() if ledger.read_segment(p).incidents)
    content, sound = path.read_bytes(), ledger.read_segment(path)
    refused = 0
    for place in random.Random(1).sample(range(len(content)), 150):
        path.write_bytes(content[:place] + bytes([content[place] ^ 4]) + content[place + 1 :])
        try:
            read = ledger.read_segment(path)
        except RunError:
            refused += 1
        else:
            assert (read.rows.tobytes(), read.incidents) == (sound.rows.tobytes(), sound.incidents)
    assert refused > 10


@pytest.mark.slow
@pytest.mark.parametrize("which", [[0], [2, 3], [-1]])
def test_torn_files_of_hands_are_recorded_again(cli, whole, which):
    shutil.copytree("whole", "out")
    files = sorted(load("out").path.glob("hands/*"))
    for index in which:
        os.truncate(files[index], 100)
    assert cli("verify", "out", "--sample", 1)[0] == 1
    status, _, err = cli("resume", "out")
    assert (status, "recorded again" in err) == (0, True)
    assert_same("out", whole)


def test_recorded_hands_follow_a_lost_segment_that_plays_otherwise(
    cli, words, tmp_path, monkeypatch
):
    monkeypatch.setattr(resume, "prove_same_bots", lambda *_: None)  # As if it read a clock.
    act = f"return Action.fold() if os.path.exists({str(tmp_path / 'mark')!r}) else Action.call()"
    moody = write_bot(tmp_path / "moody.py", act, "import os")
    cli("run", *words, f"bots=[raiser,{moody}]", "limit=fixed", "out=out")
    (tmp_path / "mark").touch()
    ledger.segments(tmp_path / "out")[0].unlink()
    assert cli("resume", "out")[0] == 0
    won = load("out").hands.explode("bots", "payouts").group_by("bots").agg(pl.sum("payouts"))
    assert dict(won.collect().rows()) == dict(load("out").standings["bot", "chips"].rows())


@pytest.mark.slow
def test_a_damaged_manifest_is_rebuilt_and_a_lost_end_is_noticed(cli, whole):
    shutil.copytree("whole", "out")
    max(ledger.segments(load("out").path).values()).unlink()
    status, _, err = cli("report", "out")
    assert (status, "ledger is lost" in err) == (1, True)
    write(load("out").path / "manifest.json", "")
    assert cli("resume", "out")[0] == 0
    assert_same("out", whole)


@pytest.mark.slow
def test_a_mistyped_length_can_be_taken_back(cli, words, whole):
    cli("run", *words, "hands=640", "out=out")
    config = load("out").path / "config.yaml"
    config.write_text(config.read_text().replace("hands: 640", "hands: 100000000"))
    assert "at least 640," in cli("resume", "out", "hands=600")[2]
    assert cli("resume", "out", "hands=1300")[0] == 0
    assert_same("out", whole)


def test_resuming_a_complete_run_says_that_it_added_nothing(cli, play):
    path = play(bots=["caller", "raiser"], hands=64).path
    assert "No hands were added" in cli("resume", path)[2]
    assert "No hands were added" not in cli("resume", path, "hands=128")[2]
