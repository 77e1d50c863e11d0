"""What goes wrong in Ray is said to be Ray's, and one process can use one Ray after another."""

import errno
import sys

import pytest
import ray
from nodes import HEAD, OTHER, Network, can_make_namespaces
from processes import addresses_in, finish
from support import write

from tournament.cluster.pools import InlinePool

SESSIONS = f"""
    import logging, os, secrets, sys, tempfile
    from unittest.mock import patch

    import tournament

    token, scratch = os.environ.pop("RAY_AUTH_TOKEN"), sys.argv[1]
    del os.environ["RAY_AUTH_MODE"]

    def play(*words, **variables):
        with patch.dict(os.environ, variables):
            out = tempfile.mkdtemp(dir=scratch)
            try:
                words = ["hands=1000", "seed=1", "cluster.workers=1", f"out={{out}}", *words]
                print(tournament.run(*words).digest)
            except tournament.InputError as error:
                print(str(error).partition(". ")[0])

    def own_ray(plays=False):
        variables = dict(RAY_AUTH_MODE="token", RAY_AUTH_TOKEN=secrets.token_hex(32))
        variables |= dict(RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0", RAY_USAGE_STATS_ENABLED="0")
        with patch.dict(os.environ, variables):
            import ray

            with (
                patch.object(ray._private.node.Node, "start_api_server", lambda self, **_: None),
                patch.object(ray._private.ray_constants, "ENABLE_RAY_CLUSTER", False),
            ):
                ray.init(
                    "local", num_cpus=1, include_dashboard=False, resources={{"TPU": 0}},
                    object_store_memory=100 * 2**20, _temp_dir=scratch, logging_level=logging.ERROR,
                )
                print(ray.get(ray.remote(lambda: "its own").remote()))
                if plays:
                    play("cluster=ray")
                ray.shutdown(wait_for_processes=True)

    own_ray()
    play()
    play("cluster.address={HEAD}:6379")
    play("cluster.address={HEAD}:6379", RAY_AUTH_TOKEN=secrets.token_hex(32))
    play("cluster.address={HEAD}:6379", RAY_AUTH_TOKEN=token)
    play("cluster.address={HEAD}:6380")
    play()
    own_ray(plays=True)
"""


@pytest.mark.slow
def test_one_process_plays_locally_on_clusters_and_beside_its_own_ray(play, tmp_path):
    if not can_make_namespaces():
        pytest.skip("needs unshare, nsenter, ip and strace, and the right to make namespaces")
    script, trace = write(tmp_path / "sessions.py", SESSIONS), tmp_path / "trace"
    traced = ["strace", "-f", "--seccomp-bpf", "-o", trace, "-e", "trace=connect,sendto,sendmsg"]
    with Network() as network:
        token = network.token
        network.start_node(HEAD, "--num-cpus=1")
        network.token = {"RAY_AUTH_MODE": "disabled"}
        network.start_node(HEAD, "--num-cpus=1", "--port=6380")
        words = [*network.on(HEAD), *traced, sys.executable, script, network.scratch]
        status, printed, err = finish(tmp_path, *words, env=token)
    assert status == 0, err
    digest, cluster = play(hands=1000).digest, f"the cluster at {HEAD}:6379"
    assert printed.splitlines() == [
        *["its own", digest, f"{cluster} asks for a token", f"{cluster} refuses this token"],
        *[digest, digest, digest, "its own", digest],
    ]
    assert addresses_in(trace) <= {HEAD, OTHER, "127.0.0.1", "::1"}


def raising(error):
    def fail(*_, **__):
        raise error

    return fail


@pytest.mark.parametrize(
    "error",
    [ConnectionError("no answer"), OSError("no answer"), ray.exceptions.RpcError("no answer")],
)
def test_a_ray_that_does_not_start_is_not_taken_for_a_disk(cli, monkeypatch, error):
    monkeypatch.setattr(ray, "init", raising(error))
    status, _, err = cli("run", "hands=100")
    assert (status, err.splitlines()[-1]) == (
        1,
        "error: Ray does not start. Try cluster=inline. Ray says: no answer",
    )


def test_an_error_within_ray_during_a_run_is_rays_and_any_other_the_disks(cli, monkeypatch):
    def within_ray(*_):
        exec("raise OSError('no answer')", {"__name__": "ray._raylet"})

    for fail, words in [
        (within_ray, "Ray failed, or the connection to it did. Ray says: no answer. What was"),
        (raising(ray.exceptions.AuthenticationError("wrong token")), "Ray says: wrong token"),
        (raising(OSError(errno.ENOSPC, "No space left")), "error: cannot write"),
    ]:
        monkeypatch.setattr(InlinePool, "collect", fail)
        status, _, err = cli("run", "hands=100", "cluster=inline")
        assert (status, words in err, "To go on: tournament resume" in err) == (1, True, True), err
