"""A cluster of two nodes that share no network with anything else."""

import os
import re
import secrets
import shutil
import signal
import subprocess
import sys
from importlib.metadata import requires
from pathlib import Path

import pytest
from nodes import ADDRESS, HEAD, OTHER, QUIET, Network, can_make_namespaces
from processes import COMMAND, addresses_in, finish, started, wait_until
from support import ROOT, by_bot, write, write_bot

from tournament import load
from tournament.store.ledger import segments

pytestmark = pytest.mark.slow


@pytest.fixture
def network():
    if not can_make_namespaces():
        pytest.skip("needs unshare, nsenter, ip and strace, and the right to make namespaces")
    with Network() as network:
        yield network


def write_family(folder, seen):
    """A bot with a sibling and git-ignored weights. Each process of it notes its namespace."""
    write(folder / ".gitignore", "*.bin")
    write(folder / "helper.py", "def decide(weights, obs): return weights[-obs.pot] > 60")
    (folder / "weights.bin").write_bytes(bytes(range(256)) * 80_000)
    head = f"""
        import os, helper
        from pathlib import Path
        WEIGHTS = (Path(__file__).parent / "weights.bin").read_bytes()
        assert len(WEIGHTS) == 256 * 80_000
        def note():
            name = os.readlink("/proc/self/ns/net") + os.environ.get("CUDA_VISIBLE_DEVICES", "")
            (Path({str(seen)!r}) / name).touch()
    """
    act = """
        if obs.hole == ("As", "Ah"):
            note()
        return Action.call() if helper.decide(WEIGHTS, obs) else Action.fold()
    """
    seen.mkdir()
    return write_bot(folder / "net.py", act, head)


def test_a_node_joins_and_dies_and_the_digest_is_that_of_an_undisturbed_run(
    network, play, tmp_path
):
    private, seen = tmp_path / "private", tmp_path / "seen"
    out, trace = private / "out", tmp_path / "trace"
    words = [f"bots=[tight,random,{write_family(private / 'bot', seen)}]", "seed=1"]
    network.start_node(HEAD, "--num-cpus=1", hidden=private)
    traced = ["strace", "-f", "--seccomp-bpf", "-o", trace, "-e", "trace=connect,sendto,sendmsg"]
    run = [*network.on(HEAD), *traced, *COMMAND, "run", *words, "hands=1e10", ADDRESS, f"out={out}"]
    with started(tmp_path, *run, env=network.token) as process:
        wait_until(lambda: segments(out), process)
        other = network.start_node(OTHER, "--num-cpus=1", hidden=private)
        wait_until(lambda: len(list(seen.iterdir())) == 2, process)
        network.kill(other)
        # More than the tasks in flight could fill, had the lost ones not been played again.
        written = len(segments(out))
        wait_until(lambda: len(segments(out)) > written + 5, process)
        os.killpg(process.pid, signal.SIGINT)
        printed, err = process.communicate(timeout=100)
    assert ("To go on" in printed, re.search(f"lost a worker on .*{OTHER}", err) is not None) == (
        True,
        True,
    ), err
    assert {HEAD} <= addresses_in(trace) <= {HEAD, OTHER, "127.0.0.1", "::1"}

    # The run is finished from a little past where it stopped.
    hands = load(out).manifest["hands_played"] // 3 + 100_000
    write(out / "config.yaml", (out / "config.yaml").read_text().replace("10000000000", str(hands)))
    status, _, err = finish(tmp_path, *network.command("resume", out), env=network.token)
    assert status == 0, err
    assert load(out).digest == play(*words, hands=hands).digest
    assert load(out).standings["faults"].sum() == 0
    assert not list(network.scratch.glob("*/poker-tournament-*"))


def test_a_node_of_another_release_and_a_wrong_token_are_refused(network, play, tmp_path):
    for package in ("tournament", "engine_ext"):
        shutil.copytree(ROOT / package, tmp_path / "old" / package)
    with (tmp_path / "old/tournament/keys.py").open("a") as file:
        file.write("# Another release.\n")
    network.start_node(HEAD, "--num-cpus=1")
    network.start_node(
        OTHER, "--num-cpus=1", "--num-gpus=1", env={"PYTHONPATH": str(tmp_path / "old")}
    )
    words = ["bots=[tight,random]", "seed=1", "hands=1e7"]
    run = network.command("run", *words, ADDRESS, f"out={tmp_path}/out")
    for env, cause in [
        ({}, "asks for a token"),
        ({"RAY_AUTH_TOKEN": secrets.token_hex(32)}, "refuses"),
    ]:
        status, _, err = finish(tmp_path, *run, env=env)
        assert (status, cause in err, (tmp_path / "out").exists()) == (2, True, False), err
    status, _, err = finish(tmp_path, *run, env=network.token)
    assert status == 0, err
    assert re.search(rf"the node \S+ \({OTHER}\) is refused: it has poker-tournament", err)
    assert load(tmp_path / "out").digest == play(*words, hands=1e7).digest

    needy = [f"bots=[tight,{write_bot(tmp_path / 'm.py')}]", "bots.m.resources.gpus=1"]
    status, _, err = finish(tmp_path, *network.command("run", *needy, ADDRESS), env=network.token)
    assert (status, f"({OTHER}) is refused" in err.splitlines()[-1]) == (1, True), err


