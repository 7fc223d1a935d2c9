"""Trains an agent to order passes, or evaluates one on held-out programs."""

import argparse
import math
from pathlib import Path

import optgym
from optgym.agents.command import CommandLine, positive, programs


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
    line.main()


if __name__ == "__main__":
    main()
