"""Sweeps LLVM's settings over training programs with stock clang, to see which change sizes.

For each target and value it prints two gains in bytes, in percent, as geometric means over the
programs: with the value for the whole file, and with it only where a function gains by it.
"""

import argparse
import configparser
import json
import shlex
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from os import cpu_count, environ
from pathlib import Path
from statistics import geometric_mean

CANDIDATES = Path(__file__).with_name("setting_candidates.txt")
TARGETS = {
    "x86-64": "x86_64-linux-gnu",
    "aarch64": "aarch64-linux-gnu",
    "thumb": "thumbv7em-none-eabi",
    "riscv": "riscv64-linux-gnu",
}
# A setting with one of these in its name is tried only on that target.
OWNERS = {
    "x86": "x86-64",
    "aarch64": "aarch64",
    "arm-": "thumb",
    "ifcvt-": "thumb",
    "riscv": "riscv",
}
NO_PASSES = ["-Xclang", "-disable-llvm-passes"]
Sizes = dict[str, int]


@dataclass(frozen=True)
class Subject:
    clang: list[str]
    start: bytes
    optimised: bytes

    def sizes(self, stage: str, flags: list[str]) -> Sizes:
        """Each section's bytes, or nothing if clang fails or hangs."""
        late = stage == "code"
        with tempfile.NamedTemporaryFile() as made:
            command = [*self.clang, *flags, *NO_PASSES * late, "-xir", "-", "-o", made.name]
            bitcode = self.optimised if late else self.start
            try:
                subprocess.run(command, input=bitcode, capture_output=True, check=True, timeout=30)
            except subprocess.SubprocessError:
                return {}
            table = subprocess.check_output(["llvm-size", "-A", made.name], text=True)
        rows = [line.split() for line in table.splitlines()[2:]]
        counted = (".text", ".rodata", ".data", ".eh_frame", ".gcc_except", ".ARM.ex", ".srodata")
        return {row[0]: int(row[1]) for row in rows if row and row[0].startswith(counted)}


def prepare(source: str, triple: str, options: argparse.Namespace) -> Subject:
    clang = ["clang", "--no-default-config", f"--target={triple}", "-Oz", "-w", "-c"]
    clang += ["-ffunction-sections", "-fdata-sections"]
    sysroot = f"--sysroot={environ['OPTGYM_PREFIX']}/{triple.split('-')[0]}-conda-linux-gnu/sysroot"
    headers = f"-isystem{options.newlib}" if "eabi" in triple else sysroot
    front = [*clang, headers, *shlex.split(options.cflags), "-emit-llvm", source, "-o", "-"]
    return Subject(
        clang, subprocess.check_output([*front, *NO_PASSES]), subprocess.check_output(front)
    )


def gains(stock: Sizes, tried: Sizes) -> tuple[float, float]:
    saved = sum(
        max(size - tried.get(name, size), 0)
        for name, size in stock.items()
        if name.startswith(".text.") and "OUTLINED" not in name
    )
    total = sum(stock.values())
    return total / sum(tried.values()), total / (total - saved)


def sweep(target: str, options: argparse.Namespace) -> None:
    table = configparser.ConfigParser(delimiters=" ")
    table.optionxform = str  # type: ignore[assignment,method-assign]
    table.read(CANDIDATES)
    subjects = [prepare(source, TARGETS[target], options) for source in options.sources]
    for stage in table.sections():
        stock = [each.sizes(stage, []) for each in subjects]
        for name, values in table[stage].items():
            if any(word in name and owner != target for word, owner in OWNERS.items()):
                continue
            for value in values.split():
                tried = [each.sizes(stage, ["-mllvm", f"-{name}={value}"]) for each in subjects]
                row: dict[str, object] = {"target": target, "stage": stage, name: value}
                if all(tried):
                    whole, chosen = zip(*map(gains, stock, tried), strict=True)
                    row["file"] = round(100 * geometric_mean(whole) - 100, 2)
                    row["functions"] = round(100 * geometric_mean(chosen) - 100, 2)
                print(json.dumps(row), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+", help="C files of training programs")
    parser.add_argument("--cflags", default="")
    parser.add_argument("--targets", nargs="+", choices=TARGETS, default=list(TARGETS))
    parser.add_argument("--newlib", default="/usr/include/newlib", help="headers for Thumb")
    options = parser.parse_args()
    with ThreadPoolExecutor(cpu_count()) as pool:
        list(pool.map(partial(sweep, options=options), options.targets))


if __name__ == "__main__":
    main()
