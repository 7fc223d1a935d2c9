"""Runs many sessions at once, over one Play stream to each daemon."""

import functools
import queue
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor

from optgym import errors
from optgym.connection import Connection
from optgym.errors import DaemonLostError, OptgymError
from optgym.session import Session, needs_replay
from optgym.v1 import gym_pb2 as pb

_RESET = -1  # In place of an action.
_IGNORED = 1 << 32  # The id of an item whose result nobody waits for.
_IGNORED_ID = pb.PlayItem(id=_IGNORED).SerializeToString()
_RECOVERY_THREADS = 16
_ITEMS = pb.PlayRequest.ITEMS_FIELD_NUMBER
_OPEN = pb.PlayItem.RESET_FIELD_NUMBER
_STEP = pb.PlayItem.STEP_FIELD_NUMBER
_CLOSE = pb.PlayItem.CLOSE_FIELD_NUMBER

# A slot, the timestep that it had before, and why its call failed if it did.
Result = tuple[int, pb.Timestep, BaseException | None]


def _field(number: int, payload: bytes) -> bytes:
    """A protobuf field that holds a serialised message."""
    head, size = [number << 3 | 2], len(payload)
    while size > 0x7F:
        head.append(size & 0x7F | 0x80)
        size >>= 7
    return bytes([*head, size]) + payload


class _Stream:
    """Posts each reply to `inbox`, and then None when it breaks."""

    def __init__(
        self, connection: Connection, lockstep: bool, post: Callable[[bytes | None], None]
    ) -> None:
        self._metadata = [("optgym-lockstep", "1")] if lockstep else []
        self.batch: list[bytes] = []
        self._requests: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        threading.Thread(target=self._read, args=[connection, post], daemon=True).start()

    def flush(self) -> None:
        if self.batch:
            self._requests.put(b"".join(self.batch))
            self.batch.clear()

    def close(self) -> None:
        self._requests.put(None)

    def _read(self, connection: Connection, post: Callable[[bytes | None], None]) -> None:
        try:
            with connection.translating():
                for reply in connection.play(
                    iter(self._requests.get, None), metadata=self._metadata
                ):
                    post(reply)
        except OptgymError:
            pass  # Each waiting call is made again by itself, which reports any lasting cause.
        self.close()
        post(None)


