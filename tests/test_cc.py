"""`optgym cc` and `optgym c++`, beside stock clang."""

import shutil
import subprocess

import pytest

from harness import FAULTS, OPTGYM, PROGRAMS, ROOT, STOCK_CLANG, policy_file, run
from optgym.policy_server import PolicyServer

SIZE = "--policy=inline-size-v1"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    spaced = tmp_path / "my $ources"
    spaced.mkdir()
    for name in ("regex.c", "ledger.cc", "harness.h"):
        shutil.copy(PROGRAMS / "builtin-v1" / name, spaced)
    monkeypatch.chdir(spaced)
    return spaced


def attempt(*arguments):
    return subprocess.run([OPTGYM, "cc", *map(str, arguments)], capture_output=True, text=True)


@pytest.mark.parametrize(
    "flags",
    [
        "-Oz",
        "-Os -g",
        "-O1",
        "-O2 -fno-pic -fno-vectorize",
        "-O3 -g -fno-unroll-loops",
        "-O2 -S -fno-verbose-asm",
    ],
)
@pytest.mark.parametrize(
    ("driver", "stock", "source"), [("cc", "clang", "regex.c"), ("c++", "clang++", "ledger.cc")]
)
def test_following_llvms_advice_gives_clangs_own_files(folder, driver, stock, source, flags):
    arguments = [*flags.split(), "-c", source, "-MD", "-MF", "deps.d", "-o", "out"]
    run(stock, *STOCK_CLANG, *arguments)
    expected = [(folder / name).read_bytes() for name in ("out", "deps.d")]
    for name in ("out", "deps.d"):
        (folder / name).unlink()
    callees = []
    with PolicyServer(
        lambda seen, decision: callees.append(seen["Callee"]) or decision.default_index,
        "llvm-inlining",
        ["Callee"],
    ) as server:
        run(OPTGYM, driver, "--policy-server", server.address, *arguments)
    assert callees
    assert [(folder / name).read_bytes() for name in ("out", "deps.d")] == expected


def test_a_live_models_choices_are_in_the_object(folder):
    (folder / "b.c").write_text(
        "int g(int); static int one(int x) { return g(x); }\nint two(int x) { return one(x) "
        "+ one(1); }\n"
    )
    for choice, kept in [("keep", True), ("inline", False)]:
        with PolicyServer(lambda *_, choice=choice: choice, "llvm-inlining") as server:
            run(OPTGYM, "cc", f"--policy-server={server.address}", "-O2", "-c", "b.c")
        assert (b" one" in run("llvm-nm", "b.o")) == kept


def test_it_compiles_and_links_in_one_call_with_a_policy_for_each_stage(folder):
    run("clang++", "-O2", "ledger.cc", "-o", "stock")
    allocator = ROOT / "models/regalloc-v1.onnx"
    run(
        OPTGYM,
        "c++",
        SIZE,
        "--policy",
        allocator,
        "-Oz",
        "-g",
        "-fuse-ld=lld",
        "ledger.cc",
        "-o",
        "ours",
    )
    assert run("./ours", "1") == run("./stock", "1")
    run("llvm-dwarfdump", "--verify", "ours")
    assert sorted(path.name for path in folder.iterdir()) == [
        "harness.h",
        "ledger.cc",
        "ours",
        "regex.c",
        "stock",
    ]


@pytest.mark.parametrize("env", ["llvm-regalloc", "llvm-eviction"])
def test_allocators_are_asked_over_grpc(folder, env):
    shapes = []
    with PolicyServer(
        lambda seen, decision: shapes.append(seen["Choices"].shape) or decision.default_index,
        env,
        ["Choices"],
    ) as server:
        run(OPTGYM, "cc", "--policy-server", server.address, "-O2", "regex.c", "-o", "ours")
    run("clang", "regex.c", "-o", "stock")
    assert shapes
    assert run("./ours", "1") == run("./stock", "1")


def test_a_server_can_order_passes(folder):
    passes = iter(["sroa", "instcombine"])
    with PolicyServer(lambda *_: next(passes, None), "llvm-passes") as server:
        ir = run(
            OPTGYM,
            "cc",
            "--policy-server",
            server.address,
            "-O2",
            "-S",
            "-emit-llvm",
            "-xc",
            "-",
            "-o-",
            input=b"int f(int x) { return x + x; }",
        )
    assert b"shl" in ir
    assert b"alloca" not in ir


def test_a_headers_always_inline_function_links_where_no_pass_inlined_it(folder):
    (folder / "a.c").write_text(
        "extern inline __attribute__((always_inline, gnu_inline)) int six(void) { return 6; }\n"
        "int main(void) { return six() - 6; }"
    )
    run(OPTGYM, "cc", policy_file(folder / "policy.json", {"a.c": ["sroa"]}), "-Oz", "a.c")
    run("./a.out")
    assert b"six" not in run("llvm-nm", "a.out")


