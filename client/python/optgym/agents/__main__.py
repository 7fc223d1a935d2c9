"""Trains an agent to order passes, or evaluates one on held-out programs."""

import argparse
import math
import sys
from pathlib import Path

import optgym

_DATASETS = ["builtin-v1", "libs-v1"]


def _positive(text: str) -> float:
    if not float(text) > 0:
        raise argparse.ArgumentTypeError(f"{text} is not above 0")
    return float(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m optgym.agents", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    shown = argparse.ArgumentDefaultsHelpFormatter
    train = commands.add_parser("train", formatter_class=shown, help="on the train split")
    train.add_argument("agent", choices=["ppo", "gnn"], help="on Autophase, or on Programl")
    train.add_argument("--out", type=Path, required=True, help="a run found here is resumed")
    train.add_argument("--minutes", type=_positive, default=15, help="of training, in all")
    train.add_argument("--steps", type=_positive, default=math.inf, help="of training, in all")
    train.add_argument("--episode-steps", type=int, default=45, help="actions in an episode")
    train.add_argument("--actions", nargs="+", help="in place of all the single passes")
    train.add_argument("--cost", default="IrInstructionCount", help="the observation to lower")
    train.add_argument("--max-instructions", type=int, default=3000, help="skip larger programs")
    train.add_argument("--seed", type=int, default=0, help="for the weights and the sampling")
    evaluate = commands.add_parser("evaluate", formatter_class=shown, help="beside random and -Oz")
    evaluate.add_argument("run", type=Path, help="the --out of a training run")
    evaluate.add_argument("--split", default="test", help="tune on validation only")
    evaluate.add_argument("--random-episodes", type=int, default=5, help="for each program")
    for command in (train, evaluate):
        command.add_argument("--dataset", nargs="+", default=_DATASETS, help="the programs")
        command.add_argument("--address", help="of running daemons, in place of a private one")
    return parser


def _run(args: argparse.Namespace, client: optgym.Client) -> None:
    from optgym.agents import checkpoint, evaluation, problem, training

    split = "train" if args.command == "train" else args.split
    programs = [name for dataset in args.dataset for name in client.benchmarks(dataset, split)]
    if not programs:
        raise ValueError(f"{', '.join(args.dataset)} has no {split} programs; see --dataset")
    if args.command == "evaluate":
        trained = checkpoint.Checkpoint.load(args.run)
        scores = evaluation.evaluate(client, trained, programs, args.random_episodes)
        print(evaluation.report(scores))
        return
    actions = args.actions or training.single_passes(client)
    chosen = problem.Problem(args.agent, actions, args.episode_steps, args.cost)
    programs = training.small_programs(client, programs, args.max_instructions)
    done = training.train(client, chosen, programs, args.out, args.minutes, args.steps, args.seed)
    print(f"{done.steps:,} steps on {len(programs)} programs in {done.seconds:.0f} s")
    print(f"The checkpoint and the learning curve are in {args.out}")


def main() -> None:
    args = _parser().parse_args()
    try:
        with optgym.Client(args.address) as client:
            _run(args, client)
    except ModuleNotFoundError as error:
        sys.exit(f"optgym.agents needs {error.name}: install the extra `agents` (docs/install.md)")
    except (optgym.OptgymError, ValueError) as error:
        sys.exit(f"optgym.agents: {error}")
    except KeyboardInterrupt:
        sys.exit("Interrupted. The same command resumes a training run.")


if __name__ == "__main__":
    main()
