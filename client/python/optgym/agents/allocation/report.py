"""Policies beside LLVM's allocators."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from optgym.actions import Action
from optgym.agents.allocation.problem import TARGETS
from optgym.agents.measuring import measure
from optgym.agents.summary import summarise
from optgym.client import Client

Player = tuple[str, Sequence[Action], dict[str, object]]  # The environment, actions and options.


def cost_ratio(ours: float, greedy: float) -> float:
    """With 1 added to each, since a program may cost nothing."""
    return (ours + 1) / (greedy + 1)


def _measure_all(
    client: Client,
    env: str,
    programs: Sequence[str],
    actions: Sequence[Action],
    names: Sequence[str],
    options: Mapping[str, object],
) -> dict[str, dict[str, Any]]:
    with ThreadPoolExecutor(2) as pool:
        results = pool.map(
            lambda each: measure(client, env, each, actions, names, options), programs
        )
        return dict(zip(programs, results, strict=True))


def costs(
    client: Client, env: str, programs: Sequence[str], target: str, actions: Sequence[Action]
) -> dict[str, float]:
    """Weighted cost over greedy's."""
    results = _measure_all(
        client,
        env,
        programs,
        actions,
        ["WeightedCost", "WeightedCostGreedy"],
        {"target": TARGETS[target]},
    )
    return {
        name: cost_ratio(held["WeightedCost"], held["WeightedCostGreedy"])
        for name, held in results.items()
    }


def compare(
    client: Client,
    players: Mapping[str, Player],
    programs: Sequence[str],
    target: str,
) -> None:
    """The first player also brings basic's figures."""
    for number, (player, (env, actions, options)) in enumerate(players.items()):
        suffixes = {player: ""} | ({} if number else {"basic": "Basic"})
        names = [
            cost + suffix
            for cost in ("WeightedCost", "ObjectSize")
            for suffix in ["Greedy", *suffixes.values()]
        ]
        names += ["LeftToGreedy"] * (env == "llvm-regalloc")
        results = _measure_all(
            client, env, programs, actions, names, options | {"target": TARGETS[target]}
        )
        for who, suffix in suffixes.items():
            for cost in ("WeightedCost", "ObjectSize"):
                ratios = {
                    name: cost_ratio(held[cost + suffix], held[cost + "Greedy"])
                    for name, held in results.items()
                }
                print(f"{target} {who} {cost}: {summarise(ratios)}", flush=True)
        if "LeftToGreedy" in names:
            print(
                f"{target} {player}: greedy finished "
                f"{sum(held['LeftToGreedy'] for held in results.values())} functions"
            )


def time_all(
    client: Client,
    players: Mapping[str, Player],
    programs: Sequence[str],
    runs: int,
) -> None:
    """On this machine, each run in turn with greedy's program."""
    for number, (player, (env, actions, options)) in enumerate(players.items()):
        for who, name in (
            {player: "RuntimeRatio"} | ({} if number else {"basic": "RuntimeRatioBasic"})
        ).items():
            results = _measure_all(client, env, programs, actions, [name], options | {"runs": runs})
            print(
                f"x86-64 {who} Runtime: "
                f"{summarise({each: held[name][0] for each, held in results.items()})}",
                flush=True,
            )
