"""A plain hill-climb over pass sequences, whose result depends on its arguments alone."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from optgym.client import Client
from optgym.errors import from_message
from optgym.program import Benchmark


@dataclass(frozen=True)
class Found:
    """The best sequence for a program, with its cost and that of -Oz."""

    benchmark: str
    actions: tuple[str, ...]
    cost: int
    oz: int


def _neighbour(best: Sequence[str], names: Sequence[str], chance: random.Random) -> tuple[str, ...]:
    actions = list(best)
    for _ in range(chance.randint(1, 3)):
        at = chance.randint(0, len(actions))
        removed, inserted = chance.choice([(0, 1), (0, 1), (1, 1), (1, 0)])
        actions[at : at + removed] = chance.choices(names, k=inserted)
    return tuple(actions)


def hill_climb(
    client: Client,
    benchmark: Benchmark,
    generations: int = 20,
    population: int = 16,
    cost: str = "IrInstructionCount",
    seed: int = 0,
) -> Found:
    """Starts from `default<Oz>`, and keeps the best of each generation of small edits."""
    name = client.add_benchmark(benchmark)
    names = [action.name for action in client.describe("llvm-passes").envs[0].actions]
    chance = random.Random(f"{seed} {name}")
    [start] = client.evaluate(name, [[]], observations=[cost, cost + "Oz"])
    if start.errors:
        raise from_message(start.errors[min(start.errors)])
    best: tuple[int, int, tuple[str, ...]] = (start.observations[cost].integer, 0, ())
    candidates: list[tuple[str, ...]] = [("default<Oz>",)]
    for _ in range(generations + 1):
        results = client.evaluate(name, candidates, observations=[cost], rewards=[cost])
        for actions, result in zip(candidates, results, strict=True):
            if cost in result.rewards:  # A state that lost a definition earns none.
                best = min(best, (result.observations[cost].integer, len(actions), actions))
        candidates = [_neighbour(best[2], names, chance) for _ in range(population)]
    return Found(name, best[2], best[0], start.observations[cost + "Oz"].integer)
