"""Plays random episodes, and keeps the better result for each function."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from optgym import arrays, views
from optgym.agents.allocation.problem import IS_PINNED, SIZE, TARGETS, WEIGHT, legal
from optgym.agents.allocation.report import cost_ratio
from optgym.agents.measuring import measure
from optgym.client import Client
from optgym.scripts import Script, observe, run_scripts
from optgym.v1 import gym_pb2 as pb

_SHARE = 0.98  # Of greedy's cost, in the functions that are searched.
Picks = dict[str, list[int]]


Chooser = Callable[[pb.Timestep], int]


def _by_urgency(random: np.random.Generator) -> Chooser:
    """Ranks ranges by weight, a power of size, and noise."""
    power = random.uniform(0, 1.2)
    noise = np.exp(random.uniform(0, 0.7) * random.standard_normal(8192))

    def choose(timestep: pb.Timestep) -> int:
        rows, indices = (
            arrays.array(timestep.observations["Choices"].floats),
            legal(timestep.decision),
        )
        urgency = rows[:, WEIGHT] * (rows[:, SIZE] + 25) ** power * noise[indices]
        return int(indices[(urgency + 1e30 * rows[:, IS_PINNED]).argmax()])

    return choose


def _straying(random: np.random.Generator) -> Chooser:
    """Follows the default, but now and then takes any legal action."""
    share = 10 ** random.uniform(-1.7, -0.3)

    def choose(timestep: pb.Timestep) -> int:
        decision = timestep.decision
        return (
            int(random.choice(legal(decision)))
            if random.random() < share
            else decision.default_index
        )

    return choose


class Strategy(NamedTuple):
    env: str
    options: dict[str, str]
    observations: list[str]
    chooser: Callable[[np.random.Generator], Chooser]


STRATEGIES = {
    "order": Strategy(
        "llvm-regalloc", {"heuristic_phases": "task,colour,split"}, ["Choices"], _by_urgency
    ),
    "choices": Strategy("llvm-regalloc", {"heuristic_phases": "pick,task"}, [], _straying),
    "evictions": Strategy("llvm-eviction", {"priority": "true"}, [], _straying),
}


def _episode(start: pb.ResetRequest, choose: Chooser) -> Script[tuple[Picks, list[float]]]:
    picks: Picks = defaultdict(list)
    timestep = yield start
    while not timestep.done:
        index = choose(timestep)
        picks[timestep.observations["Function"].text].append(index)
        timestep = yield [index]
    return picks, views.plain_values((yield from observe("FunctionCosts")))["FunctionCosts"][
        :, 0
    ].tolist()


def search(
    client: Client, program: str, target: str, strategy: Strategy, seconds: float
) -> tuple[float, int]:
    """The winners' weighted cost over greedy's, played as one episode, and the episodes tried."""
    options = {"target": TARGETS[target], **strategy.options}
    greedy = measure(
        client,
        "llvm-eviction",
        program,
        [],
        ["FunctionNames", "FunctionCosts"],
        {"target": options["target"]},
    )
    names, best = greedy["FunctionNames"].splitlines(), greedy["FunctionCosts"][:, 0].copy()
    order = np.argsort(-best)
    searched = order[: np.searchsorted(np.cumsum(best[order]), _SHARE * best.sum()) + 1]
    chosen = options | {"functions": ",".join(names[i] for i in searched)}
    start = pb.ResetRequest(
        env=strategy.env,
        benchmark=program,
        observations=[*strategy.observations, "Function"],
        options=chosen,
    )
    end = time.monotonic() + seconds

    def episodes() -> Iterator[Script[tuple[Picks, list[float]]]]:
        seed = 0
        while seed == 0 or time.monotonic() < end:
            yield _episode(start, strategy.chooser(np.random.default_rng(seed)))
            seed += 1

    winners: dict[int, list[int]] = {}
    tried = 0
    for picks, costs in run_scripts(client, episodes(), 4):
        tried += 1
        for i in searched:
            if costs[i] < best[i]:
                best[i], winners[i] = costs[i], picks[names[i]]
    if not winners:
        return 1, tried
    final = options | {"functions": ",".join(names[i] for i in winners), "verify": "true"}
    actions = [index for i in sorted(winners) for index in winners[i]]
    held = measure(client, strategy.env, program, actions, ["WeightedCost"], final)
    return cost_ratio(held["WeightedCost"], greedy["FunctionCosts"][:, 0].sum()), tried
