"""The time that `optgym cc` takes to build a project with a searched policy, over clang's.

./dev bench cc [NAME...]

Each project of projects.toml gets two policies from a short `optgym optimize`: one that acts at the
link, and one with an entry for each file. clang builds with the flags of that policy's choices.
"""

import argparse
import json
import resource
from dataclasses import replace
from pathlib import Path
from statistics import median

import project_builds as builds
from project_builds import Project, Stock
from projects import optimize

ROUNDS = 3


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def ratio(project: Project, work: Path, seconds: float, *, lto: bool) -> str:
    if not lto:
        project = replace(project, build=f'CC="$CC -fno-lto" CXX="$CXX -fno-lto"; {project.build}')
    tree = builds.fresh_tree(project, work, "cc")
    report = optimize(project, tree, seconds)
    files = len(json.loads(tree.with_suffix(".json").read_text())["files"])
    flags = f"-Oz {builds.SECTIONS} -fuse-ld=lld -Wl,--icf=safe -Qunused-arguments"
    stock = Stock(builds.CLANG, flags + (" -flto" if lto else ""))
    ratios = []
    for _ in range(ROUNDS):
        ours, theirs = (builds.fresh_tree(project, work, label) for label in ("again", "stock"))
        began = cpu_seconds()
        builds.shell(report["command"], ours, builds.environment_for(project))
        between = cpu_seconds()
        builds.build_stock(project, stock, theirs)
        ratios.append((between - began) / (cpu_seconds() - between))
    return f"{median(ratios):.2f}" + ("" if lto else f" ({files} files)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=["zlib", "pugixml"], metavar="NAME")
    parser.add_argument("--seconds", type=float, default=30, help="of search, for each policy")
    parser.add_argument("--work", type=Path, default=builds.ROOT / ".stage/projects")
    flags = parser.parse_args()
    print("| project | at the link | file by file |\n| --- | --- | --- |")
    for name in flags.names:
        project, work = builds.read_projects()[name], flags.work.resolve()
        cells = [ratio(project, work, flags.seconds, lto=lto) for lto in (True, False)]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
