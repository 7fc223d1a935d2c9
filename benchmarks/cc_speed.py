"""The CPU time that a project takes to build with a searched policy, over clang's.

./dev bench cc [NAME...]

The policy is that of `./dev bench projects`, which acts at the link. With --files, it is one that
a new search makes for the project's files, with no LTO. Stock clang builds at -Oz, likewise.
"""

import argparse
import resource
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median

import project_builds as builds
from project_builds import Project, Stock
from projects import kept, measure_size


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def ratio(project: Project, work: Path, command: str, stock: Stock) -> float:
    ours, theirs = (builds.fresh_tree(project, work, label) for label in ("timed", "timed-stock"))
    began = cpu_seconds()
    builds.shell(command, ours, builds.environment_for(project))
    between = cpu_seconds()
    builds.build_stock(project, stock, theirs)
    return (between - began) / (cpu_seconds() - between)


def main() -> None:
    known = builds.read_projects()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(known))
    parser.add_argument("--files", action="store_true")
    parser.add_argument("--seconds", type=float, default=600, help="of search, for each policy")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--work", type=Path, default=builds.ROOT / ".stage/projects")
    flags = parser.parse_args()
    work = flags.work.resolve()
    lto = "-fno-lto" if flags.files else "-flto"
    linker = "-fuse-ld=lld -Wl,--icf=safe -Qunused-arguments"
    stock = Stock(builds.CLANG, f"-Oz {lto} {builds.SECTIONS} {linker}")
    ratios = []
    for name in flags.names or [name for name in known if not known[name].tuning]:
        project = known[name]
        if flags.files:
            build = f'CC="$CC {lto}" CXX="$CXX {lto}"; {project.build}'
            project = replace(project, name=f"{name}-files", build=build)
        path = work / f"{project.name}-{flags.seconds:g}s-size.json"
        command = kept(path, partial(measure_size, project, work, flags.seconds))["command"]
        ratios.append(median(ratio(project, work, command, stock) for _ in range(flags.rounds)))
        print(f"{name}: {ratios[-1]:.2f}", flush=True)
    print(f"geometric mean: {geometric_mean(ratios):.2f}")


if __name__ == "__main__":
    main()
