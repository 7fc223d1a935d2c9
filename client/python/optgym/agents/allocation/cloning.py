"""Teaches the network to do what the environment's own heuristic does."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from torch.nn import functional
from tqdm import tqdm

from optgym.agents.allocation.network import MASKED, Network, describe_rows
from optgym.agents.allocation.problem import ROWS, TARGETS, Problem, legal, padded
from optgym.client import Client
from optgym.scripts import Script, run_scripts

# By phase: a batch of each context observation, and then the choices, their mask and the answer.
Lessons = dict[str, list[torch.Tensor]]
_BATCH = 128
_STRAYING = 0.02  # Some other actions, so that it learns what to do after its own mistakes.


def watch(
    client: Client, problem: Problem, programs: Sequence[str], steps: int, seed: int
) -> Lessons:
    """The heuristic's decisions in the first `steps` of each program, for each target."""
    random = np.random.default_rng(seed)
    seen = defaultdict(list)

    def episode(program: str, target: str) -> Script[None]:
        timestep = yield problem.start(program, target)
        while not timestep.done and timestep.step < steps:
            *context, choices = problem.read(timestep)
            decision, indices = timestep.decision, legal(timestep.decision)
            answer = int(np.searchsorted(indices, decision.default_index))
            if len(indices) > 1:
                others = np.delete(np.arange(len(indices)), answer)
                kept = np.sort([answer, *random.permutation(others)[: ROWS - 1]])
                seen[decision.phase].append(
                    (*context, *padded(choices[kept]), np.searchsorted(kept, answer))
                )
            stray = random.random() < _STRAYING
            timestep = yield [int(random.choice(indices)) if stray else decision.default_index]

    scripts = [episode(program, target) for program in programs for target in TARGETS]
    for _ in tqdm(
        run_scripts(client, scripts, 16), "Watching", len(scripts), leave=False, disable=None
    ):
        pass
    if not seen:
        raise ValueError("those programs have nothing to decide; see --dataset")
    return {
        phase: [torch.tensor(np.array(column)) for column in zip(*rows, strict=True)]
        for phase, rows in seen.items()
    }


def _scores(network: Network, phase: str, lesson: Sequence[torch.Tensor]) -> torch.Tensor:
    *context, choices, mask, _ = lesson
    scores: torch.Tensor = network.heads[phase](network.trunk(*context), describe_rows(choices))
    return scores.masked_fill(mask == 0, MASKED)


def clone(problem: Problem, lessons: Lessons, steps: int) -> Network:
    *context, choices, _, _ = next(iter(lessons.values()))
    network = Network(problem.phases, context, choices.shape[2])
    optimizer = torch.optim.Adam(network.parameters(), 2e-2)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, steps)
    for _ in tqdm(range(steps), "Cloning", leave=False, disable=None):
        optimizer.zero_grad()
        for phase, columns in lessons.items():
            batch = torch.randint(len(columns[0]), (_BATCH,))
            lesson = [column[batch] for column in columns]
            functional.cross_entropy(_scores(network, phase, lesson), lesson[-1]).backward()
        optimizer.step()
        schedule.step()
    return network


@torch.no_grad()
def agreement(network: Network, lessons: Lessons) -> str:
    shares = []
    for phase, columns in lessons.items():
        lesson = [column[:4096] for column in columns]
        shares.append(
            f"{phase} "
            f"{(_scores(network, phase, lesson).argmax(1) == lesson[-1]).float().mean():.0%} "
            f"of {len(columns[0]):,}"
        )
    return ", ".join(shares)
