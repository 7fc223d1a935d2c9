"""What CodeSize and an inlining trial cost, beside compiling the whole module for each.

Everything runs on one core.
"""

import argparse
import json
import random
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import geometric_mean

from measured_daemon import MeasuredDaemon, measured_daemon, on_cores

from optgym.v1 import gym_pb2 as pb

# The held-out programs that have 5,000 instructions or more at -Oz, one from each project.
PROGRAMS = ["libs-v1/cxxopts", "libs-v1/toml", "debian-v1/bzip2", "debian-v1/zlib"]
WHOLE = "Object"  # It always compiles every function.
WAIT = 0.03


def cpu_of(daemon: MeasuredDaemon, call: Callable[[], object]) -> float:
    before = daemon.cpu_seconds(WAIT)
    call()
    return daemon.cpu_seconds(WAIT) - before


def observe(daemon: MeasuredDaemon, session: str, name: str) -> pb.Observation:
    reply: pb.Timestep = daemon.stub.Observe(
        pb.ObserveRequest(session=session, observations=[name])
    )
    assert not reply.errors, reply.errors
    observation: pb.Observation = reply.observations[name]
    return observation


def functions(daemon: MeasuredDaemon, session: str) -> set[str]:
    return set(observe(daemon, session, "Ir").text.split("\ndefine ")[1:])


def seconds_for(daemon: MeasuredDaemon, session: str, name: str) -> float:
    """By the clock, since the kernel counts the CPU time of ended workers only to 10 ms."""
    began = time.perf_counter()
    observe(daemon, session, name)
    return time.perf_counter() - began


def small_changes(daemon: MeasuredDaemon, program: str) -> Iterator[tuple[float, float]]:
    """The time of each way, after each pass that changes under a tenth of the functions."""
    stub = daemon.stub
    start = stub.Reset(pb.ResetRequest(env="llvm-passes", benchmark=program)).session
    stub.Step(pb.StepRequest(session=start, actions=[pb.Action(pipeline="default<Oz>")]))
    observe(daemon, start, "CodeSize")
    before = functions(daemon, start)
    seen = [before]
    for action in stub.Describe(pb.DescribeRequest(env="llvm-passes")).envs[0].actions:
        if not action.pipeline.startswith("function("):
            continue
        fork = stub.Fork(pb.ForkRequest(session=start)).session
        if stub.Step(pb.StepRequest(session=fork, actions=[pb.Action(name=action.name)])).changed:
            after = functions(daemon, fork)
            if after not in seen and len(after - before) < len(before) / 10:
                seen.append(after)
                yield seconds_for(daemon, fork, "CodeSize"), seconds_for(daemon, fork, WHOLE)
        stub.Close(pb.CloseRequest(session=fork))
    stub.Close(pb.CloseRequest(session=start))


def single_trials(daemon: MeasuredDaemon, program: str, observation: str, count: int) -> float:
    """Trials of llvm-inlining for each CPU-second, each of which reverses one decision."""
    default = pb.Action(name="default")

    def evaluate(candidates: Sequence[Sequence[pb.Action]]) -> list[pb.EvaluateResponse]:
        listed = [pb.Candidate(actions=each) for each in candidates]
        request = pb.EvaluateRequest(
            env="llvm-inlining", benchmark=program, candidates=listed, observations=[observation]
        )
        return list(daemon.stub.Evaluate(request))

    [usual] = evaluate([[default] * 100_000])
    flipped = []
    session = daemon.stub.Reset(pb.ResetRequest(env="llvm-inlining", benchmark=program)).session
    taken = 0
    for step in sorted(random.Random(0).sample(range(usual.step), count)):
        reply = daemon.stub.Step(
            pb.StepRequest(session=session, actions=[default] * (step - taken))
        )
        flipped.append([default] * step + [pb.Action(index=1 - reply.decision.default_index)])
        taken = step
    daemon.stub.Close(pb.CloseRequest(session=session))
    return count / cpu_of(daemon, lambda: evaluate(flipped))


def batched_trials(data_dir: Path, program: str, seconds: float) -> float:
    """The same for `optgym search`, which reverses many in each compilation."""
    with measured_daemon(data_dir) as daemon:
        flags = [f"--address={daemon.address}", "--reward=CodeSize", f"--seconds={seconds}"]
        done = subprocess.run(
            ["optgym", "search", *flags, "--json", program], capture_output=True, check=True
        )
    inlining = json.loads(done.stdout)["sources"]["inlining"]
    return float(inlining["scored"] / inlining["seconds"])


def measure(data_dir: Path, program: str, options: argparse.Namespace) -> tuple[float, ...]:
    with measured_daemon(data_dir) as daemon:
        changes = list(small_changes(daemon, program))
    cached, whole = map(geometric_mean, zip(*changes, strict=True))
    rates = []
    for observation in (WHOLE, "CodeSize"):
        with measured_daemon(data_dir) as daemon:
            rates.append(single_trials(daemon, program, observation, options.trials))
    rates.append(batched_trials(data_dir, program, options.seconds))
    print(
        f"{program:<20} {len(changes):>6} {cached * 1000:>6.0f} ms {whole * 1000:>4.0f} ms "
        f"{whole / cached:>5.1f}x | {rates[0]:>15.2f} {rates[1]:>7.2f} {rates[2]:>8.2f}",
        flush=True,
    )
    return whole / cached, rates[1] / rates[0], rates[2] / rates[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", nargs="+", default=PROGRAMS)
    parser.add_argument("--trials", type=int, default=6, help="single ones, for each program")
    parser.add_argument("--seconds", type=float, default=20, help="of each search")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, on_cores(1):
        if any(each.startswith("debian-v1/") for each in options.programs):
            install = ["optgym", "datasets", "install", "debian-v1", f"--data-dir={folder}"]
            subprocess.run(install, check=True)
        print("program              passes  CodeSize  whole   ratio", end=" | ")
        print("trials/s: whole  cached  batched")
        ratios = [measure(Path(folder), program, options) for program in options.programs]
    size, single, batched = map(geometric_mean, zip(*ratios, strict=True))
    print(f"CodeSize: {size:.1f}x")
    print(f"inlining trials: {single:.1f}x one at a time, {batched:.1f}x in search")


if __name__ == "__main__":
    main()
