"""Trains an agent to order passes, or uses one on held-out programs."""

import argparse
import dataclasses
import json
import math
import shlex
import sys
from pathlib import Path

import optgym
from optgym.agents.command import CommandLine, count, positive, programs
from optgym.errors import from_message


def _train(args: argparse.Namespace, client: optgym.Client) -> None:
    """Trains an agent."""
    from optgym.agents import checkpoint, problem, training

    resumes = (args.out / checkpoint.FILE_NAME).exists()
    actions = args.actions or (
        checkpoint.Checkpoint.load(args.out).problem.actions
        if resumes
        else training.single_passes(client)
    )
    chosen = problem.Problem(args.agent, actions, args.episode_steps, args.cost, stop=args.stop)
    names = programs(args, client)
    done = training.train(
        client, chosen, names, args.out, args.minutes, args.steps, args.seed, args.teach
    )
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


def _export(args: argparse.Namespace, client: optgym.Client) -> None:
    """Makes a policy for `optgym cc` of a training run, or of a Stable-Baselines3 model."""
    from optgym.agents import checkpoint, run_export, sb3_export

    if not args.trained.exists():
        raise ValueError(f"there is no run or model at {args.trained}")
    if args.trained.is_dir():
        if args.observation or args.option or args.steps or args.normalize or args.env != "llvm-v0":
            raise ValueError("a run knows how it was trained, so give it only --out")
        policy = run_export.policy_of_run(client, checkpoint.Checkpoint.load(args.trained))
    else:
        options = dict(each.partition("=")[::2] for each in args.option)
        policy = sb3_export.policy_of_model(
            client, args.trained, args.env, args.observation, options, args.steps, args.normalize
        )
    name = client.add_model(policy)  # That refuses one which does not fit.
    args.out.write_bytes(policy)
    print(f"Wrote {args.out}, which the daemon has as {name}. To build with it:")
    print(" ", shlex.join(["optgym", "cc", "--policy", str(args.out.absolute())]), "...")


def _compare(args: argparse.Namespace, client: optgym.Client) -> None:
    """Gives a table of agents and policies beside -Oz, random actions and search."""
    from optgym.agents import comparison, contenders

    seeds = range(args.seeds)
    listed = [contenders.named(client, each, seeds) for each in args.agents]
    listed.append(contenders.of_function(client, "random", contenders.random_agent, seeds))
    if args.seconds > 0:
        listed.append(contenders.searcher(client, args.cost, args.seconds, seeds))
    rows = comparison.compare(client, listed, programs(args, client), args.cost)
    about = comparison.versions(client)
    about["command"] = shlex.join(["python", "-m", "optgym.agents", *sys.argv[1:]])
    if args.json:
        print(json.dumps(about | {"cost": args.cost, "rows": list(map(dataclasses.asdict, rows))}))
        return
    print(comparison.table(rows, args.cost), end="\n\n")
    print("\n".join(f"{name}: {version}" for name, version in about.items()))


def _add_export(line: CommandLine) -> None:
    export = line.add("export", _export)
    export.add_argument("trained", type=Path, help="a run's folder, or a model's .zip")
    export.add_argument("--out", type=Path, required=True, help="the ONNX file")
    model = export.add_argument_group("for a model, as it was trained")
    model.add_argument("--env", default="llvm-v0", help="the environment's id")
    model.add_argument("--observation", nargs="+", default=[], help="its observation_space")
    model.add_argument("--option", action="append", default=[], help="NAME=VALUE, for each")
    model.add_argument("--steps", type=int, default=0, help="its max_episode_steps")
    model.add_argument("--normalize", type=Path, help="what VecNormalize.save wrote")


def _add_compare(line: CommandLine) -> None:
    compare = line.add("compare", _compare, "test")
    compare.add_argument(
        "agents", nargs="*", help="runs, policies, or MODULE:FUNCTION; A,B,C makes one row of seeds"
    )
    compare.add_argument("--cost", default="IrInstructionCount", help="the observation to lower")
    compare.add_argument("--seeds", type=count, default=3, help="for those that draw at random")
    compare.add_argument("--seconds", type=float, default=5, help="of each search; 0 for none")
    compare.add_argument("--json", action="store_true", help="print one object, with every cost")


def main() -> None:
    line = CommandLine("optgym.agents", __doc__)
    train = line.add("train", _train, "train", 3000, spreads=True)
    train.add_argument("agent", choices=["ppo", "gnn"], help="on Autophase, or on Programl")
    train.add_argument("--out", type=Path, required=True, help="a run found here is resumed")
    train.add_argument("--minutes", type=positive, default=15, help="of training, in all")
    train.add_argument("--steps", type=positive, default=math.inf, help="of training, in all")
    train.add_argument("--episode-steps", type=int, default=45, help="actions in an episode")
    train.add_argument("--actions", nargs="+", help="in place of all the single passes")
    train.add_argument("--cost", default="IrInstructionCount", help="the observation to lower")
    train.add_argument("--stop", action="store_true", help="let it end an episode early")
    train.add_argument(
        "--teach", type=float, default=0, help="seconds of search for a sequence to imitate first"
    )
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
    _add_export(line)
    _add_compare(line)
    line.main()


if __name__ == "__main__":
    main()
