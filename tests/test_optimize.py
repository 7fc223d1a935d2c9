"""`optgym optimize`, on a small project with four build systems, and on the firmware example."""

import json
import shutil
import signal
import subprocess

import pytest

from harness import OPTGYM, ROOT, STOCK_CLANG, object_size, run, value, wait_until

MAKE = "make -j2 -f plain.mk"
CHECK = "./report | cmp - expected"


def copy_of(source, folder, monkeypatch):
    shutil.copytree(ROOT / source, folder)
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    project, stock = ROOT / "tests/data/project", tmp_path_factory.mktemp("stock") / "report"
    run("/usr/bin/gcc", f"-I{project}/lib", *project.glob("*/*.c"), "-o", stock)
    return run(stock)


@pytest.fixture
def project(tmp_path, monkeypatch, expected):
    folder = copy_of("tests/data/project", tmp_path / "project", monkeypatch)
    (folder / "expected").write_bytes(expected)
    return folder


@pytest.fixture
def command(daemon, tmp_path):
    def words(*more, build=MAKE, binary="report", seconds=2):
        flags = ["--build", build, "--binary", binary, f"--seconds={seconds}", *more]
        flags += ["--save", tmp_path / "my policy.json", f"--data-dir={tmp_path}/data"]
        return [OPTGYM, "optimize", f"--address={daemon.address}", *map(str, flags)]

    return words


@pytest.fixture
def optimize(command):
    return lambda *more, **fields: json.loads(run(*command("--json", *more, **fields)))


@pytest.fixture
def until_it_gains(optimize):
    """A slow machine needs more time before search adds to the stock choices."""

    def found(*more, **fields):
        runs = (optimize(*more, seconds=seconds, **fields) for seconds in (4, 16, 64))
        return next(each for each in runs if each["best"] < each["stock"])

    return found


def linked_size(daemon, found):
    actions = [each if isinstance(each, dict) else {"pipeline": each} for each in found["actions"]]
    [end] = daemon.evaluate([actions], found["benchmark"], observations=["LinkedSize"])
    return value(end, "LinkedSize")


def best_stock_size(*sources):
    sizes = []
    for flags in ("-Oz", "-Os", "-Oz -flto", "-Os -flto"):
        flags += " -Ilib -ffunction-sections -fdata-sections -fuse-ld=lld"
        run("clang", *STOCK_CLANG, *flags.split(), "-Wl,--gc-sections,--icf=safe", *sources)
        sizes.append(object_size("a.out"))
    return min(sizes)


@pytest.mark.parametrize(
    ("build", "binary"),
    [
        (MAKE, "report"),
        (f"{MAKE} ARFLAGS=rcT CFLAGS='-O2 -flto=thin' AR=llvm-ar", "report"),
        ("cmake -B out -DCMAKE_BUILD_TYPE=Release && cmake --build out -j2", "out/report"),
        ("meson setup out --buildtype=release; ninja -C out", "out/report"),
        ("[ -e Makefile ] || { autoreconf -i && ./configure; } && make -j2", "report"),
    ],
    ids=["make", "thin", "cmake", "meson", "autotools"],
)
def test_it_matches_stock_clang_and_its_line_builds_the_same_binary(
    project, optimize, expected, build, binary
):
    before = {path: path.read_bytes() for path in project.rglob("*") if path.is_file()}
    found = optimize("--test", f"./{binary} | cmp - expected", build=build, binary=binary)
    made = (project / binary).read_bytes()
    assert found["best"] == object_size(binary) <= found["stock"] < found["baseline"]
    assert found["stock"] <= best_stock_size("app/report.c", "lib/shapes.c", "lib/digest.c")
    assert found["gain"] == pytest.approx(found["stock_gain"] * found["own_gain"])
    assert (found["checked"], found["rejected"]) == (True, [])
    assert run(f"./{binary}") == expected
    assert {path: path.read_bytes() for path in before} == before
    for path in [path for path in project.rglob("*") if path.is_file() and path not in before]:
        path.unlink()
    run("sh", "-c", found["command"])
    assert (project / binary).read_bytes() == made


