"""Policies for register allocation and eviction, their vocabulary, and a search."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import optgym
from optgym.actions import Action
from optgym.agents.allocation import report, search
from optgym.agents.allocation.problem import PROBLEMS, TARGETS
from optgym.agents.command import CommandLine, model_name, positive, programs
from optgym.agents.summary import summarise


def _vocabulary(args: argparse.Namespace, client: optgym.Client) -> None:
    """Trains the embeddings of a target's machine instructions."""
    from optgym.agents.allocation import vocabulary

    triples, held_out = (
        vocabulary.gather(client, programs(args, client, split), args.target)
        for split in (args.split, "validation")
    )
    print(vocabulary.train(triples, held_out, args.out))


def _train(args: argparse.Namespace, client: optgym.Client) -> None:
    """Clones the heuristic, and goes on with PPO, for both targets at once."""
    from optgym.agents.allocation import training

    names, validation = programs(args, client), programs(args, client, "validation")
    training.train(
        client,
        PROBLEMS[args.problem],
        names,
        validation,
        args.out,
        args.cloning_steps,
        args.seconds,
        args.batch,
        args.seed,
    )


def _players(
    args: argparse.Namespace, client: optgym.Client
) -> dict[str, tuple[str, Sequence[Action]]]:
    players: dict[str, tuple[str, Sequence[Action]]] = {"heuristic": ("llvm-regalloc", [])}
    for name, problem in PROBLEMS.items():
        players[f"{name} agent"] = (
            problem.env,
            [optgym.Policy(model_name(client, getattr(args, name)))],
        )
    return players


def _report(args: argparse.Namespace, client: optgym.Client) -> None:
    """Compares weighted cost and size with greedy's, on both targets."""
    players, names = _players(args, client), programs(args, client)
    for target in TARGETS:
        report.compare(client, players, names, target)


def _time(args: argparse.Namespace, client: optgym.Client) -> None:
    """Compares run time with greedy's."""
    report.time_all(
        client, _players(args, client), programs(args, client, runnable=True), args.runs
    )


def _search(args: argparse.Namespace, client: optgym.Client) -> None:
    """Searches for a lower weighted cost than greedy's."""
    ratios = {}
    for name in programs(args, client):
        ratios[name], tried = search.search(
            client, name, args.target, search.STRATEGIES[args.strategy], args.seconds
        )
        print(f"{name:<30} {ratios[name]:.3f} after {tried} episodes", flush=True)
    print("WeightedCost against greedy:", summarise(ratios))


def main() -> None:
    line = CommandLine("optgym.agents.allocation", __doc__)
    vocabulary = line.add("vocabulary", _vocabulary, "train", 12_000)
    vocabulary.add_argument("--out", type=Path, required=True, help="the text file")
    train = line.add("train", _train, "train", 12_000)
    train.add_argument("problem", choices=PROBLEMS)
    train.add_argument("--out", type=Path, required=True, help="the ONNX file")
    train.add_argument("--cloning-steps", type=int, default=2000, help="of gradient descent")
    train.add_argument("--seconds", type=positive, default=120, help="of PPO")
    train.add_argument("--batch", type=int, default=8000, help="steps in each round of PPO")
    train.add_argument("--seed", type=int, default=0, help="for the weights and the sampling")
    comparing, timing = line.add("report", _report, "test"), line.add("time", _time, "test")
    timing.add_argument("--runs", type=int, default=15, help="timed runs for each result")
    for command in (comparing, timing):
        for name in PROBLEMS:
            command.add_argument(
                f"--{name}", default=f"{name}-v1", help="a file, or a shipped model"
            )
    searching = line.add("search", _search, "test", 12_000)
    searching.add_argument("--seconds", type=positive, default=5, help="for each program")
    searching.add_argument(
        "--strategy", choices=search.STRATEGIES, default="order", help="what to vary"
    )
    for command in (vocabulary, searching):
        command.add_argument("--target", choices=TARGETS, default="x86-64")
    line.main()


if __name__ == "__main__":
    main()
