"""Random and bad allocations of every runnable program, verified, linked, run and checked.

./dev extras python benchmarks/regalloc_soak.py
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from bad_policies import NAMES, bad_policy

import optgym
from optgym.agents.allocation.problem import TARGETS
from optgym.agents.measuring import measure

PROGRAMS = Path(__file__).resolve().parent.parent / "datasets/programs"
TOOLCHAIN = Path(os.environ["OPTGYM_PREFIX"])
EXTRAS = Path(sys.prefix)


def runnable() -> dict[str, Any]:
    manifests = {
        name: json.loads((PROGRAMS / name / "manifest.json").read_text())
        for name in ("builtin-v1", "libs-v1")
    }
    return {
        f"{name}/{each['name']}": each
        for name, manifest in manifests.items()
        for each in manifest["programs"]
        if "run" in each
    }


def output(code: bytes, target: str, args: list[str]) -> bytes:
    """Links an object with stock tools, and runs it, under qemu if need be."""
    link: list[Any] = [TOOLCHAIN / "bin/clang++", "-fuse-ld=lld", "-Wl,--threads=1"]
    launch: list[Any] = []
    if TARGETS[target]:
        [gcc] = EXTRAS.glob("lib/gcc/aarch64-conda-linux-gnu/*")
        sysroot = TOOLCHAIN / "aarch64-conda-linux-gnu/sysroot"
        link += [
            "--no-default-config",
            "--target=aarch64-conda-linux-gnu",
            f"--sysroot={sysroot}",
            f"--gcc-install-dir={gcc}",
            "-static",
        ]
        launch = [EXTRAS / "bin/qemu-execve-aarch64"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "program.o").write_bytes(code)
        subprocess.run([*link, "program.o", "-o", "program"], cwd=folder, check=True)
        return subprocess.run(
            [*launch, "./program", *args],
            cwd=folder,
            stdout=subprocess.PIPE,
            check=True,
            timeout=120,
        ).stdout


def soak(
    client: optgym.Client, program: str, target: str, episodes: int, first: int = 0
) -> Counter[str]:
    """Runs are as short as the program allows, and must print what it does under greedy."""
    options = {"target": TARGETS[target], "verify": "true"}
    expected = output(
        measure(client, "llvm-regalloc", program, [], ["ObjectGreedy"], options)["ObjectGreedy"],
        target,
        ["1"],
    )
    counts: Counter[str] = Counter()
    for seed in range(first, first + episodes):
        name = NAMES[seed % len(NAMES)]
        try:
            policy = optgym.Policy(client.add_model(bad_policy(name, seed)))
            held = measure(
                client,
                "llvm-regalloc",
                program,
                [policy],
                ["Object", "LeftToGreedy", "Decisions"],
                options,
            )
            if output(held["Object"], target, ["1"]) != expected:
                raise ValueError("wrong output")
            counts.update(
                {
                    "episodes": 1,
                    "decisions": len(held["Decisions"].split()),
                    "functions left to greedy": held["LeftToGreedy"],
                }
            )
        except (optgym.OptgymError, subprocess.SubprocessError, ValueError) as error:
            print(f"FAILED {program} {target} {name} seed {seed}: {error}", flush=True)
            counts["failures"] += 1
    print(f"{target} {program}: {counts['episodes']} of {episodes} right", file=sys.stderr)
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--targets", nargs="+", choices=TARGETS, default=list(TARGETS))
    parser.add_argument("--programs", nargs="+", default=list(runnable()))
    parser.add_argument("--episodes", type=int, default=37, help="for each program of builtin-v1")
    parser.add_argument("--large-episodes", type=int, default=1, help="for each of the others")
    args = parser.parse_args()
    failures = 0
    with optgym.Client() as client, ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for target in args.targets:
            counts = [
                args.episodes if each.startswith("builtin-v1/") else args.large_episodes
                for each in args.programs
            ]
            jobs = [
                pool.submit(soak, client, each, target, count, 1001 * i)
                for i, (each, count) in enumerate(zip(args.programs, counts, strict=True))
            ]
            total = sum((job.result() for job in jobs), Counter[str]())
            failures += total["failures"]
            keys = ("episodes", "failures", "decisions", "functions left to greedy")
            print(
                f"{target}: {len(jobs)} programs,",
                ", ".join(f"{total[key]:,} {key}" for key in keys),
                flush=True,
            )
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