def test_a_bot_gets_the_gpu_that_it_asks_for_on_a_cluster_without_a_token(network, tmp_path):
    network.token = {"RAY_AUTH_MODE": "disabled"}
    network.start_node(HEAD, "--num-cpus=1")
    network.start_node(OTHER, "--num-cpus=2", "--num-gpus=1")  # Ray takes our word for it.
    members = "def __init__(self): assert os.environ['CUDA_VISIBLE_DEVICES'] == '0'"
    bot = write_bot(
        tmp_path / "m.py",
        "return 1 / 0 if obs.hole[0] == 'As' else Action.call()",
        "import os",
        members,
    )
    words = [
        f"bots=[tight,{bot}]",
        "bots.m.resources={gpus:1,memory:200MB}",
        "hands=2000",
        "disqualify.faults=1000",
        "cluster=ray",
    ]
    run = network.command("run", *words, f"out={tmp_path}/out")
    status, _, err = finish(tmp_path, *run, env={"RAY_ADDRESS": f"{HEAD}:6379"})
    assert status == 0, err
    assert set(load(tmp_path / "out").incidents["message"]) == {
        "ZeroDivisionError: division by zero"
    }
    assert f'File "{bot}", line 6, in act\n    return 1 / 0' in err
    assert by_bot(load(tmp_path / "out"), "hands")["m"] == 2000


def test_ray_job_submit_with_the_extra(network, play, tmp_path):
    extra = tmp_path / "extra"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", extra], check=True)
    (site,) = extra.glob("lib/*/site-packages")
    ours = Path(pytest.__file__).parent.parent
    write(site / "ours.pth", f"import site; site.addsitedir({str(ours)!r})")
    needs = [need.split(";")[0] for need in requires("poker-tournament") if '"jobs"' in need]
    subprocess.run([extra / "bin/python", "-m", "pip", "install", "-q", *needs], check=True)
    ray = [*network.on(HEAD), extra / "bin/python", "-m", "ray.scripts.scripts"]

    # These settings keep a head with its API server on loopback.
    write(network.scratch / "ray_bootstrap_config.yaml", "{}")
    env = QUIET | network.token | {"RAY_USAGE_STATS_REPORT_URL": "", "HOME": str(network.scratch)}
    env = os.environ | env | {"PATH": f"{extra}/bin:{os.environ['PATH']}", "PYTHONUNBUFFERED": "1"}
    options = ["--num-cpus=2", '--resources={"TPU":0}', f"--temp-dir={network.scratch}"]
    options += [f"--object-store-memory={100 * 2**20}", f"--dashboard-host={HEAD}"]
    with (log := tmp_path / "head.log").open("w") as file:
        head = network.spawn(*ray, "start", "--head", "--block", *options, env=env, stdout=file)
    wait_until(lambda: "runtime started" in log.read_text(), head)

    bot = write_family(tmp_path / "work", tmp_path / "seen")
    env |= {"RAY_RUNTIME_ENV_IGNORE_GITIGNORE": "1"}
    submit = [*network.on(OTHER), *ray[-3:], "job", "submit", f"--address=http://{HEAD}:8265"]
    submit += ["--working-dir", bot.parent]
    submit += [
        "--",
        "python",
        "-m",
        "tournament",
        "run",
        "bots=[tight,net.py]",
        "seed=1",
        "cluster=ray",
    ]
    done = subprocess.run(
        [*submit, "out=out"], env=env, capture_output=True, text=True, timeout=200
    )
    assert "out must be an absolute path" in done.stdout, done
    subprocess.run([*submit, f"out={tmp_path}/out"], env=env, check=True, timeout=200)
    assert load(tmp_path / "out").digest == play(bots=["tight", bot], hands=100_000).digest

    # What the extra installs must not take a private Ray off loopback.
    network.kill(head)
    trace = tmp_path / "trace"
    traced = [
        "strace",
        "-f",
        "--seccomp-bpf",
        "-o",
        trace,
        "-e",
        "trace=connect,sendto,sendmsg,bind",
    ]
    local = [extra / "bin/python", "-m", "tournament", "run", "hands=1000"]
    assert finish(tmp_path, *network.on(OTHER), *traced, *local)[0] == 0
    assert addresses_in(trace) <= {"127.0.0.1", "::1"}


def test_a_league_grows_on_two_nodes_as_it_would_in_one_process(network, cli, tmp_path):
    private, seen = tmp_path / "private", tmp_path / "seen"
    bots = f"bots=[tight,random,{write_family(private / 'bot', seen)}]"
    keys, folder = ("hands=60000", "seed=1", "report=false"), private / "league"
    for node in HEAD, OTHER:
        network.start_node(node, "--num-cpus=1", hidden=private)
    for words, added in (["bots=[tight,random]", ADDRESS, *keys], 60_000), ([bots], 120_000):
        command = network.command("league", folder, *words)
        status, _, err = finish(tmp_path, *command, env=network.token)
        assert (status, load(folder).manifest["hands_added"]) == (0, added), err
    assert len(list(seen.iterdir())) == 2  # The new bot has played on both nodes.
    assert cli("league", "at_once", bots, *keys, "cluster=inline")[0] == 0
    assert load(folder).digest == load("at_once").digest
    assert load(folder).standings.equals(load("at_once").standings)
