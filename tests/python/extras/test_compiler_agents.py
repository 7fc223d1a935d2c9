"""Brief runs of the commands that make the shipped models, and a slice of the allocation soak."""

import re
import sys

import pytest

from harness import ROOT, run

SMALL = ["--dataset", "builtin-v1", "--max-instructions", "700"]


@pytest.fixture
def command(daemon, tmp_path):
    def call(module, *arguments):
        return run(
            sys.executable,
            "-m",
            f"optgym.agents.{module}",
            *arguments,
            "--address",
            daemon.address,
            cwd=tmp_path,
        ).decode()

    return call


def test_an_inlining_policy_is_trained_resumed_and_reported(command):
    train = ["inlining", "train", "size", *SMALL, "--out", "size.onnx", "--seconds", "1"]
    assert re.findall(r"round (\d)", command(*train, "--rounds", "1")) == ["1"]
    assert re.findall(r"round (\d)", command(*train, "--rounds", "2")) == ["2"]
    report = command("inlining", "report", "size", *SMALL, "--policy", "size.onnx")
    assert 0.8 < float(re.search(r"against -Oz: (\S+)", report)[1]) < 1.1


def test_the_collector_resumes_and_ir2perf_is_fitted_and_served(command, tmp_path):
    collect = [
        "inlining",
        "collect",
        *SMALL,
        "--split",
        "validation",
        "--out",
        "s.jsonl",
        "--runs",
        "1",
    ]
    command(*collect, "--samples", "2")
    first = (tmp_path / "s.jsonl").read_text()
    (tmp_path / "s.jsonl").write_text(first + '{"version": 1, "cut sh')
    command(*collect, "--samples", "4")
    second = (tmp_path / "s.jsonl").read_text()
    assert second.startswith(first)
    assert second.count("\n") == 2 * first.count("\n") > 0
    command("inlining", "fit-ir2perf", "s.jsonl", "--out", "m.onnx")
    assert "rank correlation" in command(
        "inlining", "assess-ir2perf", "s.jsonl", "--ir2perf", "m.onnx"
    )


def test_loops_are_autotuned(command):
    printed = command(
        "inlining", "tune-loops", "builtin-v1/matmul", "--seconds", "1", "--runs", "3"
    )
    assert re.search(r"Tunable loops: ([1-9]\d*), against \1 by default", printed)


def test_four_policies_are_cloned_and_trained_on_rllib(command, tmp_path):
    brief = ["--cloning-steps", "150", "--seconds", "0.1", "--batch", "600"]
    printed = command("allocation", "train", "regalloc", *SMALL, "--out", "r.onnx", *brief)
    assert int(re.search(r"pick (\d+)%", printed)[1]) > 60
    assert "steps of PPO" in printed
    assert (tmp_path / "r.onnx").read_bytes() != (tmp_path / "r.cloned.onnx").read_bytes()


def test_a_vocabulary_is_trained(command):
    printed = command("allocation", "vocabulary", *SMALL, "--target", "aarch64", "--out", "v.txt")
    assert int(re.search(r"(\d+)% of validation", printed)[1]) > 50


def test_search_is_never_worse_than_greedy(command):
    printed = command("allocation", "search", *SMALL, "--seconds", "0.3")
    assert "above on 0 of" in printed


def test_bad_policies_give_right_output_on_both_targets():
    programs = ["builtin-v1/nbody", "builtin-v1/ledger"]
    printed = run(
        sys.executable,
        ROOT / "benchmarks/regalloc_soak.py",
        "--episodes",
        "5",
        "--programs",
        *programs,
    )
    assert printed.count(b"10 episodes, 0 failures") == 2
