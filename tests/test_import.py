"""`optgym datasets import`, with the results loaded by a daemon that runs throughout."""

import base64
import json
import shutil
import subprocess
import tarfile
import zipfile
from pathlib import Path

import pytest
from dataset_tools import CRC32, QSORT, Datasets, count, ir, listing, output_of, pack, write

from harness import Daemon

ONE = "int one(void) { return 1; }\n"


@pytest.fixture(scope="module")
def own_daemon(tmp_path_factory):
    started = Daemon(tmp_path_factory.mktemp("imports"))
    yield started
    assert started.stop() == 0


@pytest.fixture
def datasets(own_daemon):
    """Each test imports the dataset `mine`."""
    datasets = Datasets(own_daemon.data_dir)
    yield datasets
    datasets.attempt("remove", "mine")


def test_a_folder_gives_a_benchmark_a_file_and_reports_failures(datasets, own_daemon, tmp_path):
    files = {
        "include/value.h": "#define VALUE 41\n",
        "src/a.c": "#include <value.h>\nint a(void) { return VALUE; }",
        "src/a.cc": "#include <vector>\nint b() { return std::vector<int>(2).size(); }",
        "src/-odd né.c": "\ufeff" + ONE.replace("\n", "\r\n"),
        "ir/text.ll": "\ufeffdefine i32 @f() {\r\n  ret i32 3\r\n}\r\n",
        "ir/old.bc": QSORT,
        "bad/syntax.c": "int f( {",
        "bad/header.c": '#include "absent.h"',
        "bad/invalid.ll": "define i32 @f() {\n  %a = add i32 %a, 1\n  ret i32 %a\n}",
        "bad/cut.bc": QSORT[:400],
        "bad/empty.ll": "",
        "tests/left_out.c": ONE,
        ".git/hook.c": ONE,
        "version": "not the standard header",
    }
    project = write(tmp_path / "my project", files)
    done = datasets("import", "mine", project, "--exclude=tests", "--split=test", "--project=p")
    shutil.rmtree(project)
    names = ["ir/old", "ir/text", "src/-odd né", "src/a.c", "src/a.cc"]
    assert listing(own_daemon, dataset="mine", split="test") == ["mine/" + name for name in names]
    assert all(count(own_daemon, "mine/" + name) > 0 for name in names)
    assert "ret i32 41" in ir(own_daemon, "mine/src/a.c")
    assert {record["project"] for record in datasets.records("mine").values()} == {"p"}
    assert "5 files failed" in done.stdout
    assert all(f"failed: {name}: " in done.stderr for name in files if name.startswith("bad/"))
    assert "syntax.c:1:8: error:" in done.stderr


def test_compile_commands_in_every_form_work_after_the_tree_is_gone(datasets, own_daemon, tmp_path):
    tree = write(
        tmp_path / "a tree",
        {
            "src/command.c": '#include "config.h"\nconst char* f(void) { return TEXT CONFIG; }',
            "src/arguments.c": '#include "../src/sub/../near.h"\nint f() { return NEAR + PRE; }',
            "src/response.c": "#include <zlib.h>\nint f(void) { return OWN_ZLIB + FROM_FILE; }",
            "src/cxx.c": "namespace n { int f() { return 4; } }",
            "src/start.S": "nop",
            "src/near.h": "#define NEAR 20\n",
            "src/sub/unused.h": "",
            "vendor/zlib.h": "#define OWN_ZLIB 30\n",
            "build/gen/config.h": '#define CONFIG "!"\n',
            "build/pre.h": "#define PRE 2\n",
            "build/flags.rsp": '\ufeff-isystem "../vendor"\r\n-DFROM_FILE=3\r\n',
        },
    )
    commands = {
        "command.c": f'cc -DTEXT=\\"a\\ b\\" -I"{tree}/build/gen" -fopenmp -O2 -MD -MF x.d -o x.o',
        "response.c": "cc @flags.rsp -fopenmp",
        "cxx.c": "ccache /usr/bin/g++-12 -std=gnu++17",
        "start.S": "cc",
        "gone.c": "cc",
    }
    entries = [
        {"directory": str(tree / "build"), "file": f"../src/{n}", "command": f"{c} -c ../src/{n}"}
        for n, c in commands.items()
    ]
    file = str(tree / "src/arguments.c")
    entries += [
        {"directory": ".", "file": file, "arguments": ["cc", "-include", "pre.h", file]}
    ] * 2
    text = "\ufeff" + json.dumps(entries, indent=2).replace("\n", "\r\n")
    write(tree, {"build/compile_commands.json": text})
    done = datasets("import", "mine", tree / "build/compile_commands.json")
    shutil.rmtree(tree)
    assert datasets.names("mine") == ["arguments", "command", "cxx", "response"]
    assert 'c"a b!\\00"' in ir(own_daemon, "mine/command")
    assert "ret i32 22" in ir(own_daemon, "mine/arguments")
    assert "ret i32 33" in ir(own_daemon, "mine/response")
    assert "@_ZN1n1fEv" in ir(own_daemon, "mine/cxx")
    assert done.stderr.count("dropped") == 1
    assert "dropped -fopenmp from 2 files" in done.stderr
    assert "failed: start.S: it is not C" in done.stderr
    assert "failed: gone.c: there is no file" in done.stderr
    assert tmp_path.name not in json.dumps(datasets.records("mine"))


