"""Rounds of trials near the present policy, after each of which its parts are fitted again."""

import dataclasses
import math
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tqdm import tqdm

from optgym.agents.curve import Point, write_curve
from optgym.agents.effects import Effects, Settings
from optgym.agents.inlining import network
from optgym.agents.inlining.rollouts import ENV, Features, Trial
from optgym.agents.measuring import measure, temporary_model, try_measure
from optgym.agents.saved import load_record, replacing
from optgym.agents.size import calls, functions
from optgym.agents.size.chooser import Chooser, Lesson
from optgym.agents.size.recipe import Recipe
from optgym.agents.size.subjects import FAMILIES, PARTS, Subject
from optgym.agents.summary import interval
from optgym.agents.tasks import for_seconds, run_tasks
from optgym.client import Client

_VERSION = 1
_SHARES = {"settings": 0.25, "calls": 0.35, "functions": 0.4}  # Of a round's time.
_SETS = 5  # Of settings, for one subject.
# The inliner has its own say, and the others are for speed.
_NOT_FOR_FILES = ("inline-", "align-", "partial-", "x86-experimental-")


def _try_settings(
    subject: Subject, sets: Sequence[Settings], client: Client
) -> tuple[str, list[Settings], list[float]]:
    results = [
        (each, try_measure(client, ENV, subject.program, [], PARTS, subject.options(each)))
        for each in sets
    ]
    costs = [(each, 1 + sum(subject.parts(held).values())) for each, held in results if held]
    return subject.family, [each for each, _ in costs], [cost for _, cost in costs]


def _try_functions(
    subject: Subject, recipe: Recipe, inliner: str, flips: float, seed: int, client: Client
) -> list[Lesson]:
    settings = recipe.settings[subject.family]
    with functions.inlined(client, subject, settings, inliner, seed) as module:
        return functions.explore(module, recipe.chooser, subject.family, flips, seed)


def _gain(subject: Subject, recipe: Recipe, inliner: str, client: Client) -> float:
    stock = measure(client, ENV, subject.program, [], PARTS, subject.options({}))
    with functions.inlined(client, subject, recipe.settings[subject.family], inliner, 0) as module:
        cost = functions.cost_with(module, recipe.chooser, subject.family)
    gain = (1 + sum(subject.parts(stock).values())) / (1 + cost)
    return gain if gain > 1 else 1


