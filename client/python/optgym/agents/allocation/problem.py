"""The two environments as an agent meets them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from optgym import arrays
from optgym.v1 import gym_pb2 as pb

TARGETS = {"x86-64": "", "aarch64": "aarch64-linux-gnu"}
ROWS = 32  # Training sees at most this many choices at a time.
# Columns of llvm-regalloc's Choices.
WEIGHT, IS_PINNED, SIZE = 2, 3, 4


@dataclass(frozen=True)
class Problem:
    env: str
    phases: tuple[str, ...]
    context: tuple[str, ...]  # The observations besides Choices.

    def start(self, program: str, target: str, **options: object) -> pb.ResetRequest:
        texts = {name: str(value) for name, value in options.items()}
        return pb.ResetRequest(
            env=self.env,
            benchmark=program,
            observations=[*self.context, "Choices", "Function"],
            options=texts | {"target": TARGETS[target]},
        )

    def read(self, timestep: pb.Timestep) -> list[NDArray[np.float32]]:
        """The context's arrays, and then Choices."""
        held = timestep.observations
        return [
            arrays.array(held[name].floats).astype(np.float32)
            for name in [*self.context, "Choices"]
        ]


PROBLEMS = {
    "regalloc": Problem(
        "llvm-regalloc",
        ("pick", "task", "colour", "split"),
        ("Neighbourhood", "NeighbourhoodEdges"),
    ),
    "eviction": Problem("llvm-eviction", ("evict",), ("Range",)),
}


def legal(decision: pb.Decision) -> NDArray[Any]:
    """The index of each row of Choices."""
    return np.array(decision.legal[:]) if decision.legal else np.arange(decision.size)


def padded(choices: NDArray[np.float32]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """ROWS rows, and 1 for each that is real."""
    rows, mask = np.zeros((ROWS, choices.shape[1]), np.float32), np.zeros(ROWS, np.float32)
    rows[: len(choices)], mask[: len(choices)] = choices, 1
    return rows, mask
