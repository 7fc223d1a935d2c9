"""Trains an agent to order passes, or uses one on held-out programs."""

import argparse
import dataclasses
import json
import math
from pathlib import Path

import optgym
from optgym.agents.command import CommandLine, positive, programs
from optgym.errors import from_message


def _train(args: argparse.Namespace, client: optgym.Client) -> None:
    """Trains an agent."""
    from optgym.agents import problem, training

    actions = args.actions or training.single_passes(client)
    chosen = problem.Problem(args.agent, actions, args.episode_steps, args.cost)
    names = programs(args, client)
    done = training.train(client, chosen, names, args.out, args.minutes, args.steps, args.seed)
    print(f"{done.steps:,} steps on {len(names)} programs in {done.seconds:.0f} s")
    print(f"The checkpoint and the learning curve are in {args.out}")


def _evaluate(args: argparse.Namespace, client: optgym.Client) -> None:
    """Plays a trained agent beside random actions and -Oz."""
    from optgym.agents import checkpoint, evaluation

    trained = checkpoint.Checkpoint.load(args.folder)
    scores = evaluation.evaluate(client, trained, programs(args, client), args.random_episodes)
    print(evaluation.report(scores))


def _search(args: argparse.Namespace, client: optgym.Client) -> None:
    """Searches each program, guided by a trained agent."""
    from optgym.agents import checkpoint, guided

    trained = checkpoint.Checkpoint.load(args.folder)
    for program in args.programs or programs(args, client):
        found = guided.search(client, trained, program, args.seconds, args.seed)
        [end] = client.evaluate(
            program,
            [found.actions],
            observations=["Commandline", "OutputCheck"],
            options={"actions": trained.problem.actions},
        )
        if end.HasField("error"):
            raise from_message(end.error)
        check = end.errors["OutputCheck"].reason if "OutputCheck" in end.errors else "passed"
        pipeline = end.observations["Commandline"].text
        if args.json:
            record = dataclasses.asdict(found) | {"pipeline": pipeline, "check": check}
            print(json.dumps(record), flush=True)
        else:
            print(
                f"{program}: {found.oz} with -Oz, {found.cost} found "
                f"({found.oz / found.cost:.3f}x) in {found.episodes} episodes; output check: "
                f"{check}\n  {pipeline}",
                flush=True,
            )


def main() -> None:
    line = CommandLine("optgym.agents", __doc__)
    train = line.add("train", _train, "train", 3000)
    train.add_argument("agent", choices=["ppo", "gnn"], help="on Autophase, or on Programl")
    train.add_argument("--out", type=Path, required=True, help="a run found here is resumed")
    train.add_argument("--minutes", type=positive, default=15, help="of training, in all")
    train.add_argument("--steps", type=positive, default=math.inf, help="of training, in all")
    train.add_argument("--episode-steps", type=int, default=45, help="actions in an episode")
    train.add_argument("--actions", nargs="+", help="in place of all the single passes")
    train.add_argument("--cost", default="IrInstructionCount", help="the observation to lower")
    train.add_argument("--seed", type=int, default=0, help="for the weights and the sampling")
    evaluate = line.add("evaluate", _evaluate, "test")
    evaluate.add_argument("folder", type=Path, help="the --out of a training run")
    evaluate.add_argument("--random-episodes", type=int, default=5, help="for each program")
    search = line.add("search", _search, "test")
    search.add_argument("folder", type=Path, help="the --out of a training run")
    search.add_argument("programs", nargs="*", help="in place of a dataset's")
    search.add_argument("--seconds", type=positive, default=60, help="for each program")
    search.add_argument("--seed", type=int, default=0, help="for the sampling")
    search.add_argument("--json", action="store_true", help="print an object on each line")
    line.main()


if __name__ == "__main__":
    main()
