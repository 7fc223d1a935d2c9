"""Compiles files of LLVM's source against the toolchain's headers."""

import os
import subprocess
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

LANGUAGE = ["-std=c++17", "-fno-exceptions", "-funwind-tables", "-w", "-DNDEBUG"]
LANGUAGE += ["-DLLVM_EXPORTS", "-D_GNU_SOURCE", "-fvisibility-inlines-hidden"]
# With these, an unchanged file gives the very bytes of its object in conda-forge's libraries.
AS_PACKAGED = ["-O3", "-march=nocona", "-mtune=haswell", "-fPIC", "-fno-semantic-interposition"]
AS_PACKAGED += ["-fno-plt", "-fstack-protector-strong", "-ffunction-sections", "-fdata-sections"]
FOR_SPEED = ["-O2", "-flto", "-fno-pie", "-fno-stack-protector", "-w"]
COUNTING = ["-fprofile-generate", "-lgcov"]
# The training programs are small, so code that they seldom reach may still be busy in large ones.
PROFILED = ["-fprofile-use", "--param=hot-bb-count-ws-permille=999"]
PROFILED += ["--param=max-inline-insns-auto=50", "--param=max-inline-insns-single=200"]
PROFILED += ["-flto-partition=none"]  # GCC 14 crashes as it shares this out among cores.


def on_all_cores(what: str, work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    results = []
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for done, result in enumerate(pool.map(work, items), 1):
            results.append(result)
            if done % 10 == 0 or done == len(items):
                print(f"==> {what}: {done} of {len(items)}", flush=True)
    return results


class Gcc:
    """Works in `folder`, which has LLVM's source in llvm/lib. Files are named from there."""

    def __init__(self, prefix: Path, toolchain: Path, folder: Path) -> None:
        self._program = prefix / "bin/x86_64-conda-linux-gnu-c++"
        self._folder = folder
        (folder / "include").mkdir()
        for name in ("llvm", "llvm-c"):
            (folder / "include" / name).symlink_to(toolchain / "include" / name)

    def _run(self, *arguments: str | Path) -> None:
        subprocess.run([self._program, *arguments], cwd=self._folder, check=True)

    def compile(self, file: str, flags: Sequence[str]) -> Path:
        """A file's profile is found by its object's name, so that is the same in every build."""
        made = self._folder / f"{Path(file).name}.o"
        self._run(*LANGUAGE, *flags, "-Iinclude", "-c", f"llvm/lib/{file}", "-o", made)
        return made

    def build(self, files: Sequence[str], flags: Sequence[str], into: Path) -> None:
        """Optimises all `files` together, into one object that stands in for theirs."""
        flags = [*FOR_SPEED, *flags]
        objects = on_all_cores("compiling", lambda file: self.compile(file, flags), files)
        print("==> optimising them together", flush=True)
        self._run(*flags, "-flto=auto", "-r", "-flinker-output=nolto-rel", *objects, "-o", into)
