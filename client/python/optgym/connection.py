"""A channel to one daemon, which notices when that daemon dies, hangs or drains."""

import contextlib
import os
import threading
from collections import deque
from collections.abc import Iterator
from typing import Any

import grpc

from optgym import errors
from optgym.credentials import Credentials
from optgym.v1 import gym_pb2 as pb
from optgym.v1 import gym_pb2_grpc

_SERVING = b"\x08\x01"  # grpc.health.v1.HealthCheckResponse{status: SERVING}
_CHECK_EVERY_SECONDS = 2.0
_FIRST_CHECK_SECONDS = 5.0
_OPTIONS = [
    ("grpc.max_receive_message_length", -1),
    ("grpc.enable_http_proxy", 0),
    ("grpc.enable_retries", 0),
    # A new connection must dial at once, not inherit an older one's back-off.
    ("grpc.use_local_subchannel_pool", 1),
]
# The processes that made the connections now open, of which a forked child inherits a list.
_owners: dict[int, int] = {}


def _refuse_after_fork() -> None:
    """gRPC would hang, since its threads stay behind in the parent."""
    if set(_owners.values()) - {os.getpid()}:
        raise errors.OptgymError(
            "FORKED",
            "this process was forked while its parent had an environment open, which gRPC does not "
            'survive; use optgym.make_vec, or multiprocessing\'s start method "spawn"',
            grpc.StatusCode.FAILED_PRECONDITION,
        )


class Connection:
    """Thread-safe. Once `closed`, it stays so, and all its calls raise DaemonLostError.

    A daemon that answers no health check for `patience` seconds counts as lost. Calls have no
    deadline of their own: the daemon's limits bound them.
    """

    def __init__(self, address: str, patience: float, credentials: Credentials) -> None:
        _refuse_after_fork()
        self._channel = credentials.channel(address, _OPTIONS)
        self._metadata = credentials.metadata
        _owners[id(self)] = os.getpid()
        self.address = address
        self.closed = False
        self.sessions: set[str] = set()
        self.opening = 0  # Resets that are on their way in streams.
        self._abandoned: deque[str] = deque()
        self._closing = threading.Event()
        self._stub = gym_pb2_grpc.GymStub(self._channel)
        self._health = self._channel.unary_unary("/grpc.health.v1.Health/Check")
        self._play = self._channel.stream_stream("/optgym.v1.Gym/Play")
        self._check(min(patience, _FIRST_CHECK_SECONDS))
        threading.Thread(target=self._watch, args=[patience], daemon=True).start()

    @contextlib.contextmanager
    def translating(self) -> Iterator[None]:
        """Turns gRPC's exceptions into ours, and closes the connection if the daemon is gone."""
        _refuse_after_fork()
        try:
            yield
        except grpc.RpcError as status:
            error = errors.from_status(status, self.address)
            if isinstance(error, errors.DaemonLostError):
                self.close()
            raise error from None
        except ValueError:  # How gRPC refuses a closed channel.
            if not self.closed:
                raise
            raise errors.daemon_lost(f"{self.address}: the connection is closed") from None

    def call(self, method: str, request: Any, timeout: float | None = None) -> Any:
        with self.translating():
            return getattr(self._stub, method)(request, timeout=timeout, metadata=self._metadata)

    def evaluate(self, request: pb.EvaluateRequest) -> Iterator[pb.EvaluateResponse]:
        with self.translating():
            yield from self._stub.Evaluate(request, metadata=self._metadata)

    def play(
        self, batches: Iterator[bytes], metadata: Any = (), timeout: float | None = None
    ) -> Any:
        """Takes and gives bytes, which the vector environment codes in bulk."""
        return self._play(batches, metadata=(*self._metadata, *metadata), timeout=timeout)

    def end_session(self, session: str) -> None:
        self.sessions.discard(session)
        with contextlib.suppress(errors.OptgymError):  # It is gone either way.
            self.call("Close", pb.CloseRequest(session=session))

    def abandon(self, session: str) -> None:
        """Ends a session soon. Takes no lock, so that a finalizer may call it."""
        self.sessions.discard(session)
        self._abandoned.append(session)

    def end_all_sessions(self) -> None:
        """Ends them in one batch."""
        names = self._take_abandoned() + list(self.sessions)
        self.sessions.clear()
        self._end_batch(names)

    def close(self) -> None:
        self.closed = True
        self._closing.set()
        self._channel.close()
        _owners.pop(id(self), None)

    def _take_abandoned(self) -> list[str]:
        names = []
        with contextlib.suppress(IndexError):
            while True:
                names.append(self._abandoned.popleft())
        return names

    def _end_batch(self, names: list[str]) -> None:
        if names:
            items = [pb.PlayItem(close=pb.CloseRequest(session=name)) for name in names]
            batch = pb.PlayRequest(items=items).SerializeToString()
            with contextlib.suppress(errors.OptgymError), self.translating():
                list(self.play(iter([batch]), timeout=_FIRST_CHECK_SECONDS))

    def _check(self, seconds: float) -> None:
        try:
            with self.translating():
                if self._health(b"", timeout=seconds) == _SERVING:
                    return
            cause = f"{self.address}: it is shutting down"
        except errors.DaemonLostError as error:
            cause = error.message
        except errors.OptgymError as error:
            cause = f"{self.address}: {error.message}"
        self.close()
        raise errors.daemon_lost(cause)

    def _watch(self, patience: float) -> None:
        with contextlib.suppress(errors.DaemonLostError):
            while not self._closing.wait(min(patience, _CHECK_EVERY_SECONDS)):
                self._check(patience)
                self._end_batch(self._take_abandoned())