def test_the_linked_module_is_a_benchmark_with_the_binarys_size(project, until_it_gains, daemon):
    found = until_it_gains()
    assert found["best"] == object_size("report")
    assert linked_size(daemon, found) == found["best"] or "outliner" in found["choices"]
    for env in ("llvm-passes", "llvm-inlining", "llvm-flags", "llvm-regalloc", "llvm-eviction"):
        start = daemon.reset(found["benchmark"], env)
        if env != "llvm-passes":
            daemon.play_out(start, lambda at: at.decision.default_index)
        symbols = daemon.get(start.session, "LinkedSymbols").split()
        assert "main" in symbols
        assert "never_called" not in symbols


def test_a_choice_that_fails_the_tests_is_dropped_for_its_file_alone(project, optimize):
    source = project / "lib/digest.c"
    source.write_text(
        source.read_text().replace("  return", "#ifdef __OPTIMIZE_SIZE__\n++start;\n#endif\nreturn")
    )
    found = optimize("--test", CHECK)
    assert {(each["file"], each["choice"]) for each in found["rejected"]} <= {
        ("lib/digest.c", "Oz"),
        ("lib/digest.c", "Os"),
    }
    assert found["rejected"][0]["because"].startswith("--test fails")
    assert "Oz" in found["choices"]
    assert found["best"] < found["baseline"]
    run("sh", "-c", CHECK)


def test_a_project_that_cant_have_lto_is_searched_file_by_file(project, until_it_gains, tmp_path):
    found = until_it_gains("--test", CHECK, build=f"{MAKE} CFLAGS='-O2 -fno-lto'")
    policy = json.loads((tmp_path / "my policy.json").read_text())
    assert found["best"] == object_size("report") < found["stock"]
    assert policy["files"]
    assert "link" not in policy
    assert "never_called" not in json.dumps(policy["files"])


