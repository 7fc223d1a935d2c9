"""`optgym cc` at the link, and in the surroundings of a real build."""

import json
import os
import shutil
import subprocess

import pytest

from harness import OPTGYM, PROGRAMS, ROOT, STOCK_CLANG, object_size, policy_file, run
from optgym.policy_server import PolicyServer

SOURCES = ["app/report.c", "lib/shapes.c", "lib/digest.c"]


@pytest.fixture
def project(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "tests/data/project", tmp_path / "my project")
    monkeypatch.chdir(tmp_path / "my project")
    run("/usr/bin/gcc", "-Ilib", *SOURCES, "-o", "stock")
    return tmp_path / "my project"


def link_policy(path, *actions):
    flag = policy_file(path, {}, level="Oz")
    fields = {"version": 2, "link": {"actions": actions}}
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))
    return flag


def cc(*arguments, driver="cc"):
    """What it says."""
    done = subprocess.run([OPTGYM, driver, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stderr


@pytest.mark.parametrize("lto", ["-flto", "-flto=thin"])
def test_a_policy_acts_on_the_whole_program_at_the_link(project, lto):
    run(OPTGYM, "cc", "-Oz", lto, "-Ilib", "-c", *SOURCES)
    run("llvm-ar", "rc", "libshapes.a", "shapes.o", "digest.o")
    for choice, kept in [("keep", True), ("inline", False)]:
        with PolicyServer(lambda *_, choice=choice: choice, "llvm-inlining") as server:
            policy = f"--policy-server={server.address}"
            assert cc(policy, "-Oz", lto, "report.o", "-L.", "-lshapes") == ""
        symbols = run("llvm-nm", "a.out")
        assert (b" t digest" in symbols) == kept
        assert b"never_called" not in symbols
        assert run("./a.out") == run("./stock")


@pytest.mark.parametrize("policy", ["inline-size-v1", "regalloc-v1", "eviction-v1"])
def test_a_model_acts_at_the_link_of_cxx_with_exceptions(project, policy):
    source = PROGRAMS / "builtin-v1/ledger.cc"
    assert cc("--policy", policy, "-Oz", "-g", "-flto", source, driver="c++") == ""
    run("/usr/bin/g++", "-std=c++20", source, "-o", "stock")
    assert run("./a.out", "1") == run("./stock", "1")


def test_the_linkers_resolution_holds(project):
    """Native objects call in, a strong symbol beats a weak one, and --wrap redirects."""
    (project / "a.c").write_text(
        "__attribute__((weak)) int level(void) { return 1; } int called_back(void) { return 20; }\n"
        "int native(void), third(void); int __wrap_third(void) { return 100; }\n"
        "int main(void) { return level() + native() + third(); }"
    )
    (project / "b.c").write_text(
        "int called_back(void); int level(void) { return 3; } int third(void) { return 0; }\n"
        "int native(void) { return called_back(); }"
    )
    run("/usr/bin/gcc", "-c", "b.c")
    policy = link_policy(project / "p.json", "lto<Oz>", "default<Oz>")
    assert cc(policy, "-Oz", "-flto", "a.c", "b.o", "-Wl,--wrap=third") == ""
    assert subprocess.run("./a.out").returncode == 123


def test_a_shared_library_keeps_what_it_exports(project):
    policy = link_policy(project / "p.json", "lto<Oz>", "mergefunc")
    assert cc(policy, "-Oz", "-flto", "-fPIC", "-shared", *SOURCES[1:], "-o", "libshapes.so") == ""
    assert b"T never_called" in run("llvm-nm", "-D", "libshapes.so")
    run("/usr/bin/gcc", "-Ilib", SOURCES[0], "./libshapes.so")
    assert run("./a.out") == run("./stock")


def test_a_policy_acts_at_the_link_of_webassembly(project):
    (project / "a.c").write_text(
        'int twice(int); __attribute__((export_name("f"))) int f(int x) { return twice(x) + 1; }'
    )
    (project / "b.c").write_text("int twice(int x) { return 2 * x; }")
    flags = ["--target=wasm32", "-Oz", "-flto", "-nostdlib", "-Wl,--no-entry", "a.c", "b.c"]
    script = (
        "const bytes = require('fs').readFileSync('a.out');"
        "console.log(new WebAssembly.Instance(new WebAssembly.Module(bytes)).exports.f(20) + '')"
    )
    for action, kept in [("no-op-module", True), ("lto<Oz>", False)]:
        assert cc(link_policy(project / "p.json", action), *flags) == ""
        assert (b"twice" in (project / "a.out").read_bytes()) == kept
        assert run("node", "-e", script) == b"41\n"


def test_a_links_errors_are_the_linkers_own(project):
    policy = link_policy(project / "p.json", "lto<Oz>")
    command = [OPTGYM, "cc", policy, "-Oz", "-flto", "-Ilib", SOURCES[0]]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.count("undefined symbol: sort_shapes") == 1
    assert not (project / "a.out").exists()


@pytest.mark.parametrize("lto", ["-fno-lto", "-flto", "-flto=thin"])
def test_two_builds_give_the_same_bytes(project, lto):
    made = []
    for _ in range(2):
        cc("--policy=inline-size-v1", "-Oz", "-g", lto, "-Ilib", *SOURCES)
        made.append((project / "a.out").read_bytes())
    assert made[0] == made[1]


def test_it_uses_the_systems_headers_and_libraries(project):
    (project / "a.c").write_text(
        '#include <stdio.h>\nint main(void) { printf("%d", __GLIBC_MINOR__); }'
    )
    cc(policy_file(project / "p.json", {"a.c": ["sroa"]}), "-Oz", "a.c")
    assert run("./a.out").decode() == os.confstr("CS_GNU_LIBC_VERSION").split(".")[1]
    assert b"PATH" not in run("llvm-readelf", "-d", "a.out")


def test_a_flag_for_llvm_prevails_over_the_policy(project):
    sizes = []
    for flags in ([], ["-mllvm", "-align-all-nofallthru-blocks=6"]):
        policy = policy_file(project / "p.json", {"shapes.c": ["default<Oz>"]})
        assert cc(policy, "-Oz", "-c", "lib/shapes.c", *flags) == ""
        sizes.append(object_size("shapes.o"))
    assert sizes[1] > sizes[0] + 200


@pytest.mark.parametrize(
    "source",
    [
        '__attribute__((warning("old"))) void old(void);\nvoid f(void) { old(); }',
        'void f(void) {\n  __asm__("no_such_instruction");\n}',
        "int f(void) { int unused; }",
    ],
)
def test_diagnostics_are_clangs(project, source):
    (project / "a.c").write_text(source)
    flags = ["-Oz", "-Wall", "-c", "a.c"]
    policy = policy_file(project / "p.json", {"a.c": ["default<Oz>"]})
    ours, stock = (
        subprocess.run([*driver, *flags], capture_output=True, text=True)
        for driver in ([OPTGYM, "cc", policy], ["clang", *STOCK_CLANG])
    )
    assert "a.c:" in stock.stderr
    assert (ours.returncode, ours.stderr) == (stock.returncode, stock.stderr)


def test_ccache_answers_again_until_the_policy_changes(project, monkeypatch):
    monkeypatch.setenv("CCACHE_DIR", str(project / "cache"))
    monkeypatch.setenv("CCACHE_SLOPPINESS", "include_file_mtime,include_file_ctime")

    def hits():
        lines = run("ccache", "--print-stats").decode().splitlines()
        return sum(int(line.split()[1]) for line in lines if "_cache_hit" in line)

    for passes, expected_hits in [(["sroa"], 0), (["sroa"], 1), (["default<Oz>"], 1)]:
        command = [OPTGYM, "cc", policy_file(project / "p.json", {"shapes.c": passes})]
        run("ccache", *command, "-Oz", "-c", "lib/shapes.c", "-o", "cached.o")
        run(*command, "-Oz", "-c", "lib/shapes.c", "-o", "direct.o")
        assert (project / "cached.o").read_bytes() == (project / "direct.o").read_bytes()
        assert hits() == expected_hits


def test_a_policy_from_another_llvm_gets_a_warning(project):
    flag = policy_file(project / "p.json", {"shapes.c": ["sroa"]})
    policy = json.loads((project / "p.json").read_text()) | {"compiler_version": "LLVM 18.1.0"}
    (project / "p.json").write_text(json.dumps(policy))
    assert "was made with LLVM 18.1.0" in cc(flag, "-Oz", "-c", "lib/shapes.c")
