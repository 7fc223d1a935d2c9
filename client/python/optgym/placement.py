"""Chooses the daemon for each piece of work, and another when that one is lost."""

import hashlib
import logging
import math
import threading
import time
from collections.abc import Callable, Sequence
from typing import TypeVar

from optgym.connection import Connection
from optgym.credentials import Credentials
from optgym.errors import DaemonLostError, daemon_lost

T = TypeVar("T")

_log = logging.getLogger("optgym")
_RETRY_SECONDS = 0.1
_LONGEST_REST_SECONDS = 60.0
# A daemon takes sessions until it has this multiple of the mean, and this many at least.
_MOST_IMBALANCE = 1.25
_SMALL_LOAD = 16


class Endpoint:
    """A place where a daemon is to be found. `locate` gives its present address."""

    def __init__(
        self, name: str, locate: Callable[[], str], patience: float, credentials: Credentials
    ) -> None:
        self.name = name
        self._credentials = credentials
        self.connection: Connection | None = None
        self._locate = locate
        self._patience = patience
        self._lock = threading.Lock()
        self._rest = _RETRY_SECONDS
        self._retry_at = 0.0

    def connect(self) -> Connection:
        with self._lock:
            if self.connection is None or self.connection.closed:
                try:
                    self.connection = Connection(self._locate(), self._patience, self._credentials)
                except DaemonLostError:
                    self._rest = min(2 * self._rest, _LONGEST_REST_SECONDS)
                    self._retry_at = time.monotonic() + self._rest
                    raise
                self._rest, self._retry_at = _RETRY_SECONDS, 0.0
            return self.connection

    def resting(self) -> bool:
        """Whether it failed so lately that others should be tried first."""
        return time.monotonic() < self._retry_at

    def load(self) -> int:
        connection = self.connection
        if connection is None or connection.closed:
            return 0
        return len(connection.sessions) + connection.opening


class Placement:
    """Rendezvous hashing with bounded loads. Thread-safe.

    Every client sends a program to the same daemon, whose cache then stays warm, and losing a
    daemon moves only its own programs. The bound spreads a large batch of one program.
    """

    def __init__(self, endpoints: Sequence[Endpoint], patience: float) -> None:
        self._endpoints = endpoints
        self._patience = patience

    def _ranked(self, program: str) -> Sequence[Endpoint]:
        if len(self._endpoints) == 1:
            return self._endpoints
        loads = [each.load() for each in self._endpoints if not each.resting()]
        mean = (sum(loads) + 1) / max(len(loads), 1)
        most = max(_SMALL_LOAD, math.ceil(_MOST_IMBALANCE * mean))

        def rank(endpoint: Endpoint) -> tuple[bool, bool, bytes]:
            score = hashlib.sha256(f"{endpoint.name} {program}".encode()).digest()
            return endpoint.resting(), endpoint.load() >= most, score

        return sorted(self._endpoints, key=rank)

    def connect(self, program: str) -> Connection:
        """The best daemon for a program, of those that answer now."""
        causes = []
        for endpoint in self._ranked(program):
            try:
                return endpoint.connect()
            except DaemonLostError as error:
                causes.append(error.message)
        raise daemon_lost("; ".join(causes))

    def run(self, program: str, work: Callable[[Connection], T]) -> T:
        """Does `work` on the best daemon, and again on the next whenever that one is lost."""
        deadline = None
        while True:
            began = None
            try:
                connection = self.connect(program)
                began = time.monotonic()
                return work(connection)
            except DaemonLostError as error:
                now = time.monotonic()
                if deadline is None:
                    _log.info("lost a daemon (%s)", error)
                    deadline = now + self._patience
                elif began is not None:
                    deadline += now - began  # That was work, and no waiting.
                # An address that never worked is a mistake, and not worth waiting for.
                if now > deadline or not self._connections():
                    raise daemon_lost(
                        f"no daemon answers ({error}); check the address and any TLS credentials, "
                        "or start one with `optgym serve`"
                    ) from None
                time.sleep(_RETRY_SECONDS)

    def close(self) -> None:
        for connection in self._connections():
            connection.end_all_sessions()
            connection.close()

    def _connections(self) -> list[Connection]:
        return [each.connection for each in self._endpoints if each.connection is not None]
