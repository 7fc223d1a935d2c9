"""What of `./dev tune` can be checked without its half hour of compiling."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from harness import ROOT, run

TUNE = ROOT / "tools/tune"


def test_each_listed_file_stands_in_for_one_object_of_the_toolchain():
    libraries = Path(os.environ["OPTGYM_PREFIX"]).glob("lib/libLLVM*.a")
    objects = {name for each in libraries for name in run("llvm-ar", "t", each).decode().split()}
    lines = (TUNE / "files.txt").read_text().splitlines()
    names = [Path(line).name + ".o" for line in lines if not line.startswith("#")]
    assert len(set(names)) == len(names) > 0
    assert set(names) <= objects


@pytest.mark.parametrize(
    ("name", "cause"), [("other source.xz", "not the source"), ("missing.xz", "No such file")]
)
def test_a_wrong_source_is_refused_and_leaves_nothing(tmp_path, name, cause):
    (tmp_path / "other source.xz").write_text("text")
    (tmp_path / "cache").mkdir()
    command = [sys.executable, TUNE / "tune.py", "gcc", tmp_path / "cache/tuned.o"]
    done = subprocess.run([*command, "--source", tmp_path / name], capture_output=True, text=True)
    assert done.returncode == 1
    assert cause in done.stderr
    assert "from a Debian mirror" in done.stderr
    assert not list((tmp_path / "cache").iterdir())
