"""Inlining trials, of which one compilation holds many: each reverses the calls of one callee.

A change shows in the callee, its callers, and whatever those are inlined into. So trials that
share none of those functions are told apart by the functions' own sizes.
"""

import collections
import dataclasses
from collections.abc import Callable, Iterable, Mapping

import numpy as np

from optgym import arrays, views
from optgym.agents.inlining.rollouts import ENV, GOALS, Features, Trial
from optgym.agents.measuring import BROKEN
from optgym.agents.size.subjects import PARTS, Subject
from optgym.client import Client
from optgym.errors import OptgymError
from optgym.scripts import Script, observe, run_scripts
from optgym.v1 import gym_pb2 as pb

Call = tuple[str, str]  # The caller and the callee. With no caller, it stands for all callers.
Logit = Callable[[Features], float]
_EPISODES = 4  # For each one that only follows the policy.
_ONE_CALLER = 0.3


@dataclasses.dataclass
class _Episode:
    calls: list[Call] = dataclasses.field(default_factory=list)
    features: list[Features] = dataclasses.field(default_factory=list)
    logits: list[float] = dataclasses.field(default_factory=list)
    inlined: collections.Counter[Call] = dataclasses.field(default_factory=collections.Counter)
    overruled: dict[Call, list[Features]] = dataclasses.field(default_factory=dict)
    parts: dict[str, float] = dataclasses.field(default_factory=dict)


def _play(
    subject: Subject, settings: Mapping[str, str], logit: Logit | None, forced: Mapping[Call, bool]
) -> Script[_Episode]:
    """With no `logit`, the policy is LLVM's heuristic."""
    episode = _Episode()
    timestep = yield pb.ResetRequest(
        env=ENV,
        benchmark=subject.program,
        observations=["InlineFeatures", "Caller", "Callee"],
        options=subject.options(settings),
    )
    while not timestep.done:
        held = timestep.observations
        call = held["Caller"].text, held["Callee"].text
        features = arrays.array(held["InlineFeatures"].ints).astype(np.float32)
        score = logit(features) if logit else timestep.decision.default_index - 0.5
        key = call if call in forced else ("", call[1])
        inline = forced.get(key, score > 0)
        if inline != (score > 0):
            episode.overruled.setdefault(key, []).append(features)
        episode.calls.append(call)
        episode.features.append(features)
        episode.logits.append(score)
        if inline:
            episode.inlined[call] += 1
        timestep = yield [int(inline)]
    if episode.calls:
        episode.parts = subject.parts(views.plain_values((yield from observe(*PARTS))))
    return episode


def _hosts(inlined: Iterable[Call]) -> Callable[[Iterable[str]], set[str]]:
    """A function that gives some functions, and all that they end up in."""
    callers = collections.defaultdict(list)
    for caller, callee in inlined:
        callers[callee].append(caller)

    def hosts(functions: Iterable[str]) -> set[str]:
        found: set[str] = set()
        waiting = list(functions)
        while waiting:
            if (each := waiting.pop()) not in found:
                found.add(each)
                waiting += callers[each]
        return found

    return hosts


def _choose(usual: _Episode, tried: set[Call], chance: np.random.Generator) -> dict[Call, bool]:
    """Untried reversals that should not meet. The policy's least sure decisions come first."""
    hosts = _hosts(usual.inlined)
    callers = collections.defaultdict(set)
    for caller, callee in usual.calls:
        callers[callee].add(caller)
    taken: set[str] = set()
    forced = {}
    for at in np.argsort((np.abs(usual.logits) + 0.5) * chance.exponential(size=len(usual.logits))):
        caller, callee = usual.calls[at]
        alone = len(callers[callee]) > 1 and chance.random() < _ONE_CALLER
        key = (caller if alone else "", callee)
        if key in tried or callee in taken:
            continue
        reach = hosts([caller] if alone else callers[callee]) | {callee}
        if taken.isdisjoint(reach):
            taken |= reach
            tried.add(key)
            forced[key] = usual.logits[at] <= 0
    return forced


def _credit(usual: _Episode, other: _Episode, forced: Mapping[Call, bool]) -> list[Trial]:
    """Leaves out the reversals that did meet, through the decisions that followed them."""
    hosts = _hosts(usual.inlined | other.inlined)
    groups: list[set[str]] = []
    for caller, callee in (usual.inlined - other.inlined) + (other.inlined - usual.inlined):
        group = hosts([caller]) | {callee}
        apart = [each for each in groups if group.isdisjoint(each)]
        groups = [*apart, group.union(*(each for each in groups if not group.isdisjoint(each)))]
    trials = []
    for group in groups:
        causes = [key for key in other.overruled if key[1] in group]
        if len(causes) == 1:
            gain = sum(usual.parts.get(name, 0) - other.parts.get(name, 0) for name in group)
            trials.append(
                Trial(other.overruled[causes[0]], int(forced[causes[0]]), gain / GOALS["size"].unit)
            )
    return trials


def try_calls(
    subject: Subject, settings: Mapping[str, str], logit: Logit | None, seed: int, client: Client
) -> tuple[list[Features], list[bool], list[Trial]]:
    """Gives some sites with what the policy does there, and the trials."""
    chance = np.random.default_rng(seed)
    tried: set[Call] = set()
    trials = []
    try:
        [usual] = run_scripts(client, [_play(subject, settings, logit, {})])
        for _ in range(_EPISODES):
            if forced := _choose(usual, tried, chance):
                [other] = run_scripts(client, [_play(subject, settings, logit, forced)])
                trials += _credit(usual, other, forced)
    except OptgymError as error:
        if error.reason not in BROKEN:
            raise
        return [], [], []
    some = chance.permutation(len(usual.calls))[:50]
    return [usual.features[at] for at in some], [usual.logits[at] > 0 for at in some], trials