def test_headers_that_only_another_level_or_target_needs_are_copied(datasets, own_daemon, tmp_path):
    text = """
        #if defined __aarch64__
        #  include "arm/value.h"
        #elif defined __OPTIMIZE_SIZE__
        #  define NAME "small.h"
        #  include NAME
        #else
        #  include <fast.h>
        #endif
        int f(void) { return VALUE; }"""
    headers = {"arm/value.h": '#include "../deep.h"', "deep.h": "#define VALUE 64"}
    headers |= {"small.h": "#define VALUE 1", "inc/fast.h": "#define VALUE 3"}
    project = write(tmp_path / "project", {"f.c": text, **headers})
    datasets("import", "mine", "f.c", "--cflags=-I inc", cwd=project)
    shutil.rmtree(project)
    assert "ret i32 1" in ir(own_daemon, "mine/f")
    assert "ret i32 3" in ir(own_daemon, "mine/f", level="O3")
    assert "ret i32 64" in ir(own_daemon, "mine/f", target="aarch64-linux-gnu")


@pytest.mark.skipif(not Path("/usr/include/csmith").is_dir(), reason="needs libcsmith-dev")
def test_headers_of_the_machines_packages_are_copied(datasets, own_daemon, tmp_path):
    write(tmp_path, {"f.c": "#include <csmith/csmith.h>\n" + ONE})
    datasets("import", "mine", tmp_path / "f.c")
    assert count(own_daemon, "mine/f") > 0
    assert not list(datasets.root("mine").rglob("stdio.h"))


PROGRAM = {
    "main.c": """
        #include <stdio.h>
        double root(int);
        int main(int argc, char** argv) {
          int a, b;
          if (scanf("%d", &a) != 1 || fscanf(fopen(argv[1], "r"), "%d", &b) != 1) return 1;
          printf("%s %g", argv[2], root(a + b));
        }""",
    "lib/root.c": "#include <math.h>\ndouble root(int x) { return cbrt(x); }",
    "tool.c": "int main(void) { return 0; }",
    "data/number": "20",
    "typed": "7",
    "binary": b"\xff\x00",
}


def test_a_linked_program_runs_with_its_arguments_and_inputs(datasets, own_daemon, tmp_path):
    project = write(tmp_path / "project", PROGRAM)
    link = ["--link=main", "--link-files=main.c,lib", "--libraries=m"]
    inputs = ["--args=data/number '$cube root'", "--stdin-file=typed", "--input-files=data"]
    done = datasets("import", "mine", ".", *link, *inputs, cwd=project)
    shutil.rmtree(project)
    assert "note" not in done.stderr
    assert datasets.names("mine") == ["lib/root", "main", "main.c", "tool"]
    assert output_of(own_daemon, datasets, "mine/main", tmp_path / "run") == "$cube root 3"


def test_linking_says_what_is_wrong(datasets, tmp_path):
    command = ["import", "mine", write(tmp_path, PROGRAM), "--link=p", "--modules=false"]
    assert "'main': symbol multiply defined" in datasets.refusal(*command)
    assert "no `main`" in datasets.refusal(*command, "--link-files=lib", "--args=1")
    assert "no file is left" in datasets.refusal(*command, "--link-files=none")
    done = datasets(*command, "--link-files=main.c", f"--stdin-file={tmp_path}/binary")
    assert "undefined symbol: root" in done.stderr
    assert datasets.names("mine") == ["p"]
    assert base64.b64decode(datasets.records("mine")["p"]["run"]["stdin_base64"]) == b"\xff\x00"