@pytest.mark.parametrize(
    ("sources", "passes", "output"),
    [
        (["fusion.c"], ["sroa", "simplifycfg", "function(loop-fusion)"], b"45"),
        (["own-address.c", "own-address-main.c"], ["mergefunc"], b"8 8"),
    ],
)
def test_a_saved_policy_that_would_miscompile_builds_the_right_program(
    folder, sources, passes, output
):
    policy = policy_file(folder / "policy.json", {sources[0]: passes})
    done = attempt(policy, "-Oz", "-w", *(FAULTS / name for name in sources))
    assert "warning" in done.stderr
    assert "was left out" in done.stderr
    assert run("./a.out").strip() == output


@pytest.mark.parametrize("passes", [["no-op-module"], ["sroa", "inline", "globaldce"]], ids=str)
def test_a_policy_keeps_every_call_of_the_instrumentation_hooks(folder, passes):
    (folder / "a.c").write_text(
        "static int one(void) { return 1; }\nint main(void) { return one() + one() - 2; }"
    )
    (folder / "hooks.c").write_text(
        '#include <stdio.h>\nvoid __cyg_profile_func_enter(void* f, void* g) { printf("("); }\n'
        'void __cyg_profile_func_exit(void* f, void* g) { printf(")"); }'
    )
    policy = policy_file(folder / "policy.json", {"a.c": passes})
    assert attempt(policy, "-Oz", "-finstrument-functions", "-c", "a.c").stderr == ""
    run("clang", "a.o", "hooks.c")
    assert run("./a.out") == b"(()())"


@pytest.mark.parametrize(
    "passes", [["sroa"], ["sroa", "gvn", "coro-cleanup"], ["default<Oz>"]], ids=str
)
def test_a_policy_builds_coroutines(folder, passes):
    source = ROOT / "tests/data/programs/coroutines.cc"
    run("clang++", "-std=c++20", source, "-o", "stock")
    policy = policy_file(folder / "policy.json", {source.name: passes})
    run(OPTGYM, "c++", policy, "-std=c++20", "-Oz", source, "-o", "ours")
    assert run("./ours") == run("./stock")


def test_optnone_is_honoured(folder):
    source = b"__attribute__((optnone)) int f(int x) { return x + x; }"
    assert b"alloca" in run(
        OPTGYM, "cc", SIZE, "-Oz", "-S", "-emit-llvm", "-xc", "-", "-o-", input=source
    )


@pytest.mark.parametrize(
    "arguments", ["--version", "-E regex.c", "-O0 -c regex.c -o-", "-MM regex.c"]
)
def test_the_rest_is_clangs(folder, arguments):
    words = arguments.split()
    assert run(OPTGYM, "cc", SIZE, *words) == run("clang", *STOCK_CLANG, *words)


def test_errors_are_clangs_or_name_the_policy(folder):
    (folder / "bad.c").write_text("int f( {")
    done = attempt(SIZE, "-Oz", "-c", "bad.c")
    assert done.returncode == 1
    assert "bad.c:1:8: error" in done.stderr
    for flag, cause in [
        ("--policy=missing.onnx", "No such file"),
        ("--policy=regex.c", "not an ONNX model"),
        ("--policy=ir2perf-v1", "no policy"),
        (f"--policy-server=unix:{folder}/nobody", "connect"),
    ]:
        done = attempt(flag, "-Oz", "-c", "regex.c")
        assert done.returncode == 1
        assert flag.split("=")[1][:30] in done.stderr
        assert cause in done.stderr
    assert (
        "must be the last" in attempt("--policy=regalloc-v1", SIZE, "-O2", "-c", "regex.c").stderr
    )
    with PolicyServer(lambda *_: 7, "llvm-inlining") as server:
        assert (
            "index 7 is out of range"
            in attempt("--policy-server", server.address, "-O2", "-c", "regex.c").stderr
        )
    assert "must come before" in attempt("-O2", SIZE, "-c", "regex.c").stderr
    assert (
        "No such file"
        in attempt("--policy=regalloc-v1", "-O2", "-c", "regex.c", "-o", "no/a.o").stderr
    )
    assert not list(folder.glob("*.o"))


def test_other_files_are_compiled_after_one_fails(folder):
    (folder / "bad.c").write_text("int f( {")
    assert attempt(SIZE, "-Oz", "-c", "bad.c", "regex.c").returncode == 1
    assert [path.name for path in folder.glob("*.o")] == ["regex.o"]
