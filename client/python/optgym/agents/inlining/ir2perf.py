"""IR2Perf: predicts each function's share of the run time from its static features.

A function's speed-up is its time before over its time after, and a program's is that of their sums.
Summing follows code that inlining moves between functions, and can be held to a measurement.
"""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from optgym.agents.export import export
from optgym.agents.inlining.collector import Sample, measured
from optgym.agents.inlining.rollouts import ENV, GOALS
from optgym.agents.scaling import LogScale
from optgym.agents.summary import rank_correlation
from optgym.client import Client
from optgym.errors import from_message

_CALLED_TIMES = 0
_EXECUTED = 10  # This column and those after it count what one call executes.


class Network(torch.nn.Module):
    """Calls times the cost of one, corrected by a small network.

    Static frequencies are guesses that swing as code moves, so their root is taken, and the whole
    is raised to a learned power.
    """

    def __init__(self, examples: torch.Tensor) -> None:
        super().__init__()
        width = examples.shape[1]
        self.costs = torch.nn.Parameter(torch.tensor([2.0] + [0.0] * (width - _EXECUTED)))
        self.power = torch.nn.Parameter(torch.tensor(0.3))
        self.correction = torch.nn.Sequential(
            LogScale(examples), torch.nn.Linear(width, 16), torch.nn.Tanh(), torch.nn.Linear(16, 1)
        )

    def shares(self, features: torch.Tensor) -> torch.Tensor:
        costs = self.costs.exp()
        each = features[:, _EXECUTED:] @ costs[1:] + costs[0]
        guess = torch.log(features[:, _CALLED_TIMES] + 1e-3) + torch.log(each)
        return torch.exp(guess / 2 + 0.02 * self.correction(features)[:, 0])

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        shares = self.shares(features)
        return shares * shares.sum() ** (self.power - 1)


def effect(sample: Sample) -> float:
    """The logarithm of the measured time ratio, or of ExecutedCost's where nothing was timed."""
    timed = sample["runtime_ratio"]
    return math.log(timed[0] if timed else sample["executed_cost_ratio"])


def train(samples: Sequence[Sample], out: Path, steps: int = 100, seed: int = 0) -> None:
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    samples = measured(samples)
    if not samples:
        raise ValueError("there are no measured samples; run `collect` first")
    modules = [list(sample[side].values()) for sample in samples for side in ("before", "after")]
    rows, positions = torch.tensor([row for module in modules for row in module]).unique(
        dim=0, return_inverse=True
    )
    owners = torch.arange(len(modules)).repeat_interleave(torch.tensor(list(map(len, modules))))
    effects = torch.tensor(list(map(effect, samples)))
    network = Network(rows)
    optimizer = torch.optim.AdamW(network.parameters(), 3e-2, weight_decay=0.05)
    for _ in range(steps):
        totals = (
            torch.zeros(len(modules)).index_add(0, owners, network.shares(rows)[positions]).log()
        )
        optimizer.zero_grad()
        functional.smooth_l1_loss(
            network.power * (totals[1::2] - totals[::2]), effects, beta=0.02
        ).backward()
        optimizer.step()
    out.parent.mkdir(parents=True, exist_ok=True)
    export(network, out, {"SpeedFeatures": rows[:2]}, ["time"], ragged=["SpeedFeatures"])


def assess(client: Client, samples: Sequence[Sample], model: str) -> str:
    """Plays the samples' episodes again, with the daemon's own PredictedSpeedup."""
    samples = sorted(measured(samples), key=lambda each: each["program"])
    predicted = []
    for program in sorted({each["program"] for each in samples}):
        episodes = [
            map(int, each["decisions"].split()) for each in samples if each["program"] == program
        ]
        options = {**GOALS["speed"].options, "ir2perf": model}
        for result in client.evaluate(
            program, episodes, env=ENV, rewards=["PredictedSpeedup"], options=options
        ):
            if "PredictedSpeedup" not in result.rewards:
                raise from_message(result.errors.get("PredictedSpeedup", result.error))
            predicted.append(-result.rewards["PredictedSpeedup"])
    guesses, effects = np.array(predicted), np.array(list(map(effect, samples)))
    counts = np.log([each["executed_cost_ratio"] for each in samples])
    timed = np.array([each["runtime_ratio"] is not None for each in samples])
    lines = []
    for name, rows, truth in [
        ("timed samples", timed, effects),
        ("all samples", timed | True, effects),
        ("all, against ExecutedCost", timed | True, counts),
    ]:
        if rows.sum() > 1:
            lines.append(
                f"{name} ({rows.sum()}): mean error "
                f"{np.abs(guesses - truth)[rows].mean():.1%}, against "
                f"{np.abs(truth[rows]).mean():.1%} for predicting no change; rank correlation "
                f"{rank_correlation(guesses[rows], truth[rows]):.2f}"
            )
    return "\n".join(lines)
