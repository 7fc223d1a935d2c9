"""Trains an inlining policy: clones LLVM's heuristic, and then improves it by policy iteration."""

import random
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm

from optgym.actions import Policy
from optgym.agents.inlining import network
from optgym.agents.inlining.rollouts import Chooser, Goal, Trace, Trial, deviate, follow
from optgym.agents.measuring import temporary_model
from optgym.agents.saved import load_record, replacing
from optgym.agents.summary import geomean
from optgym.client import Client
from optgym.scripts import Script, run_scripts

_WIDTH = 4
_VERSION = 1


@dataclass
class _Progress:
    """All that a run has measured. It is kept beside the policy, for the same command to resume."""

    trials: list[Trial] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)  # On the validation programs, by round.

    def save(self, path: Path) -> None:
        trials = [
            (torch.tensor(np.array(each.features)), each.action, each.gain) for each in self.trials
        ]
        with replacing(path) as file:
            torch.save({"version": _VERSION, "trials": trials, "scores": self.scores}, file)

    @staticmethod
    def load(path: Path) -> "_Progress":
        record = load_record(path, _VERSION)
        trials = [
            Trial(list(rows.numpy()), action, gain) for rows, action, gain in record["trials"]
        ]
        return _Progress(trials, record["scores"])


def _trials(
    traces: Sequence[Trace],
    goal: Goal,
    choose: Chooser,
    policy: Policy,
    seconds: float,
    chance: random.Random,
) -> Iterator[Script[Trial | None]]:
    """Until the time is up. A program's share of it grows with the root of its number of sites."""
    untried: list[list[tuple[int, bool]]] = []
    for trace in traces:
        firsts = {callee: at for at, callee in reversed(list(enumerate(trace.callees)))}
        others = sorted(set(range(len(trace.callees))) - set(firsts.values()))
        places = [(at, True) for at in firsts.values()]
        places += [
            (at, False) for at in chance.sample(others, min(len(others), len(firsts) // 2 + 1))
        ]
        untried.append(chance.sample(places, len(places)))
    spent = [0.0] * len(traces)

    def timed(i: int) -> Script[Trial | None]:
        began = time.monotonic()
        spent[i] += 1  # Until it is known, so that a slow program does not take every place.
        trial = yield from deviate(traces[i], goal, choose, policy, *untried[i].pop())
        spent[i] += time.monotonic() - began - 1
        return trial

    end = time.monotonic() + seconds
    while time.monotonic() < end and (left := [i for i, places in enumerate(untried) if places]):
        yield timed(min(left, key=lambda i: spent[i] / len(traces[i].actions) ** 0.5))


def train(
    client: Client,
    goal: Goal,
    programs: Sequence[str],
    validation: Sequence[str],
    out: Path,
    rounds: int,
    seconds: float,
    seed: int = 0,
) -> None:
    """Writes the policy after each round of `seconds`, and prints how it does on `validation`."""
    torch.set_num_threads(1)
    torch.manual_seed(seed)

    def traces_of(names: Sequence[str], choose: Chooser | None) -> list[Trace]:
        traces = run_scripts(client, (follow(name, goal, choose) for name in names), _WIDTH)
        return sorted(
            tqdm(traces, "Playing", len(names), leave=False, disable=None),
            key=lambda trace: trace.program,
        )

    cloned = traces_of(programs, None)
    sites = torch.tensor(np.array([row for trace in cloned for row in trace.features]))
    advice = torch.tensor([float(action) for trace in cloned for action in trace.actions])
    if not len(sites):
        raise ValueError("those programs have no call site with a choice; see --dataset")
    record = out.with_suffix(".trials.pt")
    out.parent.mkdir(parents=True, exist_ok=True)
    progress = _Progress.load(record) if record.exists() else _Progress()
    policy = network.fit(sites, advice, progress.trials)

    def write() -> None:
        out.write_bytes(policy.to_onnx())

    write()
    for number in range(len(progress.scores), rounds):
        choose = policy.chooser()
        traces = traces_of(programs, choose)
        chance = random.Random(f"{seed} {number}")
        with temporary_model(client, out.read_bytes()) as served:
            scripts = _trials(traces, goal, choose, Policy(served), seconds, chance)
            results = run_scripts(client, scripts, _WIDTH)
            shown = tqdm(results, f"Round {number + 1}", unit=" trials", leave=False, disable=None)
            progress.trials += filter(None, shown)
        policy = network.fit(sites, advice, progress.trials)
        score = geomean([trace.ratio for trace in traces_of(validation, policy.chooser())])
        write()
        progress.scores.append(score)
        progress.save(record)
        before = geomean([trace.ratio for trace in traces])
        print(
            f"round {number + 1}: {len(progress.trials):,} trials; {goal.cost} against LLVM's "
            f"heuristic was {before:.3f} in training, and is {score:.3f} in validation",
            flush=True,
        )