class Player:
    """Each slot has one call in flight at most. For one thread at a time.

    Streams carry only the ordinary case. A call that meets a lost daemon, a lost session or a
    missing program is made again through its Session, on a thread, and that does the recovery.
    """

    def __init__(
        self, sessions: list[Session], action_count: int, reward: str, lockstep: bool
    ) -> None:
        self.lockstep = lockstep  # Each daemon then answers a batch in one message.
        self._sessions = sessions
        self._reward = reward
        self._streams: dict[Connection, _Stream] = {}
        self._inbox: queue.SimpleQueue[tuple[Connection, bytes | None] | Result]
        self._inbox = queue.SimpleQueue()
        self._waiting: dict[int, tuple[Connection, int]] = {}  # By slot: where, and which action.
        self._recovery = ThreadPoolExecutor(_RECOVERY_THREADS)
        # Serialised messages concatenate, so a Step is a few pieces that were coded beforehand.
        self._ids = [pb.PlayItem(id=i).SerializeToString() for i in range(len(sessions))]
        self._actions = [
            pb.StepRequest(actions=[pb.Action(index=i)]).SerializeToString()
            for i in range(action_count)
        ]
        self._alone = [(i,) for i in range(action_count)]
        self._heads: list[dict[int, bytes]] = [{} for _ in sessions]
        self._named = [""] * len(sessions)

    def reset(self, slot: int, session: Session) -> None:
        """Ends the slot's session, and opens this one in its place."""
        old, self._sessions[slot] = self._sessions[slot], session
        if old.connection is not None and not old.connection.closed:
            close = pb.CloseRequest(session=old.name).SerializeToString()
            self._send(old.connection, _IGNORED_ID + _field(_CLOSE, close))
            old.connection.sessions.discard(old.name)
            old.connection = None
        try:
            connection = session.client.placement.connect(session.start.benchmark)
        except DaemonLostError:
            self._recover(slot, _RESET)
            return
        connection.opening += 1
        self._waiting[slot] = (connection, _RESET)
        self._send(connection, self._ids[slot] + _field(_OPEN, session.start.SerializeToString()))

    def step(self, slots: Iterable[int], actions: Sequence[int]) -> None:
        for slot, action in zip(slots, actions, strict=True):
            session = self._sessions[slot]
            connection = session.connection
            if connection is None or connection.closed:
                self._recover(slot, action)
                continue
            if self._named[slot] is not session.name:
                self._named[slot], self._heads[slot] = session.name, {}
            tail = self._actions[action]
            head = self._heads[slot].get(len(tail)) or self._code_head(slot, tail)
            (self._streams.get(connection) or self._open(connection)).batch.append(head + tail)
            self._waiting[slot] = (connection, action)

    def flush(self) -> None:
        for stream in self._streams.values():
            stream.flush()

    def receive(self) -> list[Result]:
        """Waits for news, and gives the calls that it completes. Their sessions are up to date."""
        news = self._inbox.get()
        if len(news) == 3:
            return [news]
        connection, reply = news
        if reply is not None:
            return self._read(connection, reply)
        del self._streams[connection]
        for slot in [slot for slot, call in self._waiting.items() if call[0] is connection]:
            action = self._waiting.pop(slot)[1]
            connection.opening -= action == _RESET
            self._sessions[slot].abandon()
            self._recover(slot, action)
        return []

    def close(self) -> None:
        self._recovery.shutdown(wait=False, cancel_futures=True)
        for stream in self._streams.values():
            stream.close()

    def _read(self, connection: Connection, reply: bytes) -> list[Result]:
        results: list[Result] = []
        for item in pb.PlayResponse.FromString(reply).items:
            slot = item.id
            if slot == _IGNORED:
                continue
            action = self._waiting.pop(slot)[1]
            session = self._sessions[slot]
            if action == _RESET:
                connection.opening -= 1
            if item.HasField("error"):
                error = errors.from_message(item.error)
                if needs_replay(error) or error.reason == "UNKNOWN_BENCHMARK":
                    self._recover(slot, action)
                else:
                    results.append((slot, session.last, error))
                continue
            results.append((slot, session.last, None))
            session.last = timestep = item.timestep
            if action == _RESET:
                session.attach(connection, timestep.session)
            else:
                session.steps.append((self._alone[action], timestep.rewards.get(self._reward)))
        return results

    def _code_head(self, slot: int, tail: bytes) -> bytes:
        """A one-item PlayRequest for this slot's session, without the action at its end."""
        step = pb.StepRequest(session=self._named[slot]).SerializeToString() + tail
        item = self._ids[slot] + _field(_STEP, step)
        head = _field(_ITEMS, item)[: -len(tail)]
        self._heads[slot][len(tail)] = head
        return head

    def _open(self, connection: Connection) -> _Stream:
        inbox = self._inbox
        stream = _Stream(connection, self.lockstep, lambda reply: inbox.put((connection, reply)))
        self._streams[connection] = stream
        return stream

    def _send(self, connection: Connection, item: bytes) -> None:
        stream = self._streams.get(connection) or self._open(connection)
        stream.batch.append(_field(_ITEMS, item))

    def _recover(self, slot: int, action: int) -> None:
        session, inbox = self._sessions[slot], self._inbox
        call = session.open if action == _RESET else functools.partial(session.step, (action,))
        before = session.last
        self._recovery.submit(call).add_done_callback(
            lambda done: None if done.cancelled() else inbox.put((slot, before, done.exception()))
        )

    def __del__(self) -> None:
        for stream in self._streams.values():
            stream.close()
