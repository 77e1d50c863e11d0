"""A local run keeps to the cores and memory that its process may use.

The cgroups' files are laid out as the kernel's manual describes them.
"""

import os
import shutil
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest
from processes import COMMAND, finish
from support import write, write_bot

from tournament.bots.resources import Resources
from tournament.cluster.start import local_size
from tournament.processes import limits
from tournament.processes.limits import spare_memory, usable_cores, usable_memory
from tournament.processes.memory import half_the_memory

GIB = 2**30
NO_LIMIT = 9223372036854771712  # As version 1 writes it.


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Has 64 cores and 256 GiB. Takes the process's cgroups, their mounts and their files."""
    monkeypatch.setattr(limits, "_OWN_PROCESS", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(64)), raising=False)
    memory = SimpleNamespace(total=256 * GIB, available=200 * GIB)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: memory)
    for name in [name for name in os.environ if name.startswith("SLURM_")]:
        monkeypatch.delenv(name)

    def lay_out(groups, mounts, files):
        write(tmp_path / "cgroup", groups)
        lines = ["22 1 8:1 / / rw shared:1 - ext4 /dev/sda1 rw"]
        for top, folder, kind, options in mounts:
            place = str(tmp_path / folder).replace(" ", r"\040")
            lines.append(f"30 22 0:26 {top} {place} rw shared:4 - {kind} cgroup rw,{options}")
        write(tmp_path / "mountinfo", "\n".join(lines))
        for name, content in files.items():
            write(tmp_path / name, f"{content}\n")

    return lay_out


def test_with_no_cgroups_the_machine_is_the_limit(machine):
    assert (usable_cores(), usable_memory(), spare_memory()) == (64, 256 * GIB, 200 * GIB)


def test_version_2_limits_count_at_every_depth(machine):
    files = {
        "c g/slurm/cpu.max": "4800000 100000",
        "c g/slurm/job:7/cpu.max": "650000 100000",
        "c g/slurm/job:7/memory.max": 8 * GIB,
        "c g/slurm/job:7/memory.stat": f"anon {GIB}\nfile {6 * GIB}",
        "c g/slurm/job:7/task/cpu.max": "max 100000",
        "c g/slurm/job:7/task/memory.max": "max",
        "c g/slurm/job:8/memory.max": GIB,
    }
    machine("0::/slurm/job:7/task", [("/", "c g", "cgroup2", "nsdelegate")], files)
    assert (usable_cores(), usable_memory(), spare_memory()) == (6, 8 * GIB, 7 * GIB)
    assert half_the_memory() == 4 * GIB


def test_version_1_has_a_tree_for_each_controller(machine):
    mounts = [("/", name, "cgroup", name) for name in ("cpuset", "cpu,cpuacct", "memory")]
    files = {
        "cpu,cpuacct/cpu.cfs_quota_us": -1,
        "cpu,cpuacct/cpu.cfs_period_us": 100_000,
        "cpu,cpuacct/a/cpu.cfs_quota_us": 150_000,
        "cpu,cpuacct/a/cpu.cfs_period_us": 50_000,
        "memory/b/memory.limit_in_bytes": 4 * GIB,
        "memory/b/memory.stat": f"rss 0\ntotal_cache {GIB}\ntotal_rss {GIB}",
        "memory/b/c/memory.limit_in_bytes": NO_LIMIT,
        "memory/a/memory.limit_in_bytes": GIB,
    }
    machine("5:cpuset:/\n4:memory:/b/c\n3:cpu,cpuacct:/a/x\n0::/", mounts, files)
    assert (usable_cores(), usable_memory(), spare_memory()) == (3, 4 * GIB, 3 * GIB)


def test_a_container_sees_only_its_own_part_of_the_tree(machine):
    mounts = [("/pods/x", "memory", "cgroup", "memory"), ("/pods/x", "v2", "cgroup2", "rw")]
    mounts.append(("/pods/y", "other", "cgroup", "memory"))
    files = {
        "v2/cpu.max": "50000 100000",
        "memory/memory.limit_in_bytes": NO_LIMIT,
        "memory/memory.stat": f"hierarchical_memory_limit {2 * GIB}",
        "other/memory.limit_in_bytes": GIB,
    }
    machine("4:memory:/pods/x\n0::/pods/x", mounts, files)
    assert (usable_cores(), usable_memory()) == (1, 2 * GIB)


@pytest.mark.parametrize(
    ("variables", "cores", "memory"),
    [
        ({"CPUS_ON_NODE": 8, "MEM_PER_NODE": 4096}, 8, 4),
        ({"CPUS_ON_NODE": 8, "CPUS_PER_TASK": 2, "MEM_PER_CPU": 3072}, 2, 6),
        ({"CPUS_ON_NODE": 128, "GPUS_ON_NODE": 2, "MEM_PER_GPU": 5120}, 64, 10),
        ({"CPUS_PER_TASK": "", "MEM_PER_NODE": 0}, 64, 256),  # `--mem=0` asks for all of it.
    ],
)
def test_slurms_variables_count_without_a_cgroup(machine, monkeypatch, variables, cores, memory):
    for name, value in variables.items():
        monkeypatch.setenv(f"SLURM_{name}", str(value))
    assert (usable_cores(), usable_memory()) == (cores, memory * GIB)


def test_ray_is_told_of_no_more_workers_than_fit(machine, monkeypatch):
    assert local_size(None, Resources())[0] == 64
    monkeypatch.setenv("SLURM_MEM_PER_NODE", "8192")
    cpus, memory = local_size(None, Resources(cpus=4, memory=2 * GIB))
    assert (cpus, 7 * GIB < memory < 8 * GIB) == (3 * 4, True)
    assert local_size(100, Resources(cpus=2))[0] == 200
    monkeypatch.setenv("SLURM_MEM_PER_NODE", "100")
    assert local_size(None, Resources())[0] == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("variables", "words", "workers"),
    [({}, [], 1), ({"SLURM_MEM_PER_NODE": "2000"}, ["cluster.workers=3"], 3)],
)
def test_on_one_core_a_run_has_one_worker_unless_it_asks(tmp_path, variables, words, workers):
    if not shutil.which("taskset"):
        pytest.skip("needs taskset")
    (seen := tmp_path / "seen").mkdir()
    head = f"""
        import os, psutil, time
        SEEN = {str(seen)!r}
        for parent in psutil.Process().parents():
            if "ray::PokerWorker" in "".join(parent.cmdline()):
                open(f"{{SEEN}}/{{parent.pid}}", "w").close()
    """
    act = f"time.sleep(0.1 * (len(os.listdir(SEEN)) < {workers})); return Action.call()"
    bot = write_bot(tmp_path / "m.py", act, head)
    one_core = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    run = [*one_core, *COMMAND, "run", f"bots=[tight,{bot}]", "hands=3000", *words]
    status, _, err = finish(tmp_path, *run, env=variables)
    assert (status, len(list(seen.iterdir()))) == (0, workers), err


def test_the_affinity_of_a_real_process_counts():
    if sys.platform != "linux":
        pytest.skip("only Linux has CPU affinity")
    code = "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]); "
    code += f"from {limits.__name__} import usable_cores; print(usable_cores())"
    assert subprocess.check_output([sys.executable, "-c", code]) == b"1\n"
