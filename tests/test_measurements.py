"""Ordinary programs can be measured, and the figures mean what they say."""

import pytest

from harness import COUNT, FAULTS, Code, failure, object_size, pipeline, run, unoptimised, value

ENVS = ["llvm-passes", "llvm-inlining", "llvm-regalloc", "llvm-eviction"]


@pytest.mark.parametrize("env", ENVS)
@pytest.mark.parametrize("as_ir", [False, True])
def test_a_coroutine_has_sizes_and_runs(daemon, env, as_ir):
    if as_ir:
        bitcode = unoptimised(FAULTS / "coroutine.cc", "-std=c++20", "-O2", "-fno-exceptions")
        program = daemon.add({"a.bc": bitcode}, run={})
    else:
        program = daemon.add_fault("coroutine.cc", flags=["-std=c++20"])
    names = ["OutputCheck", "ObjectSize", "TextSizeBytes"]
    actions = ["sroa", "instcombine"] if env == "llvm-passes" else []
    [end] = daemon.evaluate([actions], program, env, observations=names, rewards=["ObjectSize"])
    assert not end.errors
    assert all(value(end, name) > 0 for name in names)


@pytest.mark.parametrize("source", ["coroutine.cc", "header-inline.c"])
def test_a_size_is_that_of_the_finished_module(daemon, tmp_path, source):
    reply = daemon.reset(
        daemon.add_fault(source, flags=["-std=c++20"]),
        observations=["Bitcode", "ObjectSize", "BuildNotes"],
    )
    finished = run("opt", "-passes=default<O0>", input=value(reply, "Bitcode"))
    run(
        "clang",
        "-Oz",
        "-Xclang",
        "-disable-llvm-passes",
        "-c",
        "-xir",
        "-",
        "-o",
        tmp_path / "a.o",
        input=finished,
    )
    assert value(reply, "ObjectSize") == object_size(tmp_path / "a.o")
    assert "finishing" in value(reply, "BuildNotes")


@pytest.mark.parametrize("env", ENVS)
@pytest.mark.parametrize("form", ["source", "bitcode", "stripped"])
def test_code_that_is_not_position_independent_links_and_runs(daemon, env, form):
    if form == "source":
        program = daemon.add_fault("non-pic.c", flags=["-fno-pic"])
    else:
        program = daemon.add({"a.bc": unoptimised(FAULTS / "non-pic.c", "-O1", "-fno-pic")}, run={})
    options = {"strip": "true"} if (form, env) == ("stripped", "llvm-passes") else {}
    [end] = daemon.evaluate(
        [[]], program, env, observations=["TextSizeBytes", "OutputCheck"], options=options
    )
    assert value(end, "TextSizeBytes") > 0
    assert value(end, "OutputCheck") == 1


@pytest.mark.parametrize(
    "flags", ["-fno-pic", "-ffunction-sections -fdata-sections", "-ffast-math -mfma"]
)
def test_the_baseline_is_clangs_with_the_programs_own_flags(daemon, tmp_path, flags):
    source = tmp_path / "a.c"
    source.write_text(
        'char a = 1; long b = 2; const char* c(int i) { return i ? "one" : "two"; }\n'
        "double d(double x, double y) { double z = x * y; return z + b; }"
    )
    program = daemon.add({"a.c": source.read_text()}, flags=flags.split())
    reply = daemon.reset(program, observations=["ObjectSizeOz", "ObjectSizeO3"])
    for level in ("Oz", "O3"):
        run("clang", f"-{level}", *flags.split(), "-c", source, "-o", tmp_path / "a.o")
        assert value(reply, "ObjectSize" + level) == object_size(tmp_path / "a.o")


def test_each_level_is_checked_against_its_own_unoptimised_program(daemon):
    source = """#include <stdio.h>
        int main(void) {
        #ifdef __OPTIMIZE_SIZE__
          puts("small");
        #endif
        }"""
    program = daemon.add({"a.c": source}, run={})
    for env, level in [
        ("llvm-passes", "Oz"),
        ("llvm-passes", "O3"),
        ("llvm-regalloc", "O2"),
        ("llvm-inlining", "Oz"),
    ]:
        options = {"level": level, "runs": "1"}
        [end] = daemon.evaluate(
            [[]], program, env, observations=["OutputCheck", "RuntimeRatio"], options=options
        )
        assert not end.errors


def test_a_divisor_does_not_collapse_when_the_baseline_is_no_better_than_the_start(daemon):
    start = daemon.reset(
        "builtin-v1/dijkstra", observations=[COUNT, COUNT + "O3"], rewards=[COUNT + "O3"]
    )
    reply = daemon.step(start.session, "sroa")
    assert value(start, COUNT + "O3") >= value(start, COUNT)
    fall = value(start, COUNT) - value(reply, COUNT)
    assert reply.rewards[COUNT + "O3"] == pytest.approx(fall / value(start, COUNT))


@pytest.mark.parametrize("reward", ["Runtime", "RuntimeO3"])
def test_the_same_object_earns_no_run_time(daemon, reward):
    start = daemon.reset(
        "builtin-v1/crc32", observations=["Object"], rewards=[reward], options={"runs": "2"}
    )
    reply = daemon.step(start.session, "inferattrs")
    assert reply.changed
    assert value(reply, "Object") == value(start, "Object")
    assert reply.rewards[reward] == 0
    assert daemon.step(start.session, pipeline("default<O2>")).rewards[reward] != 0


@pytest.mark.parametrize("env", ["llvm-inlining", "llvm-eviction"])
def test_the_heuristics_own_object_earns_no_run_time(daemon, env):
    [end] = daemon.evaluate(
        [[]], "builtin-v1/crc32", env, rewards=["Runtime", "RuntimeNorm"], options={"runs": "2"}
    )
    assert dict(end.rewards) == {"Runtime": 0, "RuntimeNorm": 0}


def test_a_program_that_prints_its_time_is_timed_once_that_is_ignored(daemon):
    program = daemon.add_fault("prints-its-time.c")
    [end] = daemon.evaluate([["sroa"]], program, observations=["Runtime"])
    assert end.errors["Runtime"].reason == "UNSTABLE_OUTPUT"
    assert "ignore_output" in end.errors["Runtime"].message
    options = {"ignore_output": r"\d+ us", "runs": "2"}
    [end] = daemon.evaluate([["sroa"]], program, observations=["Runtime"], options=options)
    assert len(value(end, "Runtime")) == 2


def test_what_is_not_ignored_is_still_compared(daemon):
    options = {"ignore_output": "[a-z]+", "experimental": "true"}
    passes = ["sroa", "simplifycfg", "loop-fusion"]
    [end] = daemon.evaluate(
        [passes], daemon.add_fault("fusion.c"), observations=["OutputCheck"], options=options
    )
    assert end.errors["OutputCheck"].reason == "WRONG_OUTPUT"
    assert failure(daemon.reset, options={"ignore_output": "("})[:2] == (
        Code.INVALID_ARGUMENT,
        "BAD_OPTION",
    )


@pytest.mark.parametrize(
    ("flags", "triple"),
    [
        (["-march=rv32imc"], "riscv32"),
        (["--target=aarch64-linux-gnu", "-march=armv8-a+crc"], "aarch64"),
    ],
)
def test_an_uploads_flags_are_for_its_own_target(daemon, flags, triple):
    program = daemon.add({"a.c": "int f(int x) { return x + 1; }"}, flags=flags)
    assert f'target triple = "{triple}' in value(daemon.reset(program, observations=["Ir"]), "Ir")
