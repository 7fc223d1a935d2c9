"""One daemon on each node of a Ray cluster, kept by an actor that is pinned there."""

from collections.abc import Sequence
from typing import Any, Self

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from optgym.daemon import Supervisor
from optgym.errors import OptgymError, daemon_lost

_ROSTER = "optgym-farm"
_CLOSE_SECONDS = 5


def _actor_on(node: str, kind: type, **options: Any) -> Any:
    here = NodeAffinitySchedulingStrategy(node, soft=False)
    return ray.remote(kind).options(num_cpus=0, scheduling_strategy=here, **options)


def _this_node() -> str:
    return str(ray.get_runtime_context().get_node_id())


class _Roster:
    """Owns the keepers, so that they last as long as the driver and no longer."""

    def __init__(self, flags: Sequence[str]) -> None:
        self._flags = flags
        self._keepers: dict[str, Any] = {}

    def keeper(self, node: str) -> Any:
        if node not in self._keepers:
            keeper = _actor_on(node, Supervisor, max_restarts=-1, max_task_retries=-1)
            self._keepers[node] = keeper.remote(self._flags)
        return self._keepers[node]

    def keepers(self) -> list[Any]:
        return list(self._keepers.values())


def _find_roster() -> Any:
    try:
        return ray.get_actor(_ROSTER) if ray.is_initialized() else None
    except ValueError:
        return None


def is_running() -> bool:
    """Whether this process is part of a Ray job that has a farm."""
    return _find_roster() is not None


def local_address() -> str:
    """This node's daemon, which is started if the node is new or the daemon has died."""
    roster = _find_roster()
    if roster is None:
        raise OptgymError(
            "NO_DAEMON",
            'the address is "ray", but there is no farm; call optgym.farm.start() first',
        )
    try:
        return str(ray.get(ray.get(roster.keeper.remote(_this_node())).address.remote()))
    except ray.exceptions.RayActorError as error:
        raise daemon_lost(f"this node's daemon has no keeper: {error}") from None


class Farm:
    """The daemons of one Ray job. They end with `close`, or with the driver."""

    def __init__(self, flags: Sequence[str]) -> None:
        self._roster = _actor_on(_this_node(), _Roster, name=_ROSTER).remote(flags)

    def addresses(self) -> dict[str, str]:
        """By the id of each live node, its daemon's address on that node's loopback."""
        return self._ask_keepers("address")

    def pids(self) -> dict[str, int]:
        """By the id of each live node, its daemon's process id."""
        return self._ask_keepers("pid")

    def close(self) -> None:
        """Waits a moment for the daemons to end. Any on a silent node end with their keepers."""
        keepers = ray.get(self._roster.keepers.remote())
        closing = [keeper.close.remote() for keeper in keepers]
        ray.wait(closing, num_returns=len(closing), timeout=_CLOSE_SECONDS)
        ray.kill(self._roster)

    def _ask_keepers(self, method: str) -> dict[str, Any]:
        nodes = [node["NodeID"] for node in ray.nodes() if node["Alive"]]
        keepers = ray.get([self._roster.keeper.remote(node) for node in nodes])
        asked = [getattr(keeper, method).remote() for keeper in keepers]
        answers = {}
        for node, answer in zip(nodes, asked, strict=True):
            try:
                answers[node] = ray.get(answer)
            except (ray.exceptions.RayActorError, ray.exceptions.ActorUnschedulableError):
                continue  # The node has died since it was listed.
        return answers

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def start(flags: Sequence[str] = ()) -> Farm:
    """Starts a daemon on each node, with these flags of `optgym serve`. Call `ray.init` first.

    From then on, any process of this job that gives optgym no address uses its own node's daemon.
    """
    if not ray.is_initialized():
        raise OptgymError("NO_CLUSTER", "there is no Ray cluster; call ray.init() first")
    if is_running():
        raise OptgymError("FARM_EXISTS", "this job has a farm already; close that one first")
    farm = Farm(flags)
    try:
        farm.addresses()
    except BaseException:
        farm.close()
        raise
    return farm
