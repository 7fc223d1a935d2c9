"""optgym beside CompilerGym's own service. docs/compilergym.md describes each workload."""

import argparse
import contextlib
import itertools
import os
import random
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

import grpc
import peer_sides
from matplotlib.figure import Figure
from peer_programs import old_bitcode
from peer_sides import Episodes, Side

import optgym

PROGRAMS = [
    "builtin-v1/crc32",
    "builtin-v1/regex",
    "debian-v1/stb-sprintf",
    "debian-v1/gsm",
]
ACTIONS = list(range(124))
ROUNDS = 6

Work = Callable[[Side], int]


@dataclass(frozen=True)
class Round:
    """CompilerGym remembers nothing between episodes, so a sample tells its rate."""

    theirs: Work
    ours: Work


def _rounds(method: str, episodes: Episodes, every: int) -> list[Round]:
    def work(part: Episodes) -> Work:
        return lambda side: int(getattr(side, method)(part))

    parts = itertools.batched(episodes, -(-len(episodes) // ROUNDS))
    return [Round(work(part[::every]), work(part)) for part in parts]


def _random_episodes(effort: float) -> Episodes:
    chance = random.Random(1)
    return [chance.choices(ACTIONS, k=100) for _ in range(ROUNDS * max(2, round(16 * effort)))]


def new(effort: float) -> list[Round]:
    return _rounds("play", _random_episodes(effort), 1)


def ahead(effort: float) -> list[Round]:
    return _rounds("play_ahead", _random_episodes(effort), 1)


def search(effort: float) -> list[Round]:
    chance = random.Random(2)
    found = [chance.choices(ACTIONS, k=40)]
    while len(found) < 150 + 900 * effort:
        generation = [list(chance.choice(found)) for _ in range(4)]
        for candidate in generation:
            candidate[chance.randrange(40)] = chance.choice(ACTIONS)
        found += generation
    return _rounds("evaluate", found, 13)


def settled(effort: float) -> list[Round]:
    chance = random.Random(3)
    policy = chance.choices(ACTIONS, k=45)
    episodes = [
        [chance.choice(ACTIONS) if chance.random() < 0.02 else action for action in policy]
        for _ in range(round(200 + 1000 * effort))
    ]
    return _rounds("play", episodes, 23)


def reset(effort: float) -> list[Round]:
    return [
        Round(lambda side: side.reset(5 + round(100 * effort)), lambda side: side.reset(1000))
    ] * 3


def first(effort: float) -> list[Round]:
    return [
        Round(lambda side: side.start_new(1), lambda side: side.start_new(1 + round(4 * effort)))
    ] * 2


def programl(effort: float) -> list[Round]:
    times = 1 + round(10 * effort)
    return [Round(lambda side: side.graph(times), lambda side: side.graph(4 * times))] * 2


WORKLOADS = {each.__name__: each for each in (new, ahead, search, settled, reset, first, programl)}


def timed(side: Side, work: Work) -> tuple[float, int]:
    before = side.server.cpu_seconds()
    done = work(side)
    return side.server.cpu_seconds() - before, done


class Peer(contextlib.ExitStack):
    """CompilerGym's service, started again whenever a pass crashes it."""

    def __init__(self, folder: Path, bitcode: bytes) -> None:
        super().__init__()
        self._program = folder, bitcode
        self._side = self._start()

    def _start(self) -> Side:
        return self.enter_context(peer_sides.compilergym(*self._program))

    def timed(self, work: Work) -> tuple[float, int] | None:
        try:
            return timed(self._side, work)
        except grpc.RpcError:
            print("  (CompilerGym crashed, so a round counts for neither side)", flush=True)
            self._side = self._start()
            return None


def compare(
    name: str, rounds: Sequence[Round], peer: Peer, folder: Path, bitcode: bytes
) -> list[float]:
    """CPU seconds for each unit of work: theirs, ours, and ours over their protocol."""
    flags = ["--cache-mb=0"] if name == "programl" else []
    with (
        peer_sides.ours(folder, bitcode, True, *flags) as native,
        peer_sides.ours(folder, bitcode, False, *flags) as adapted,
    ):
        results = [
            (peer.timed(each.theirs), timed(native, each.ours), timed(adapted, each.ours))
            for each in rounds
        ]
    sides = zip(*([each for each in row if each] for row in results if row[0]), strict=True)
    return [sum(seconds for seconds, _ in side) / sum(done for _, done in side) for side in sides]


def plot(ratios: dict[str, list[tuple[int, float, float]]], path: Path) -> None:
    figure = Figure(figsize=(9, 4.2), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    for column, (axes, title) in enumerate(
        zip(panels, ("optgym's own API", "CompilerGym's protocol"), strict=True), 1
    ):
        for name, rows in ratios.items():
            axes.plot(
                [row[0] for row in rows], [row[column] for row in rows], marker="o", label=name
            )
        axes.axhline(1, color="black", linewidth=0.8)
        axes.set(title=title, xscale="log", yscale="log", xlabel="IR instructions")
        axes.grid(alpha=0.3)
    panels[0].set_ylabel("times faster than CompilerGym, in CPU time")
    panels[1].legend(loc="center left", bbox_to_anchor=(1, 0.5))
    figure.savefig(path, dpi=100)


def measure(options: argparse.Namespace, folder: Path) -> None:
    ratios: dict[str, list[tuple[int, float, float]]] = {name: [] for name in options.workloads}
    print(
        f"{'workload':<9} {'program':<18} {'size':>7} {'theirs, ms':>11} {'ours':>9} "
        f"{'its protocol':>13}"
    )
    for program in options.programs:
        bitcode = (folder / program.replace("/", "-")).read_bytes()
        text = subprocess.check_output(["llvm-dis"], input=bitcode)
        size = sum(
            line.startswith(b"  ") and not line.startswith((b"   ", b"  ]"))
            for line in text.splitlines()
        )
        with Peer(folder, bitcode) as peer:
            for name in options.workloads:
                rounds = WORKLOADS[name](options.scale * min(1, 700 / size))
                theirs, native, adapted = compare(name, rounds, peer, folder, bitcode)
                ratios[name].append((size, theirs / native, theirs / adapted))
                print(
                    f"{name:<9} {program:<18} {size:>7,} {theirs * 1e3:>11.2f} "
                    f"{theirs / native:>8.2f}x {theirs / adapted:>12.2f}x",
                    flush=True,
                )
    for name, rows in ratios.items():
        native, adapted = (geometric_mean(row[column] for row in rows) for column in (1, 2))
        print(f"{name:<9} {'geometric mean':<38} {native:>8.2f}x {adapted:>12.2f}x")
    if options.plot:
        plot(ratios, options.plot)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workloads", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    parser.add_argument("--programs", nargs="+", default=PROGRAMS, help="C programs")
    parser.add_argument("--scale", type=float, default=1, help="below 1 for a rougher, quicker run")
    parser.add_argument(
        "--no-experimental",
        action="store_true",
        help="neither side gets the actions that optgym skips",
    )
    parser.add_argument("--plot", type=Path, help="a PNG file to write")
    parser.add_argument("--isolated", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.no_experimental:
        with optgym.Client() as client:
            listed = client.describe("llvm-passes", {"actions": "compilergym"}).envs[0].actions
        ACTIONS[:] = [i for i, each in enumerate(listed) if each.trust != "experimental"]
    if options.isolated:
        assert [name for _, name in socket.if_nameindex()] == ["lo"], "this is no private network"
        return measure(options, options.isolated)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        data_dir = Path(os.environ.get("OPTGYM_DATA_DIR", folder / "data"))
        for program in options.programs:
            (folder / program.replace("/", "-")).write_bytes(old_bitcode(program, data_dir, folder))
        # CompilerGym's service runs anyone's commands, on every interface.
        isolate = ["bwrap", "--dev-bind", "/", "/", "--unshare-net", "--die-with-parent"]
        sys.exit(subprocess.call([*isolate, sys.executable, *sys.argv, f"--isolated={folder}"]))


if __name__ == "__main__":
    main()
