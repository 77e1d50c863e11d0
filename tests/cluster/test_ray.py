"""The real Ray, started by the command in a process of its own."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import polars as pl
import pytest
from processes import COMMAND, addresses_in, descendants, finish, kill_all, started, wait_until
from support import ROOT, write_bot

from tournament import load

FIELD = f"bots=[tight,random,equity,{ROOT}/examples/cautious.py,{ROOT}/examples/learner.py]"

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="finds processes through /proc")


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize("counts", ["2", "1,2"])
def test_the_digest_is_the_same_inline_and_on_any_number_of_workers(play, tmp_path, counts):
    words = [FIELD, "seats=3", "hands=1500", "seed=1", "match_length=20"]
    inline = play(*words, hands=1500)
    sweep = ["-m", f"cluster.workers={counts}", f"out={tmp_path}/ray"]
    status, _, err = finish(tmp_path, *COMMAND, "run", *words, *sweep)
    assert status == 0, err
    for index in range(len(counts.split(","))):
        run = load(tmp_path / f"ray/{index}")
        assert run.config["cluster"]["name"] == "local"
        assert run.digest == inline.digest
        assert run.standings.equals(inline.standings)


@pytest.mark.slow
def test_bad_bots_are_named_and_the_others_finish_as_if_alone(play, tmp_path):
    acts = {
        "quitter": "os._exit(3)",
        "looper": "while True: pass",
        "thrower": "raise KeyboardInterrupt",
        "talker": "print('x' * 500); os.write(2, b'y' * 500); return Action.call()",
    }
    files = [write_bot(tmp_path / f"{name}.py", act, "import os") for name, act in acts.items()]
    words = [f"bots=[tight,random,{','.join(map(str, files))}]", "hands=640", "seed=1"]
    words += ["clock.seconds=1", "disqualify.crashes=1", "disqualify.timeouts=1"]
    status, _, err = finish(tmp_path, *COMMAND, "run", *words, f"out={tmp_path}/out")
    assert status == 0, err
    assert f'File "{files[0]}", line 6, in act\nIts process exited with status 3.' in err
    assert len(err) < 10_000
    run, alone = load(tmp_path / "out"), play(bots=["tight", "random", files[3]], hands=640)
    assert run.standings.head(3).equals(alone.standings)
    assert run.standings["disqualified"].to_list() == [False] * 3 + [True] * 3
    kinds = run.incidents.filter(pl.col("kind") != "disqualified").select("bot", "kind")
    assert set(kinds.rows()) == {
        ("quitter", "crash"),
        ("looper", "timeout"),
        ("thrower", "exception"),
    }


def workers_of(process):
    def is_worker(each):
        with suppress(OSError):
            return Path(f"/proc/{each}/cmdline").read_bytes().startswith(b"ray::PokerWorker")

    return [each for each in descendants(process.pid) if is_worker(each)]


@pytest.mark.parametrize(
    "number", [signal.SIGINT, pytest.param(signal.SIGTERM, marks=pytest.mark.slow)]
)
@pytest.mark.slow
def test_a_run_outlives_its_workers_and_a_signal_stops_it(cli, tmp_path, number):
    out = tmp_path / "out"
    words = ["run", f"bots=[tight,{write_bot(tmp_path / 'mine.py')}]", "hands=1e11", f"out={out}"]
    with started(tmp_path, *COMMAND, *words) as process:
        wait_until(lambda: list(out.glob("blocks/*.parquet")), process)
        assert workers_of(process)
        kill_all(workers_of(process))
        written = len(list(out.glob("blocks/*.parquet")))
        wait_until(lambda: len(list(out.glob("blocks/*.parquet"))) > written + 1, process)
        # A terminal sends Ctrl-C to the whole group; `kill` reaches the driver alone.
        (os.killpg if number == signal.SIGINT else os.kill)(process.pid, number)
        printed, err = process.communicate(timeout=100)
    assert (process.returncode, "lost a worker" in err) == (130, True), err
    assert "Interrupted after" in printed
    assert printed.endswith(f"To go on: tournament resume {out}\n")
    assert load(out).standings["hands"][0] == load(out).manifest["hands_played"] > 0
    assert load(out).standings["faults"].sum() == 0
    assert cli("verify", out, "--sample", 50, "cluster=inline")[0] == 0


@pytest.mark.slow
def test_resources_that_the_machine_lacks_are_refused(tmp_path):
    words = [f"bots=[tight,{write_bot(tmp_path / 'mine.py')}]", "bots.mine.resources.gpus=1000"]
    status, _, err = finish(tmp_path, *COMMAND, "run", *words, f"out={tmp_path}/out")
    assert (status, "1000 GPUs, and no node has that" in err) == (2, True), err
    assert not (tmp_path / "out").exists()


def test_ray_uses_loopback_alone(tmp_path):
    if not all(map(shutil.which, ["unshare", "strace", "ip"])):
        pytest.skip("needs unshare, strace and ip")
    if subprocess.run(["unshare", "-n", "strace", "true"], capture_output=True).returncode:
        pytest.skip("needs the right to make a network namespace and to trace")
    trace = tmp_path / "trace"
    calls = "trace=connect,sendto,sendmsg,sendmmsg,bind"
    traced = ["strace", "-f", "--seccomp-bpf", "-o", trace, "-e", calls, *COMMAND]
    isolated = ["unshare", "-n", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    status, _, err = finish(tmp_path, *isolated, *traced, "run", "hands=1000")
    assert status == 0, err
    assert addresses_in(trace) <= {"127.0.0.1", "::1"}
