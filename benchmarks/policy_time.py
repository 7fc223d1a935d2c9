"""The run time of held-out programs built by stock `clang -O3`, over `optgym cc --policy speed`.

./dev bench policy_time

It needs `optgym datasets install corpus-v1 debian-v1`. Each program is compiled file by file, as
a user would. Every run must give the output that its dataset expects.
"""

import argparse
import json
import os
import random
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from campaign import SHIPPED

from optgym.agents.summary import interval

Record = dict[str, Any]


def records(data_dir: Path, split: str) -> Iterator[Record]:
    """Of the programs that can be run, each with its `name` and `root`."""
    for name in ("builtin-v1", "libs-v1"):
        text = (SHIPPED / name / "manifest.json").read_text()
        for each in json.loads(text.replace("${PREFIX}", os.environ["OPTGYM_PREFIX"]))["programs"]:
            if each["split"] == split and "run" in each:
                flags = [*each["flags"], "-idirafter", f"{os.environ['OPTGYM_PREFIX']}/include"]
                yield each | {"root": SHIPPED / name, "flags": flags}
    for folder in (data_dir / "datasets" / name for name in ("debian-v1", "corpus-v1")):
        for line in (folder / f"{split}.index").read_text().splitlines():
            name, record = line.split("\t")
            if "run" in json.loads(record):
                yield json.loads(record) | {"name": name, "root": folder / "files"}


def build(policies: Sequence[str], folder: Path, record: Record) -> list[Path]:
    """With no policy, `optgym cc` is stock clang."""
    driver = "cc" if all(each.endswith(".c") for each in record["sources"]) else "c++"
    programs = [folder / f"{record['name']}-{number}" for number in range(1 + len(policies))]
    for program, chosen in zip(
        programs, [[], *(["--policy", each] for each in policies)], strict=True
    ):
        command = [
            "optgym",
            driver,
            *chosen,
            "-O3",
            "-w",
            *record.get("flags", []),
            *record["sources"],
        ]
        built = subprocess.run(
            [*command, "-lm", "-o", program], cwd=record["root"], capture_output=True, text=True
        )
        assert built.returncode == 0, built.stderr
        assert "optgym: warning" not in built.stderr, built.stderr
    return programs


def gains(record: Record, programs: Sequence[Path], rounds: int) -> list[float]:
    """For each policy, the median over rounds of stock's time over its own."""
    times: dict[Path, list[float]] = {each: [] for each in programs}
    for _ in range(rounds):
        for program in random.sample(programs, len(programs)):
            began = time.perf_counter()
            printed = subprocess.check_output([program, *record["run"]["args"]], text=True)
            times[program].append(time.perf_counter() - began)
            assert printed == record["run"]["expected_stdout"], program
    stock, *ours = times.values()
    return [median(a / b for a, b in zip(stock, each, strict=True)) for each in ours]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--policy", nargs="+", default=["speed"])
    parser.add_argument("--split", default="test")
    parser.add_argument("--rounds", type=int, default=21)
    parser.add_argument("--data-dir", type=Path, default=Path.home() / ".local/share/optgym")
    flags = parser.parse_args()
    chosen, rows = list(records(flags.data_dir, flags.split)), []
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        built = list(pool.map(partial(build, flags.policy, Path(folder)), chosen))
        os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
        for record, programs in zip(chosen, built, strict=True):
            rows.append(gains(record, programs, flags.rounds))
            print(f"{record['name']:<20}", *(f"{each:.3f}" for each in rows[-1]), flush=True)
    for policy, column in zip(flags.policy, zip(*rows, strict=True), strict=True):
        print(
            policy,
            "on {} programs: {:.3f} (95%: {:.3f} to {:.3f})".format(len(rows), *interval(column)),
        )


if __name__ == "__main__":
    main()
