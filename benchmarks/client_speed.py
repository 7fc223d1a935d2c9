"""What the Python client costs a trainer: CPU a step, in all its threads, and steps a second.

`warm` repeats episodes that the daemon has cached, so the client is the limit. `new` plays
random episodes that it has never seen, so the compiler is.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

import optgym

ENVS = 64
EPISODE_STEPS = 45
MUST_MICROSECONDS = 40
TARGET_MICROSECONDS = 10

Plan = NDArray[np.int64]  # An action for each step and environment.
Player = Callable[[Any, Plan], int]  # Gives the number of steps that it took.


def lockstep(envs: optgym.VectorEnv, plan: Plan) -> int:
    envs.reset()
    for actions in plan:
        envs.step(actions)
    return plan.size


def first_ready(envs: optgym.VectorEnv, plan: Plan) -> int:
    envs.async_reset()
    progress = np.zeros(ENVS, np.int64)
    waiting = ENVS
    while waiting:
        ids = envs.recv(min(waiting, ENVS // 2))[4]["env_id"]
        going = ids[progress[ids] < len(plan)]
        envs.send(plan[progress[going], going], going)
        progress[going] += 1
        waiting -= len(ids) - len(going)
    return plan.size


def single(env: optgym.Env, plan: Plan) -> int:
    for actions in plan.T[:16]:
        env.reset()
        for action in actions:
            env.step(action)
    return plan.T[:16].size


def measure(
    play: Player, env: Any, plans: Callable[[], Plan], seconds: float
) -> tuple[float, float]:
    """Steps a second and CPU microseconds a step, with each episode's reset counted in."""
    steps, began, cpu = 0, time.perf_counter(), time.process_time()
    while time.perf_counter() - began < seconds:
        steps += play(env, plans())
    return steps / (time.perf_counter() - began), (time.process_time() - cpu) / steps * 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=3, help="for each row")
    parser.add_argument("--benchmark", default="builtin-v1/qsort")
    args = parser.parse_args()
    random = np.random.default_rng(0)
    print(f"Python client: {args.benchmark}, Autophase and a reward, {EPISODE_STEPS}-step episodes")
    print(f"(with {ENVS} environments: must {MUST_MICROSECONDS} us, target {TARGET_MICROSECONDS})")
    print(f"{'interface':<18}{'episodes':<10}{'steps/s':>10}{'client CPU us/step':>20}")
    with (
        tempfile.TemporaryDirectory() as data,
        optgym.Client((), flags=[f"--data-dir={data}"]) as client,
        optgym.make(address=client, benchmark=args.benchmark) as env,
    ):
        envs = optgym.make_vec(num_envs=ENVS, address=client, benchmark=args.benchmark)

        def new_plan() -> Plan:
            return random.integers(len(env.action_names), size=(EPISODE_STEPS, ENVS))

        known = new_plan()
        lockstep(envs, known)
        rows: list[tuple[str, Player, Any]] = [
            (f"{ENVS} in lockstep", lockstep, envs),
            (f"{ENVS}, first ready", first_ready, envs),
            ("one", single, env),
        ]
        for episodes, plans in (("warm", lambda: known), ("new", new_plan)):
            for name, play, played in rows:
                rate, cost = measure(play, played, plans, args.seconds)
                print(f"{name:<18}{episodes:<10}{rate:>10,.0f}{cost:>20.1f}", flush=True)
        envs.close()


if __name__ == "__main__":
    main()
