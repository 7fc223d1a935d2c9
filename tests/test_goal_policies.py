"""`optgym cc --policy size` and `--policy speed`, beside stock clang."""

import json
import shutil
import subprocess

import pytest
from test_targets import TARGETS

from harness import OPTGYM, PROGRAMS, ROOT, STOCK_CLANG, object_size, run

RECIPE = json.loads((ROOT / "models/size-v1.json").read_text())


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    shutil.copytree(PROGRAMS / "builtin-v1", tmp_path / "my sources")
    monkeypatch.chdir(tmp_path / "my sources")
    return tmp_path / "my sources"


def build(*arguments, driver="cc"):
    return subprocess.run([OPTGYM, driver, *map(str, arguments)], capture_output=True, text=True)


def both(policy, *arguments, driver="cc"):
    """Makes `stock` and `ours`, and gives their sizes."""
    run({"cc": "clang", "c++": "clang++"}[driver], *STOCK_CLANG, *arguments, "-o", "stock")
    done = build("--policy", policy, *arguments, "-o", "ours", driver=driver)
    assert (done.returncode, done.stderr) == (0, "")
    return object_size("stock"), object_size("ours")


def recipe_with(folder, **changes):
    (folder / "recipe.json").write_text(json.dumps(RECIPE | changes))
    return folder / "recipe.json"


def always(folder, knob):
    """A recipe that gives every function that knob."""
    targets = [{"starts": [""], "settings": {}, "biases": [0, 1]}]
    return recipe_with(folder, knobs=[knob], first=RECIPE["first"][:1], last=[[0]], targets=targets)


@pytest.mark.parametrize("flags", ["-Oz", "-Os -g -ffunction-sections", "-Oz -flto -fuse-ld=lld"])
def test_size_makes_smaller_programs_that_do_the_same(flags):
    totals = [0, 0]
    for source in ["sudoku.c", "regex.c", "lzw.c", "ledger.cc"]:
        driver = "c++" if source.endswith("cc") else "cc"
        stock, ours = both("size", *flags.split(), source, driver=driver)
        assert run("./ours", "1") == run("./stock", "1")
        totals = [totals[0] + stock, totals[1] + ours]
    assert totals[1] < totals[0]


@pytest.mark.parametrize("flags", TARGETS.values(), ids=TARGETS)
def test_size_acts_on_every_target(flags):
    totals = [0, 0]
    for name in ("regex", "stack-vm", "huffman", "life", "bigint", "avl-tree"):
        run("clang", "-E", f"{name}.c", "-o", f"{name}.i")  # So that it needs no headers.
        stock, ours = both("size", *flags.split(), "-ffreestanding", "-w", "-Oz", "-c", f"{name}.i")
        assert ours <= stock
        totals = [totals[0] + stock, totals[1] + ours]
    assert totals[1] < totals[0]


def test_firmware_that_is_built_for_size_passes_its_test(tmp_path):
    shutil.copytree(ROOT / "examples/firmware", tmp_path / "firmware")
    run("make", f"CC={OPTGYM} cc --policy size", "test", cwd=tmp_path / "firmware")


@pytest.mark.parametrize("flags", ["-c", "-S", "-flto -fuse-ld=lld"])
def test_a_recipe_that_does_harm_gives_clangs_own_bytes(folder, flags):
    arguments = ["-Oz", *flags.split(), "sudoku.c", "-o", "out"]
    run("clang", *STOCK_CLANG, *arguments)
    expected = (folder / "out").read_bytes()
    (folder / "out").unlink()
    run(OPTGYM, "cc", "--policy", always(folder, {"pipeline": "reg2mem"}), *arguments)
    assert (folder / "out").read_bytes() == expected


def test_the_assembly_is_that_of_the_object():
    _, ours = both("size", "-Oz", "-c", "sudoku.c")
    run(OPTGYM, "cc", "--policy", "size", "-Oz", "-S", "sudoku.c")
    run("clang", "-c", "sudoku.s")
    assert object_size("sudoku.o") == ours


def test_warnings_errors_and_dependencies_are_clangs(folder):
    (folder / "a.c").write_text('#include "harness.h"\nint f(void) { int unused; return N; }\n')
    for value in ("1", "missing"):
        arguments = ["-Oz", "-Wall", f"-DN={value}", "-MD", "-c", "a.c"]
        stock = build(*arguments)
        ours = build("--policy", "size", *arguments)
        assert (ours.returncode, ours.stderr) == (stock.returncode, stock.stderr)
        assert "harness.h" in (folder / "a.d").read_text() if value == "1" else ours.returncode


def test_a_flag_that_only_clangs_code_generator_knows_leaves_the_file_to_clang():
    done = build("--policy", "size", "-Oz", "-g", "-gsplit-dwarf", "-c", "sudoku.c")
    assert (done.returncode, "is not used, because of -gsplit-dwarf" in done.stderr) == (0, True)


def test_a_program_that_is_named_after_a_goal_is_not_taken_for_its_policy(folder):
    for name in ("size", "speed"):
        (folder / name).write_text("a program")
        both(name, "-Os", "-c", "crc32.c")


def test_a_recipe_may_be_saved_by_any_editor(folder):
    text = json.dumps(RECIPE, indent=1).replace("\n", "\r\n")
    (folder / "my recipe.JSON").write_bytes(text.encode("utf-8-sig"))
    sizes = both("size", "-Oz", "-c", "regex.c")
    assert both(folder / "my recipe.JSON", "-Oz", "-c", "regex.c") == sizes


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"version": 2}, "a newer optgym"),
        ({"last": RECIPE["last"][1:]}, "do not fit"),
        ({"observations": ["FunctionAutophase"]}, "do not fit"),
        ({"inliner": "!"}, "not Base64"),
        ({"inliner": "AAAA"}, "ONNX"),
        ({"targets": []}, "nothing for x86_64"),
        ({"first": "text"}, "no policy from"),
    ],
)
def test_a_damaged_recipe_stops_the_build(folder, changes, said):
    done = build("--policy", recipe_with(folder, **changes), "-Oz", "-c", "regex.c")
    assert (done.returncode != 0, said in done.stderr) == (True, True), done.stderr


def test_size_can_not_be_combined():
    done = build("--policy", "size", "--policy", "regalloc-v1", "-Oz", "-c", "regex.c")
    assert (done.returncode != 0, "must be the only policy" in done.stderr) == (True, True)


@pytest.mark.parametrize("flags", ["-O3", "-O2 -flto -fuse-ld=lld"])
def test_speed_makes_other_programs_that_do_the_same(flags):
    for source in ["stack-vm.c", "word-index.cc"]:
        driver = "c++" if source.endswith("cc") else "cc"
        stock, ours = both("speed", *flags.split(), source, driver=driver)
        assert stock != ours
        assert run("./ours", "1") == run("./stock", "1")
