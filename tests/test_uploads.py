"""AddBenchmark."""

import codecs
import shutil

import pytest

from harness import COUNT, ROOT, Code, failure, pb, run, value

C = "int twice(int x) {\n  int y = x + x;\n  return y;\n}\n"
IR = (
    "define i32 @one() {\n  %x = alloca i32\n  store i32 1, ptr %x\n  %y = load i32, ptr "
    "%x\n  ret i32 %y\n}\n"
)


def observe(daemon, benchmark, name):
    return value(daemon.reset(benchmark, observations=[name]), name)


def test_ir_c_and_cxx_are_linked_into_one(daemon):
    files = {
        "one.ll": IR,
        "two.bc": run("llvm-as", input=IR.replace("@one", "@two").encode()),
        "src/twice.c": C,
        "include/sum.h": 'extern "C" int one(), two(), twice(int);',
        "main.cpp": "#include <sum.h>\nint main() { if (one() + two() + twice(N) != 42) throw 1; }",
    }
    benchmark = daemon.add(files, flags=["-I", "include", "-DN=20", "-O2", "-Wall"], run=pb.Run())
    assert {"one", "two", "twice", "main"} <= set(
        observe(daemon, benchmark, "FunctionNames").split()
    )
    assert observe(daemon, benchmark, "OutputCheck") == 1


def test_names_come_from_content_and_outlive_the_daemon(start, tmp_path):
    first = start(data_dir=tmp_path / "my data")
    benchmark = first.add({"a.c": C, "b.ll": IR})
    assert first.add({"b.ll": IR.encode(), "./a.c": C}) == benchmark
    assert first.add({"a.c": C, "b.ll": IR}, flags=["-DX"]) != benchmark
    text = observe(first, benchmark, "Ir")
    first.process.kill()
    first.process.wait()
    shutil.rmtree(tmp_path / "my data/cache")

    second = start(data_dir=tmp_path / "my data")
    assert observe(second, benchmark, "Ir") == text
    assert (
        benchmark
        in second.stub.ListBenchmarks(pb.ListBenchmarksRequest(dataset="user-v1")).benchmarks
    )
    assert len(list((tmp_path / "my data/tmp").iterdir())) == 1


def test_an_upload_stored_in_format_1_opens(start, tmp_path):
    (stored,) = shutil.copytree(ROOT / "tests/data/upload-v1", tmp_path / "benchmarks").iterdir()
    daemon = start(data_dir=tmp_path)
    assert observe(daemon, f"user-v1/{stored.name}", "OutputCheck") == 1
    files = {path.name: path.read_text() for path in (stored / "files").iterdir()}
    name = daemon.add(files, flags=["-DN=2", "-lm"], run=pb.Run(args=["3"], stdin="4"))
    assert name == f"user-v1/{stored.name}"


def test_optnone_is_removed_and_nothing_else(daemon):
    source = C + "__attribute__((noinline, minsize)) int kept(void) { return 1; }\n"
    text = run(
        "clang", "-O0", "-g", "-S", "-emit-llvm", "-x", "c", "-", "-o", "-", input=source.encode()
    )
    start = daemon.reset(daemon.add({"a.ll": text}), observations=["Ir"])
    notes = [
        line for line in value(start, "Ir").splitlines() if line.startswith("; Function Attrs")
    ]
    assert [("optnone" in line, "noinline" in line) for line in notes] == [
        (False, False),
        (False, True),
    ]
    assert "!DISubprogram" in value(start, "Ir")
    assert daemon.step(start.session, "sroa").changed


@pytest.mark.parametrize(("name", "text"), [("a.c", C), ("a.cpp", C), ("a.ll", IR)])
def test_files_as_users_save_them_give_the_same_program(daemon, name, text):
    variants = [
        {name: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode()},
        {"my dir/é " + name.upper().replace(".C", ".c"): text.rstrip()},
        {"-" + name: text},
    ]
    expected = observe(daemon, daemon.add({name: text}), "Autophase")
    assert [observe(daemon, daemon.add(files), "Autophase") for files in variants] == [expected] * 3
    assert "UTF-16" in failure(daemon.add, {name: text.encode("utf-16")})[2]


BROKEN = "define i32 @f() {\n  %x = add i32 %x, 1\n  ret i32 %x\n}\n"
DEBUG_VERSION = '!llvm.module.flags = !{!0}\n!0 = !{i32 2, !"Debug Info Version", i32 3}\n'


@pytest.mark.parametrize(
    ("files", "reason", "message"),
    [
        ({"a.ll": "define i32 @f( {"}, "BAD_PROGRAM", "a.ll:1:"),
        ({"a.ll": b"\xff\x80 nonsense"}, "BAD_PROGRAM", "a.ll:1:"),
        ({"a.ll": BROKEN}, "BAD_PROGRAM", "not valid IR"),
        ({"a.ll": BROKEN + DEBUG_VERSION}, "BAD_PROGRAM", "a.ll"),
        ({"a.ll": ""}, "BAD_PROGRAM", "empty"),
        ({"a.bc": IR}, "BAD_PROGRAM", "not LLVM bitcode"),
        ({"a.bc": b"BC\xc0\xde1234"}, "BAD_PROGRAM", "a.bc"),
        ({"a.c": "int f( {"}, "BAD_PROGRAM", "a.c:1:"),
        ({"a.c": C, "b.c": C}, "BAD_PROGRAM", "multiply defined"),
        ({"a.ll": 'target triple = "mips-linux-gnu"'}, "BAD_TARGET", "mips"),
        ({"a.rs": "fn main() {}"}, "BAD_FILE", "nothing to compile"),
        ({}, "BAD_FILE", "nothing to compile"),
        ({"../a.c": C}, "BAD_FILE", "relative name"),
        ({"/tmp/a.c": C}, "BAD_FILE", "relative name"),
        ({"a.c": C, "./a.c": C}, "BAD_FILE", "twice"),
        ({"a.c": C, "a.c/b.c": C}, "BAD_FILE", "folder"),
    ],
)
def test_bad_programs_are_explained_and_not_kept(daemon, files, reason, message):
    def listed():
        return daemon.stub.ListBenchmarks(pb.ListBenchmarksRequest(dataset="user-v1")).benchmarks

    before = listed()
    failed = failure(daemon.add, files)
    assert failed[:2] == (Code.INVALID_ARGUMENT, reason)
    assert message in failed[2]
    assert listed() == before


def test_libs_has_a_large_program(daemon):
    assert observe(daemon, "libs-v1/fmt", COUNT) > 20_000


def test_a_dialect_applies_to_its_own_language(daemon):
    files = {
        "a.c": '_Static_assert(__STDC_VERSION__ == 201112, ""); int a;',
        "b.cc": 'static_assert(__cplusplus == 201402, ""); int b;',
    }
    assert daemon.add(files, flags=["-std=c11", "-std=c++14"]).startswith("user-v1/")
    assert "several flags" in failure(daemon.add, files, flags=["-DX -DY"])[2]
