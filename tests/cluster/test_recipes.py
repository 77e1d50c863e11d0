"""The manual's recipes for clusters, checked as far as they can be without those clusters."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
import ray
import yaml
from nodes import HEAD, OTHER, QUIET, Network, can_make_namespaces
from support import ROOT, write, write_bot

from tournament import load

PAGE = (ROOT / "docs/clusters.md").read_text()
FILES = dict(re.findall(r"^```\w+ file=(\S+)\n(.*?)^```", PAGE, re.M | re.S))
RELEASE = ".".join(ray.__version__.split(".")[:2])


def test_the_launchers_file_passes_rays_schema_and_keeps_the_run_out_of_its_mounts():
    config = yaml.safe_load(FILES["cluster.yaml"])
    schema = Path(ray.__file__).parent / "autoscaler/ray-schema.json"
    jsonschema.validate(config, json.loads(schema.read_text()))
    command = re.search(r"^ray exec .*", PAGE, re.M)[0].replace("$HOME", "~")
    out, workers = (re.search(rf"{key}=([^ ']+)", command)[1] for key in ("out", "workers"))
    assert out.startswith("~/")
    assert not any(map(Path(out).is_relative_to, config["file_mounts"]))
    player = config["available_node_types"]["player"]
    nodes = min(player["max_workers"], config["max_workers"])
    assert nodes * player["resources"]["CPU"] == int(workers)


def test_the_recipes_name_the_ray_that_we_ask_for_and_kuberay_makes_a_token():
    cluster = yaml.safe_load(FILES["rayjob.yaml"])["spec"]["rayClusterSpec"]
    assert cluster["authOptions"] == {"mode": "token"}
    versions = [cluster["rayVersion"], *re.findall(r"rayproject/ray:([\d.]+)", PAGE)]
    assert {version.rpartition(".")[0] for version in versions} == {RELEASE}


def closed(schema):
    """Kubernetes refuses a field that its schema does not name, and JSON Schema does not."""
    if "properties" in schema:
        known = {name: closed(inner) for name, inner in schema["properties"].items()}
        return {"additionalProperties": False} | schema | {"properties": known}
    return schema | {"items": closed(schema["items"])} if "items" in schema else schema


def test_the_rayjob_passes_kuberays_schema():
    if not (file := os.environ.get("POKER_RAYJOB_CRD")):
        pytest.skip("POKER_RAYJOB_CRD does not name KubeRay's ray.io_rayjobs.yaml")
    job = yaml.safe_load(FILES["rayjob.yaml"])
    versions = yaml.safe_load(Path(file).read_text())["spec"]["versions"]
    (version,) = (each for each in versions if f"ray.io/{each['name']}" == job["apiVersion"])
    jsonschema.Draft4Validator(closed(version["schema"]["openAPIV3Schema"])).validate(job)


@pytest.mark.parametrize("name", ["one_node.sbatch", "many_nodes.sbatch"])
def test_a_slurm_script_passes_shellcheck(tmp_path, name):
    if not shutil.which("shellcheck"):
        pytest.skip("needs shellcheck")
    subprocess.run(["shellcheck", write(tmp_path / name, FILES[name])], check=True)


def stand_ins(folder, network):
    """`srun` runs its command on the other node, which the script has open as file 9."""
    launcher, scratch = Path(__file__).with_name("launcher.py"), network.scratch
    scripts = {
        "hostname": "echo $NODE",
        "srun": 'while [ "${1#--}" != "$1" ]; do shift; done\n'
        f'NODE={OTHER} exec nsenter --net=/proc/self/fd/9 "$@"',
        "ray": f'shift; exec python {launcher} $NODE --temp-dir={scratch} "$@"',
        "python": f'exec {sys.executable} "$@"',
        "tournament": 'exec python -m tournament "$@"',
    }
    for name, text in scripts.items():
        write(folder / name, f"#!/bin/sh\n{text}\n").chmod(0o755)
    return f"{folder}:{os.environ['PATH']}"


@pytest.mark.slow
@pytest.mark.parametrize(("name", "nodes"), [("one_node.sbatch", 1), ("many_nodes.sbatch", 2)])
def test_a_slurm_script_plays_on_every_node_and_then_resumes(play, tmp_path, name, nodes):
    if not can_make_namespaces():
        pytest.skip("needs unshare, nsenter, ip and strace, and the right to make namespaces")
    (seen := tmp_path / "seen").mkdir()
    head = f"""
        import os, time
        SEEN = {str(seen)!r}
        if "RAY_JOB_ID" in os.environ:  # Only in a worker.
            open(SEEN + "/" + os.readlink("/proc/self/ns/net"), "w").close()
    """
    act = f"time.sleep(0.1 * (len(os.listdir(SEEN)) < {nodes})); return Action.call()"
    write_bot(tmp_path / "m.py", act, head)
    config = write(tmp_path / "big.yaml", "{bots: [tight, m.py], seed: 1, hands: 2000}")
    job = {"JOB_ID": 4_012_345, "JOB_NUM_NODES": nodes, "CPUS_PER_TASK": 1, "MEM_PER_NODE": 4096}
    script, out = write(tmp_path / name, FILES[name]), tmp_path / "runs/big"
    with Network() as network:
        variables = os.environ | QUIET | {f"SLURM_{key}": str(job[key]) for key in job}
        variables |= {"SLURMD_NODENAME": "head", "NODE": HEAD, "HOME": str(network.scratch)}
        variables["PATH"] = stand_ins(tmp_path / "bin", network)
        # In a namespace of processes, all that the script has started ends with it, as in a job.
        line = f"exec 9</proc/{network.holders[OTHER].pid}/ns/net; "
        line += f"exec unshare --pid --kill-child --mount-proc bash {script}"
        for _ in range(2):
            (out / "standings.parquet").unlink(missing_ok=True)
            words = [*network.on(HEAD), "sh", "-c", line]
            subprocess.run(words, cwd=tmp_path, env=variables, check=True, timeout=400)
            assert (out / "standings.parquet").exists()
    assert len(os.listdir(seen)) == nodes
    assert load(out).digest == play(config, hands=2000).digest
