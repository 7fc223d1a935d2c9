"""Sets up a run, and hands it to the agent."""

import dataclasses
import importlib
import math
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType

import torch

import optgym
from optgym.agents import teacher
from optgym.agents.checkpoint import FILE_NAME, Checkpoint
from optgym.agents.command import spaced
from optgym.agents.problem import Problem
from optgym.agents.run import Run

_TAUGHT_ON = 64  # Programs.


def agent_module(problem: Problem) -> ModuleType:
    """It has NUM_ENVS, `train`, `load` and `for_export`."""
    torch.set_num_threads(1)  # The networks are small, and the compiler needs the cores.
    return importlib.import_module(f"optgym.agents.{problem.agent}")


def single_passes(client: optgym.Client) -> list[str]:
    """The default actions that can run, less the pipelines, which would do the agent's work."""
    return [
        action.name
        for action in client.describe("llvm-passes").envs[0].actions
        if action.trust != "experimental" and not action.name.startswith(("default<", "scc-oz-"))
    ]


def _taught_on(programs: Sequence[str]) -> list[str]:
    """As many of each dataset, or a large one in C would crowd out a small one in C++."""
    datasets: dict[str, list[str]] = {}
    for name in programs:
        datasets.setdefault(name.partition("/")[0], []).append(name)
    share = -(-_TAUGHT_ON // len(datasets))
    return [name for names in datasets.values() for name in spaced(names, share)]


def train(
    client: optgym.Client,
    problem: Problem,
    programs: Sequence[str],
    folder: Path,
    minutes: float,
    steps: float = math.inf,
    seed: int = 0,
    teach: float = 0,
) -> Checkpoint:
    """Trains until either budget is used, going on from the checkpoint in `folder` if any.

    A new run first searches for `teach` seconds, for a sequence to imitate.
    """
    checkpoint = Checkpoint.load(folder) if (folder / FILE_NAME).exists() else Checkpoint(problem)
    problem = dataclasses.replace(problem, shown_cost=checkpoint.problem.shown_cost)
    if checkpoint.problem != problem:
        raise ValueError(f"{folder} holds a run with other settings; give those, or another --out")
    if teach and checkpoint.weights is None:
        if problem.sees_graph:
            raise ValueError("only `ppo` can be taught; leave out --teach")
        checkpoint.teacher = teacher.search(client, problem, _taught_on(programs), teach, seed)
    agent = agent_module(problem)
    envs = problem.make(client, programs, agent.NUM_ENVS)
    try:
        with Run(folder, checkpoint, minutes, steps) as run:
            agent.train(envs, run, seed + checkpoint.steps)
    finally:
        envs.close()
    return checkpoint
