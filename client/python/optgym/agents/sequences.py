"""Learns the sequences that `optgym search` starts from.

It searches each training program, tries every winner on all of them, and keeps those that add most
to the best result so far.
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import optgym
from optgym.agents.command import CommandLine, positive, programs

# The reward and the level of each set.
_SETS = {
    "instructions": ("IrInstructionCount", "Oz"),
    "size": ("ObjectSize", "Oz"),
    "speed": ("ExecutedCost", "O3"),
}
_KEPT = 19  # With the baseline, twenty candidates.

Actions = tuple[str, ...]


def as_plain_ir(client: optgym.Client, program: str) -> str:
    """The program as cBench's come: IR that no attribute marks as being for size."""
    [start] = client.evaluate(program, [[]], observations=["Bitcode"], options={"level": "O1"})
    return client.add_benchmark(optgym.Program({"plain.bc": start.observations["Bitcode"].data}))


def _winners(args: argparse.Namespace, address: str, names: Sequence[str]) -> list[Actions]:
    reward, _ = _SETS[args.set]
    flags = [
        f"--address={address}",
        f"--reward={reward}",
        f"--seconds={args.seconds}",
        f"--seed={args.seed}",
        f"--sequences={args.out}",
        "--json",
    ]
    lines = subprocess.run(["optgym", "search", *flags, *names], stdout=subprocess.PIPE).stdout
    found = [json.loads(line) for line in lines.splitlines()]
    return [tuple(each["actions"]) for each in found if each["improved"]]


def _gains(
    client: optgym.Client, name: str, program: str, sequences: Sequence[Actions]
) -> list[float]:
    """Logarithms. One that fails on a program is of no use for others either."""
    cost, level = _SETS[name]
    candidates = [[optgym.Pipeline(action) for action in each] for each in sequences]
    ends = client.evaluate(
        program, candidates, observations=[cost, cost + level], options={"level": level}
    )
    return [
        np.log(end.observations[cost + level].integer / end.observations[cost].integer)
        if len(end.observations) == 2
        else -np.inf
        for end in ends
    ]


def choose(gains: NDArray[np.float64], most: int) -> list[int]:
    """Of `gains`, with a row for each sequence: those that in turn raise the mean best gain most.

    A little of each one's own mean counts too, which prefers the general among equals.
    """
    left = [row for row in range(len(gains)) if np.isfinite(gains[row]).all()]
    best = np.zeros(gains.shape[1])
    chosen: list[int] = []
    while left and len(chosen) < most:
        chosen.append(
            max(
                left, key=lambda row: np.maximum(best, gains[row]).mean() + 0.02 * gains[row].mean()
            )
        )
        left.remove(chosen[-1])
        best = np.maximum(best, gains[chosen[-1]])
    return chosen


def _learn(args: argparse.Namespace, client: optgym.Client) -> None:
    """Improves one set in --out, which may be there already."""
    sets: dict[str, Any] = {"version": 1}
    if args.out.exists():
        sets = json.loads(args.out.read_bytes())
    args.out.write_text(json.dumps(sets))
    names = list(programs(args, client, runnable=args.set == "speed"))
    if args.set != "speed":
        names += [as_plain_ir(client, each) for each in names[args.seed % 4 :: 4]]
    address = client.run("", lambda connection: connection.address)
    known = [tuple(each) for name in {args.set, *args.also} for each in sets.get(name, [])]
    searched = names[args.seed % args.every :: args.every]
    sequences = list(dict.fromkeys(known + _winners(args, address, searched)))
    gains = np.array([_gains(client, args.set, each, sequences) for each in names]).T
    chosen = choose(gains, _KEPT) if sequences else []
    sets[args.set] = [sequences[row] for row in chosen]
    args.out.write_text(json.dumps(sets, indent=1) + "\n")
    mean = np.exp(np.max(gains[chosen], axis=0, initial=0).mean()) if chosen else 1
    print(
        f"{len(chosen)} of {len(sequences)} sequences give {mean:.3f}x on the {len(names)} "
        "training programs",
        file=sys.stderr,
    )


def main() -> None:
    line = CommandLine("optgym.agents.sequences", __doc__)
    learn = line.add("learn", _learn, "train", 12_000)
    learn.add_argument("set", choices=_SETS, help="what the sequences are for")
    learn.add_argument("--out", type=Path, required=True, help="for `optgym search --sequences`")
    learn.add_argument("--seconds", type=positive, default=10, help="of search for each program")
    learn.add_argument("--every", type=int, default=1, help="search only one program in so many")
    learn.add_argument("--also", nargs="*", choices=_SETS, default=[], help="sets to try as well")
    learn.add_argument("--seed", type=int, default=0, help="for the searches")
    line.main()


if __name__ == "__main__":
    main()
