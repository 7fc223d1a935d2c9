"""Trains a policy for allocation or eviction: cloning, and then PPO."""

import contextlib
import math
from collections.abc import Sequence
from pathlib import Path

import ray
import torch

from optgym.actions import Policy
from optgym.agents.allocation import cloning, ppo
from optgym.agents.allocation.problem import TARGETS, Problem
from optgym.agents.allocation.report import costs
from optgym.agents.export import export
from optgym.agents.measuring import temporary_model
from optgym.agents.summary import geomean
from optgym.client import Client
from optgym.farm.local import local_cluster


def train(
    client: Client,
    problem: Problem,
    programs: Sequence[str],
    validation: Sequence[str],
    out: Path,
    cloning_steps: int,
    seconds: float,
    batch: int,
    seed: int,
) -> None:
    """Writes the cloned policy beside `out`, and to `out` the round of PPO that validates best."""
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    lessons = cloning.watch(client, problem, programs, steps=3000, seed=seed)
    network = cloning.clone(problem, lessons, cloning_steps)
    print("agreement with the heuristic:", cloning.agreement(network, lessons), flush=True)
    *context, choices, _, _ = (column[0] for column in next(iter(lessons.values())))
    inputs = dict(zip([*problem.context, "Choices"], [*context, choices], strict=True))
    out.parent.mkdir(parents=True, exist_ok=True)

    def validate(path: Path, when: str) -> float:
        export(network, path, inputs, problem.phases, ragged=["Choices"], env=problem.env)
        with temporary_model(client, path.read_bytes()) as name:
            ratios = [
                costs(client, problem.env, validation, each, [Policy(name)]) for each in TARGETS
            ]
        score = geomean([ratio for each in ratios for ratio in each.values()])
        print(f"{when}: weighted cost in validation is {score:.3f} of greedy's", flush=True)
        return score

    validate(out.with_suffix(".cloned.onnx"), "cloned")
    best = math.inf

    def after_round(steps: int) -> None:
        nonlocal best
        latest = out.with_suffix(".latest.onnx")
        if (score := validate(latest, f"{steps:,} steps of PPO")) < best:
            best = score
            latest.replace(out)

    # RLlib would otherwise start Ray with its defaults, which reach beyond loopback.
    with contextlib.nullcontext() if ray.is_initialized() else local_cluster(nodes=1):
        ppo.improve(
            client, problem, network, programs, choices.shape[1], seconds, batch, seed, after_round
        )
