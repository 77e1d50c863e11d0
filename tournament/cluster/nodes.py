"""The nodes of a cluster, and how many workers each can hold."""

from dataclasses import dataclass
from typing import Any

from tournament.bots.resources import Resources

_MEMORY_SHARE = 0.8  # Ours must be the first limit reached: Ray's own would end an innocent worker.
_BASE_MEMORY = 300_000_000  # Of a worker with no bot.


@dataclass(frozen=True)
class Node:
    """One machine of a cluster."""

    name: str
    cpus: float
    room: int  # How many workers it can hold.
    most_memory: int  # For each worker.


def fit_in_memory(memory: float, needs: Resources) -> int:
    """How many workers that holds. One is tried however little there is."""
    return max(int(memory // (needs.memory + _BASE_MEMORY)), 1)


def _node(entry: dict[str, Any], needs: Resources) -> Node:
    has = entry["Resources"]
    asked = {"CPU": needs.cpus, "GPU": needs.gpus, "memory": needs.memory}
    room = min(int(has.get(key, 0) / amount + 1e-9) for key, amount in asked.items() if amount)
    room = min(room, fit_in_memory(has.get("memory", 0), needs))
    if 0 < needs.gpus < 1:  # A share cannot span two GPUs.
        room = min(room, int(has.get("GPU", 0)) * int(1 / needs.gpus + 1e-9))
    share = int(_MEMORY_SHARE * has.get("memory", 0) / max(room, 1))
    name = f"{entry['NodeManagerHostname']} ({entry['NodeManagerAddress']})"
    return Node(name, has.get("CPU", 0), room, max(share, needs.memory + _BASE_MEMORY))


def live_nodes(needs: Resources) -> dict[str, Node]:
    """The nodes by id. One that has died is listed for some seconds more."""
    import ray

    entries = ray.nodes()  # type: ignore[no-untyped-call]
    return {entry["NodeID"]: _node(entry, needs) for entry in entries if entry["Alive"]}


def only_on(node: str) -> dict[str, str]:
    return {"ray.io/node-id": node}


def not_on(nodes: list[str]) -> dict[str, str] | None:
    return {"ray.io/node-id": f"!in({','.join(nodes)})"} if nodes else None
