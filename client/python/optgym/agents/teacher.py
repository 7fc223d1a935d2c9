"""Searches for one sequence of passes that suits all programs, for an agent to start from."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from optgym.agents.problem import Problem
from optgym.agents.tasks import for_seconds, run_tasks
from optgym.client import Client

_MERGE = "simplifycfg<hoist-common-insts;sink-common-insts>"
# Roughly the order of -Oz, without what makes loops larger. What must be inlined is inlined before
# it is optimised, and the bodies that a library has are dropped before they can be inlined.
_START = f"""
    inferattrs always-inline elim-avail-extern sroa early-cse ipsccp globalopt lower-expect {_MERGE}
    function-attrs inline sroa early-cse<memssa> instcombine {_MERGE} inline sroa globalopt
    deadargelim function-attrs correlated-propagation jump-threading instcombine licm loop-deletion
    gvn-hoist gvn<no-pre> dse instcombine {_MERGE} inline memcpyopt
    simplifycfg<no-keep-loops;bonus-inst-threshold=4> mldst-motion gvn-hoist gvn<no-pre>
    correlated-propagation aggressive-instcombine instcombine slp-vectorizer vector-combine {_MERGE}
    mergefunc iroutliner simplifycfg
""".split()
_HEAT = 8  # A candidate that is behind after so many more programs is dropped.
Logs = NDArray[np.float64]


def _log_cost(problem: Problem, actions: Sequence[str], program: str, client: Client) -> float:
    [result] = client.evaluate(
        program, [actions], observations=[problem.cost], options=problem.options
    )
    if problem.cost not in result.observations:
        return 30  # A pass has failed.
    return float(np.log1p(result.observations[problem.cost].integer))


def _race(
    problem: Problem,
    actions: list[str],
    programs: Sequence[str],
    to_beat: Logs,
    order: NDArray[Any],
    client: Client,
) -> tuple[list[str], Logs]:
    logs = to_beat.copy()
    for count, at in enumerate(order, 1):
        logs[at] = _log_cost(problem, actions, programs[at], client)
        if count % _HEAT == 0 and logs.sum() >= to_beat.sum():
            return actions, np.full_like(logs, np.inf)
    return actions, logs


def _edited(actions: Sequence[str], known: Sequence[str], chance: np.random.Generator) -> list[str]:
    """One action goes, and it or another comes in, mostly late, where the cache has the start."""
    edited = list(actions)
    gone, place = (int(len(actions) * chance.random() ** 0.7) for _ in range(2))
    new = chance.choice([edited.pop(gone), chance.choice(actions), *chance.choice(known, 2)])
    edited.insert(place, str(new))
    return edited


def search(
    client: Client, problem: Problem, programs: Sequence[str], seconds: float, seed: int
) -> list[str]:
    chance = np.random.default_rng(seed)
    start = [each for each in _START if each in problem.actions] or list(problem.actions)
    best = [start[i % len(start)] for i in range(problem.episode_steps)]
    logs = np.array([_log_cost(problem, best, each, client) for each in programs])

    def task() -> Any:
        edited = _edited(best, problem.actions, chance)
        return partial(_race, problem, edited, programs, logs, chance.permutation(len(programs)))

    results = run_tasks(client, for_seconds(seconds, task))
    for actions, theirs in tqdm(results, "Searching", unit=" sequences", leave=False, disable=None):
        if theirs.sum() < logs.sum():
            best, logs = actions, theirs
    return best
