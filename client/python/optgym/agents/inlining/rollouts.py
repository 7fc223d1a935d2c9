"""Episodes that follow a policy, and ones that leave it at one place to see what that is worth."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from optgym import arrays, views
from optgym.actions import Policy
from optgym.errors import OptgymError
from optgym.scripts import Script, observe
from optgym.v1 import gym_pb2 as pb

ENV = "llvm-inlining"
_DRIFT = 10  # Sites come a little sooner or later once a decision has changed.
Features = NDArray[Any]
Chooser = Callable[[Features], int]


@dataclass(frozen=True)
class Goal:
    """`unit` is the change in `cost` that counts as 1 in training."""

    cost: str
    options: Mapping[str, str]
    unit: float
    is_logarithm: bool = False


GOALS = {
    "size": Goal("ObjectSize", {"level": "Oz", "tool": "clang"}, 20),
    "speed": Goal("PredictedLogTime", {"level": "O3", "tool": "clang"}, 0.0002, is_logarithm=True),
}


@dataclass
class Trace:
    program: str
    features: list[Features] = field(default_factory=list)
    callees: list[str] = field(default_factory=list)
    actions: list[int] = field(default_factory=list)
    cost: float = 0
    ratio: float = 1  # To the cost with LLVM's heuristic.


@dataclass
class Trial:
    """The sites at which an episode left the policy, what it did there, and the fall in cost."""

    features: list[Features]
    action: int
    gain: float


def _start(program: str, goal: Goal) -> pb.ResetRequest:
    return pb.ResetRequest(
        env=ENV, benchmark=program, observations=["InlineFeatures", "Callee"], options=goal.options
    )


def _site(timestep: pb.Timestep) -> tuple[Features, str]:
    held = timestep.observations
    return arrays.array(held["InlineFeatures"].ints).astype(np.float32), held["Callee"].text


def follow(program: str, goal: Goal, choose: Chooser | None) -> Script[Trace]:
    """With no chooser, follows LLVM's heuristic."""
    trace = Trace(program)
    timestep = yield _start(program, goal)
    while not timestep.done:
        features, callee = _site(timestep)
        trace.features.append(features)
        trace.callees.append(callee)
        trace.actions.append(choose(features) if choose else timestep.decision.default_index)
        timestep = yield trace.actions[-1:]
    costs = views.plain_values((yield from observe(goal.cost, goal.cost + "Default")))
    trace.cost, default = costs[goal.cost], costs[goal.cost + "Default"]
    trace.ratio = float(np.exp(trace.cost - default)) if goal.is_logarithm else trace.cost / default
    return trace


def deviate(
    trace: Trace, goal: Goal, choose: Chooser, policy: Policy, at: int, whole_callee: bool
) -> Script[Trial | None]:
    """Takes the other action at one site, and then follows the policy again.

    `choose` and `policy` are the same, here and in the daemon. With `whole_callee` it takes that
    action at the callee's later sites too: a function is only deleted once all are inlined.
    """
    trial = Trial([trace.features[at]], 1 - trace.actions[at], 0)
    try:
        yield _start(trace.program, goal)
        timestep = yield [*trace.actions[:at], trial.action]
        last = max(i for i, callee in enumerate(trace.callees) if callee == trace.callees[at])
        while whole_callee and last > at and not timestep.done and timestep.step <= last + _DRIFT:
            features, callee = _site(timestep)
            action = choose(features)
            if callee == trace.callees[at] and action != trial.action:
                trial.features.append(features)
                action = trial.action
            timestep = yield [action]
        if not timestep.done:
            yield [policy]
        end = yield from observe(goal.cost)
    except OptgymError as error:
        if error.reason in ("CRASH", "TIMEOUT", "OUT_OF_MEMORY"):
            return None
        raise
    trial.gain = (trace.cost - views.plain_values(end)[goal.cost]) / goal.unit
    return trial
