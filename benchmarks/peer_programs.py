"""LLVM 10 bitcode, which both CompilerGym and optgym read, made as cBench's was."""

import json
import os
import subprocess
from pathlib import Path

BUILTIN = Path(__file__).resolve().parent.parent / "datasets/programs/builtin-v1"


def old_bitcode(benchmark: str, data_dir: Path, work: Path) -> bytes:
    """`benchmark` is a C program of builtin-v1, or of debian-v1, which is installed if need be."""
    dataset, name = benchmark.split("/")
    if dataset == "builtin-v1":
        root, manifest = BUILTIN, json.loads((BUILTIN / "manifest.json").read_text())
        [program] = [each for each in manifest["programs"] if each["name"] == name]
    else:
        folder = data_dir / "datasets" / dataset
        if not folder.exists():
            subprocess.run(
                ["optgym", "datasets", "install", dataset, f"--data-dir={data_dir}"], check=True
            )
        lines = [
            line for index in folder.glob("*.index") for line in index.read_text().splitlines()
        ]
        root, program = folder / "files", json.loads(dict(line.split("\t") for line in lines)[name])
    tools = Path(os.environ["COMPILERGYM_PREFIX"]) / "bin"
    sysroot = f"--sysroot={os.environ['OPTGYM_PREFIX']}/x86_64-conda-linux-gnu/sysroot"
    flags = [sysroot, "-O1", "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c", "-w"]
    parts = [work / f"{number}.bc" for number in range(len(program["sources"]))]
    for source, part in zip(program["sources"], parts, strict=True):
        command = [tools / "clang", *flags, *program.get("flags", []), source, "-o", part]
        subprocess.run(command, cwd=root, check=True)
    return subprocess.check_output([tools / "llvm-link", *parts])
