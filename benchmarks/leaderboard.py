"""Each strategy's gain on held-out programs, with its time, each checked with stock tools."""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import geometric_mean, mean
from typing import Any

import optgym
from optgym.agents.sequences import as_plain_ir
from optgym.leaderboard import opt_command

STRATEGIES = ["random", "greedy", "epsilon-greedy", "learned", "evolve"]
Entry = dict[str, Any]


def held_out(client: optgym.Client, options: argparse.Namespace) -> list[str]:
    names = (
        options.programs
        or sorted(name for each in options.datasets for name in client.benchmarks(each, "test"))[
            :: options.every
        ]
    )
    return [as_plain_ir(client, name) for name in names] if options.plain else names


def entries(
    address: str, strategy: str, programs: Sequence[str], options: argparse.Namespace
) -> list[Entry]:
    flags = [f"--address={address}", f"--seconds={options.seconds}", "--json"]
    if strategy == "ppo-guided":
        command = [sys.executable, "-m", "optgym.agents", "search", *flags, options.ppo]
    else:
        command = [
            "optgym",
            "search",
            *flags,
            f"--strategy={strategy}",
            f"--reward={options.reward}",
        ]
    lines = subprocess.run(
        [*command, *programs], capture_output=True, check=True
    ).stdout.splitlines()
    found = [json.loads(line) for line in lines]
    for each in found if strategy == "ppo-guided" else ():
        each.update(
            benchmark=each["program"],
            baseline=each["oz"],
            best=each["cost"],
            checked=each["check"] == "passed",
            candidates=each["episodes"],
            options={},
        )
        each["wrong"] = each["check"] not in ("passed", "NOT_RUNNABLE")
    return found


def cost_by_stock_tools(client: optgym.Client, entry: Entry, reward: str) -> int:
    [start] = client.evaluate(
        entry["benchmark"], [[]], observations=["Bitcode"], options=entry["options"]
    )
    finishing = "" if reward == "IrInstructionCount" else ",default<O0>"
    opt = ["opt", "--discard-value-names", f"-passes={entry['pipeline']}{finishing}"]
    bitcode = subprocess.check_output(opt, input=start.observations["Bitcode"].data)
    if reward == "IrInstructionCount":
        counting = ["opt", "-passes=print<func-properties>", "-disable-output"]
        text = subprocess.run(counting, input=bitcode, capture_output=True, check=True).stderr
        return sum(
            int(line.split()[-1])
            for line in text.splitlines()
            if line.startswith(b"TotalInstructionCount")
        )
    with tempfile.NamedTemporaryFile() as made:
        subprocess.run(
            [
                "clang",
                "-Oz",
                "-Xclang",
                "-disable-llvm-passes",
                "-w",
                "-c",
                "-xir",
                "-",
                "-o",
                made.name,
            ],
            input=bitcode,
            check=True,
        )
        return sum(
            map(int, subprocess.check_output(["llvm-size", made.name]).splitlines()[1].split()[:2])
        )


def verdict(client: optgym.Client, entry: Entry, reward: str) -> str:
    if entry.get("wrong"):
        return "WRONG OUTPUT"
    words = ["output checked"] if entry["checked"] else []
    if entry["pipeline"] and reward in ("IrInstructionCount", "ObjectSize"):
        stock = cost_by_stock_tools(client, entry, reward)
        words.append("stock tools agree" if stock == entry["best"] else f"STOCK TOOLS GIVE {stock}")
    if "time_ratio" in entry:
        words.append("timed afresh at {:.3f} ({:.3f} to {:.3f})".format(*entry["time_ratio"]))
    return ", ".join(words)


def reward_of(client: optgym.Client, entry: Entry, cost: str) -> float | None:
    """As a leaderboard has it: the episode's reward, in which 1 equals -Oz."""
    if cost not in ("IrInstructionCount", "ObjectSize"):
        return None
    actions = [optgym.Pipeline(entry["pipeline"] or "default<Oz>")]
    [end] = client.evaluate(entry["benchmark"], [actions], rewards=[cost + "Oz"])
    reward: float | None = end.rewards.get(cost + "Oz")
    return reward


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--strategies", nargs="*", choices=STRATEGIES, default=STRATEGIES)
    parser.add_argument("--ppo", help="a trained run's folder, for PPO with guided search")
    parser.add_argument("--reward", default="IrInstructionCount")
    parser.add_argument("--seconds", type=float, default=60, help="for each program")
    parser.add_argument("--datasets", nargs="+", default=["libs-v1"], help="their test splits")
    parser.add_argument("--every", type=int, default=1, help="take only one program in so many")
    parser.add_argument("--programs", nargs="+", help="in place of those")
    parser.add_argument("--plain", action="store_true", help="as IR of cBench's kind, from -O1")
    parser.add_argument("--csv", type=Path, help="a folder for a file of each strategy's entries")
    options = parser.parse_args()
    with optgym.Client() as client:
        programs = held_out(client, options)
        for strategy in options.strategies + ["ppo-guided"] * bool(options.ppo):
            # A daemon of its own, so that no strategy finds another's steps in the cache.
            with optgym.Daemon() as daemon:
                found = entries(daemon.address, strategy, programs, options)
            gains = [each["baseline"] / each["best"] for each in found]
            for each, gain in zip(found, gains, strict=True):
                print(
                    f"  {each['benchmark'][:30]:<30} {each['baseline']:>7g} {gain:.3f}x "
                    f"{each['seconds']:>5.1f} s {each['candidates']:>6} tried; "
                    f"{verdict(client, each, options.reward)}",
                    flush=True,
                )
            print(
                f"{strategy}: {geometric_mean(gains):.3f}x on {len(found)} programs, in "
                f"{mean(each['seconds'] for each in found):.1f} s each",
                flush=True,
            )
            if options.csv:
                options.csv.mkdir(parents=True, exist_ok=True)
                states = [
                    optgym.State(
                        each["benchmark"],
                        reward_of(client, each, options.reward),
                        each["seconds"],
                        opt_command(each["pipeline"] or "default<Oz>"),
                    )
                    for each in found
                ]
                optgym.write_states(options.csv / f"{strategy}.csv", states)


if __name__ == "__main__":
    main()
