"""training.py COUNTING.o FOLDER plays random episodes on an LLVM that counts what it runs."""

import math
import os
import shutil
import subprocess
import sys
from pathlib import Path

from gcc import on_all_cores

import optgym

ROOT = Path(__file__).resolve().parents[2]
# The benchmarks' programs, which must stay unseen.
MEASURED = ("crc32", "regex", "eigen-sparse", "utfcpp", "fmt")
INSTRUCTIONS_A_RUN = 5000  # Summed over its episodes.
LARGEST = 20_000


def training_runs(folder: Path) -> list[list[str]]:
    """Arguments for `exercise`: the shipped training programs, each with both lists of actions."""
    runs = []
    with optgym.Client("") as client:
        names = [
            name
            for dataset in ("builtin-v1", "libs-v1")
            for name in client.benchmarks(dataset, "train")
            if Path(name).name not in MEASURED
        ]
        for name in names:
            for level, actions in (("Oz", ""), ("O2", "compilergym")):
                path = folder / f"{Path(name).name}-{level}.bc"
                with optgym.make(
                    "llvm-v0", address=client, benchmark=name, options={"level": level}
                ) as env:
                    env.reset()
                    env.write_bitcode(path)
                    size = env.observe("IrInstructionCount")
                if size <= LARGEST:
                    runs.append([str(path), actions, str(math.ceil(INSTRUCTIONS_A_RUN / size))])
    return runs


def main(counting: str, folder: Path) -> None:
    runs = training_runs(folder)
    build = [str(ROOT / "dev"), "bazel", "build", "//tools/tune:exercise"]
    subprocess.run(build, env=os.environ | {"OPTGYM_TUNED_LLVM": counting}, check=True)
    # Any other build would replace it with one that doesn't count.
    exercise = shutil.copy(ROOT / "bazel-bin/tools/tune/exercise", folder)

    def play(run: list[str]) -> int:
        return subprocess.call(["timeout", "--foreground", "120", exercise, *run], cwd=folder)

    # Some passes crash now and then, which loses that run's counts.
    ended = on_all_cores("playing episodes", play, runs).count(0)
    if ended < len(runs) * 0.8 or not any(folder.glob("*.gcda")):
        sys.exit(f"there is no profile to speak of, after {ended} of {len(runs)} runs ended well")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
