"""Inlining policies for size and for speed, IR2Perf, and loop tuning."""

import argparse
import dataclasses
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import optgym
from optgym.agents.command import CommandLine, model_name, positive, programs
from optgym.agents.inlining import loops
from optgym.agents.inlining.rollouts import ENV, GOALS
from optgym.agents.measuring import measure
from optgym.agents.summary import summarise


def _train(args: argparse.Namespace, client: optgym.Client) -> None:
    """Clones LLVM's heuristic, and improves on it."""
    from optgym.agents.inlining import training

    goal = GOALS[args.goal]
    if args.ir2perf:
        goal = dataclasses.replace(
            goal, options={**goal.options, "ir2perf": model_name(client, args.ir2perf)}
        )
    names, validation = programs(args, client), programs(args, client, "validation")
    training.train(client, goal, names, validation, args.out, args.rounds, args.seconds, args.seed)


def _collect(args: argparse.Namespace, client: optgym.Client) -> None:
    """Measures what inlining choices do to run time, for IR2Perf."""
    from optgym.agents.inlining import collector

    names = programs(args, client, runnable=True)
    collector.collect(client, names, args.out, args.samples, 60 * args.minutes, args.runs)


def _fit(args: argparse.Namespace, client: optgym.Client) -> None:
    """Trains IR2Perf on collected samples."""
    from optgym.agents.inlining import collector, ir2perf

    ir2perf.train(collector.read(args.samples), args.out)


def _assess(args: argparse.Namespace, client: optgym.Client) -> None:
    """Gives IR2Perf's error and rank correlation on collected samples."""
    from optgym.agents.inlining import collector, ir2perf

    print(ir2perf.assess(client, collector.read(args.samples), model_name(client, args.ir2perf)))


def _report(args: argparse.Namespace, client: optgym.Client) -> None:
    """Compares a policy with stock clang -Oz or -O3."""
    policy = [optgym.Policy(model_name(client, args.policy or f"inline-{args.goal}-v1"))]
    options = {**GOALS[args.goal].options, "runs": args.runs}
    size = args.goal == "size"
    costs = (
        {"ObjectSize": "ObjectSizeOz"}
        if size
        else {"ExecutedCost": "ExecutedCostO3", "ObjectSize": "ObjectSizeO3"}
    )
    wanted = [*costs, *costs.values(), *([] if size else ["RuntimeRatio"])]

    def play(name: str) -> dict[str, Any]:
        return measure(client, ENV, name, policy, wanted, options)

    names = programs(args, client, runnable=not size)
    columns: dict[str, dict[str, float]] = {}
    with ThreadPoolExecutor(2) as pool:
        for name, held in zip(names, pool.map(play, names), strict=True):
            ratios = {cost: held[cost] / held[stock] for cost, stock in costs.items()}
            line = "  ".join(f"{cost} {ratio:.3f}" for cost, ratio in ratios.items())
            if not size:
                ratios["Runtime"], low, high = held["RuntimeRatio"]
                line += f"  Runtime {ratios['Runtime']:.3f} ({low:.3f} to {high:.3f})"
            print(f"{name:<30} {line}", flush=True)
            for cost, ratio in ratios.items():
                columns.setdefault(cost, {})[name] = ratio
    for cost, column in columns.items():
        print(f"{cost} against -{options['level']}: {summarise(column)}")


def _tune_loops(args: argparse.Namespace, client: optgym.Client) -> None:
    """Counts the tunable loops after a policy's inlining, and autotunes them."""
    policy = model_name(client, args.policy) if args.policy else None
    results = {}
    for name in args.programs or programs(args, client, runnable=True):
        each = results[name] = loops.tune(client, name, policy, args.seconds, args.runs)
        time = "{:.3f} ({:.3f} to {:.3f})".format(*each.time)
        print(
            f"{name:<30} {each.loops} loops ({each.default_loops} by default), {each.changed} "
            f"changed; Runtime {time}",
            flush=True,
        )
        if args.programs:
            print("decisions:", *each.decisions)
    counts = [
        sum(getattr(each, key) for each in results.values()) for key in ("loops", "default_loops")
    ]
    print("Tunable loops: {}, against {} by default".format(*counts))
    print("Runtime against -O3:", summarise({name: each.time[0] for name, each in results.items()}))


def main() -> None:
    line = CommandLine("optgym.agents.inlining", __doc__)
    train = line.add("train", _train, "train", 40_000)
    train.add_argument("goal", choices=GOALS)
    train.add_argument(
        "--out", type=Path, required=True, help="the ONNX file; a run found beside it is resumed"
    )
    train.add_argument("--rounds", type=int, default=4, help="of policy iteration, in all")
    train.add_argument("--seconds", type=positive, default=90, help="of trials, in each round")
    train.add_argument("--ir2perf", help="a file, in place of the shipped model")
    train.add_argument("--seed", type=int, default=0, help="for the weights and the sampling")
    collect = line.add("collect", _collect, "train", 12_000, spreads=True)
    collect.add_argument("--out", type=Path, required=True, help="a file found here is added to")
    collect.add_argument("--samples", type=int, default=40, help="tries for each program, in all")
    collect.add_argument("--minutes", type=positive, default=60, help="stop sooner than that")
    collect.add_argument(
        "--runs", type=int, default=7, help="timed runs for each sample; 0 only counts"
    )
    fit = line.add("fit-ir2perf", _fit)
    fit.add_argument("samples", type=Path)
    fit.add_argument("--out", type=Path, required=True, help="the ONNX file")
    assess = line.add("assess-ir2perf", _assess)
    assess.add_argument("samples", type=Path)
    assess.add_argument("--ir2perf", default="ir2perf-v1", help="a file, or a shipped model")
    report = line.add("report", _report, "test")
    report.add_argument("goal", choices=GOALS)
    tune = line.add("tune-loops", _tune_loops, "test", 12_000)
    tune.add_argument("programs", nargs="*", help="in place of a split")
    tune.add_argument("--seconds", type=positive, default=30, help="for each program")
    for command in (report, tune):
        command.add_argument("--policy", help="a file, or a shipped model")
        command.add_argument("--runs", type=int, default=21, help="timed runs for each result")
    line.main()


if __name__ == "__main__":
    main()
