"""The network that chooses passes and settings for each function, as a contextual bandit."""

import copy
import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from optgym.agents.size.subjects import FAMILIES

OBSERVATIONS = ["FunctionAutophase", "FunctionInstCount"]
_INPUTS = 56 + 70
_HIDDEN = 32
_BATCH = 512
_SPARSITY = 0.15  # Most knobs do nothing to most functions.
_MARGIN = 0.004  # A knob that does next to nothing would only cost time.


@dataclasses.dataclass
class Lesson:
    """A row for each function: what some sets of knobs, near one alternative's, gained."""

    counts: torch.Tensor
    family: torch.Tensor
    alternative: torch.Tensor
    knobs: torch.Tensor  # [functions, sets, knobs]
    gains: torch.Tensor  # [functions, sets]
    weight: torch.Tensor

    @staticmethod
    def joined(lessons: Sequence["Lesson"]) -> "Lesson":
        return Lesson(*map(torch.cat, zip(*(vars(each).values() for each in lessons), strict=True)))


class Chooser(torch.nn.Module):
    """For each alternative and knob, it predicts what turning the knob on gains."""

    def __init__(self, alternatives: int, knobs: int) -> None:
        super().__init__()
        self.shape = (alternatives, knobs)
        scores = alternatives * knobs
        self.first = torch.nn.Parameter(torch.randn(_HIDDEN, _INPUTS) / _INPUTS)
        self.last = torch.nn.Parameter(torch.zeros(scores, _HIDDEN))
        self.shared = torch.nn.Parameter(torch.zeros(_HIDDEN + scores))
        self.own = torch.nn.Parameter(torch.zeros(len(FAMILIES), _HIDDEN + scores))
        self.centre = torch.zeros(_INPUTS)  # What the first layer's biases are relative to.

    def biases(self) -> torch.Tensor:
        """For each family: the hidden layer's, and then the scores'."""
        margins = torch.full([len(self.last)], 0 if self.training else _MARGIN)
        return self.shared + self.own - torch.cat([self.first @ self.centre, margins])

    def forward(self, counts: torch.Tensor, family: torch.Tensor) -> torch.Tensor:
        biases = self.biases()[family]
        hidden = torch.relu(torch.log1p(counts) @ self.first.T + biases[:, :_HIDDEN])
        return (hidden @ self.last.T + biases[:, _HIDDEN:]).unflatten(1, self.shape)

    @torch.no_grad()
    def choose(self, counts: NDArray[Any], family: str) -> NDArray[np.bool_]:
        """[functions, alternatives, knobs]"""
        families = torch.full([len(counts)], list(FAMILIES).index(family))
        chosen: NDArray[np.bool_] = (self(torch.tensor(counts).float(), families) > 0).numpy()
        return chosen

    def fitted(self, lesson: Lesson) -> "Chooser":
        """A copy that has gone on from these weights. Only the differences within a row count."""
        chooser = copy.deepcopy(self)
        chooser.centre = torch.log1p(lesson.counts).mean(0)
        if self.last.any():  # So that it starts with the same scores.
            chooser.shared.data[:_HIDDEN] += self.first.data @ (chooser.centre - self.centre)
        chooser._fit(lesson)
        return chooser

    def _fit(self, lesson: Lesson) -> None:
        steps = min(4000, 10 + 20 * len(lesson.gains) // _BATCH)
        optimizer = torch.optim.AdamW(
            [
                {"params": [self.first, self.last], "weight_decay": min(3, 1200 / steps)},
                {"params": [self.own], "weight_decay": 1.0},
                {"params": [self.shared], "weight_decay": 0},
            ],
            3e-3,
        )
        schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, steps)
        self.train()
        for batch in torch.multinomial(lesson.weight, steps * _BATCH, True).view(steps, -1):
            scores = self(lesson.counts[batch], lesson.family[batch])
            effects = scores[torch.arange(_BATCH), lesson.alternative[batch], :, None]
            errors = (lesson.knobs[batch].float() @ effects)[:, :, 0] - lesson.gains[batch]
            loss = functional.huber_loss(errors, errors.mean(1, keepdim=True).expand_as(errors))
            optimizer.zero_grad()
            (loss + _SPARSITY * effects.abs().mean()).backward()
            optimizer.step()
            schedule.step()
        self.eval()
