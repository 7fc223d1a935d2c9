"""Policies for register allocation and eviction, their vocabulary, and a search."""

import argparse
from pathlib import Path

import optgym
from optgym.agents.allocation import report, search
from optgym.agents.allocation.problem import PROBLEMS, TARGETS
from optgym.agents.command import (
    CommandLine,
    count,
    held_out,
    model_name,
    positive,
    programs,
    rounds_left,
    shipped_file,
    spaced,
)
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


def _evolve(args: argparse.Namespace, client: optgym.Client) -> None:
    """Trains a small policy by evolution strategies, for both targets at once."""
    from optgym.agents.allocation import evolution, scorers

    trained, validation = held_out(args, client, programs(args, client))
    subjects = evolution.portable(client, spaced(trained, args.programs))
    checked = evolution.portable(client, spaced(validation, args.validation))
    start = shipped_file(args.start) if args.start else None
    run = evolution.Evolution(client, scorers.SCORERS[args.problem](), start, args.out, args.seed)
    line = (
        "after {:,} episodes: greedy's weighted cost over the policy's, in validation: {:.3f} "
        "(95%: {:.3f} to {:.3f})"
    )
    if not run.curve:
        print(line.format(*run.validate(checked)), flush=True)
    for number in rounds_left(args, len(run.curve) - 1):
        run.play(subjects, args.seconds, args.rate / (number + 1) ** 0.5)
        print(line.format(*run.validate(checked)), flush=True)


def _players(args: argparse.Namespace, client: optgym.Client) -> dict[str, report.Player]:
    from optgym.agents.export import options_of

    players: dict[str, report.Player] = {"heuristic": ("llvm-regalloc", [], {})}
    for name, problem in PROBLEMS.items():
        policy = optgym.Policy(model_name(client, getattr(args, name)))
        options = options_of(shipped_file(getattr(args, name)))
        players[f"{name} agent"] = (problem.env, [policy], {**options})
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
    evolve = line.add("evolve", _evolve, "train", 3000, spreads=True)
    evolve.add_argument("problem", choices=PROBLEMS)
    evolve.add_argument("--out", type=Path, required=True, help="the ONNX file; its run is resumed")
    evolve.add_argument("--start", help="a policy to fine-tune: a file, or a shipped model")
    evolve.add_argument("--rounds", type=count, default=3, help="in all; each ends with validation")
    evolve.add_argument("--seconds", type=positive, default=120, help="of each round")
    evolve.add_argument("--rate", type=positive, default=0.3, help="the first round's step")
    evolve.add_argument("--programs", type=count, default=300, help="the most to train on")
    evolve.add_argument("--validation", type=count, default=40, help="the most to validate on")
    evolve.add_argument("--seed", type=int, default=0, help="for the sampling")
    comparing, timing = line.add("report", _report, "test"), line.add("time", _time, "test")
    timing.add_argument("--runs", type=int, default=15, help="timed runs for each result")
    for command in (comparing, timing):
        for name, shipped in (("regalloc", "regalloc-v2"), ("eviction", "eviction-v1")):
            command.add_argument(f"--{name}", default=shipped, help="a file, or a shipped model")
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
