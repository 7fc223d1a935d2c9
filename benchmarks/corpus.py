"""Counts the projects and functions of corpus-v1, and lists the functions that two splits share.

./dev bench corpus

It needs `optgym datasets install corpus-v1`. It leaves out functions of under 20 instructions,
which are often alike by chance, and those of the C++ library, which every program has.
"""

import argparse
import collections
import re
from functools import partial
from typing import Any

import optgym
from optgym.agents.measuring import measure
from optgym.agents.tasks import run_tasks

OF_THE_LIBRARY = re.compile(r"_ZZ?N?[KRO]*(S[tasiod]|9__gnu_cxx)|__clang")
WANTED = ["FunctionNames", "FunctionDigests", "FunctionInstCount"]


def functions_of(program: str, client: optgym.Client) -> list[Any]:
    held = measure(client, "llvm-passes", program, [], WANTED, {})
    rows = zip(held[WANTED[0]].splitlines(), held[WANTED[1]], held[WANTED[2]][:, 0], strict=True)
    return [(digest, name, size) for name, digest, size in rows if digest]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--address")
    splits: dict[int, dict[str, str]] = collections.defaultdict(dict)
    everything = set()
    with optgym.Client(parser.parse_args().address) as client:
        for split in ("train", "validation", "test"):
            names = client.benchmarks("corpus-v1", split)
            found = run_tasks(client, (partial(functions_of, each) for each in names))
            functions = [row for rows in found for row in rows]
            different = {digest for digest, _, _ in functions}
            everything |= different
            print(f"{split}: {len(names)} programs and {len(functions):,} functions,", end=" ")
            print(f"of which {len(different):,} are different")
            for digest, name, size in functions:
                if size >= 20 and not OF_THE_LIBRARY.match(name):
                    splits[digest][split] = name
    print(f"{len(everything):,} different functions in all. In several splits:")
    print(*(each for each in splits.values() if len(each) > 1), sep="\n")


if __name__ == "__main__":
    main()
