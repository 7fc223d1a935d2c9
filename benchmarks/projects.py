"""Runs `optgym optimize` on real projects, beside the best builds of stock clang and GCC.

./dev bench projects [--speed] [--seconds=600] [NAME...]

It needs Debian 12, with the packages of packaging/debian.txt. Each result is kept in --work, so a
run that was stopped goes on where it was.
"""

import argparse
import json
import os
import random
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median, quantiles
from typing import Any

import project_builds as builds
from project_builds import Project, Stock

Row = dict[str, Any]
PAIRS = 41


def kept(path: Path, measure: Callable[[], Row]) -> Row:
    if not path.exists():
        row = measure()
        path.write_text(json.dumps(row))
    read: Row = json.loads(path.read_text())
    return read


def best_stock(project: Project, work: Path, *, gcc: bool) -> Row:
    def build(numbered: tuple[int, Stock]) -> Row:
        tree = builds.fresh_tree(project, work, f"{'gcc' if gcc else 'clang'}-{numbered[0]}")
        builds.build_stock(project, numbered[1], tree)
        return {"bytes": builds.size_of(tree / project.binary), "flags": numbered[1].flags}

    builds.download(project, work)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        rows = list(pool.map(build, enumerate(builds.small_builds(project, gcc=gcc))))
    return min(rows, key=lambda row: row["bytes"]) | {"all": rows}


def optimize(project: Project, tree: Path, seconds: float, *more: str) -> Row:
    environment = builds.environment_for(project)
    policy = tree.parent / f"{tree.name}.json"
    policy.unlink(missing_ok=True)
    command = ["optgym", "optimize", "--build", project.build, "--binary", project.binary]
    command += ["--test", project.test, f"--seconds={seconds}", f"--save={policy}", "--json", *more]
    began = time.monotonic()
    printed = subprocess.check_output(command, cwd=tree, env=os.environ | environment)
    report: Row = json.loads(printed)
    return report | {"wall": time.monotonic() - began}


def rebuilt(project: Project, work: Path, label: str, report: Row) -> Path:
    """A new tree, built by the line in the report."""
    tree = builds.fresh_tree(project, work, label)
    builds.shell(report["command"], tree, builds.environment_for(project))
    return tree


def measure_size(project: Project, work: Path, seconds: float) -> Row:
    report = optimize(project, builds.fresh_tree(project, work, "size"), seconds)
    again = rebuilt(project, work, "again", report)
    return report | {"bytes": builds.size_of(again / project.binary)}


def time_ratio(project: Project, stock: Path, ours: Path) -> Row:
    """The median of stock's time over ours, in pairs of runs, with a 95% bootstrap interval."""
    chance = random.Random(1)
    ratios = []
    for _ in range(PAIRS):
        times = {}
        for tree in chance.sample([stock, ours], 2):
            began = time.perf_counter()
            builds.shell(project.bench, tree, {})
            times[tree] = time.perf_counter() - began
        ratios.append(times[stock] / times[ours])
    cuts = quantiles((median(chance.choices(ratios, k=PAIRS)) for _ in range(2000)), n=40)
    return {"ratio": median(ratios), "low": cuts[0], "high": cuts[-1]}


def measure_speed(project: Project, work: Path, seconds: float) -> Row:
    tree = builds.fresh_tree(project, work, "speed")
    builds.write_inputs(tree, seed=1)
    report = optimize(project, tree, seconds, "--bench", project.bench)
    ours = rebuilt(project, work, "again", report)
    stock = builds.fresh_tree(project, work, "stock")
    builds.build_stock(
        project, Stock(builds.CLANG, "-O3 -flto -fuse-ld=lld -Qunused-arguments"), stock
    )
    for each in (ours, stock):
        builds.write_inputs(each, seed=2)  # Not the input that the search saw.
    return report | time_ratio(project, stock, ours)


def report_sizes(projects: list[Project], work: Path, seconds: float) -> None:
    heads = (
        "project, best clang, best GCC, stock choices, ours, clang over ours, GCC over ours, time"
    )
    print(f"| {heads.replace(',', ' |')} |\n{'| --- ' * 8}|")
    over_clang, over_gcc = [], []
    for project in projects:
        stem = f"{project.name}-{seconds:g}s"
        clang = kept(
            work / f"{project.name}-clang.json", partial(best_stock, project, work, gcc=False)
        )
        gcc = kept(work / f"{project.name}-gcc.json", partial(best_stock, project, work, gcc=True))
        ours = kept(work / f"{stem}-size.json", partial(measure_size, project, work, seconds))
        over_clang.append(clang["bytes"] / ours["bytes"])
        over_gcc.append(gcc["bytes"] / ours["bytes"])
        print(
            f"| {project.name} {project.cpu} | {clang['bytes']:,} | {gcc['bytes']:,} "
            f"| {ours['stock']:,} | {ours['bytes']:,} | {over_clang[-1]:.3f} | {over_gcc[-1]:.3f} "
            f"| {ours['wall']:.0f} s |",
            flush=True,
        )
    means = f"{geometric_mean(over_clang):.3f} | {geometric_mean(over_gcc):.3f}"
    print(f"| geometric mean | | | | | {means} | |")


def report_speeds(projects: list[Project], work: Path, seconds: float) -> None:
    print("| project | time of -O3 -flto over ours | 95% interval | choices | time |")
    print("| --- | --- | --- | --- | --- |")
    for project in projects:
        path = work / f"{project.name}-{seconds:g}s-speed.json"
        row = kept(path, partial(measure_speed, project, work, seconds))
        print(
            f"| {project.name} | {row['ratio']:.3f} | {row['low']:.3f} to {row['high']:.3f} "
            f"| {', '.join(row['choices'])} | {row['wall']:.0f} s |",
            flush=True,
        )


def main() -> None:
    known = builds.read_projects()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(known))
    parser.add_argument("--seconds", type=float, default=600, help="of search, for each project")
    parser.add_argument("--speed", action="store_true", help="time those that have a `bench`")
    parser.add_argument("--work", type=Path, default=builds.ROOT / ".stage/projects")
    flags = parser.parse_args()
    if unknown := set(flags.names) - set(known):
        parser.error(f"no such project: {', '.join(sorted(unknown))}")
    chosen = [known[name] for name in flags.names or known if flags.names or not known[name].tuning]
    if flags.speed:
        report_speeds([each for each in chosen if each.bench], flags.work.resolve(), flags.seconds)
    else:
        report_sizes(chosen, flags.work.resolve(), flags.seconds)


if __name__ == "__main__":
    main()
