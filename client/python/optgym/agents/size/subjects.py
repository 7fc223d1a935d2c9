"""The programs that are trained on, each for one target, and what their bytes are worth."""

import collections
import dataclasses
import re
import zlib
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from optgym.agents.measuring import measure
from optgym.agents.tasks import run_tasks
from optgym.client import Client
from optgym.errors import OptgymError

# For each family of targets: the one that it is trained on, and how its triples start. The first
# family that fits is taken.
FAMILIES = {
    "thumb1": ("thumbv6m-none-eabi", ["thumbv6", "thumbv8m.base"]),
    "arm": ("thumbv7em-none-eabi", ["thumb", "arm"]),
    "aarch64": ("aarch64-linux-gnu", ["aarch64"]),
    "riscv": ("riscv32-unknown-elf", ["riscv"]),
    "wasm": ("wasm32-wasip1", ["wasm"]),
    "x86": ("", [""]),
}
PARTS = ["FunctionNames", "CodeSizeParts"]
_MAY_BE_SHARED = re.compile(r"_Z(?!L)(?!.*_GLOBAL__N)")
_FEWEST_INSTRUCTIONS = 100


@dataclasses.dataclass(frozen=True)
class Subject:
    """`shares` has 1/n for each function that n programs define, as the linker keeps only one."""

    program: str
    target: str  # Empty for the program's own.
    family: str
    functions: Sequence[str]
    shares: Mapping[str, float] = dataclasses.field(default_factory=dict)

    def options(self, settings: Mapping[str, str]) -> dict[str, str]:
        """For llvm-inlining."""
        listed = ",".join(map("=".join, settings.items()))
        return {"level": "Oz", "tool": "clang", "target": self.target, "settings": listed}

    def parts(self, held: Mapping[str, Any]) -> dict[str, float]:
        """From the observations PARTS: what each function adds to a link, with "" for the rest."""
        names = [*held["FunctionNames"].splitlines(), ""]
        return {
            name: size * self.shares.get(name, 1)
            for name, size in zip(names, held["CodeSizeParts"].tolist(), strict=True)
        }


def _look(program: str, target: str, client: Client) -> Subject | None:
    wanted = ["Triple", "FunctionNames", "FunctionDigests", "IrInstructionCount"]
    try:
        held = measure(client, "llvm-passes", program, [], wanted, {"target": target})
    except OptgymError:
        if not target:
            raise
        return None  # It is not portable.
    if held["IrInstructionCount"] < _FEWEST_INSTRUCTIONS:
        return None
    rows = zip(held["FunctionNames"].splitlines(), held["FunctionDigests"], strict=True)
    family = next(
        name for name, (_, starts) in FAMILIES.items() if held["Triple"].startswith(tuple(starts))
    )
    return Subject(program, target, family, [name for name, digest in rows if digest])


def gather(client: Client, programs: Sequence[str], other_targets: bool) -> list[Subject]:
    """Each for its own target. With `other_targets`, each C program is taken for one more."""
    own = list(filter(None, run_tasks(client, (partial(_look, each, "") for each in programs))))
    copies = collections.Counter(
        name for each in own for name in each.functions if _MAY_BE_SHARED.match(name)
    )
    targets = [target for target, _ in FAMILIES.values() if target]
    more = [
        partial(_look, each.program, targets[zlib.crc32(each.program.encode()) % len(targets)])
        for each in own
        if other_targets and copies.keys().isdisjoint(each.functions)
    ]
    subjects = [
        dataclasses.replace(
            each, shares={name: 1 / copies[name] for name in each.functions if copies[name] > 1}
        )
        for each in [*own, *filter(None, run_tasks(client, more))]
    ]
    if not subjects:
        raise ValueError("those programs are too small to learn from; see --dataset")
    return sorted(subjects, key=lambda each: (each.program, each.target))