def test_a_changed_header_needs_replace_and_then_shows(datasets, own_daemon, tmp_path):
    write(tmp_path, {"f.c": '#include "v.h"\nint f(void) { return V; }', "v.h": "#define V 1"})
    for _ in range(2):
        datasets("import", "mine", tmp_path)
    assert "ret i32 1" in ir(own_daemon, "mine/f")
    write(tmp_path, {"v.h": "#define V 2"})
    assert "--replace" in datasets.refusal("import", "mine", tmp_path)
    datasets("import", "mine", tmp_path, "--replace")
    assert "ret i32 2" in ir(own_daemon, "mine/f")


def test_a_data_folder_inside_the_project_is_left_out(tmp_path):
    datasets = Datasets(write(tmp_path, {"a.c": ONE, "data/cache/compiled.bc": CRC32}) / "data")
    datasets("import", "mine", tmp_path)
    assert datasets.names("mine") == ["a"]


def test_an_mlgo_corpus_gives_its_modules(datasets, own_daemon, tmp_path):
    description = {"has_thinlto": False, "modules": ["lib/a.c.o", "b.o", "absent.o"]}
    files = {"lib/a.c.o.bc": QSORT, "b.o.bc": CRC32, "unlisted.bc": CRC32}
    files |= {"b.o.cmd": "-cc1\0-triple\0x86_64-unknown-linux-gnu\0-Oz\0"}
    write(tmp_path, {"corpus_description.json": json.dumps(description), **files})
    done = datasets("import", "mine", tmp_path)
    assert datasets.names("mine") == ["b.o", "lib/a.c.o"]
    assert "@build_table" in ir(own_daemon, "mine/b.o")
    assert "compiled with -Oz" in done.stderr
    assert "failed: absent.o.bc" in done.stderr


def test_a_tar_keeps_links_among_its_members(datasets, own_daemon, tmp_path):
    files = {
        "p-1.0/src/f.c": '#include "v.h"\nint f(void) { return V; }',
        "p-1.0/src/v.h": (tarfile.SYMTYPE, "../real.h"),
        "p-1.0/src/g.c": (tarfile.LNKTYPE, "p-1.0/src/f.c"),
        "p-1.0/real.h": "#define V 9",
    }
    datasets("import", "mine", pack(tmp_path / "p.tar.xz", files, "w:xz"))
    assert datasets.names("mine") == ["src/f", "src/g"]
    assert "ret i32 9" in ir(own_daemon, "mine/src/g")


def test_a_zip_from_a_mac_gives_only_its_sources(datasets, tmp_path):
    with zipfile.ZipFile(tmp_path / "p.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("p/größe.c", ONE)
        archive.writestr("__MACOSX/p/._größe.c", b"\0\5\26\7")
    datasets("import", "mine", tmp_path / "p.zip")
    assert datasets.names("mine") == ["größe"]


def test_archive_members_stay_in_their_folder(datasets, tmp_path):
    for name in ["../up.c", str(tmp_path / "absolute.c")]:
        archive = pack(tmp_path / "p.tar.bz2", {"a.c": ONE, name: ONE})
        assert "outside its folder" in datasets.refusal("import", "mine", archive)
    files = {"out": (tarfile.SYMTYPE, str(tmp_path)), "out/through.c": ONE, "a.c": ONE}
    assert "left out" in datasets("import", "mine", pack(tmp_path / "p.tar.bz2", files)).stderr
    assert not list(tmp_path.glob("*.c"))


def test_an_archive_cannot_read_other_files(datasets, tmp_path):
    private = write(tmp_path, {"private.h": "int private_number;"}) / "private.h"
    files = {
        "reads.c": f'#include "{private}"',
        "names.c": f'#if 0\n#include "{private}"\n#endif\n{ONE}',
        "links.c": (tarfile.SYMTYPE, str(private)),
    }
    datasets("import", "mine", pack(tmp_path / "p.tar.bz2", files))
    assert datasets.names("mine") == ["names"]
    assert [path.name for path in datasets.root("mine").rglob("*")] == ["names.c"]


def test_archives_that_are_too_large_or_cut_short_are_refused(datasets, tmp_path):
    archive = pack(tmp_path / "p.tar.gz", {"a.c": ONE, "zeros": bytes(2**21)}, "w:gz")
    assert "over 1 MB" in datasets.refusal("import", "mine", archive, "--max-unpacked-mb=1")
    archive.write_bytes(archive.read_bytes()[:1000])
    assert "whole tar" in datasets.refusal("import", "mine", archive)


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("[{", "line 1, column 3"),
        ("{}", "neither a compilation database"),
        ("[]", "nothing to import"),
        ('[{"directory": "."}]', "entry 1 of"),
        ('[{"directory": ".", "file": "a.c", "command": "cc @loop"}]', "includes itself"),
        ('[{"directory": ".", "file": "a.c", "command": "cc \'"}]', "never closed"),
        ('{"modules": ["../a"]}', "outside its corpus"),
    ],
)
def test_a_bad_database_installs_nothing(datasets, tmp_path, text, advice):
    write(tmp_path, {"db.json": text, "a.c": ONE, "loop": "@loop"})
    assert advice in datasets.refusal("import", "mine", tmp_path / "db.json")
    assert "mine" not in datasets.table()


