"""A run's one file of state: enough to use the agent, or to go on training it."""

import dataclasses
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

import torch

from optgym.agents.problem import Problem
from optgym.agents.saved import load_record, replacing
from optgym.errors import OptgymError

VERSION = 2
FILE_NAME = "checkpoint.pt"


class Point(NamedTuple):
    """A point of the learning curve. `shrinkage` is a geometric mean over recent episodes."""

    steps: int
    seconds: float
    shrinkage: float


@dataclass
class Checkpoint:
    problem: Problem
    steps: int = 0
    seconds: float = 0.0
    curve: list[Point] = field(default_factory=list)
    weights: dict[str, Any] | None = None
    optimizer: dict[str, Any] | None = None
    teacher: list[str] = field(default_factory=list)  # The sequence that it first imitated, if any.

    def save(self, folder: Path) -> None:
        """Writes the whole file or none of it."""
        record = vars(self) | {
            "version": VERSION,
            "problem": dataclasses.asdict(self.problem),
            "curve": [list(point) for point in self.curve],
        }
        with replacing(folder / FILE_NAME) as file:
            torch.save(record, file)

    @classmethod
    def load(cls, folder: Path) -> Self:
        path = folder / FILE_NAME
        if not path.exists():
            raise OptgymError("BAD_RECORD", f"there is no {path}; `train --out {folder}` writes it")
        record = load_record(path, VERSION)
        if record.pop("version") == 1:
            record["problem"]["shown_cost"] = record["problem"]["cost"]
        record["problem"] = Problem(**record["problem"])
        record["curve"] = [Point(*point) for point in record["curve"]]
        return cls(**record)
