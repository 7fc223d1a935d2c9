"""What the agents' command lines share."""

import argparse
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

import optgym
from optgym.agents.measuring import measure
from optgym.agents.tasks import on_ray, run_tasks
from optgym.daemon import executable
from optgym.task import unknown

T = TypeVar("T")
DATASETS = ["builtin-v1", "libs-v1"]
_SPLITS = ("train", "validation", "test")
Run = Callable[[argparse.Namespace, optgym.Client], None]


class CommandLine:
    def __init__(self, module: str, description: str | None) -> None:
        self._parser = argparse.ArgumentParser(prog=f"python -m {module}", description=description)
        self._module = module
        self._commands = self._parser.add_subparsers(required=True)

    def add(
        self, name: str, run: Run, split: str = "", most: int | None = None, spreads: bool = False
    ) -> argparse.ArgumentParser:
        """A subcommand whose help is the docstring of `run`. `split` and `most` are defaults.

        One that `spreads` does its work through `run_tasks`, and so can use Ray.
        """
        shown = argparse.ArgumentDefaultsHelpFormatter
        command = self._commands.add_parser(
            name, formatter_class=shown, help=run.__doc__, description=run.__doc__
        )
        command.set_defaults(run=run, ray_address=None)
        if split:
            command.add_argument("--dataset", nargs="+", default=DATASETS, help="the programs")
            command.add_argument("--split", default=split, help="never train or tune on test")
            command.add_argument(
                "--max-instructions", type=int, default=most, help="skip larger programs"
            )
        where = command.add_mutually_exclusive_group()
        where.add_argument("--address", help="of running daemons, in place of a private one")
        if spreads:
            where.add_argument("--ray-address", help='a cluster, such as "auto", or "local"')
        return command

    def main(self) -> None:
        args = self._parser.parse_args()
        try:
            with (
                on_ray(args.ray_address) if args.ray_address else optgym.Client(args.address)
            ) as client:
                args.run(args, client)
        except ModuleNotFoundError as error:
            sys.exit(
                f"{self._module} needs {error.name}: install the extra `agents` (docs/install.md)"
            )
        except (optgym.OptgymError, ValueError, OSError) as error:
            sys.exit(f"{self._module}: {error}")
        except KeyboardInterrupt:
            sys.exit("Interrupted. Where there is a checkpoint, the same command resumes from it.")


def positive(text: str) -> float:
    if not float(text) > 0:
        raise argparse.ArgumentTypeError(f"{text} is not above 0")
    return float(text)


def count(text: str) -> int:
    positive(text)
    return int(text)


def _kept(name: str, most: int | None, runnable: bool, client: optgym.Client) -> str:
    held = measure(client, "llvm-passes", name, [], ["IrInstructionCount", "IsRunnable"], {})
    size = held["IrInstructionCount"]
    return name if size <= (most or size) and (held["IsRunnable"] or not runnable) else ""


def _listed(client: optgym.Client, dataset: str, split: str) -> list[str]:
    """A dataset with no splits, as an import is by default, is all for training."""
    if split == "train" and not any(client.benchmarks(dataset, each, 1) for each in _SPLITS):
        return client.benchmarks(dataset)
    return client.benchmarks(dataset, split)


def programs(
    args: argparse.Namespace, client: optgym.Client, split: str = "", runnable: bool = False
) -> Sequence[str]:
    """Those that the command's flags choose. A step's time grows with a program's size."""
    from tqdm import tqdm

    split = split or args.split
    names = [name for dataset in args.dataset for name in _listed(client, dataset, split)]
    if args.max_instructions or runnable:
        results = run_tasks(
            client, (partial(_kept, name, args.max_instructions, runnable) for name in names)
        )
        names = sorted(
            filter(None, tqdm(results, "Compiling", len(names), leave=False, disable=None))
        )
    if not names and runnable:
        raise ValueError(
            f"{', '.join(args.dataset)} has no {split} programs that can be run, within "
            "--max-instructions; import yours with --link, and any --args"
        )
    if not names:
        raise ValueError(
            f"{', '.join(args.dataset)} has no such {split} programs; see --dataset and "
            "--max-instructions"
        )
    return names


def model_name(client: optgym.Client, given: str) -> str:
    """A shipped model's name as it is, or that of a file once it is uploaded."""
    return given if given in client.describe("llvm-passes").models else client.add_model(given)


def held_out(
    args: argparse.Namespace, client: optgym.Client, names: Sequence[str], runnable: bool = False
) -> tuple[Sequence[str], Sequence[str]]:
    """Programs to train and to validate on. With no validation split, a fifth of `names`."""
    if any(client.benchmarks(each, "validation", limit=1) for each in args.dataset):
        return names, programs(args, client, "validation", runnable)
    if len(names) < 2:
        print("With one program, validation is on what was trained on.", file=sys.stderr)
        return names, names
    return [each for i, each in enumerate(names) if i % 5 != 1], names[1::5]


def shipped_file(given: str) -> Path:
    """The file of `size` or `speed`, or of a shipped model. Anything else is a path."""
    models = Path(executable()).resolve().parent.parent / "share/optgym/models"
    found = [
        each for each in models.iterdir() if given in (each.stem, each.stem.rpartition("-v")[0])
    ]
    if not found and not Path(given).exists():
        names = ["size", "speed", *sorted(each.stem for each in models.glob("*.onnx"))]
        raise ValueError(f"there is no such file, and an {unknown('model', given, names)}")
    return max(found, default=Path(given))


def rounds_left(args: argparse.Namespace, done: int) -> range:
    """Their numbers, from 0. It says so if the run is a resumed one."""
    if done:
        rest = "going on" if done < args.rounds else "raise --rounds to go on"
        print(f"{args.out} has had {done} of {args.rounds} rounds; {rest}", flush=True)
    return range(done, args.rounds)


def spaced(items: Sequence[T], most: int) -> Sequence[T]:
    """At most that many, from all over the list."""
    return items[:: -(-len(items) // most)]
