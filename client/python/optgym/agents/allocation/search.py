"""Searches the order in which ranges are picked, and keeps the better result for each function."""

import time
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from optgym import arrays, views
from optgym.agents.allocation.problem import IS_PINNED, SIZE, TARGETS, WEIGHT, legal
from optgym.agents.allocation.report import cost_ratio
from optgym.agents.measuring import measure
from optgym.client import Client
from optgym.scripts import Script, observe, run_scripts
from optgym.v1 import gym_pb2 as pb

_ENV = "llvm-regalloc"
_SHARE = 0.98  # Of greedy's cost, in the functions that are searched.
Picks = dict[str, list[int]]


def _episode(start: pb.ResetRequest, seed: int) -> Script[tuple[Picks, list[float]]]:
    """Ranks ranges by weight, a power of size, and noise. The seed 0 is the heuristic."""
    random = np.random.default_rng(seed)
    power, spread = (random.uniform(0, 1.2), random.uniform(0, 0.7)) if seed else (0, 0)
    noise = np.exp(spread * random.standard_normal(8192))
    picks: Picks = defaultdict(list)
    timestep = yield start
    while not timestep.done:
        rows, indices = (
            arrays.array(timestep.observations["Choices"].floats),
            legal(timestep.decision),
        )
        urgency = (
            rows[:, WEIGHT] * (rows[:, SIZE] + 25) ** power * noise[indices]
            + 1e30 * rows[:, IS_PINNED]
        )
        index = int(indices[urgency.argmax()])
        picks[timestep.observations["Function"].text].append(index)
        timestep = yield [index]
    return picks, views.plain_values((yield from observe("FunctionCosts")))["FunctionCosts"][
        :, 0
    ].tolist()


def search(client: Client, program: str, target: str, seconds: float) -> tuple[float, int]:
    """The winners' weighted cost over greedy's, played as one episode, and the episodes tried."""
    options = {"target": TARGETS[target], "heuristic_phases": "task,colour,split"}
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
        env=_ENV, benchmark=program, observations=["Choices", "Function"], options=chosen
    )
    end = time.monotonic() + seconds

    def episodes() -> Iterator[Script[tuple[Picks, list[float]]]]:
        seed = 0
        while seed == 0 or time.monotonic() < end:
            yield _episode(start, seed)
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
    held = measure(client, _ENV, program, actions, ["WeightedCost"], final)
    return cost_ratio(held["WeightedCost"], greedy["FunctionCosts"][:, 0].sum()), tried
