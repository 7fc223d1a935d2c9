"""Trains a scorer by evolution strategies: opposite changes to it play the same programs."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray

from optgym.actions import Policy
from optgym.agents.allocation.problem import TARGETS
from optgym.agents.allocation.report import cost_ratio
from optgym.agents.allocation.scorers import Scorer
from optgym.agents.curve import Point, read_curve, write_curve
from optgym.agents.export import to_onnx
from optgym.agents.measuring import measure, temporary_model
from optgym.agents.saved import load_model, replacing
from optgym.agents.summary import interval
from optgym.agents.tasks import for_seconds, run_tasks
from optgym.client import Client
from optgym.errors import OptgymError

Weights = NDArray[np.float64]
_PROGRAMS = 3  # For each pair of opposite changes.
_PAIRS = 12  # For each update.
_SPREAD = 0.7
_MOST_LOG_RATIO = 0.1


def _weights_in(model: onnx.ModelProto, scorer: Scorer) -> onnx.TensorProto:
    for each in model.graph.initializer:
        if each.name == "weights" and list(each.dims) == [len(scorer.weights)]:
            found: onnx.TensorProto = each
            return found
    raise ValueError(f"that model is not from `evolve` for {scorer.env}, so it can't be a start")


def _play(
    scorer: Scorer, model: str, subject: tuple[str, str], wanted: list[str], client: Client
) -> list[float]:
    options = dict(scorer.options, target=TARGETS[subject[1]])
    held = measure(client, scorer.env, subject[0], [Policy(model)], wanted, options)
    return [held[each] for each in wanted]


def _log_costs(
    scorer: Scorer, model: bytes, subjects: Sequence[tuple[str, str]], client: Client
) -> Weights:
    with temporary_model(client, model) as name:
        return np.log1p([_play(scorer, name, each, ["WeightedCost"], client) for each in subjects])


def _compare(
    scorer: Scorer,
    models: Sequence[bytes],
    subjects: Sequence[tuple[str, str]],
    change: Weights,
    client: Client,
) -> Weights:
    """The change, times what it gains over its opposite."""
    ahead, behind = (_log_costs(scorer, each, subjects, client) for each in models)
    return change * float(np.clip(behind - ahead, -_MOST_LOG_RATIO, _MOST_LOG_RATIO).sum())


def _gain(scorer: Scorer, model: str, subject: tuple[str, str], client: Client) -> float:
    return cost_ratio(
        *_play(scorer, model, subject, ["WeightedCostGreedy", "WeightedCost"], client)
    )


def _if_portable(program: str, target: str, client: Client) -> list[tuple[str, str]]:
    try:
        measure(client, "llvm-passes", program, [], [], {"level": "O2", "target": TARGETS[target]})
    except OptgymError:
        return []
    return [(program, target)]


def portable(client: Client, programs: Sequence[str]) -> list[tuple[str, str]]:
    """Each program with each target that it compiles for."""
    tasks = (partial(_if_portable, program, target) for program in programs for target in TARGETS)
    return sorted(each for found in run_tasks(client, tasks) for each in found)


class Evolution:
    """It goes on from the policy and the curve at `out` if they are there, or else from `start`."""

    def __init__(
        self, client: Client, scorer: Scorer, start: Path | None, out: Path, seed: int
    ) -> None:
        self._client, self._scorer, self._out = client, scorer, out
        start = out if out.exists() else start
        inputs = {name: torch.ones(1, width, dtype=torch.float64) for name, width in scorer.widths}
        with torch.no_grad():  # Or the exporter would merge it with other zeros.
            scorer.weights += torch.arange(len(scorer.weights))
        self._model = onnx.load_from_string(
            to_onnx(
                scorer,
                inputs,
                scorer.phases,
                ragged=["Choices", "ChoiceDetails"],
                env=scorer.env,
                options=dict(scorer.options),
                fold=False,
            )
        )
        self._weights: Weights = np.zeros(len(scorer.weights))
        if start:
            self._weights = onnx.numpy_helper.to_array(_weights_in(load_model(start), scorer))
        self._chance = np.random.default_rng([seed, *self._weights.view(np.uint32)])
        self.curve = read_curve(out) if out.exists() else []
        self._episodes = self.curve[-1][0] if self.curve else 0

    def _bytes(self, weights: Weights) -> bytes:
        _weights_in(self._model, self._scorer).CopyFrom(
            onnx.numpy_helper.from_array(weights, "weights")
        )
        return bytes(self._model.SerializeToString())

    def play(self, subjects: Sequence[tuple[str, str]], seconds: float, rate: float) -> None:
        """Each update moves the weights by `rate`, in root mean square. It ends at their mean."""

        def task() -> Any:
            change = _SPREAD * self._chance.standard_normal(len(self._weights))
            models = [self._bytes(self._weights + each) for each in (change, -change)]
            drawn = [subjects[i] for i in self._chance.integers(len(subjects), size=_PROGRAMS)]
            return partial(_compare, self._scorer, models, drawn, change)

        visited, slopes = [self._weights], []
        for slope in run_tasks(self._client, for_seconds(seconds, task)):
            self._episodes += 2 * _PROGRAMS
            slopes.append(slope)
            if len(slopes) == _PAIRS:
                step = np.sum(slopes, 0)
                self._weights = self._weights + rate * step / (np.sqrt(np.mean(step**2)) + 1e-12)
                visited.append(self._weights)
                slopes.clear()
        self._weights = np.mean(visited[len(visited) // 2 :], 0)

    def validate(self, subjects: Sequence[tuple[str, str]]) -> Point:
        """Writes the policy and the curve too."""
        out = self._out
        out.parent.mkdir(parents=True, exist_ok=True)
        model = self._bytes(self._weights)
        with temporary_model(self._client, model) as name:
            tasks = (partial(_gain, self._scorer, name, each) for each in subjects)
            self.curve.append((self._episodes, *interval(sorted(run_tasks(self._client, tasks)))))
        with replacing(out) as file:
            file.write_bytes(model)
        write_curve(self.curve, out, "greedy's weighted cost over the policy's")
        return self.curve[-1]
