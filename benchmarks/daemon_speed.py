"""The daemon beside the bare loop. docs/performance.md describes each workload."""

import argparse
import random
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from measured_daemon import MeasuredDaemon, measured_daemon, on_cores

from optgym.v1 import gym_pb2 as pb

TOOLS = Path(__file__).resolve().parent.parent / "bazel-bin/benchmarks"
PROGRAMS = ["builtin-v1/crc32", "builtin-v1/regex", "libs-v1/eigen-sparse"]
WHOLE_PIPELINES = ("default<", "scc-oz-module-inliner")
SMALL = 1000
SESSIONS = 64
EPISODE_STEPS = 100
CANDIDATE_STEPS = 40

Episodes = list[list[int]]


@dataclass
class Run:
    wall: float
    cpu: float
    failed: set[int]
    stats: dict[str, int]


@dataclass
class Bench:
    folder: Path
    program: str
    scale: float

    def __post_init__(self) -> None:
        with measured_daemon(self.folder) as daemon:
            start = daemon.start_of(self.program, "Bitcode", "IrInstructionCount").observations
            actions = daemon.stub.Describe(pb.DescribeRequest()).envs[0].actions
        (self.folder / "start.bc").write_bytes(start["Bitcode"].data)
        self.size = start["IrInstructionCount"].integer
        # A whole pipeline costs as much as a hundred passes, and would hide the daemon's own cost.
        self.passes = [
            i
            for i, each in enumerate(actions)
            if not each.name.startswith(WHOLE_PIPELINES) and each.trust != "experimental"
        ]

    def random_episodes(self, count: int, steps: int) -> Episodes:
        chance = random.Random(1)
        return [chance.choices(self.passes, k=steps) for _ in range(count)]

    def usual_episodes(self) -> Episodes:
        rounds = max(1, round(self.scale * min(20, 10_000 / self.size)))
        return self.random_episodes(SESSIONS * rounds, EPISODE_STEPS)

    def write(self, episodes: Episodes) -> Path:
        path = self.folder / "episodes.txt"
        path.write_text("".join(" ".join(map(str, episode)) + "\n" for episode in episodes))
        return path

    def load(self, daemon: MeasuredDaemon, mode: str, episodes: Episodes) -> Run:
        daemon.start_of(self.program)
        counted, before = daemon.stats(), daemon.cpu_seconds()
        wall, *failed = subprocess.check_output(
            [TOOLS / "load", mode, daemon.address, self.program, self.write(episodes)]
        ).split()
        cpu = daemon.cpu_seconds() - before
        stats = {name: count - counted[name] for name, count in daemon.stats().items()}
        return Run(float(wall), cpu, set(map(int, failed)), stats)

    def bare_seconds(self, episodes: Episodes, run: Run, every: int = 1) -> float:
        """For all `episodes`, from those that don't crash, as the bare loop can't go on."""
        sample = [e for i, e in enumerate(episodes) if i % every == 0 and i not in run.failed]
        seconds = subprocess.check_output(
            [TOOLS / "bare_loop", self.folder / "start.bc", self.write(sample)]
        )
        return float(seconds) * sum(map(len, episodes)) / sum(map(len, sample))

    def report(self, workload: str, figure: str, detail: str) -> None:
        print(f"{workload:<9} {self.program:<22} {self.size:>7,} {figure:>9}  {detail}", flush=True)

    def compare(self, workload: str, episodes: Episodes, run: Run, bare: float) -> None:
        steps = sum(map(len, episodes))
        self.report(
            workload,
            f"{bare / run.cpu:.2f}x",
            f"{steps / run.cpu:,.0f} steps a CPU-second against {steps / bare:,.0f}; "
            f"{run.stats['steps_computed'] / steps:.0%} computed, "
            f"{run.stats['steps_replayed'] / steps:.0%} replayed, "
            f"{run.stats['workers_forked']:,} forks, {len(run.failed)} errors",
        )


def play(bench: Bench) -> None:
    episodes = bench.usual_episodes()
    repeats = max(1, 2000 // len(episodes))
    with measured_daemon(bench.folder) as daemon:
        cold = bench.load(daemon, "play", episodes)
        seen = bench.load(daemon, "play", episodes * repeats)
    bare = bench.bare_seconds(episodes, cold)
    bench.compare("new", episodes, cold, bare)
    bench.compare("seen", episodes * repeats, seen, bare * repeats)


def evaluate(bench: Bench) -> None:
    chance = random.Random(2)
    population = bench.random_episodes(1, CANDIDATE_STEPS)

    def child() -> list[int]:
        passes = list(chance.choice(population))
        passes[chance.randrange(CANDIDATE_STEPS)] = chance.choice(bench.passes)
        return passes

    lines: Episodes = []
    for _ in range(round(1000 * bench.scale)):
        generation = [child() for _ in range(4 if bench.size < SMALL else 1)]
        population += generation
        lines += [*generation, []]
    with measured_daemon(bench.folder) as daemon:
        run = bench.load(daemon, "evaluate", lines)
    bench.compare("evaluate", lines, run, bench.bare_seconds(lines, run, every=7))


def cores(bench: Bench) -> None:
    episodes = bench.usual_episodes()
    rates = []
    for count in (1, 2):
        with on_cores(count), measured_daemon(bench.folder, "--max-workers=128") as daemon:
            rates.append(len(episodes) * EPISODE_STEPS / bench.load(daemon, "play", episodes).wall)
    detail = f"{rates[1]:,.0f} steps a second on two cores, {rates[0]:,.0f} on one"
    bench.report("cores", f"{rates[1] / rates[0]:.2f}x", detail)


def memory(bench: Bench) -> None:
    if bench.size >= SMALL:
        return
    with measured_daemon(bench.folder) as daemon:
        bench.load(daemon, "hold", bench.random_episodes(round(10_000 * bench.scale), 20))
        stats = daemon.stats()
        detail = f"{stats['sessions']:,} open sessions, {stats['workers']} workers"
        bench.report("memory", f"{daemon.pss_bytes() / 1e6:.0f} MB", detail)


WORKLOADS: dict[str, Callable[[Bench], None]] = {
    each.__name__: each for each in (play, evaluate, cores, memory)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workloads", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    parser.add_argument("--programs", nargs="+", default=PROGRAMS)
    parser.add_argument("--scale", type=float, default=1, help="below 1 for a rougher, quicker run")
    options = parser.parse_args()
    print(f"{'workload':<9} {'program':<22} {'size':>7} {'result':>9}")
    with tempfile.TemporaryDirectory() as folder:
        for program in options.programs:
            bench = Bench(Path(folder), program, options.scale)
            for workload in options.workloads:
                WORKLOADS[workload](bench)


if __name__ == "__main__":
    main()
