"""Episodes of default actions on programs that run. Each result must link, and print what the
unoptimised program does.

Half of the episodes hold a learned sequence, or one that `optgym search` found for their
program, and a third begin with random settings. It prints each fault with the actions that it
needs, and how often each pass fired.
"""

import argparse
import collections
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import campaign
from campaign import Subject
from measured_daemon import MeasuredDaemon, measured_daemon

from optgym.v1 import gym_pb2 as pb

Move = str | Mapping[str, Any]  # A pipeline, or the fields of an Action, as search prints them.


@dataclass(frozen=True)
class Episode:
    program: Subject
    options: Mapping[str, str]
    moves: Sequence[Move]


def end_of(daemon: MeasuredDaemon, episode: Episode) -> pb.EvaluateResponse:
    fields = [{"pipeline": move} if isinstance(move, str) else move for move in episode.moves]
    candidate = pb.Candidate(actions=[pb.Action(**each) for each in fields])
    request = pb.EvaluateRequest(
        env="llvm-passes",
        benchmark=episode.program.benchmark,
        options=episode.options,
        candidates=[candidate],
        observations=["OutputCheck", "Pipelines"],
    )
    results: list[pb.EvaluateResponse] = list(daemon.stub.Evaluate(request))
    return results[0]


def fault_of(end: pb.EvaluateResponse) -> pb.Error | None:
    return end.error if end.HasField("error") else end.errors.get("OutputCheck")


def shorten(daemon: MeasuredDaemon, episode: Episode) -> list[Move]:
    """Drops runs of actions, and then single ones, while the episode still goes wrong."""
    kept = list(episode.moves)
    for run in (8, 3, 1):
        for end in range(len(kept), 0, -run):
            shorter = kept[: max(end - run, 0)] + kept[end:]
            if fault_of(end_of(daemon, Episode(episode.program, episode.options, shorter))):
                kept = shorter
    return kept


def seconds_of(daemon: MeasuredDaemon, program: Subject) -> float:
    """What it takes to build and run the program, once its reference output is known."""
    end_of(daemon, Episode(program, {}, []))
    start = time.monotonic()
    end_of(daemon, Episode(program, {}, ["sroa", "default<O1>"]))
    return time.monotonic() - start


def ending_in_time(seeds: int) -> list[str]:
    """Not all of Csmith's programs end."""
    names = [f"csmith-v0/{seed}" for seed in range(seeds if shutil.which("csmith") else 0)]
    with (
        tempfile.TemporaryDirectory() as folder,
        measured_daemon(Path(folder), "--run-timeout-ms=1000") as daemon,
    ):
        programs = [campaign.subject(daemon.stub, name, name) for name in names]
        small = [each for each in programs if each.instructions < 10_000]
        return [each.label for each in small if not fault_of(end_of(daemon, Episode(each, {}, [])))]


def load(daemon: MeasuredDaemon, options: argparse.Namespace) -> list[Subject]:
    stub = daemon.stub
    programs = [campaign.upload(stub, path.name, path.read_bytes()) for path in campaign.SPECIAL]
    for dataset in options.datasets:
        names = [f"{dataset}/{each['name']}" for each in campaign.shipped(dataset) if "run" in each]
        programs += [campaign.subject(stub, name, name) for name in names]
    return programs + [
        campaign.subject(stub, name, name) for name in ending_in_time(options.csmith)
    ]


def searched(daemon: MeasuredDaemon, program: Subject, seconds: float) -> list[list[Move]]:
    """The winner, and whatever search dropped because the program went wrong under it."""
    command = ["optgym", "search", program.benchmark, f"--address={daemon.address}", "--json"]
    command += ["--reward=ObjectSize", f"--seconds={seconds}"]
    found = json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))
    return [sequence for sequence in [found["actions"], *found["rejected"]] if sequence]


def plan(daemon: MeasuredDaemon, env: pb.Environment, options: argparse.Namespace) -> list[Episode]:
    chance = random.Random(options.seed)
    actions = campaign.default_actions(daemon.stub)
    pipelines = {action.name: action.pipeline for action in actions}
    sets = json.loads((campaign.ROOT / "models/sequences-v1.json").read_text())
    learned = sets["instructions"] + sets["size"]
    programs = load(daemon, options)
    winners = {each: searched(daemon, each, options.search_seconds) for each in programs}
    # Slow programs get fewer episodes, and every program gets some.
    weights = [seconds_of(daemon, each) ** -1.5 for each in programs]
    chosen = [each for each in programs for _ in range(4)] + chance.choices(
        programs, weights, k=options.episodes
    )
    episodes = []
    for number, program in enumerate(chosen[: options.episodes]):
        known = [[], chance.choice(learned), [], chance.choice(winners[program] or learned)]
        names = campaign.random_episode(chance, actions, longest=15 if number % 2 else 40)
        drawn = [pipelines[name] for name in names]
        settings = campaign.random_settings(chance, env) if number % 3 == 0 else {}
        moves: list[Move] = [{"settings": {name: value}} for name, value in settings.items()]
        moves += drawn + known[number % 4]
        level = chance.choice(["Oz", "O3"])
        if not all(isinstance(move, str) for move in known[number % 4]):
            # It names functions, which another level or earlier actions might remove.
            moves, level = known[number % 4] + drawn, "Oz"
        episodes.append(Episode(program, {"level": level}, moves))
    return episodes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=10_000)
    parser.add_argument("--datasets", nargs="*", default=["builtin-v1", "libs-v1"])
    parser.add_argument("--csmith", type=int, default=30, help="seeds to try, if it is installed")
    parser.add_argument("--search-seconds", type=float, default=1.5, help="for each program")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    counts = collections.Counter({"faults": 0})
    fired: collections.Counter[str] = collections.Counter()
    declined: collections.Counter[str] = collections.Counter()
    with (
        tempfile.TemporaryDirectory() as folder,
        measured_daemon(Path(folder)) as daemon,
        ThreadPoolExecutor(len(os.sched_getaffinity(0)) + 1) as pool,
    ):
        [env] = daemon.stub.Describe(pb.DescribeRequest(env="llvm-passes")).envs
        episodes = plan(daemon, env, options)
        ends = pool.map(lambda episode: end_of(daemon, episode), episodes)
        for episode, end in zip(episodes, ends, strict=True):
            counts["episodes"] += 1
            fired.update(end.observations["Pipelines"].text.split(env.recipe_separator)[1:])
            declined.update(re.findall(r'pass "(.*?)" was left out', "\n".join(end.notices)))
            if fault := fault_of(end):
                counts.update(["faults", fault.reason])
                print(f"{episode.program.label} {episode.options}: {shorten(daemon, episode)}")
                print(f"    {fault.reason}: {fault.message[:300]!r}", flush=True)
            if counts["episodes"] % 500 == 0:
                print(f"{counts['episodes']} episodes", file=sys.stderr, flush=True)
        firings = {
            each.name: fired[each.pipeline] for each in campaign.default_actions(daemon.stub)
        }
    print(f"{len({episode.program for episode in episodes})} programs: {dict(counts)}")
    print(f"Times that each action fired: {dict(sorted(firings.items(), key=lambda x: x[1]))}")
    print(f"Times that a guard left a pass out: {dict(declined)}")
    return 1 if counts["faults"] else 0


if __name__ == "__main__":
    sys.exit(main())
