"""Two Ray nodes, each in a network namespace of its own, joined by a veth pair and nothing else."""

import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from processes import COMMAND, descendants, kill_all, wait_until

HEAD, OTHER = "10.77.0.1", "10.77.0.2"
ADDRESS = f"cluster.address={HEAD}:6379"
QUIET = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}


def can_make_namespaces():
    if sys.platform != "linux" or not all(
        map(shutil.which, ["unshare", "nsenter", "ip", "strace"])
    ):
        return False
    return not subprocess.run(["unshare", "-nm", "true"], capture_output=True).returncode


class Network(ExitStack):
    def __init__(self):
        super().__init__()
        self.token = {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex(32)}
        self.scratch = Path(tempfile.mkdtemp(prefix="ray-", dir="/tmp"))  # Short, for sockets.
        self.callback(shutil.rmtree, self.scratch, ignore_errors=True)
        self.holders = {ip: self.spawn("unshare", "-n", "sleep", "9999") for ip in (HEAD, OTHER)}
        ours = os.readlink("/proc/self/ns/net")
        for holder in self.holders.values():
            wait_until(lambda pid=holder.pid: os.readlink(f"/proc/{pid}/ns/net") != ours)
        self.shell(HEAD, f"ip link add v type veth peer name v netns {self.holders[OTHER].pid}")
        for ip in self.holders:
            self.shell(ip, f"ip link set lo up && ip addr add {ip}/24 dev v && ip link set v up")

    def spawn(self, *words, **options):
        process = subprocess.Popen(words, **options)
        self.callback(self.kill, process)
        return process

    @staticmethod
    def kill(process):
        if process.poll() is None:
            kill_all(descendants(process.pid))
            process.wait()

    def on(self, ip):
        return ["nsenter", "-t", str(self.holders[ip].pid), "-n"]

    def shell(self, ip, line):
        subprocess.run([*self.on(ip), "sh", "-c", line], check=True)

    def start_node(self, ip, *options, hidden=None, env=None):
        """`hidden` is a folder that the node does not see."""
        role = ["--head", f"--temp-dir={self.scratch}"]
        role = role if ip == HEAD else [f"--address={HEAD}:6379", *role[1:]]
        words = [sys.executable, Path(__file__).with_name("launcher.py"), ip, "--block"]
        words += [*role, *options]
        if hidden:
            words = [
                "unshare",
                "-m",
                "sh",
                "-c",
                'mount -t tmpfs none "$0" && exec "$@"',
                hidden,
                *words,
            ]
        log = self.scratch / f"{secrets.token_hex(4)}.log"
        variables = (
            os.environ | QUIET | self.token | {"HOME": str(self.scratch), "PYTHONUNBUFFERED": "1"}
        )
        with log.open("w") as file:
            node = self.spawn(
                *self.on(ip), *words, cwd="/", env=variables | (env or {}), stdout=file, stderr=file
            )
        wait_until(lambda: "runtime started" in log.read_text() or node.poll() is not None)
        assert node.poll() is None, log.read_text()
        return node

    def command(self, *words):
        return [*self.on(HEAD), *COMMAND, *words]