def test_ctrl_c_keeps_the_best_and_a_second_run_goes_on(project, command, optimize, tmp_path):
    policy = tmp_path / "my policy.json"
    with subprocess.Popen(
        command("--json", "--test", CHECK, seconds=600),
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as process:
        wait_until(lambda: policy.exists() and "draft" in policy.read_text(), seconds=120)
        run("kill", f"-{signal.SIGINT}", "--", f"-{process.pid}")
        first = json.loads(process.communicate(timeout=120)[0])
    assert first["interrupted"]
    assert first["best"] == object_size("report") <= first["stock"] < first["baseline"]
    assert "draft" not in policy.read_text()
    second = optimize("--test", CHECK, seconds=0.1)
    assert second["baseline"] == first["baseline"]
    assert second["best"] <= first["best"]


def test_daemons_share_the_work(project, until_it_gains, start, tmp_path):
    other = start(data_dir=tmp_path / "other")
    until_it_gains("--address", other.address)
    assert other.stats()["cache_bytes"] > 0


def test_with_a_bench_it_claims_only_what_fresh_runs_show(project, optimize):
    build = f"{MAKE} CFLAGS=-O0"
    found = optimize("--test", CHECK, "--bench", "./report 1000", build=build, seconds=1)
    ratio, low, high = found["time_ratio"]
    assert low <= ratio <= high
    assert found["gain"] == (pytest.approx(1 / ratio) if high < 1 else 1)
    assert "main" in found["hot_functions"] or "sort_shapes" in found["hot_functions"]
    assert "never_called" not in found["hot_functions"]
    run("sh", "-c", CHECK)


@pytest.mark.parametrize(
    ("more", "fields", "message"),
    [
        ([], {"build": "echo no rule; exit 3"}, "the build fails as it is"),
        ([], {"build": f"{MAKE} CC=/usr/bin/gcc"}, "compiled nothing with $CC"),
        ([], {"binary": "reprot"}, 'did not make "reprot"; it linked report'),
        ([], {"binary": "expected"}, '"expected" was not linked by $CC'),
        ([], {"build": f"[ -e kept ] || {{ {MAKE}; cp report kept; }}; cp kept report"}, "clean"),
        ([], {"build": f"rm ../*.json; {MAKE}"}, "keep the policy in another folder"),
        (["--test", "false"], {}, "--test fails before anything has been changed"),
        (["--bench", "false"], {}, "--bench fails"),
    ],
)
def test_a_fault_of_the_users_commands_is_named(project, command, tmp_path, more, fields, message):
    done = subprocess.run(command(*more, **fields), capture_output=True, text=True)
    assert done.returncode != 0
    assert message in done.stderr
    assert not (tmp_path / "my policy.json").exists()


def test_a_file_that_is_no_policy_is_not_overwritten(project, command, tmp_path):
    (tmp_path / "my policy.json").write_text("notes")
    done = subprocess.run(command(), capture_output=True, text=True)
    assert "is there already" in done.stderr
    assert (tmp_path / "my policy.json").read_text() == "notes"


def test_a_library_with_a_member_from_elsewhere_is_not_removed(project, optimize):
    run("/usr/bin/gcc", "-c", "lib/digest.c", "-o", "vendor.o")
    run("ar", "rc", "libshapes.a", "vendor.o")
    (project / "vendor.o").unlink()
    build = "$CC -O2 -c lib/shapes.c && ar r libshapes.a shapes.o"
    optimize(build=f"{build} && $CC -O2 -Ilib app/report.c libshapes.a -o report", seconds=0.1)
    assert run("ar", "t", "libshapes.a").split() == [b"vendor.o", b"shapes.o"]


def test_another_builds_outputs_in_the_folder_stay(project, optimize, tmp_path):
    (project / "boot.c").write_text("int main(void) { return 0; }")
    optimize(build="$CC -O2 -c boot.c && $CC boot.o -o boot", binary="boot", seconds=0.1)
    (tmp_path / "my policy.json").unlink()
    optimize(build=f"./boot && {MAKE}", seconds=0.1)
    assert (project / "boot.o").exists()


def test_webassembly_shrinks_and_is_a_benchmark(project, optimize, daemon):
    flags = "--target=wasm32 -O2 -nostdlib -Wl,--no-entry,--export=sort_shapes,--export=outline"
    found = optimize(build=f"$CC {flags} lib/shapes.c -o a.wasm", binary="a.wasm", seconds=1)
    assert found["best"] == object_size("a.wasm") < found["baseline"]
    assert daemon.get(daemon.reset(found["benchmark"]).session, "LinkedSize") > 0


@pytest.mark.parametrize(("keep", "collects"), [("", False), ("KEEP", True)])
def test_a_section_with_no_symbol_stays_in_the_binary(project, optimize, keep, collects):
    (project / "table.S").write_text('.section .table,"a"\n.ascii "only the hardware reads this"')
    table = "KEEP(*(.table))" if keep else "*(.table)"
    (project / "a.ld").write_text(f"ENTRY(area) SECTIONS {{ .text : {{ {table} *(.text*) }} }}")
    flags = "--target=thumbv7m-none-eabi -O2 -nostdlib -Ta.ld"
    found = optimize(build=f"$CC {flags} table.S lib/shapes.c", binary="a.out", seconds=0.1)
    assert b"only the hardware" in (project / "a.out").read_bytes()
    assert ("gc-sections" in found["choices"]) == collects


def test_a_table_that_only_the_hardware_reads_stays_in_the_binary(project, optimize):
    with (project / "app/report.c").open("a") as source:
        source.write('__attribute__((section(".vectors"))) void* const vectors[] = {digest};\n')
    found = optimize()
    assert b" vectors" in run("llvm-nm", "report")
    assert "would lose vectors" in found["rejected"][0]["because"]


def test_cxx_loses_no_choice_to_its_aliases_and_cold_sections(project, optimize):
    (project / "a.cc").write_text(
        "struct A { virtual ~A(); virtual int f() = 0; }; A::~A() {}\n"
        "struct B : A { int f() override { throw 1; } };\n"
        "int main() { try { B().f(); } catch (int) { return 0; } return 1; }"
    )
    found = optimize("--test", "./a.out", build="$CXX -O2 a.cc", binary="a.out", seconds=1)
    assert found["rejected"] == []
    assert {"lto", "gc-sections"} <= set(found["choices"]) | set(found["stock_choices"])


def test_the_firmware_example_shrinks_and_still_runs(tmp_path, monkeypatch, until_it_gains, daemon):
    copy_of("examples/firmware", tmp_path / "my firmware", monkeypatch)
    found = until_it_gains("--test", "make test", build="make", binary="logger.elf")
    assert found["best"] == object_size("logger.elf") < found["stock"] < found["baseline"]
    assert linked_size(daemon, found) == found["best"]
    assert (found["checked"], found["rejected"]) == (True, [])
