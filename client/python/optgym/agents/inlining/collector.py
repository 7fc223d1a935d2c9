"""Explores the inlining of one function at a time, and records features beside measured effects.

The file has a JSON object on each line; docs/inlining.md lists its keys. It is only appended to.
"""

import collections
import json
import math
import random
import time
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from tqdm import tqdm

from optgym import views
from optgym.agents.inlining.rollouts import ENV, GOALS
from optgym.agents.measuring import BROKEN
from optgym.agents.tasks import run_tasks
from optgym.client import Client
from optgym.errors import OptgymError, check_version
from optgym.scripts import Script, observe, run_scripts
from optgym.v1 import gym_pb2 as pb

VERSION = 1
# A smaller change in ExecutedCost is in code that hardly runs, and timing it would give only noise.
WORTH_TIMING = 0.003
Sample = dict[str, Any]


@dataclass
class _Program:
    start: pb.ResetRequest
    callers: list[str]  # For each decision of the heuristic's episode.
    features: dict[str, list[float]]


def _features() -> Script[dict[str, list[float]]]:
    held = views.plain_values((yield from observe("SpeedFunctions", "SpeedFeatures")))
    return dict(
        zip(held["SpeedFunctions"].splitlines(), held["SpeedFeatures"].tolist(), strict=True)
    )


def _survey(name: str, runs: int) -> Script[_Program]:
    options = {**GOALS["speed"].options, "runs": str(max(runs, 1))}
    start = pb.ResetRequest(env=ENV, benchmark=name, observations=["Caller"], options=options)
    timestep, callers = (yield start), []
    while not timestep.done:
        callers.append(timestep.observations["Caller"].text)
        timestep = yield ["default"]
    return _Program(start, callers, (yield from _features()))


def _explore(program: _Program, number: int, timing: bool, known: Container[str]) -> Script[Sample]:
    """The same program and number always give the same episode. `known` has others' decisions."""
    chance = random.Random(f"{program.start.benchmark} {number}")
    function = chance.choice(program.callers)
    share = chance.choice([0.3, 0.6, 1])
    sample: Sample = {
        "version": VERSION,
        "program": program.start.benchmark,
        "number": number,
        "function": function,
    }
    try:
        yield program.start
        timestep = yield ["default"] * program.callers.index(function)
        while not timestep.done and timestep.observations["Caller"].text == function:
            timestep = yield [timestep.decision.default_index ^ (chance.random() < share)]
        if not timestep.done:
            yield ["finish"]
        features = yield from _features()
        if features == program.features:
            return sample | {"skipped": "nothing changed"}
        decisions = views.plain_values((yield from observe("Decisions")))["Decisions"]
        if decisions in known:
            return sample | {"skipped": "an earlier try was the same"}
        held = views.plain_values((yield from observe("ExecutedCost", "ExecutedCostDefault")))
        counted = held["ExecutedCost"] / held["ExecutedCostDefault"]
        timed = None
        if timing and abs(math.log(counted)) >= WORTH_TIMING:
            timed = views.plain_values((yield from observe("RuntimeRatio")))[
                "RuntimeRatio"
            ].tolist()
    except OptgymError as error:
        if error.reason not in BROKEN:
            raise
        return sample | {"skipped": error.message}
    return sample | {
        "decisions": decisions,
        "before": program.features,
        "after": features,
        "executed_cost_ratio": counted,
        "runtime_ratio": timed,
    }


def _run(script: Callable[..., Script[Any]], arguments: Sequence[Any], client: Client) -> Any:
    [result] = run_scripts(client, [script(*arguments)])
    return result


def measured(samples: Sequence[Sample]) -> list[Sample]:
    """Without the skipped ones, and with each episode once."""
    return list(
        {
            (each["program"], each["decisions"]): each for each in samples if "skipped" not in each
        }.values()
    )


def read(path: Path) -> list[Sample]:
    """Leaves out a last line that was cut short."""
    *lines, _ = path.read_text(encoding="utf-8-sig").split("\n")
    samples = [json.loads(line) for line in lines if line.strip()]
    for sample in samples:
        check_version(path, sample["version"], VERSION)
    return samples


def collect(
    client: Client, names: Sequence[str], path: Path, samples: int, seconds: float, runs: int = 7
) -> None:
    """Adds to `path` until each program has had `samples` tries, or the time is up."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.truncate(path.read_bytes().rfind(b"\n") + 1)
        earlier = read(path)
        done = {(sample["program"], sample["number"]) for sample in earlier}
        known = collections.defaultdict(set)
        for sample in earlier:
            known[sample["program"]].add(sample.get("decisions", ""))
        surveyed = run_tasks(client, (partial(_run, _survey, (name, runs)) for name in names))
        programs = sorted(
            (each for each in surveyed if each.callers), key=lambda each: each.start.benchmark
        )
        wanted = [
            (each, n)
            for n in range(samples)
            for each in programs
            if (each.start.benchmark, n) not in done
        ]
        end = time.monotonic() + seconds
        tasks = (
            partial(_run, _explore, (each, number, runs > 0, known[each.start.benchmark]))
            for each, number in wanted
            if time.monotonic() < end
        )
        for sample in tqdm(run_tasks(client, tasks), "Collecting", len(wanted), disable=None):
            known[sample["program"]].add(sample.get("decisions", ""))
            file.write(json.dumps(sample).encode() + b"\n")
            file.flush()
