"""The inlining policy: a small committee of networks over InlineFeatures."""

import copy
from collections.abc import Callable, Mapping, Sequence

import numpy as np
import onnx
import torch
from torch.nn import functional

from optgym.agents.export import to_onnx
from optgym.agents.inlining.rollouts import ENV, Chooser, Features, Trial
from optgym.agents.scaling import LogScale

_MEMBERS = 4
_HIDDEN = 32
_BATCH = 256
_LARGEST_GAIN = 15  # A few call sites are worth hundreds of others, and would drown them.
_HEURISTIC_WEIGHT = 0.05


class Network(torch.nn.Module):
    def __init__(self, examples: torch.Tensor) -> None:
        super().__init__()
        width = examples.shape[1]
        self.scale = LogScale(examples)
        self.first = torch.nn.Parameter(torch.randn(width, _MEMBERS * _HIDDEN) / width**0.5)
        self.first_bias = torch.nn.Parameter(torch.zeros(_MEMBERS * _HIDDEN))
        self.last = torch.nn.Parameter(torch.randn(_MEMBERS, _HIDDEN) / _HIDDEN**0.5)
        self.last_bias = torch.nn.Parameter(torch.zeros(_MEMBERS))

    def votes(self, features: torch.Tensor) -> torch.Tensor:
        """Each member's logit for inlining."""
        hidden = torch.relu(self.scale(features) @ self.first + self.first_bias)
        return (hidden.reshape(-1, _MEMBERS, _HIDDEN) * self.last).sum(2) + self.last_bias

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        """The scores of keeping and of inlining."""
        logit = self.votes(features).mean(1, keepdim=True)
        return torch.cat([-logit, logit], 1)

    def to_onnx(self, options: Mapping[str, object] | None = None) -> bytes:
        inputs = {"InlineFeatures": torch.zeros(1, len(self.first))}
        return to_onnx(self, inputs, ["inline"], env=ENV, options=options)

    @staticmethod
    def from_onnx(model: onnx.ModelProto) -> "Network":
        weights = {
            each.name: torch.tensor(onnx.numpy_helper.to_array(each))
            for each in model.graph.initializer
        }
        if "first_bias" not in weights:
            raise ValueError("that model is no inliner from this trainer, so it can't be a start")
        network = Network(torch.zeros(2, len(weights["first"])))
        network.load_state_dict(weights)
        return network

    def chooser(self) -> Chooser:
        logit = self.logit()
        return lambda features: int(logit(features) > 0)

    def logit(self) -> Callable[[Features], float]:
        """The votes' mean in NumPy, which is ten times as quick for one site."""
        mean, scale, first, first_bias, last, last_bias = (
            each.detach().numpy().copy()
            for each in (
                self.scale.mean,
                self.scale.scale,
                self.first,
                self.first_bias,
                self.last,
                self.last_bias,
            )
        )

        def logit(features: Features) -> float:
            scaled = (np.sign(features) * np.log1p(np.abs(features)) - mean) * scale
            votes = np.maximum(scaled @ first + first_bias, 0) @ last.ravel() + last_bias.sum()
            return float(votes / _MEMBERS)

        return logit


def fit(
    sites: torch.Tensor, advice: torch.Tensor, trials: Sequence[Trial], start: Network | None = None
) -> Network:
    """Clones the heuristic's `advice` at `sites`, but takes the better side of each trial.

    That is policy iteration by cost-sensitive classification: a trial weighs what was at stake.
    With `start`, it goes on from those weights, and `advice` should be what they choose.
    """
    network = copy.deepcopy(start) if start else Network(sites)
    rows = [
        (
            features,
            trial.action if trial.gain > 0 else 1 - trial.action,
            min(abs(trial.gain), _LARGEST_GAIN) / len(trial.features),
        )
        for trial in trials
        for features in trial.features
        if trial.gain != 0
    ]
    lessons = [(sites, advice, torch.full_like(advice, _HEURISTIC_WEIGHT if rows else 1))]
    if rows:
        features, better, weights = (
            torch.tensor(np.array(column), dtype=torch.float32)
            for column in zip(*rows, strict=True)
        )
        lessons.append((features, better, weights / weights.mean()))
    # More trials bear more steps, and need less holding back.
    steps = min(max(1500, len(rows) // 8), 6000)
    decay = 0.01 if start else (1500 / steps) ** 1.5
    optimizer = torch.optim.AdamW(network.parameters(), 3e-4 if start else 3e-3, weight_decay=decay)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, steps)
    for _ in range(steps):
        optimizer.zero_grad()
        for features, better, weights in lessons:
            batch = torch.randint(len(features), (_BATCH,))
            votes = network.votes(features[batch])
            functional.binary_cross_entropy_with_logits(
                votes, better[batch, None].expand_as(votes), weights[batch, None]
            ).backward()
        optimizer.step()
        schedule.step()
    return network
