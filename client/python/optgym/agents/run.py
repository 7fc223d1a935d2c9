"""What every training run needs: a budget, a progress bar, checkpoints and a learning curve."""

import csv
import math
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import geometric_mean
from typing import Any, Self

from matplotlib.figure import Figure
from tqdm import tqdm

from optgym.agents.checkpoint import Checkpoint, Point

_SAVE_EVERY_SECONDS = 30
_EPISODES_A_POINT = 64


def plot(curve: Sequence[Point], title: str, path: Path) -> None:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    axes.plot([point.steps for point in curve], [point.shrinkage for point in curve], marker=".")
    axes.set(title=title, xlabel="steps", ylabel="size before / size after (geometric mean)")
    axes.grid(alpha=0.3)
    figure.savefig(path, dpi=110)


class Run:
    """Ends at `minutes` or `steps`, which count what the checkpoint has used. Saves on leaving."""

    def __init__(
        self, folder: Path, checkpoint: Checkpoint, minutes: float, steps: float = math.inf
    ) -> None:
        self.checkpoint = checkpoint
        self._folder = folder
        self._most_seconds = 60 * minutes
        self._most_steps = steps
        self._saved = time.monotonic()
        self._began = self._saved - checkpoint.seconds
        self._bar = tqdm(
            total=100,
            initial=100 * self.progress,
            mininterval=1,
            bar_format="{l_bar}{bar}| {elapsed}<{remaining}{postfix}",
        )

    def adopt(self, network: Any, optimizer: Any) -> None:
        """Restores these from the checkpoint, if it has been trained, and saves them from now."""
        self._network, self._optimizer = network, optimizer
        if self.checkpoint.weights is not None:
            network.load_state_dict(self.checkpoint.weights)
            optimizer.load_state_dict(self.checkpoint.optimizer)

    @property
    def progress(self) -> float:
        """From 0 to 1."""
        used = self.checkpoint
        return min(1.0, max(used.seconds / self._most_seconds, used.steps / self._most_steps))

    def advance(self, steps: int, shrinkages: list[float]) -> bool:
        """Counts steps, takes the finished episodes out of the list, and tells whether to go on."""
        state, now = self.checkpoint, time.monotonic()
        state.steps += steps
        state.seconds = now - self._began
        going = self.progress < 1
        if len(shrinkages) >= (_EPISODES_A_POINT if going or state.curve else 1):
            state.curve.append(Point(state.steps, state.seconds, geometric_mean(shrinkages)))
            shrinkages.clear()
        latest = f", {state.curve[-1].shrinkage:.3f}x smaller" if state.curve else ""
        self._bar.set_postfix_str(f"{state.steps:,} steps{latest}", refresh=False)
        self._bar.update(min(100 * self.progress, 99.999) - self._bar.n)
        if now - self._saved > _SAVE_EVERY_SECONDS:
            self._save()
        return going

    def _save(self) -> None:
        state = self.checkpoint
        state.weights, state.optimizer = self._network.state_dict(), self._optimizer.state_dict()
        self._folder.mkdir(parents=True, exist_ok=True)
        state.save(self._folder)
        with (self._folder / "curve.csv").open("w", newline="") as file:
            csv.writer(file).writerows([Point._fields, *state.curve])
        title = f"{state.problem.agent.upper()} on the training programs: {state.problem.cost}"
        plot(state.curve, title, self._folder / "curve.png")
        self._saved = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.close()
        if self.checkpoint.steps:
            self._save()
