"""Trains a policy like `size`, from nothing or from another one."""

import argparse
from pathlib import Path

import optgym
from optgym.agents.command import (
    CommandLine,
    count,
    held_out,
    positive,
    programs,
    rounds_left,
    shipped_file,
    spaced,
)


def _train(args: argparse.Namespace, client: optgym.Client) -> None:
    """Tries settings, inlining and choices for functions, and fits a policy to what they gain."""
    import torch

    from optgym.agents.size import recipe, subjects, training

    torch.set_num_threads(1)
    torch.manual_seed(args.seed)
    start = training.untrained(args.alternatives)
    if args.start:
        start = recipe.Recipe.load(shipped_file(args.start))
    trained, held = (
        subjects.gather(client, names, args.other_targets)
        for names in held_out(args, client, programs(args, client))
    )
    validation = spaced(held, args.validation)
    trainer = training.Trainer(client, trained, start, args.out, args.seed)
    line = "bytes of -Oz over the policy's, in validation: {:.3f} (95%: {:.3f} to {:.3f})"
    if args.start and not trainer.curve:
        trainer.before = [(0, *trainer.validate(validation))]
        print("at the start:", line.format(*trainer.before[0][1:]), flush=True)
    for number in rounds_left(args, len(trainer.curve)):
        trainer.play_round(args.seconds * args.growth**number, validation)
        trials, *gain = trainer.curve[-1]
        print(f"round {number + 1}, after {trials:,} trials:", line.format(*gain), flush=True)


def main() -> None:
    line = CommandLine("optgym.agents.size", __doc__)
    train = line.add("train", _train, "train", 12_000, spreads=True)
    train.add_argument("--out", type=Path, required=True, help="a run beside it is resumed")
    train.add_argument("--start", help="a policy to fine-tune: `size`, or a file")
    train.add_argument("--rounds", type=count, default=6, help="in all")
    train.add_argument("--seconds", type=positive, default=40, help="of the first round's trials")
    train.add_argument("--growth", type=positive, default=1.5, help="of each round over the last")
    train.add_argument("--other-targets", action="store_true", help="besides the programs' own")
    train.add_argument(
        "--alternatives", type=count, default=1, help="that a build compiles for each function"
    )
    train.add_argument("--validation", type=count, default=50, help="the most programs for it")
    train.add_argument("--seed", type=int, default=0, help="for the weights and the sampling")
    line.main()


if __name__ == "__main__":
    main()
