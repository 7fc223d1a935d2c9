"""Held-out gain against trials, as a table and a picture."""

import csv
from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

# The trials so far, and the gain with the ends of its interval.
Point = tuple[int, float, float, float]


def read_curve(beside: Path) -> list[Point]:
    """Empty if none has been written there."""
    table = beside.with_suffix(".csv")
    rows = list(csv.reader(table.read_text().splitlines()))[1:] if table.exists() else []
    return [(int(trials), float(gain), float(low), float(high)) for trials, gain, low, high in rows]


def write_curve(points: Sequence[Point], beside: Path, gain: str) -> None:
    with beside.with_suffix(".csv").open("w", newline="") as file:
        csv.writer(file).writerows([("trials", "gain", "low", "high"), *points])
    trials, means, lows, highs = zip(*points, strict=True)
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    axes.plot(trials, means, marker="o")
    axes.fill_between(trials, lows, highs, alpha=0.2)
    axes.axhline(1, color="grey")
    axes.set(
        xscale="log" if min(trials) else "linear",
        xlabel="trials",
        ylabel=gain,
        title="Validation, with a 95% interval",
    )
    axes.grid(alpha=0.3, which="both")
    figure.savefig(beside.with_suffix(".png"), dpi=110)
