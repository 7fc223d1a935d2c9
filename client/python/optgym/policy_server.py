"""A live model for `optgym cc --policy-server` to ask. docs/policies.md has an example."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self

import grpc

from optgym import actions, views
from optgym.client import option_texts
from optgym.v1 import gym_pb2 as pb
from optgym.v1 import gym_pb2_grpc

# Takes the observations by name, and the decision. None leaves the rest to the default.
Decide = Callable[[dict[str, Any], pb.Decision], actions.ActionLike | None]


class PolicyServer(gym_pb2_grpc.PolicyServicer):
    """Serves `decide` until it is closed. A parallel build calls that from several threads."""

    def __init__(
        self,
        decide: Decide,
        env: str,
        observations: Sequence[str] = (),
        options: Mapping[str, object] | None = None,
        listen: str = "127.0.0.1:0",
        threads: int = 32,
    ) -> None:
        self._decide = decide
        self._purpose = pb.DescribePolicyResponse(
            env=env, observations=observations, options=option_texts(options)
        )
        limits = [("grpc.max_receive_message_length", -1), ("grpc.so_reuseport", 0)]
        # `optgym cc` pings every ten seconds while it waits.
        limits.append(("grpc.http2.min_ping_interval_without_data_ms", 5000))
        self._server = grpc.server(ThreadPoolExecutor(threads), options=limits)
        gym_pb2_grpc.add_PolicyServicer_to_server(self, self._server)
        port = self._server.add_insecure_port(listen)
        self.address = (
            listen if listen.startswith("unix:") else f"{listen.rpartition(':')[0]}:{port}"
        )
        self._server.start()

    def DescribePolicy(self, request: object, context: object) -> pb.DescribePolicyResponse:
        return self._purpose

    def Decide(
        self, request_iterator: Iterator[pb.Timestep], context: object
    ) -> Iterator[pb.Action]:
        for timestep in request_iterator:
            action = self._decide(views.plain_values(timestep), timestep.decision)
            if action is None:
                return
            yield actions.to_message(actions.plain(action))

    def wait(self) -> None:
        self._server.wait_for_termination()

    def close(self) -> None:
        self._server.stop(None).wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
