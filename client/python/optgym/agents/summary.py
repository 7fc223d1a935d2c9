"""The statistics in the agents' reports."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike


def geomean(ratios: ArrayLike) -> float:
    return float(np.exp(np.log(ratios).mean()))


def interval(ratios: ArrayLike) -> tuple[float, float, float]:
    """Their geometric mean, and its 95% interval from resampling them."""
    logs = np.log(ratios)
    resampled = np.random.default_rng(0).choice(logs, (5000, len(logs))).mean(axis=1)
    low, high = np.exp(np.percentile(resampled, [2.5, 97.5]))
    return geomean(ratios), float(low), float(high)


def summarise(ratios: Mapping[str, float]) -> str:
    """Ratios by program, of which lower is better: their mean, its interval, and the worst."""
    values = np.array(list(ratios.values()))
    _, low, high = interval(values)
    worst = max(ratios, key=ratios.__getitem__)
    return (
        f"{geomean(values):.3f} (95%: {low:.3f} to {high:.3f}); below 1 on {(values < 1).sum()} "
        f"and above on {(values > 1).sum()} of {len(values)}; worst {worst} {ratios[worst]:.3f}"
    )


def rank_correlation(a: ArrayLike, b: ArrayLike) -> float:
    """Spearman's, with tied values sharing their mean rank."""

    def ranks(values: ArrayLike) -> ArrayLike:
        _, positions, counts = np.unique(values, return_inverse=True, return_counts=True)
        return np.asarray(np.cumsum(counts) - counts / 2)[positions]

    return float(np.corrcoef(np.array([ranks(a), ranks(b)]))[0, 1])
