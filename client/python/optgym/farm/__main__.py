"""Runs a search or RLlib's PPO on a Ray cluster, with a daemon on each node."""

import argparse
import sys
from pathlib import Path
from statistics import geometric_mean

from tqdm import tqdm

import optgym
from optgym import farm
from optgym.farm.local import farm_at


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m optgym.farm", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    shown = argparse.ArgumentDefaultsHelpFormatter
    search = commands.add_parser("search", formatter_class=shown, help="hill-climb each program")
    search.add_argument("--generations", type=int, default=20, help="of 16 candidates each")
    search.add_argument("--split", default="", help="train, validation or test, in place of all")
    search.set_defaults(run=_search)
    ppo = commands.add_parser("ppo", formatter_class=shown, help="train on the train split")
    ppo.add_argument("--iterations", type=int, default=20, help="of 1,024 steps each")
    ppo.add_argument("--runners", type=int, default=2, help="of 16 environments and one CPU each")
    ppo.add_argument("--out", type=Path, help="a folder for RLlib's checkpoint")
    ppo.set_defaults(run=_ppo)
    for command in (search, ppo):
        command.add_argument("--dataset", default="builtin-v1", help="the programs")
        command.add_argument("--seed", type=int, default=0, help="for all random choices")
        command.add_argument("--ray-address", help='a running cluster, such as "auto"')
        command.add_argument("--nodes", type=int, default=2, help="or else so many, started here")
    return parser


def _search(args: argparse.Namespace) -> None:
    with optgym.Client() as client:
        programs = client.benchmarks(args.dataset, args.split)
    results = farm.search(programs, generations=args.generations, seed=args.seed)
    found = sorted(tqdm(results, total=len(programs), unit="program"), key=lambda f: f.benchmark)
    print(f"{'program':<34}{'-Oz':>8}{'found':>8}  actions")
    for each in found:
        print(f"{each.benchmark:<34}{each.oz:>8}{each.cost:>8}  {' '.join(each.actions)}")
    gain = geometric_mean([each.oz / each.cost for each in found])
    print(f"{gain:.3f}x fewer IR instructions than -Oz, as a geometric mean")


def _ppo(args: argparse.Namespace) -> None:
    from optgym.farm.rllib import ppo_config

    config = ppo_config(args.runners, dataset=args.dataset, split="train")
    algorithm = config.debugging(seed=args.seed).build_algo()
    try:
        for iteration in range(1, args.iterations + 1):
            sampled = algorithm.train()["env_runners"]
            steps = sampled["num_env_steps_sampled_lifetime"]
            mean = sampled.get("episode_return_mean")
            returns = "no episode has ended" if mean is None else f"mean return {mean:.3f}"
            print(f"iteration {iteration}: {steps:,.0f} steps, {returns}", flush=True)
            if args.out:
                algorithm.save_to_path(args.out.absolute())
    finally:
        algorithm.stop()


def main() -> None:
    args = _parser().parse_args()
    try:
        with farm_at(args.ray_address, args.nodes):
            args.run(args)
    except optgym.OptgymError as error:
        sys.exit(f"optgym.farm: {error}")


if __name__ == "__main__":
    main()
