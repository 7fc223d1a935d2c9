"""Objects and sizes, against stock clang and llvm-size."""

import json
import os

import pytest

from harness import COUNT, ROOT, Code, failure, run, value

PREFIX = os.path.realpath(os.environ["OPTGYM_PREFIX"])
PROGRAMS = ROOT / "datasets/programs"


def stock_clang(benchmark, *flags):
    dataset, name = benchmark.split("/")
    manifest = json.loads((PROGRAMS / dataset / "manifest.json").read_text())
    program = next(each for each in manifest["programs"] if each["name"] == name)
    (source,) = program["sources"]
    own = [flag.replace("${PREFIX}", PREFIX) for flag in program["flags"]]
    own += [f"-l{library}" for library in program["libraries"] if "-c" not in flags]
    compiler = "clang" if source.endswith(".c") else "clang++"
    return run(
        compiler, f"-fmacro-prefix-map={PREFIX}/=", source, *own, *flags, cwd=PROGRAMS / dataset
    )


def sizes(path):
    """llvm-size's text and data."""
    return [int(column) for column in run("llvm-size", path).splitlines()[1].split()[:2]]


def count_instructions(bitcode):
    """By stock opt."""
    report = run(
        "sh", "-c", "opt -disable-output -passes='print<func-properties>' 2>&1", input=bitcode
    )
    lines = report.decode().splitlines()
    return sum(int(line.split()[1]) for line in lines if line.startswith("TotalInstructionCount"))


@pytest.mark.parametrize("level", ["Oz", "O3"])
@pytest.mark.parametrize(
    "benchmark",
    ["builtin-v1/qsort", "builtin-v1/nbody", "builtin-v1/solid-geometry", "libs-v1/xxhash-xxh3"],
)
def test_baselines_equal_stock_clangs(daemon, tmp_path, benchmark, level):
    stems = [COUNT, "ObjectTextSize", "ObjectSize", "TextSize"]
    reply = daemon.reset(benchmark, observations=[stem + level for stem in stems])
    stock_clang(benchmark, "-" + level, "-c", "-o", tmp_path / "a.o")
    stock_clang(benchmark, "-" + level, "-o", tmp_path / "a")
    bitcode = stock_clang(benchmark, "-" + level, "-c", "-emit-llvm", "-o", "-")
    text, data = sizes(tmp_path / "a.o")
    expected = [count_instructions(bitcode), text, text + data, sizes(tmp_path / "a")[0]]
    assert [value(reply, stem + level) for stem in stems] == expected


@pytest.mark.parametrize("level", ["Oz", "O3"])
@pytest.mark.parametrize("arch", ["aarch64", "riscv64"])
def test_other_targets_equal_stock_clangs(daemon, tmp_path, arch, level):
    target, benchmark = f"{arch}-linux-gnu", "builtin-v1/nbody"
    names = ["ObjectSize" + level, "Object", "TextSizeBytes", "ObjectTextSizeBytes", "IsRunnable"]
    reply = daemon.reset(benchmark, options={"target": target}, observations=names)
    sysroot = f"--sysroot={PREFIX}/{arch}-conda-linux-gnu/sysroot"
    stock_clang(benchmark, f"--target={target}", sysroot, "-" + level, "-c", "-o", tmp_path / "a.o")
    assert value(reply, "ObjectSize" + level) == sum(sizes(tmp_path / "a.o"))
    assert value(reply, "Object")[:20] == (tmp_path / "a.o").read_bytes()[:20]
    assert value(reply, "TextSizeBytes") > value(reply, "ObjectTextSizeBytes") / 2
    assert value(reply, "IsRunnable") == 1


@pytest.mark.parametrize("target", ["aarch64-linux-gnu", "riscv64-linux-gnu"])
def test_cxx_compiles_for_other_targets(daemon, target):
    reply = daemon.reset(
        "builtin-v1/solid-geometry", options={"target": target}, observations=["Assembly"]
    )
    assert (".attribute" if "riscv" in target else "x30") in value(reply, "Assembly")


def test_object_and_assembly_are_the_program(daemon, tmp_path):
    session = daemon.step(daemon.reset().session, "sroa", "instcombine", "simplifycfg").session
    reply = daemon.observe(session, "Object", "Assembly", "ObjectSize", "ObjectTextSizeBytes")
    (tmp_path / "a.o").write_bytes(value(reply, "Object"))
    (tmp_path / "a.s").write_text(value(reply, "Assembly"))
    text, data = sizes(tmp_path / "a.o")
    assert (value(reply, "ObjectTextSizeBytes"), value(reply, "ObjectSize")) == (text, text + data)
    stock_clang("builtin-v1/qsort", "-o", tmp_path / "stock")
    for name in ("a.o", "a.s"):
        run("clang", tmp_path / name, "-o", tmp_path / "ours")
        assert run(tmp_path / "ours") == run(tmp_path / "stock")


def test_object_size_counts_the_data_that_text_leaves_out(daemon):
    table = daemon.add({"table.c": "int table[1000] = {1};"})
    reply = daemon.reset(table, observations=["ObjectSize", "ObjectTextSizeBytes", "TextSizeBytes"])
    assert value(reply, "ObjectSize") == value(reply, "ObjectTextSizeBytes") + 4000
    assert value(reply, "TextSizeBytes") > 0


@pytest.mark.parametrize("stem", ["ObjectSize", "ObjectTextSize", "TextSize"])
def test_size_rewards_follow_their_costs(daemon, stem):
    cost = stem if stem == "ObjectSize" else stem + "Bytes"
    names = [cost, stem + "O0", stem + "Oz"]
    start = daemon.reset(observations=names, rewards=[cost, stem + "Norm", stem + "Oz"])
    reply = daemon.step(start.session, "sroa", "simplifycfg")
    now, first, baseline = (value(reply, name) for name in names)
    assert first == value(start, cost) > now
    gain = first - now
    expected = {cost: gain, stem + "Norm": gain / first, stem + "Oz": gain / (first - baseline)}
    assert dict(reply.rewards) == pytest.approx(expected)


def test_failed_code_generation_leaves_the_step_applied(daemon):
    source = (
        'define void @f() {\n %x = alloca i8\n call void asm sideeffect "nonsense", ""()\n '
        "ret void\n}"
    )
    start = daemon.reset(daemon.add({"asm.ll": source}), rewards=["ObjectSize", COUNT])
    reply = daemon.step(start.session, "sroa")
    assert (reply.step, dict(reply.rewards)) == (1, {COUNT: 1})
    assert reply.errors["ObjectSize"].reason == "CODEGEN_FAILED"
    assert "nonsense" in reply.errors["ObjectSize"].message


def test_ir_refuses_another_target(daemon):
    benchmark = daemon.add({"a.ll": 'target triple = "x86_64-unknown-linux-gnu"'})
    refused = failure(daemon.reset, benchmark, options={"target": "aarch64-linux-gnu"})
    assert refused[:2] == (Code.INVALID_ARGUMENT, "BAD_TARGET")
    assert daemon.reset(benchmark, options={"target": "x86_64-linux-gnu"}).session


@pytest.mark.parametrize("target", ["mips-linux-gnu", "aarch64", "x86_64-a/../b", "native"])
def test_unknown_targets_are_refused(daemon, target):
    refused = failure(daemon.reset, options={"target": target})
    assert refused[:2] == (Code.INVALID_ARGUMENT, "BAD_TARGET")
