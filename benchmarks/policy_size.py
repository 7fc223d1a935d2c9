"""The linked bytes and the build time of real projects with `optgym cc --policy size`.

./dev bench policy_size [--flags FLAGS] [NAME...]

Each project of projects.toml is built by its own build system, with stock clang and then with the
policy, under the same flags. It must then pass its own tests. The time is that of a second build,
after the objects have been removed, so that it leaves out the configuring.
"""

import argparse
from pathlib import Path

import project_builds as builds
from cc_speed import cpu_seconds
from project_builds import Project, Stock

from optgym.agents.summary import interval

FLAGS = f"-Oz {builds.SECTIONS} -fuse-ld=lld -Wl,--icf=safe -Qunused-arguments"


def measure(project: Project, compiler: Stock, work: Path, *, test: bool) -> tuple[int, float]:
    tree = builds.fresh_tree(project, work, "shipped")
    environment = builds.build_stock(project, compiler, tree)
    for made in [tree / project.binary, *tree.rglob("*.o"), *tree.rglob("*.lo")]:
        made.unlink()
    began = cpu_seconds()
    builds.shell(project.build, tree, environment)
    measured = builds.size_of(tree / project.binary), cpu_seconds() - began
    if test:
        builds.shell(project.test, tree, environment)
    return measured


def main() -> None:
    known = builds.read_projects()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(known))
    parser.add_argument("--policy", default="size")
    parser.add_argument("--flags", default=FLAGS, help="after the project's own")
    parser.add_argument("--no-tests", action="store_true")
    parser.add_argument("--work", type=Path, default=builds.ROOT / ".stage/projects")
    flags = parser.parse_args()
    drivers = f"optgym cc --policy {flags.policy}", f"optgym c++ --policy {flags.policy}"
    work, gains, times = flags.work.resolve(), [], []
    print("| project | clang | `size` | clang over ours | build time over clang's |")
    print("| --- | --- | --- | --- | --- |")
    for name in flags.names or [name for name in known if not known[name].tuning]:
        theirs, before = measure(known[name], Stock(builds.CLANG, flags.flags), work, test=False)
        ours, after = measure(
            known[name], Stock(drivers, flags.flags), work, test=not flags.no_tests
        )
        gains.append(theirs / ours)
        times.append(after / before)
        print(f"| {name} | {theirs:,} | {ours:,} | {gains[-1]:.3f} | {times[-1]:.2f} |", flush=True)
    means = ("{:.3f} ({:.3f} to {:.3f})".format(*interval(each)) for each in (gains, times))
    print("| geometric mean | | | {} | {} |".format(*means))


if __name__ == "__main__":
    main()
