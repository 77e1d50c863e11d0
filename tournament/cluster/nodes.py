"""The nodes of a cluster, and how many workers each can hold."""

from dataclasses import dataclass
from typing import Any

from tournament.bots.resources import Resources
from tournament.cluster.failures import NoWorkers
from tournament.config.schema import ClusterConfig

_MEMORY_SHARE = 0.8  # Ours must be the first limit reached: Ray's own would end an innocent worker.
_BASE_MEMORY = 300_000_000  # Of a worker with no bot.


@dataclass(frozen=True)
class Node:
    """One machine of a cluster."""

    name: str
    cpus: float
    room: int  # How many workers it can hold.
    most_memory: int  # For each worker.


def least_memory(needs: Resources) -> int:
    """What a worker takes, with bots that have these needs."""
    return needs.memory + _BASE_MEMORY


def fit_in_memory(memory: float, needs: Resources) -> int:
    """How many workers that holds. One is tried however little there is."""
    return max(int(memory // least_memory(needs)), 1)


def _node(entry: dict[str, Any], needs: Resources) -> Node:
    has = entry["Resources"]
    asked = {"CPU": needs.cpus, "GPU": needs.gpus, "memory": needs.memory}
    room = min(int(has.get(key, 0) / amount + 1e-9) for key, amount in asked.items() if amount)
    room = min(room, fit_in_memory(has.get("memory", 0), needs))
    if 0 < needs.gpus < 1:  # A share cannot span two GPUs.
        room = min(room, int(has.get("GPU", 0)) * int(1 / needs.gpus + 1e-9))
    share = int(_MEMORY_SHARE * has.get("memory", 0) / max(room, 1))
    name = f"{entry['NodeManagerHostname']} ({entry['NodeManagerAddress']})"
    return Node(name, has.get("CPU", 0), room, max(share, least_memory(needs)))


def live_nodes(needs: Resources) -> dict[str, Node]:
    """The nodes by id. One that has died is listed for some seconds more."""
    import ray

    entries = ray.nodes()  # type: ignore[no-untyped-call]
    return {entry["NodeID"]: _node(entry, needs) for entry in entries if entry["Alive"]}


def check_room(nodes: dict[str, Node], cluster: ClusterConfig, needs: Resources) -> None:
    """Raises NoWorkers if no node could hold a worker, and none is expected."""
    may_grow, each = cluster.name == "ray" and cluster.workers, nodes.values()
    if not may_grow and any(node.cpus for node in each) and not any(node.room for node in each):
        advice = " To wait for one, set cluster.workers." if cluster.name == "ray" else ""
        raise NoWorkers(f"the bots' resources come to {needs}, and no node has that.{advice}")


def only_on(node: str) -> dict[str, str]:
    return {"ray.io/node-id": node}


def not_on(nodes: list[str]) -> dict[str, str] | None:
    return {"ray.io/node-id": f"!in({','.join(nodes)})"} if nodes else None
