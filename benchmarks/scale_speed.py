"""Time and memory at and beyond the usual sizes: of a program, of sessions, and of an episode."""

import argparse
import random
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import mean
from typing import TypeVar

from measured_daemon import MeasuredDaemon, measured_daemon

from optgym.v1 import gym_pb2 as pb

T = TypeVar("T")
PROGRAM = "builtin-v1/crc32"


def reset(benchmark: str = PROGRAM) -> pb.ResetRequest:
    return pb.ResetRequest(
        benchmark=benchmark, observations=["Autophase"], rewards=["IrInstructionCount"]
    )


def timed(work: Callable[[], T]) -> tuple[T, float]:
    began = time.monotonic()
    return work(), time.monotonic() - began


def step(daemon: MeasuredDaemon, session: str, *names: str) -> float:
    request = pb.StepRequest(session=session, actions=[pb.Action(name=name) for name in names])
    return timed(lambda: daemon.stub.Step(request))[1]


def function(number: int) -> str:
    """One hundred instructions."""
    body = "".join(
        f"  store i32 %x{i}, ptr %p\n  %l{i} = load i32, ptr %p\n  %m{i} = mul i32 %l{i}, "
        f"%y\n  %x{i + 1} = xor i32 %m{i}, {number + i}\n"
        for i in range(24)
    )
    return (
        f"define i32 @f{number}(i32 %x0, i32 %y) {{\n  %p = alloca i32\n{body}"
        "  %a = add i32 %x24, 1\n  %b = add i32 %a, 1\n  ret i32 %b\n}\n"
    )


def program(daemon: MeasuredDaemon, times: int) -> str:
    file = pb.File(name="a.ll", text="".join(map(function, range(1000 * times))))
    added, adding = timed(lambda: daemon.stub.AddBenchmark(pb.AddBenchmarkRequest(files=[file])))
    start, opening = timed(lambda: daemon.stub.Reset(reset(added.benchmark)))
    size = start.observations["Autophase"].ints.values[51]
    steps = [step(daemon, start.session, name) for name in ("sroa", "instcombine", "dce")]
    return (
        f"{size:,} instructions: upload {adding:.1f} s, Reset {opening:.1f} s, "
        f"sroa {steps[0]:.2f} s, instcombine {steps[1]:.2f} s, an idle pass {steps[2]:.2f} s"
    )


def sessions(daemon: MeasuredDaemon, times: int) -> str:
    daemon.start_of(PROGRAM)
    batch = pb.PlayRequest(items=[pb.PlayItem(reset=reset())] * 1000)
    opened, opening = timed(
        lambda: [
            item.timestep.session
            for reply in daemon.stub.Play(iter([batch] * 10 * times))
            for item in reply.items
        ]
    )
    assert all(opened)
    each = sum(step(daemon, session, "sroa") for session in opened[:1000]) / 1000
    return (
        f"{len(opened):,} sessions: opened in {opening:.1f} s, a cached step in {each * 1e3:.2f} ms"
    )


def episode(daemon: MeasuredDaemon, times: int) -> str:
    session = daemon.stub.Reset(reset()).session
    names = random.Random(0).choices(
        ["reg2mem", "sroa", "gvn", "instcombine", "simplifycfg", "lcssa"], k=1000 * times
    )
    seconds = [step(daemon, session, name) for name in names]
    first, last = mean(seconds[:500]) * 1e3, mean(seconds[-500:]) * 1e3
    return f"{len(names):,} steps: {first:.2f} ms each at first, {last:.2f} ms at the end"


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    for workload in (program, sessions, episode):
        for times in (1, 10):
            flags = ["--cache-mb=0"] if workload is episode else []
            with (
                tempfile.TemporaryDirectory() as folder,
                measured_daemon(Path(folder), *flags) as daemon,
            ):
                print(f"{workload(daemon, times)}; {daemon.pss_bytes() / 1e6:,.0f} MB", flush=True)


if __name__ == "__main__":
    main()
