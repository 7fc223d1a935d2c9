"""Inlining and allocation beside stock opt and llc. docs/performance.md describes each figure."""

import argparse
import itertools
import resource
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from measured_daemon import MeasuredDaemon, measured_daemon

from optgym.v1 import gym_pb2 as pb

LOAD = Path(__file__).resolve().parent.parent / "bazel-bin/benchmarks/load"
PROGRAMS = ["builtin-v1/regex", "libs-v1/utfcpp", "libs-v1/fmt"]
REPEATS = 3


def stock_seconds(*command: str, bitcode: bytes) -> float:
    """Less the same command on an empty module, so that starting the tool is left out."""

    def seconds(given: bytes) -> float:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        for _ in range(REPEATS):
            subprocess.run(command, input=given, stdout=subprocess.DEVNULL, check=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    empty = subprocess.check_output("llvm-as", input=b"")
    return (seconds(bitcode) - seconds(empty)) / REPEATS


def seconds_of(daemon: MeasuredDaemon, work: Callable[[], Any]) -> float:
    work()
    before = daemon.cpu_seconds()
    for _ in range(REPEATS):
        work()
    return (daemon.cpu_seconds() - before) / REPEATS


def evaluate(daemon: MeasuredDaemon, steps: int, **fields: Any) -> pb.EvaluateResponse:
    candidate = pb.Candidate(actions=[pb.Action(name="default")] * steps)
    [result] = daemon.stub.Evaluate(pb.EvaluateRequest(candidates=[candidate], **fields))
    assert not result.errors, result
    assert not result.HasField("error"), result
    return result  # type: ignore[no-any-return]


def beside_stock(daemon: MeasuredDaemon, program: str, env: str, level: str) -> None:
    fields: dict[str, Any] = {"benchmark": program, "options": {"level": level}}
    source = "llvm-passes" if env == "llvm-inlining" else env
    bitcode = (
        evaluate(daemon, 0, env=source, observations=["Bitcode"], **fields)
        .observations["Bitcode"]
        .data
    )
    command = ["opt", "--discard-value-names", f"-passes=default<{level}>", "-disable-output"]
    if env != "llvm-inlining":
        command = ["llc", f"-{level}", "-relocation-model=pic", "-filetype=obj"]
    theirs = stock_seconds(*command, bitcode=bitcode)
    steps = evaluate(daemon, 200_000, env=env, **fields).step
    asked = seconds_of(daemon, lambda: evaluate(daemon, steps, env=env, **fields))
    unasked = seconds_of(daemon, lambda: evaluate(daemon, 0, env=env, **fields))
    print(
        f"{env:<14} {level} {program:<18} {steps:>6,} decisions: {asked / theirs:.2f}x "
        f"{command[0]}'s {theirs * 1000:,.0f} ms; {unasked / theirs:.2f}x with `finish`",
        flush=True,
    )


def predicting(daemon: MeasuredDaemon, program: str) -> None:
    request = pb.ResetRequest(env="llvm-inlining", benchmark=program, options={"level": "O3"})
    session = daemon.stub.Reset(request).session
    daemon.stub.Step(pb.StepRequest(session=session, actions=[pb.Action(name="finish")]))

    def cost(name: str, times: int) -> float:
        observe = pb.ObserveRequest(session=session, observations=[name])
        return (
            seconds_of(daemon, lambda: [daemon.stub.Observe(observe) for _ in range(times)]) / times
        )

    predicted = cost("PredictedLogTime", 10)
    reply = daemon.stub.Observe(
        pb.ObserveRequest(session=session, observations=["Buildtime", "Runtime"])
    )
    building, running = (
        sum(reply.observations[name].floats.values) for name in ("Buildtime", "Runtime")
    )
    print(
        f"PredictedSpeedup  {program:<18} {predicted * 1000:.2f} ms: "
        f"{(building + running) / predicted:,.0f}x "
        "cheaper than building and the timed runs, "
        f"{running / predicted:,.0f}x than those runs alone",
        flush=True,
    )


def decisions(daemon: MeasuredDaemon, program: str, folder: Path, label: str) -> None:
    steps = evaluate(daemon, 200_000, env="llvm-regalloc", benchmark=program).step
    episodes = max(2, 60_000 // steps)
    (folder / "episodes.txt").write_text((" ".join(["-1"] * steps) + "\n") * episodes)
    before = daemon.cpu_seconds()
    subprocess.run(
        [LOAD, "regalloc", daemon.address, program, folder / "episodes.txt"],
        stdout=subprocess.DEVNULL,
        check=True,
    )
    rate = steps * episodes / (daemon.cpu_seconds() - before)
    print(
        f"Play llvm-regalloc {label:<26} {steps:>6,} decisions: {rate:,.0f} a CPU-second",
        flush=True,
    )


def step_costs(daemon: MeasuredDaemon, program: str, names: list[str]) -> Iterator[float]:
    """CPU seconds a step, for each fifty in turn, episode after episode. There are no picks to
    list. Reset and the last step are left out, since they run the rest of the code generator."""
    fields: dict[str, Any] = {
        "env": "llvm-regalloc",
        "benchmark": program,
        "options": {"heuristic_phases": "pick"},
    }
    steps = evaluate(daemon, 200_000, **fields).step - 1
    while True:
        session = daemon.stub.Reset(pb.ResetRequest(observations=names, **fields)).session
        step = pb.PlayItem(step=pb.StepRequest(session=session, actions=[{"name": "default"}]))
        for _ in range(steps // 50):
            before = daemon.cpu_seconds(wait=0)
            replies = list(daemon.stub.Play(iter([pb.PlayRequest(items=[step] * 50)])))
            assert not any(item.HasField("error") for each in replies for item in each.items)
            yield (daemon.cpu_seconds(wait=0) - before) / 50
        daemon.stub.Close(pb.CloseRequest(session=session))


def long_function(daemon: MeasuredDaemon, statements: int, parts: int = 1) -> str:
    """One function. Each part has that many loops, each with a call, over its own variables."""
    lines = [
        f"for (long i = 0; i < v{n % 20}; ++i) v{(n * 7 + 1) % 20} += p[i] * "
        f"v{(n * 3 + 2) % 20}; v{n % 20} = g(v{(n + 5) % 20});"
        for n in range(statements)
    ]
    head = "{ long* p = next(); " + "".join(f"long v{n} = p[{n}]; " for n in range(20))
    tail = "g(" + " + ".join(f"v{n}" for n in range(20)) + "); }"
    body = "\n".join([head, *lines, tail] * parts)
    file = pb.File(name="long.c", text=f"long g(long), *next(void); void f(void) {{ {body} }}")
    return str(daemon.stub.AddBenchmark(pb.AddBenchmarkRequest(files=[file])).benchmark)


def stock(daemon: MeasuredDaemon, folder: Path) -> None:
    for env, level in [("llvm-inlining", "Oz"), ("llvm-inlining", "O3"), ("llvm-regalloc", "O2")]:
        for program in PROGRAMS:
            beside_stock(daemon, program, env, level)


def predict(daemon: MeasuredDaemon, folder: Path) -> None:
    for program in PROGRAMS:
        predicting(daemon, program)


def play(daemon: MeasuredDaemon, folder: Path) -> None:
    for program in PROGRAMS[:2]:
        decisions(daemon, program, folder, program)


def growth(daemon: MeasuredDaemon, folder: Path) -> None:
    """Longer ranges have more places to be split at, and a step lists those."""
    programs = [long_function(daemon, *shape) for shape in [(10, 1), (10, 10), (100, 1)]]
    for names in (["Range", "Choices"], ["Neighbourhood"]):
        turns = zip(*(step_costs(daemon, each, names) for each in programs), strict=True)
        usual, more, longer = map(statistics.mean, zip(*itertools.islice(turns, 180), strict=True))
        print(
            f"A step with {', '.join(names)}: {usual * 1e6:.0f} µs; in ten times the function, "
            f"{more / usual:.2f}x with more ranges, and {longer / usual:.2f}x with longer ones",
            flush=True,
        )


def main() -> None:
    workloads = {each.__name__: each for each in (stock, predict, play, growth)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workloads", nargs="+", choices=workloads, default=list(workloads))
    chosen = parser.parse_args().workloads
    with (
        tempfile.TemporaryDirectory() as name,
        measured_daemon(Path(name), "--cache-mb=0", "--max-workers=128") as daemon,
    ):
        for workload in chosen:
            workloads[workload](daemon, Path(name))


if __name__ == "__main__":
    main()
