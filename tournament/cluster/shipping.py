"""Bots' files, sent through Ray's object store to nodes that share no disk with the driver."""

import fcntl
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tournament.bots.files.sources import Sources
from tournament.bots.spec import BotSpec
from tournament.cluster.nodes import only_on
from tournament.processes.leftovers import PREFIX, clear_leftovers, hold
from tournament.worker.job import Job

_PARCEL_BYTES = 8 << 20
Parcel = list[tuple[str, bytes]]  # Files, or the next pieces of them.
_in_use = ExitStack()  # In a worker, this holds the folder that it plays from.


@dataclass(frozen=True)
class Shipment:
    """The files of a job's bots, waiting in Ray's object store."""

    name: str
    homes: dict[str, str]  # Each bot's folder. Bots with the same files share one.
    parcels: list[Any]  # Ray's references to them.


def _pieces(sources: Sources) -> Iterator[tuple[str, bytes]]:
    yield from sources.code.items()
    for name in sources.data:
        yield name, b""  # In case it is empty.
        with (sources.home / name).open("rb") as file:
            while piece := file.read(_PARCEL_BYTES):
                yield name, piece


def _parcels(folders: dict[str, Sources]) -> Iterator[Parcel]:
    parcel: Parcel = []
    size = 0
    for home, sources in folders.items():
        for name, piece in _pieces(sources):
            parcel.append((f"{home}/{name}", piece))
            size += len(piece)
            if size >= _PARCEL_BYTES:
                yield parcel
                parcel, size = [], 0
    yield parcel


def send(job: Job) -> Shipment:
    return send_bots(job.bots_with_files)


def send_bots(bots: dict[str, BotSpec]) -> Shipment:
    import ray

    homes = {name: bot.sources.identity for name, bot in bots.items()}
    folders = {homes[name]: bot.sources for name, bot in bots.items()}
    return Shipment(secrets.token_hex(8), homes, [ray.put(each) for each in _parcels(folders)])


def _folder(name: str) -> Path:
    import ray

    # Beside Ray's own files, for which a node is given room.
    node: Any = ray._private.worker.global_worker.node
    return Path(node.get_session_dir_path(), f"{PREFIX}tournament-{name}")


def receive(job: Job, shipment: Shipment) -> Job:
    return replace(job, bots=job.bots | receive_bots(job.bots_with_files, shipment))


def receive_bots(bots: dict[str, BotSpec], shipment: Shipment) -> dict[str, BotSpec]:
    """The bots, with their files on this node. The first worker here fetches them for all."""
    import ray

    folder = _folder(shipment.name)
    mark = hold(folder)
    _in_use.close()
    _in_use.enter_context(mark)
    whole, partial = folder / "bots", folder / "partial"
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not whole.exists():
            # Each start of Ray on this node has had a folder of its own.
            sessions = folder.parent.parent.glob("session_*")
            clear_leftovers(*(each for each in sessions if not each.is_symlink()))
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()  # The bots may have no files at all.
            for reference in shipment.parcels:
                for name, piece in ray.get(reference):
                    (partial / name).parent.mkdir(parents=True, exist_ok=True)
                    with (partial / name).open("ab") as file:
                        file.write(piece)
            for name, bot in bots.items():
                for large in bot.sources.large:  # By this time, a change to it is noticed.
                    changed = bot.sources.changed[large]
                    os.utime(partial / shipment.homes[name] / large, ns=(changed, changed))
            partial.rename(whole)
    return {
        name: replace(bot, sources=replace(bot.sources, stored_in=whole / shipment.homes[name]))
        for name, bot in bots.items()
    }


def discard(name: str) -> None:
    shutil.rmtree(_folder(name), ignore_errors=True)


def discard_on(nodes: set[str], shipment: Shipment, seconds: float) -> None:
    """Remove its files from these nodes. One that does not answer is left to a later run."""
    import ray

    task = ray.remote(num_cpus=0, max_retries=0)(discard)
    asked = [task.options(label_selector=only_on(node)).remote(shipment.name) for node in nodes]
    ray.wait(asked, num_returns=len(asked) or 1, timeout=seconds)
