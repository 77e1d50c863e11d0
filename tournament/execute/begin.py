"""Making a new run's folder."""

from pathlib import Path

from tournament.cluster.pools import Pools
from tournament.cluster.start import is_ray_job
from tournament.errors import InputError
from tournament.planning.plan import Plan
from tournament.processes.signals import uninterrupted
from tournament.store.files import all_or_nothing
from tournament.store.folder import claim_folder, save_inputs
from tournament.store.manifest import Manifest


def new_manifest(plan: Plan) -> Manifest:
    return Manifest(**vars(plan.job.info))


def folder_for(plan: Plan, name: str, pools: Pools) -> Path:
    """Make the run's folder, after the last checks that could refuse the run."""
    out = plan.config.out
    if is_ray_job() and not (out and Path(out).is_absolute()):
        raise InputError("out must be an absolute path in a Ray job, whose own folder is not kept.")
    pools.check(plan.config.cluster, plan.job.resources)
    return claim_folder(out, name)


def begin(plan: Plan, out: Path) -> Manifest:
    """Save in an empty folder all that it takes to resume the run. The folder must be locked."""
    manifest = new_manifest(plan)
    with uninterrupted(), all_or_nothing(out):
        save_inputs(out, plan.config, plan.user_entries)
        manifest.write(out)
    return manifest
