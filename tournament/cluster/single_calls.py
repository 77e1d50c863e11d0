"""Single calls to a cluster's worker, from before a run has a job or a pool."""

import sys
from collections.abc import Callable
from contextlib import ExitStack, redirect_stdout
from typing import Any

from tournament.bots.files.sources import Sources
from tournament.bots.resources import Resources, for_all
from tournament.bots.spec import BotSpec
from tournament.cluster import shipping
from tournament.cluster.actor import remote_class
from tournament.cluster.failures import naming_ray, ray_says
from tournament.cluster.nodes import check_room, live_nodes, not_on
from tournament.cluster.release import mismatch, release
from tournament.cluster.shared_workers import shutdown
from tournament.cluster.start import join_ray
from tournament.config.schema import ClusterConfig
from tournament.errors import RunError

_MOST_LOST = 3  # Workers, in one call.
_PATIENCE_SECONDS = 20.0  # Before saying that there is no worker.


def _caller_class() -> type:
    """Made in a function, as its base is, so that it is sent whole."""

    class PokerTrial(remote_class()):  # type: ignore[misc]
        """The class that Ray starts."""

        def call(self, function: Callable[..., object], *arguments: object) -> object:
            return function(*arguments)

    return PokerTrial


class SingleCalls:
    """Joins a cluster, and has a worker with a bot's resources make calls. Close it when done."""

    def __init__(self, cluster: ClusterConfig) -> None:
        self._cluster, self._cleanup = cluster, ExitStack()
        self._is_joined = False
        self._refused: dict[str, str] = {}  # Why, by node.
        self._sent: dict[str, tuple[Sources, shipping.Shipment]] = {}  # By the files' identity.

    def close(self) -> None:
        with naming_ray():
            self._sent.clear()
            self._cleanup.close()

    @naming_ray()
    def call(self, function: Callable[..., object], bot: BotSpec, *arguments: object) -> Any:
        """The result of `function(shipment, bot, *arguments)`. The shipment has the bot's files.

        Raises NoWorkers if the cluster cannot be joined, or no node has the bot's resources.
        """
        if not self._is_joined:
            shutdown()  # The workers of an earlier run would hold on to their GPUs.
            self._cleanup.enter_context(redirect_stdout(sys.stderr))  # For what Ray prints.
            join_ray(self._cluster.address, self._cleanup)
            self._is_joined = True
        import ray

        needs, lost = for_all([bot.resources]), 0
        check_room(live_nodes(needs), self._cluster, needs)
        if (files := bot.sources.identity) not in self._sent:
            self._sent[files] = bot.sources, shipping.send_bots({files: bot})
        while True:
            actor = self._start(needs)
            try:
                node, theirs = _wait_to_start(actor.identify.remote(), needs)
                if not (reason := mismatch(theirs, release())):
                    shipment = self._sent[files][1]
                    return ray.get(actor.call.remote(function, shipment, bot, *arguments))
                self._refuse(node, reason, needs)
            except ray.exceptions.RayTaskError as error:
                raise RunError(f"a worker broke.\n{error}") from None
            except ray.exceptions.RayError as error:
                if (lost := lost + 1) == _MOST_LOST:
                    raise RunError(f"workers keep dying as they start. {ray_says(error)}") from None
            finally:
                ray.kill(actor)

    def _start(self, needs: Resources) -> Any:
        import ray

        actors: Any = ray.remote(_caller_class())
        return actors.options(
            num_cpus=needs.cpus,
            num_gpus=needs.gpus,
            memory=needs.memory or None,
            label_selector=not_on(list(self._refused)),
        ).remote()

    def _refuse(self, node: str, reason: str, needs: Resources) -> None:
        """Raises RunError if no other node is left. If one is, the run's pool will tell of this."""
        self._refused[node] = reason
        nodes = live_nodes(needs)
        if node in nodes and not any(nodes[key].room for key in nodes.keys() - self._refused):
            raise RunError(f"the node {nodes[node].name} is refused: {reason}")


def _wait_to_start(reference: Any, needs: Resources) -> Any:
    import ray

    if not ray.wait([reference], timeout=_PATIENCE_SECONDS)[0]:
        print(f"warning: waiting for a node with {needs} to spare.", file=sys.stderr)
    return ray.get(reference)
