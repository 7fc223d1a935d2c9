"""The endless datasets, and the bound on what they leave on the disk."""

import itertools
import os
import shutil

import pytest
from dataset_tools import count, ir, kill_workers, listing, pages

from harness import COUNT, Code, failure, run

needs_csmith = pytest.mark.skipif(not shutil.which("csmith"), reason="csmith is not installed")


def test_a_seed_gives_the_program_that_llvm_stress_gives(daemon):
    own = daemon.add({"llvm-stress.ll": run("llvm-stress", "--seed=7")})
    assert ir(daemon, "generator://llvm-stress-v0/7") == ir(daemon, own)
    assert ir(daemon, "llvm-stress-v0/8") != ir(daemon, own)
    assert count(daemon, "benchmark://llvm-stress-v0/4294967295") > 0


@pytest.mark.parametrize("seed", ["-1", "07", "x", "4294967296"])
def test_only_seeds_name_programs(daemon, seed):
    code, _, message = failure(daemon.reset, f"llvm-stress-v0/{seed}")
    assert code == Code.NOT_FOUND
    assert "0 to 4294967295" in message


def test_generators_page_on_when_named_and_are_otherwise_left_out(daemon):
    first = itertools.islice(pages(daemon, dataset="generator://csmith-v0", page_size=7), 3)
    assert list(itertools.chain(*first)) == [f"csmith-v0/{seed}" for seed in range(21)]
    held_out = next(pages(daemon, dataset="llvm-stress-v0", split="test", page_size=2))
    assert held_out == ["llvm-stress-v0/9", "llvm-stress-v0/19"]
    last = listing(daemon, dataset="csmith-v0", page_token="csmith-v0/4294967294")
    assert last == ["csmith-v0/4294967295"]
    assert not [name for name in listing(daemon) if name.startswith(("csmith", "llvm-stress"))]


@needs_csmith
def test_a_csmith_program_is_the_same_on_every_daemon_and_runs(daemon, start, tmp_path):
    text = ir(daemon, "csmith-v0/1")
    assert ir(start(data_dir=tmp_path / "data"), "csmith-v0/1") == text
    assert "aarch64" in ir(daemon, "csmith-v0/1", target="aarch64-linux-gnu", level="O3")
    run("clang", "-w", "-x", "ir", "-", "-o", tmp_path / "program", input=text.encode())
    assert run(tmp_path / "program", timeout=30).startswith(b"checksum = ")


def test_without_csmith_the_error_says_how_to_get_it(start, tmp_path):
    daemon = start(env=os.environ | {"PATH": str(tmp_path)})
    code, reason, message = failure(daemon.reset, "csmith-v0/1")
    assert (code, reason) == (Code.FAILED_PRECONDITION, "NO_GENERATOR")
    assert "apt install csmith" in message


def test_the_disk_cache_stays_bounded_and_open_sessions_go_on(start, tmp_path):
    daemon = start("--disk-cache-mb=1", "--cache-mb=0", data_dir=tmp_path)
    session = daemon.reset("builtin-v1/crc32").session
    before = daemon.get(session, COUNT)
    (compiled,) = (tmp_path / "cache").iterdir()
    for seed in range(130):
        count(daemon, f"llvm-stress-v0/{seed}")
    assert not compiled.exists()
    assert 2**18 < sum(path.stat().st_size for path in (tmp_path / "cache").iterdir()) <= 2**20
    kill_workers(daemon)
    daemon.step(session, "sroa")
    assert daemon.get(session, COUNT) < before