def import_entry(datasets, folder, command, source=ONE):
    entry = {"directory": str(folder), "file": "a.c", "command": f"{command} -c a.c"}
    write(folder, {"a.c": source, "compile_commands.json": json.dumps([entry])})
    return datasets.attempt("import", "mine", folder / "compile_commands.json")


@pytest.mark.parametrize(
    ("command", "triple"),
    [
        ("aarch64-linux-gnu-gcc -march=armv8-a+crc", "aarch64"),
        ("ccache /opt/bin/aarch64-none-elf-gcc-13", "aarch64"),
        ("riscv64-unknown-elf-gcc -march=rv32imc -mabi=ilp32", "riscv32"),
        ("clang -target riscv64-linux-gnu", "riscv64"),
        ("clang --target=aarch64-linux-gnu", "aarch64"),
        ("x86_64-linux-gnu-gcc-12", "x86_64"),
        ("arm-linux-gnueabihf-gcc", "armv6kz-unknown-linux-gnueabihf"),
        ("arm-none-eabi-gcc -mcpu=cortex-m0 -mthumb", "thumbv6m-unknown-none-eabi"),
        (
            "arm-none-eabi-gcc -mcpu=cortex-m33 -mfloat-abi=hard",
            "thumbv8m.main-unknown-none-eabihf",
        ),
        ("clang --target=wasm32", "wasm32"),
        ("musl-gcc", "x86_64"),
        ("c++ @CMakeFiles/a.dir/a.c.o.modmap", "x86_64"),
    ],
)
def test_an_entry_keeps_its_target(datasets, own_daemon, tmp_path, command, triple):
    done = import_entry(datasets, tmp_path, command)
    assert (done.returncode, "dropped" in done.stderr) == (0, False), done.stderr
    assert f'target triple = "{triple}' in ir(own_daemon, "mine/a")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("armeb-linux-gnueabi-gcc", "armeb-linux-gnueabi-gcc"),
        ("x86_64-w64-mingw32-gcc", "mingw32"),
        ("avr-gcc", "avr-gcc"),
        ("emcc", "emcc"),
        ("clang --target=wasm64", "--target=wasm64"),
        ("gcc -m32", "-m32"),
        ("xc32-gcc -mprocessor=32MX", "xc32-gcc"),
        ("sdcc", "sdcc"),
        ("iccarm --cpu=Cortex-M4", "iccarm"),
        ("cc -arch arm64", "-arch arm64"),
    ],
)
def test_an_entry_for_a_target_that_is_not_offered_is_refused(datasets, tmp_path, command, cause):
    done = import_entry(datasets, tmp_path, command)
    assert done.returncode != 0
    assert cause in done.stderr
    assert "a target that optgym lacks" in done.stderr


@pytest.mark.parametrize(("flag", "size"), [("-mthumb-interwork", 1), ("-fno-short-enums", 4)])
def test_an_entry_of_arms_gcc_keeps_its_enums(datasets, tmp_path, flag, size):
    source = f'enum E {{ A }}; _Static_assert(sizeof(enum E) == {size}, "");\n{ONE}'
    command = f"arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb {flag}"
    done = import_entry(datasets, tmp_path, command, source)
    assert done.returncode == 0, done.stderr
    subprocess.run([*command.split(), "-c", "a.c"], cwd=tmp_path, check=True)


def test_an_entry_keeps_the_headers_of_its_sysroot(datasets, own_daemon, tmp_path):
    write(tmp_path, {"sdk/include/stdio.h": "#define ANSWER 4242\n"})
    source = "#include <stdio.h>\nint f(void) { return ANSWER; }"
    done = import_entry(
        datasets, tmp_path, "arm-none-eabi-gcc -mcpu=cortex-m0 --sysroot=sdk", source
    )
    assert done.returncode == 0, done.stderr
    assert "ret i32 4242" in ir(own_daemon, "mine/a")
