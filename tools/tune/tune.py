"""Builds LLVM's busiest files again, with a profile. See docs/install.md."""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import source
from gcc import AS_PACKAGED, COUNTING, PROFILED, Gcc, on_all_cores

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
TOOLCHAIN = Path(os.environ["OPTGYM_PREFIX"])
LIBRARIES = {"IR": "Core", "IPO": "ipo", "Scalar": "ScalarOpts", "Utils": "TransformUtils"}


def listed_files() -> list[str]:
    lines = (HERE / "files.txt").read_text().splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def changed_files(gcc: Gcc, files: Sequence[str]) -> list[str]:
    """Those that are not the source of the toolchain's objects."""

    def differs(file: str) -> bool:
        made, folder = gcc.compile(file, AS_PACKAGED), Path(file).parent.name
        library = TOOLCHAIN / f"lib/libLLVM{LIBRARIES.get(folder, folder)}.a"
        return made.read_bytes() != subprocess.check_output(["llvm-ar", "p", library, made.name])

    verdicts = on_all_cores("comparing", differs, files)
    return [file for file, verdict in zip(files, verdicts, strict=True) if verdict]


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev tune", description=__doc__)
    parser.add_argument("compiler", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("result", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--source", type=Path, help=f"a copy of Debian's {source.ARCHIVE}")
    parser.add_argument(
        "--check", action="store_true", help="only check that files.txt matches the toolchain"
    )
    options = parser.parse_args()
    files = listed_files()
    with tempfile.TemporaryDirectory(dir=options.result.parent) as name:
        folder = Path(name)
        source.unpack(options.source, folder)
        gcc = Gcc(options.compiler, TOOLCHAIN, folder)
        if options.check:
            if changed := changed_files(gcc, files):
                sys.exit(f"not the toolchain's source; take out of files.txt: {' '.join(changed)}")
            return print(f"All {len(files)} files give the toolchain's own objects")
        gcc.build(files, COUNTING, folder / "counting.o")
        training = ["python", str(HERE / "training.py"), str(folder / "counting.o"), name]
        subprocess.run([ROOT / "dev", "exec", *training], check=True)
        gcc.build(files, PROFILED, folder / "tuned.o")
        (folder / "tuned.o").rename(options.result)
    print("Done: every later build links the tuned LLVM")


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
    except subprocess.CalledProcessError as error:
        sys.exit(f"{error.cmd[0]} failed, as it says above; builds stay as they were")
