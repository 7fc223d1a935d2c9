"""What each of LLVM's settings does to a cost, learned from trials that change many at once."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Settings = dict[str, str]


class Effects:
    """A Bayesian linear model of the cost's logarithm, with a term for each `NAME=VALUE`.

    A term has a part that all groups of programs share, whose prior deviation is `spread`, and one
    for each group, with half of that. `starts` has the settings that each group is thought to want.
    """

    def __init__(self, knobs: Sequence[str], starts: Mapping[str, Settings], spread: float) -> None:
        self._knobs = [(name, value) for name, _, value in (each.partition("=") for each in knobs)]
        self._groups = list(starts)
        spreads = np.repeat([spread] + [spread / 2] * len(starts), len(knobs))
        wanted = [self._row(each) for each in starts.values()]
        means = np.concatenate([np.full(len(knobs), spread / 4), *(-2 * spread * np.array(wanted))])
        self.precision = np.diag(spreads**-2)
        self.evidence = self.precision @ means
        self._posterior: tuple[NDArray[Any], NDArray[Any]] | None = None

    def _row(self, settings: Settings) -> NDArray[np.float64]:
        return np.array([settings.get(name) == value for name, value in self._knobs], float)

    def _terms(self, group: str) -> NDArray[Any]:
        """The matrix that gives a group's effects from all the parts."""
        parts = [1] + [each == group for each in self._groups]
        return np.kron([parts], np.eye(len(self._knobs)))

    def observe(
        self, group: str, tried: Sequence[Settings], costs: ArrayLike, noise: float
    ) -> None:
        """Takes trials of one program, of which only the differences count."""
        rows = np.array([self._row(each) for each in tried]) @ self._terms(group)
        rows = (rows - rows.mean(0)) / noise
        logs = np.log(costs)
        # One program that a setting wrecks should not outweigh all the others.
        scores = np.clip((logs - np.median(logs)) / noise, -4, 4)
        self.precision = self.precision + rows.T @ rows
        self.evidence = self.evidence + rows.T @ scores

    def refit(self) -> None:
        self._posterior = None

    def estimates(self, group: str) -> tuple[NDArray[Any], NDArray[Any]]:
        """Each knob's effect and its deviation, as of the last `refit`."""
        if self._posterior is None:
            covariance = np.linalg.inv(self.precision)
            self._posterior = covariance @ self.evidence, covariance
        (means, covariance), terms = self._posterior, self._terms(group)
        return terms @ means, np.sqrt(((terms @ covariance) * terms).sum(1))

    def _that_gain(self, effects: NDArray[Any]) -> Settings:
        # Of two values of one setting, the better comes later.
        return dict(
            sorted(dict(self._knobs[i] for i in np.argsort(-effects) if effects[i] < 0).items())
        )

    def draw(self, group: str, chance: np.random.Generator) -> Settings:
        """Thompson sampling, made wider since a program's own quirks come back with it."""
        means, deviations = self.estimates(group)
        return self._that_gain(chance.normal(means, 2 * deviations))

    def best(self, group: str) -> Settings:
        means, deviations = self.estimates(group)
        return self._that_gain(means + deviations)
