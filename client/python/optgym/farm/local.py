"""A Ray cluster of several nodes on this machine, for trials and tests."""

import contextlib
import os
import secrets
import tempfile
from collections.abc import Iterator
from typing import Any
from unittest import mock

import ray
from ray._private import accelerators, node, ray_constants
from ray.cluster_utils import Cluster

from optgym.farm.daemons import Farm, start

_LOOPBACK = "127.0.0.1"


def node_settings(cpus: int = 1) -> dict[str, Any]:
    """The keywords of `Cluster.add_node` for one more node."""
    return {
        "num_cpus": cpus,
        "node_ip_address": _LOOPBACK,
        "include_dashboard": False,
        # Stated counts keep Ray from looking for accelerators, which can ask a cloud's metadata.
        "num_gpus": 0,
        "resources": dict.fromkeys(accelerators.get_all_accelerator_resource_names() - {"GPU"}, 0),
    }


@contextlib.contextmanager
def local_cluster(nodes: int = 2, cpus_per_node: int = 1) -> Iterator[Any]:
    """Connects to a new `ray.cluster_utils.Cluster` that contacts nothing beyond loopback."""
    with contextlib.ExitStack() as stack:
        variables = {
            "RAY_TMPDIR": stack.enter_context(tempfile.TemporaryDirectory(prefix="")),
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_AUTH_TOKEN": secrets.token_hex(32),  # Keeps this machine's other users out.
            ray_constants.ENABLE_RAY_CLUSTERS_ENV_VAR: "0",  # Each process then takes loopback.
        }
        stack.enter_context(mock.patch.dict(os.environ, variables))
        stack.enter_context(mock.patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False))
        # Even with the dashboard and usage statistics off, this server asks for cloud metadata
        # and reports that they are off. Ray has no setting that leaves it out.
        stack.enter_context(mock.patch.object(node.Node, "start_api_server"))
        cluster = Cluster(enable_token_auth=True)
        stack.callback(cluster.shutdown)
        for _ in range(nodes):
            cluster.add_node(**node_settings(cpus_per_node))
        stack.callback(ray.shutdown)
        ray.init(address=cluster.address, _node_ip_address=_LOOPBACK)
        yield cluster


@contextlib.contextmanager
def farm_at(address: str | None, nodes: int = 2) -> Iterator[Farm]:
    """A new farm on the cluster at `address`, or else on a local one of so many nodes."""
    with ray.init(address=address) if address else local_cluster(nodes), start() as farm:
        yield farm
