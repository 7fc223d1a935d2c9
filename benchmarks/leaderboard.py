"""Each strategy's gain on held-out programs, with its time, each checked with stock tools.

Each search has one core, and a new daemon, so that none finds another's steps in the cache.
"""

import argparse
import json
import os
import queue
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import geometric_mean, mean, median
from typing import Any

import optgym
from optgym.agents.sequences import as_plain_ir
from optgym.leaderboard import opt_command

STRATEGIES = ["random", "greedy", "epsilon-greedy", "learned", "evolve", "joint"]
# Twenty programs from ten projects that nothing was trained or tuned on.
HELD_OUT = {
    "libs-v1": "cxxopts fast-float fast-float-csv robin-map robin-prime toml toml-json utfcpp "
    "utfcpp-cursor xxhash xxhash-merkle",
    "debian-v1": "bzip2 gsm gsm-long-term zlib zlib-deflate",
    "builtin-v1": "crc32 dijkstra qsort sha256",
}
PROGRAMS = [f"{dataset}/{name}" for dataset, names in HELD_OUT.items() for name in names.split()]
Entry = dict[str, Any]


def held_out(client: optgym.Client, options: argparse.Namespace) -> list[str]:
    names = sorted(name for each in options.datasets for name in client.benchmarks(each, "test"))
    names = names[:: options.every] or options.programs
    return [as_plain_ir(client, name) for name in names] if options.plain else names


def search(program: str, strategy: str, core: int, options: argparse.Namespace) -> Entry:
    flags = [f"--seconds={options.seconds}", "--json"]
    if strategy == "ppo-guided":
        command = [sys.executable, "-m", "optgym.agents", "search", *flags, options.ppo]
    else:
        command = ["optgym", "search", *flags, f"--strategy={strategy}"]
        command.append(f"--reward={options.reward}")
    done = subprocess.run(
        ["taskset", "-c", str(core), *command, program], capture_output=True, check=True
    )
    entry: Entry = json.loads(done.stdout)
    if strategy == "ppo-guided":
        entry.update(
            benchmark=entry["program"],
            baseline=entry["oz"],
            best=entry["cost"],
            checked=entry["check"] == "passed",
            candidates=entry["episodes"],
            options={},
            wrong=entry["check"] not in ("passed", "NOT_RUNNABLE"),
        )
    return entry


def entries(strategy: str, programs: Sequence[str], options: argparse.Namespace) -> list[Entry]:
    free: queue.SimpleQueue[int] = queue.SimpleQueue()
    for core in os.sched_getaffinity(0):
        free.put(core)

    def on_a_free_core(program: str) -> Entry:
        core = free.get()
        try:
            return search(program, strategy, core, options)
        finally:
            free.put(core)

    with ThreadPoolExecutor(free.qsize()) as pool:
        return list(pool.map(on_a_free_core, programs))


def instructions_in(bitcode: bytes) -> int:
    counting = ["opt", "-passes=print<func-properties>", "-disable-output"]
    text = subprocess.run(counting, input=bitcode, capture_output=True, check=True).stderr
    lines = text.splitlines()
    return sum(int(line.split()[-1]) for line in lines if line.startswith(b"TotalInstructionCount"))


def bytes_in(made: bytes) -> int:
    table = subprocess.check_output(["llvm-size", "-"], input=made)
    return sum(map(int, table.splitlines()[1].split()[:2]))


def actions_of(entry: Entry) -> list[optgym.Pipeline | optgym.Scoped]:
    if entry["pipeline"] or not entry.get("actions"):
        return [optgym.Pipeline(entry["pipeline"] or "default<Oz>")]
    return [
        optgym.Pipeline(move)
        if isinstance(move, str)
        else optgym.Scoped(
            optgym.Pipeline(move["pipeline"]) if "pipeline" in move else None,
            move.get("functions"),
            move.get("settings", {}),
        )
        for move in entry["actions"]
    ]


def cost_by_stock_tools(client: optgym.Client, entry: Entry, reward: str) -> int:
    """Stock tools repeat a pipeline. Any other result they only measure, made with no shortcut."""
    counts = reward == "IrInstructionCount"
    seen = "Bitcode" if counts or entry["pipeline"] else "Object"
    actions = [] if entry["pipeline"] else actions_of(entry)
    options = entry["options"] | {"shortcuts": "off"}
    [end] = client.evaluate(entry["benchmark"], [actions], observations=[seen], options=options)
    made = end.observations[seen].data
    if entry["pipeline"]:
        passes = f"-passes={entry['pipeline']}" + ("" if counts else ",default<O0>")
        made = subprocess.check_output(["opt", "--discard-value-names", passes], input=made)
        if not counts:
            clang = "clang -Oz -Xclang -disable-llvm-passes -w -c -xir - -o -"
            made = subprocess.check_output(clang.split(), input=made)
    return instructions_in(made) if counts else bytes_in(made)


def verdict(client: optgym.Client, entry: Entry, reward: str) -> str:
    if entry.get("wrong"):
        return "WRONG OUTPUT"
    words = ["output checked"] if entry["checked"] else []
    if entry.get("rejected"):
        words.append(f"{len(entry['rejected'])} REJECTED")
    if entry["best"] < entry["baseline"] and reward in ("IrInstructionCount", "ObjectSize"):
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
    parser.add_argument("--datasets", nargs="+", default=[], help="their test splits")
    parser.add_argument("--every", type=int, default=1, help="take only one program in so many")
    parser.add_argument("--programs", nargs="+", default=PROGRAMS, help="without --datasets")
    parser.add_argument("--plain", action="store_true", help="as IR of cBench's kind, from -O1")
    parser.add_argument("--csv", type=Path, help="a folder for a file of each strategy's entries")
    parser.add_argument("--json", type=Path, help="a file to which all that search prints is added")
    options = parser.parse_args()
    with optgym.Client() as client:
        programs = held_out(client, options)
        for strategy in options.strategies + ["ppo-guided"] * bool(options.ppo):
            found = entries(strategy, programs, options)
            gains = [each["baseline"] / each["best"] for each in found]
            for each, gain in zip(found, gains, strict=True):
                print(
                    f"  {each['benchmark'][:30]:<30} {each['baseline']:>7g} {gain:.3f}x "
                    f"{each['seconds']:>5.1f} s {each['candidates']:>6} tried; "
                    f"{verdict(client, each, options.reward)}",
                    flush=True,
                )
            print(
                f"{strategy}: {geometric_mean(gains):.3f}x (median {median(gains):.3f}x) on "
                f"{len(found)} programs, in "
                f"{mean(each['seconds'] for each in found):.1f} s each",
                flush=True,
            )
            if options.json:
                with options.json.open("a") as out:
                    out.writelines(json.dumps(each) + "\n" for each in found)
            if options.csv and strategy != "joint":  # Its results are no command line.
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
