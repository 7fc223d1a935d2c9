"""Autotunes the unrolling and interleaving of the loops that are tunable after inlining."""

import math
import random
import time
from collections.abc import Sequence
from dataclasses import dataclass

from optgym.actions import Action, Policy
from optgym.agents.inlining.rollouts import ENV, GOALS
from optgym.agents.measuring import measure, try_measure
from optgym.client import Client

_OPTIONS = {**GOALS["speed"].options, "tune_loops": "true"}
_CHOICES = 5
_NOTICEABLE = 0.005


@dataclass
class Tuned:
    """`time` is RuntimeRatio, against LLVM's own inlining and loop choices."""

    default_loops: int
    loops: int
    changed: int
    decisions: list[int]
    time: Sequence[float]


def tune(client: Client, program: str, policy: str | None, seconds: float, runs: int = 21) -> Tuned:
    """Finds the loops that run much by ExecutedCost, and then times random choices for those."""
    inlining: list[Action] = [Policy(policy)] if policy else []
    [default, start] = (
        measure(client, ENV, program, actions, ["TunableLoops", "ExecutedCost"], _OPTIONS)
        for actions in ([], inlining)
    )
    loops = start["TunableLoops"]
    decisions = _inlining_decisions(client, program, inlining, loops)
    end = time.monotonic() + seconds
    chance = random.Random(program)

    def hot_among(among: Sequence[int]) -> list[int]:
        if not among or time.monotonic() > end - seconds / 2:
            return []
        probe = [
            choice for loop in range(loops) for choice in ((4, 1) if loop in among else (0, 0))
        ]
        counted = try_measure(client, ENV, program, decisions + probe, ["ExecutedCost"], _OPTIONS)
        if (
            not counted
            or abs(math.log(counted["ExecutedCost"] / start["ExecutedCost"])) < _NOTICEABLE
        ):
            return []
        half = len(among) // 2
        return hot_among(among[:half]) + hot_among(among[half:]) if half else list(among)

    hot = hot_among(range(loops))
    best = [0] * (2 * loops)
    best_time = measure(client, ENV, program, decisions + best, ["RuntimeRatio"], _OPTIONS)[
        "RuntimeRatio"
    ][0]
    while hot and time.monotonic() < end:
        loop, trial = chance.choice(hot), best.copy()
        trial[2 * loop : 2 * loop + 2] = chance.choices(range(_CHOICES), k=2)
        timed = try_measure(client, ENV, program, decisions + trial, ["RuntimeRatio"], _OPTIONS)
        if timed and timed["RuntimeRatio"][2] < best_time:  # Its whole interval is better.
            best, best_time = trial, timed["RuntimeRatio"][0]
    # The winner of many noisy measurements is partly lucky, so it is measured afresh.
    fresh = measure(
        client, ENV, program, decisions + best, ["RuntimeRatio"], _OPTIONS | {"runs": str(runs)}
    )
    changed = sum(any(best[2 * loop : 2 * loop + 2]) for loop in range(loops))
    return Tuned(default["TunableLoops"], loops, changed, decisions + best, fresh["RuntimeRatio"])


def _inlining_decisions(
    client: Client, program: str, inlining: Sequence[Action], loops: int
) -> list[int]:
    """The loops' decisions come last, two for each."""
    actions = inlining or ["default"] * 50_000
    taken = list(
        map(
            int,
            measure(client, ENV, program, actions, ["Decisions"], _OPTIONS)["Decisions"].split(),
        )
    )
    return taken[: len(taken) - 2 * loops]
