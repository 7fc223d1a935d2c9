"""How far run times can be trusted. docs/rewards.md describes each figure."""

import argparse
import statistics
import tempfile
from collections.abc import Sequence
from pathlib import Path

from measured_daemon import MeasuredDaemon, measured_daemon

from optgym.v1 import gym_pb2 as pb

PROGRAMS = Path(__file__).resolve().parent.parent / "datasets/programs/builtin-v1"
STATES = [
    [],
    ["sroa"],
    ["sroa", "instcombine", "simplifycfg"],
    ["sroa", "inline", "sroa", "loop-rotate", "licm", "gvn"],
    ["default<O1>"],
    ["default<O3>"],
    ["default<O3>", "reg2mem"],
]


def a_a_test(daemon: MeasuredDaemon, trials: int) -> None:
    """With IR that -O3 has nothing left to do to, so that both sides are the same program."""
    files = [
        pb.File(name=name, data=(PROGRAMS / name).read_bytes()) for name in ("crc32.c", "harness.h")
    ]
    source = daemon.stub.AddBenchmark(pb.AddBenchmarkRequest(files=files, run=pb.Run(args=["3"])))
    request = pb.ResetRequest(
        benchmark=source.benchmark, observations=["Bitcode"], options={"level": "O3"}
    )
    settle = [pb.Action(name="default<O3>")] * 4
    settled = daemon.stub.Step(
        pb.StepRequest(session=daemon.stub.Reset(request).session, actions=settle)
    )
    files = [pb.File(name="settled.bc", data=settled.observations["Bitcode"].data)]
    request.benchmark = daemon.stub.AddBenchmark(
        pb.AddBenchmarkRequest(files=files, run=pb.Run(args=["3"]))
    ).benchmark
    request.observations[:] = ["Object"]
    start = daemon.stub.Reset(request)
    again = daemon.stub.Step(pb.StepRequest(session=start.session, actions=settle[:1]))
    assert start.observations == again.observations, "the two sides differ"

    observe = pb.ObserveRequest(session=start.session, observations=["RuntimeRatio"])
    ratios = [
        daemon.stub.Observe(observe).observations["RuntimeRatio"].floats.values
        for _ in range(trials)
    ]
    covered = sum(low <= 1 <= high for _, low, high in ratios)
    width = statistics.median(high - low for _, low, high in ratios)
    print(
        f"A/A: {covered} of {trials} intervals cover 1 (96.1% claimed); median width {width:.3f}",
        flush=True,
    )


def spearman(a: Sequence[float], b: Sequence[float]) -> float:
    return statistics.correlation(a, b, method="ranked")


def compare(daemon: MeasuredDaemon, programs: list[str]) -> None:
    beaten, correlations, slowdowns = 0, [], []
    for program in programs:
        options = {"level": "O3", "runs": "3", "warmup_runs": "0"}
        candidates = [
            pb.Candidate(actions=[pb.Action(name=name) for name in state]) for state in STATES
        ]
        request = pb.EvaluateRequest(
            benchmark=program,
            observations=["Runtime", "ExecutedCost"],
            options=options,
            candidates=candidates,
        )
        results = [result.observations for result in daemon.stub.Evaluate(request)]
        times = [statistics.median(each["Runtime"].floats.values) for each in results]
        correlations.append(spearman(times, [each["ExecutedCost"].integer for each in results]))

        options = {"level": "O3", "runs": "6", "warmup_runs": "0"}
        start = daemon.stub.Reset(
            pb.ResetRequest(benchmark=program, observations=["RuntimeRatio"], options=options)
        )
        ratio, low, high = start.observations["RuntimeRatio"].floats.values
        beaten += low > 1
        slowdowns.append(ratio)
        print(
            f"{program:<30} unoptimised / O3 {ratio:5.2f} ({low:.2f} to {high:.2f}); "
            f"rank correlation {correlations[-1]:5.2f}",
            flush=True,
        )
    print(
        f"-O3 is significantly faster on {beaten} of {len(programs)}, by "
        f"{statistics.geometric_mean(slowdowns):.2f}x in geometric mean; ExecutedCost ranks "
        "run times "
        f"with a median correlation of {statistics.median(correlations):.2f}, least "
        f"{min(correlations):.2f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=100, help="for the A/A test")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, measured_daemon(Path(folder)) as daemon:
        a_a_test(daemon, options.trials)
        listing = pb.ListBenchmarksRequest(dataset="builtin-v1", split="test")
        held_out = [*daemon.stub.ListBenchmarks(listing).benchmarks]
        compare(daemon, [*held_out, "libs-v1/xxhash", "libs-v1/utfcpp", "libs-v1/fast-float"])


if __name__ == "__main__":
    main()
