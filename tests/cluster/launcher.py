"""Starts a Ray node that uses no address but its own: launcher.py IP [ray start's options]."""

import sys

import ray
import ray.scripts.scripts

ip = sys.argv[1]
ray._private.node.Node.start_api_server = lambda self, **_: None
ray._private.ray_constants.ENABLE_RAY_CLUSTER = True
ray._private.services.node_ip_address_from_perspective = lambda address=None: ip
options = [f"--node-ip-address={ip}", '--resources={"TPU":0}', *sys.argv[2:]]
sys.argv = ["ray", "start", f"--object-store-memory={100 * 2**20}", *options]
ray.scripts.scripts.main()
