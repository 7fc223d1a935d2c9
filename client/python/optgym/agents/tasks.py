"""Spreads a trainer's work over threads, or over the nodes of a Ray cluster."""

import contextlib
import itertools
import os
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent import futures
from typing import Any, TypeVar

from optgym.client import Client

T = TypeVar("T")
# It is pickled on a cluster, where it may run more than once. Its client is that of its own node.
Task = Callable[[Client], T]
_RETRIES = 10  # After the death of a worker or a node.


@contextlib.contextmanager
def on_ray(address: str) -> Iterator[Client]:
    """A client of a new farm, on the cluster at `address`, or on two nodes here for "local"."""
    from optgym.farm.local import farm_at

    with farm_at(None if address == "local" else address), Client("ray") as client:
        yield client


def _on_this_node(task: Task[T], client: Client) -> T:
    with Client.acquire(client) as acquired:
        return task(acquired)


def run_tasks(client: Client, tasks: Iterable[Task[T]]) -> Iterator[T]:
    """Gives their results as they end. `tasks` is read only as places come free."""
    with contextlib.ExitStack() as stack:
        start: Callable[[Task[T]], futures.Future[Any]]
        if client.addresses == ("ray",):
            import ray

            width = 2 * int(ray.cluster_resources()["CPU"])
            remote = ray.remote(_on_this_node).options(max_retries=_RETRIES)
            start = lambda task: remote.remote(task, client).future()  # noqa: E731
        else:
            width = len(os.sched_getaffinity(0)) * max(1, len(client.addresses)) + 1
            pool = stack.enter_context(futures.ThreadPoolExecutor(width))
            start = lambda task: pool.submit(task, client)  # noqa: E731
        waiting = iter(tasks)
        running: set[futures.Future[Any]] = set()
        while running := running | set(map(start, itertools.islice(waiting, width - len(running)))):
            done, running = futures.wait(running, return_when=futures.FIRST_COMPLETED)
            yield from (each.result() for each in done)


def for_seconds(seconds: float, make: Callable[[], T]) -> Iterator[T]:
    """At least one."""
    end = time.monotonic() + seconds
    yield make()
    while time.monotonic() < end:
        yield make()
