"""Episodes written as generators, many at a time over one Play stream. There is no failover."""

import queue
from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from optgym import actions, errors
from optgym.client import Client
from optgym.v1 import gym_pb2 as pb

T = TypeVar("T")
Request = pb.ResetRequest | pb.ObserveRequest | Sequence[actions.Action]
# It yields a ResetRequest first, and then actions or ObserveRequests that name no session. It is
# sent each Timestep, or has the call's OptgymError raised in it.
Script = Generator[Request, pb.Timestep, T]


@dataclass
class _Running:
    script: Script[Any]
    session: str = ""

    def ask(self, request: Request, item: pb.PlayItem) -> None:
        if isinstance(request, pb.ResetRequest):
            item.reset.CopyFrom(request)
        elif isinstance(request, pb.ObserveRequest):
            item.observe.CopyFrom(request)
            item.observe.session = self.session
        else:
            item.step.session = self.session
            item.step.actions.extend(map(actions.to_message, request))

    def answer(self, result: pb.PlayResult) -> Request:
        if result.HasField("error"):
            return self.script.throw(errors.from_message(result.error))
        self.session = result.timestep.session
        return self.script.send(result.timestep)


def observe(*names: str) -> Script[pb.Timestep]:
    """For `yield from`. Raises the error of an observation that failed."""
    timestep = yield pb.ObserveRequest(observations=names)
    if timestep.errors:
        raise errors.from_message(timestep.errors[min(timestep.errors)])
    return timestep


def run_scripts(client: Client, scripts: Iterable[Script[T]], width: int = 8) -> Iterator[T]:
    """Gives what they return, as they end. `scripts` is read only as places come free."""
    connection = client.run("", lambda each: each)
    outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
    waiting = enumerate(scripts, 1)  # The id 0 is for Close.
    running: dict[int, _Running] = {}
    with connection.translating():
        replies = connection.play(iter(outbox.get, None))
        batch = pb.PlayRequest()
        try:
            while True:
                while len(running) < width and (started := next(waiting, None)):
                    number, script = started
                    running[number] = _Running(script)
                    running[number].ask(next(script), batch.items.add(id=number))
                if not running:
                    return
                if batch.items:
                    outbox.put(batch.SerializeToString())
                    batch.Clear()
                for result in pb.PlayResponse.FromString(next(replies)).items:
                    if each := running.get(result.id):
                        try:
                            each.ask(each.answer(result), batch.items.add(id=result.id))
                        except StopIteration as end:
                            batch.items.add().close.session = running.pop(result.id).session
                            yield end.value
        finally:
            outbox.put(None)
            replies.cancel()
            for session in [item.close.session for item in batch.items] + [
                each.session for each in running.values()
            ]:
                if session:
                    connection.end_session(session)
