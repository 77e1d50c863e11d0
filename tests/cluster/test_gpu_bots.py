"""A bot that needs a GPU is tried where there is one, and is told which is its own."""

import os
import sys

import pytest
from nodes import ADDRESS, HEAD, OTHER, Network, can_make_namespaces
from processes import finish
from programs import json_text, program
from ray._private.accelerators import get_all_accelerator_managers
from support import write, write_bot

from tournament import load
from tournament.processes.leftovers import hold

GPU = "CUDA_VISIBLE_DEVICES"
NEEDS_GPU = f"import os; assert os.environ.get({GPU!r}) == '0', 'no GPU'"


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize("kind", ["program", "isolated"])
def test_every_vendors_variable_reaches_a_bot_in_its_own_process(play, tmp_path, monkeypatch, kind):
    names = {each.get_visible_accelerator_ids_env_var() for each in get_all_accelerator_managers()}
    names = {*filter(None, names), "ROCR_VISIBLE_DEVICES"}  # SLURM sets that one.
    assert {GPU, "HIP_VISIBLE_DEVICES", "ZE_AFFINITY_MASK"} <= names
    for name in names:
        monkeypatch.setenv(name, "3")
    check = f"import os; assert not [n for n in {names!r} if os.environ.get(n) != '3']"
    entry = program(tmp_path, json_text(check), "json")
    if kind == "isolated":
        entry = {"file": write_bot(tmp_path / "m.py", head=check)}
    run = play(bots={"m": entry, "tight": {}}, isolate=True, hands=2)
    assert len(run.incidents) == 0


def test_a_machine_without_the_gpu_is_named_as_the_cause(cli, tmp_path, monkeypatch):
    monkeypatch.delenv(GPU, raising=False)
    write_bot(tmp_path / "m.py", head=NEEDS_GPU)
    status, _, err = cli("check-bot", "m.py", "bots.m.resources.gpus=1")
    assert status == 2
    assert "AssertionError: no GPU\nIt asks for a GPU, and was tried on this machine." in err


def test_a_cluster_that_cannot_be_joined_gets_no_bot_skipped(cli, tmp_path):
    write_bot(tmp_path / "m.py")
    words = ["bots=[m.py]", "bots.m.resources.gpus=1", "on_bad_entry=skip", "cluster.address=x"]
    status, _, err = cli("run", *words)
    assert (status, err.startswith("error: cluster.address must be")) == (2, True), err


def write_net(folder):
    """No text in it names its files. The first leads to the second, and the third is optional."""
    for name, text in {"a.txt": "b", "b.txt": "7", "c.txt": "5", "d.txt": "1"}.items():
        write(folder / name, text)
    write(folder / "e.txt", "unread")
    head = f"""
        {NEEDS_GPU}
        def named(stem): return os.path.join(os.path.dirname(__file__), stem + ".tx" + "t")
        MOST = int(open(named(open(named("a")).read())).read())
        MOST += int(open(named("c")).read()) if os.path.exists(named("c")) else 0
    """
    members = """
        def __init__(self, extra: str, scale: float = 1):
            self.most = scale * MOST + int(open(extra).read())
        def hand_ended(self, result): pass
    """
    act = "return Action.call() if obs.to_call < self.most else Action.fold()"
    return write_bot(folder / "net.py", act, head, members)


@pytest.mark.slow
def test_bots_are_tried_on_the_node_with_the_gpu(cli, play, tmp_path, monkeypatch):
    if not can_make_namespaces():
        pytest.skip("needs unshare, nsenter, ip and strace, and the right to make namespaces")
    monkeypatch.delenv(GPU, raising=False)
    private = tmp_path / "private"
    write(private / "prog/main.py", json_text(NEEDS_GPU))
    config = f"""
        seed: 1
        hands: 40
        record: none
        luck: true  # A fitted run keeps its moves, so `show` would need no bot.
        bots:
          tight: {{}}
          net:
            file: {write_net(private / "net")}
            extra: {private / "net/d.txt"}
            scale: 2
            resources: {{gpus: 1}}
          prog:
            command: [{sys.executable}, main.py]
            folder: prog
            protocol: json
            resources: {{gpus: 0.5}}
    """
    file = write(private / "config.yaml", config)
    broken = write_bot(private / "broken.py", head=f"{NEEDS_GPU}\nopen('missing')")
    with Network() as network:
        network.start_node(HEAD, "--num-cpus=0", hidden=private)
        network.start_node(OTHER, "--num-cpus=1", "--num-gpus=1", hidden=private)
        (killed := network.scratch / "session_0").mkdir()
        hold(killed / "poker-tournament-0").close()

        def command(*words):
            return finish(tmp_path, *network.command(*words), env=network.token)

        out, apart = private / "out", private / "apart"
        for words in [
            ("run", file, ADDRESS, f"out={out}"),
            ("resume", out, "hands=80"),
            ("verify", out),
            ("run", file, ADDRESS, "isolate=true", f"out={apart}"),
        ]:
            status, _, err = command(*words)
            assert status == 0, err
        wrong = ["run", f"bots=[tight,{broken}]", f"out={private}/no"]
        refusal = command(*wrong, "bots.broken.resources.gpus=1", ADDRESS)
        assert not list(network.scratch.glob("*/poker-tournament-*"))
    status, _, err = cli("show", out, 3)
    assert (status, "It asks for a GPU, and was tried on this machine" in err) == (2, True), err

    monkeypatch.setenv(GPU, "0")
    assert refusal == cli(*wrong, "cluster=inline")
    assert (refusal[0], (private / "no").exists()) == (2, False)
    for there, here in [(out, play(file, hands=80)), (apart, play(file, hands=40, isolate=True))]:
        assert load(there).digest == here.digest
        for key in ("bots", "match_length"):  # The second is long for a bot that learns.
            assert load(there).config[key] == here.config[key]
        assert sorted(os.listdir(there / "bots/net")) == [*(f"{n}.txt" for n in "abcd"), "net.py"]