class Trainer:
    """All that a run has measured is kept beside `out`, for the same command to resume."""

    def __init__(
        self, client: Client, subjects: Sequence[Subject], start: Recipe, out: Path, seed: int
    ) -> None:
        self._client, self._subjects, self._out = client, subjects, out
        self._spec = client.describe(ENV).envs[0]
        knobs = [
            f"{each.name}={value}"
            for each in self._spec.settings
            for value in each.choices
            if each.trust == "trusted"
            and not (each.for_code and each.by_function)
            and not each.name.startswith(_NOT_FOR_FILES)
        ]
        self._effects = Effects(knobs, start.settings, spread=0.004)
        self._start, self._recipe = start, dataclasses.replace(start)
        self._sites: list[Features] = []
        self._advice: list[bool] = []
        self._trials: list[Trial] = []
        self._lessons: list[Lesson] = []
        self._counted = 0
        self.curve: list[Point] = []  # A point for each round.
        self.before: list[Point] = []  # That of the policy that it fine-tunes, if any.
        self._record = out.with_suffix(".trials.pt")
        if self._record.exists():
            self._resume(load_record(self._record, _VERSION))
        self._chance = np.random.default_rng([seed, len(self.curve)])
        torch.manual_seed(seed)

    def _resume(self, record: dict[str, Any]) -> None:
        self._recipe = Recipe.load(self._out)
        if self._recipe.chooser.shape != self._start.chooser.shape:
            raise ValueError(f"{self._out} has other --alternatives; give those, or another --out")
        self._effects.precision, self._effects.evidence = (
            each.numpy() for each in record["effects"]
        )
        self._sites, self._advice = list(record["sites"].numpy()), record["advice"]
        rows = iter(record["features"].numpy())
        self._trials = [
            Trial([next(rows) for _ in range(count)], action, gain)
            for count, action, gain in record["trials"]
        ]
        self._lessons = [Lesson(*each) for each in record["lessons"]]
        self.before, self.curve = record["before"], record["curve"]
        self._counted = self.curve[-1][0]

    def _save(self) -> None:
        record = {
            "version": _VERSION,
            "effects": list(map(torch.tensor, (self._effects.precision, self._effects.evidence))),
            "sites": torch.tensor(np.array(self._sites)),
            "advice": self._advice,
            "features": torch.tensor(
                np.array([row for each in self._trials for row in each.features])
            ),
            "trials": [(len(each.features), each.action, each.gain) for each in self._trials],
            "lessons": [list(vars(each).values()) for each in self._lessons],
            "before": self.before,
            "curve": self.curve,
        }
        self._out.parent.mkdir(parents=True, exist_ok=True)
        self._recipe.save(self._out, self._spec.compiler_version)
        with replacing(self._record) as file:
            torch.save(record, file)
        write_curve(self.before + self.curve, self._out, "bytes of -Oz over the policy's")

    def _run(self, stage: str, seconds: float, make: Any) -> Iterator[Any]:
        """`make` gives the task for a subject and a seed."""

        def task() -> Any:
            subject = self._subjects[int(self._chance.integers(len(self._subjects)))]
            return make(subject, int(self._chance.integers(1, 1 << 62)))

        results = run_tasks(self._client, for_seconds(seconds * _SHARES[stage], task))
        return iter(tqdm(results, stage, unit=" programs", leave=False, disable=None))

    def _learn_settings(self, seconds: float) -> None:
        def make(subject: Subject, _: int) -> Any:
            sets = [self._effects.draw(subject.family, self._chance) for _ in range(_SETS)]
            return partial(_try_settings, subject, sets)

        for number, (family, sets, costs) in enumerate(self._run("settings", seconds, make)):
            if costs:
                self._effects.observe(family, sets, costs, math.sqrt(1e-4 + 0.4 / min(costs)))
                self._counted += len(costs)
            if number % 50 == 0:
                self._effects.refit()
        self._effects.refit()
        self._recipe.settings = {family: self._effects.best(family) for family in FAMILIES}

    def _learn_calls(self, seconds: float) -> None:
        recipe = self._recipe
        logit = recipe.inliner.logit() if recipe.inliner else None

        def make(subject: Subject, seed: int) -> Any:
            return partial(calls.try_calls, subject, recipe.settings[subject.family], logit, seed)

        for sites, advice, trials in self._run("calls", seconds, make):
            if not self.curve:  # The policy of the start is the one to stay near.
                self._sites += sites
                self._advice += advice
            self._trials += trials
            self._counted += len(trials)
        if not self._sites:
            raise ValueError("no call site with a choice was met; see --dataset and --seconds")
        seen, chosen = torch.tensor(np.array(self._sites)), torch.tensor(self._advice).float()
        recipe.inliner = network.fit(seen, chosen, self._trials, self._start.inliner)

    def _learn_functions(self, seconds: float, inliner: str) -> None:
        flips = 0.1 if self.curve or self._start.inliner else 0.2

        def make(subject: Subject, seed: int) -> Any:
            return partial(_try_functions, subject, self._recipe, inliner, flips, seed)

        lessons = [each for some in self._run("functions", seconds, make) for each in some]
        if lessons:
            self._lessons.append(Lesson.joined(lessons))
            self._counted += self._lessons[-1].gains.numel()
            self._recipe.chooser = self._start.chooser.fitted(Lesson.joined(self._lessons))

    def validate(self, subjects: Sequence[Subject]) -> tuple[float, float, float]:
        assert self._recipe.inliner
        with temporary_model(self._client, self._recipe.inliner.to_onnx()) as inliner:
            tasks = (partial(_gain, each, self._recipe, inliner) for each in subjects)
            return interval(sorted(run_tasks(self._client, tasks)))

    def play_round(self, seconds: float, validation: Sequence[Subject]) -> None:
        self._learn_settings(seconds)
        self._learn_calls(seconds)
        assert self._recipe.inliner
        with temporary_model(self._client, self._recipe.inliner.to_onnx()) as inliner:
            self._learn_functions(seconds, inliner)
        self.curve.append((self._counted, *self.validate(validation)))
        self._save()


def untrained(alternatives: int) -> Recipe:
    chooser = Chooser(alternatives, len(functions.KNOBS)).eval()
    return Recipe({family: {} for family in FAMILIES}, None, chooser)
