"""A search of many programs, as one Ray task each."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import ray

from optgym.client import Client
from optgym.climb import Found, hill_climb
from optgym.errors import DaemonLostError
from optgym.program import Benchmark, Program

_MOST_QUEUED = 10_000  # ray.wait takes time in proportion to its list.
_RETRIES = 10  # After the death of a worker or a node, or of a daemon as its task starts.


def _search_one(benchmark: str | Program, settings: dict[str, Any]) -> Found:
    with Client.acquire("ray") as client:
        return hill_climb(client, benchmark, **settings)


def search(benchmarks: Iterable[Benchmark], **settings: Any) -> Iterator[Found]:
    """Gives each program's result as it is ready. The settings are those of `hill_climb`.

    A task depends on its arguments alone, so Ray may run it again anywhere.
    """
    task = ray.remote(_search_one).options(
        max_retries=_RETRIES, retry_exceptions=[DaemonLostError], scheduling_strategy="SPREAD"
    )
    # Other nodes can't read this one's files.
    waiting = (b if isinstance(b, str | Program) else Program.from_files(b) for b in benchmarks)
    running: list[Any] = []
    try:
        while True:
            running += [
                task.remote(b, settings) for b in islice(waiting, _MOST_QUEUED - len(running))
            ]
            if not running:
                return
            [ready], running = ray.wait(running)
            yield ray.get(ready)
    finally:
        for unwanted in running:
            ray.cancel(unwanted)
