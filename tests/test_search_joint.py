"""The search over all choices together, and the policies that it saves."""

import json
import shlex
import shutil

import pytest

from harness import OPTGYM, PROGRAMS, ROOT, STOCK_CLANG, attempt, object_size, run, value
from size_tools import SECTIONS, SHAPES, symbol_sizes

SAVED = ROOT / "tests/data/joint-v2"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    for name in ("regex.c", "sudoku.c", "word-index.cc", "harness.h"):
        shutil.copy(PROGRAMS / "builtin-v1" / name, tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def built(source, *flags, policy=None):
    """Compiles it to a.o, and gives the size."""
    driver = "c++" if source.endswith(".cc") else "cc"
    stock = ["clang++" if driver == "c++" else "clang", *STOCK_CLANG]
    run(
        *([OPTGYM, driver, f"--policy={policy}"] if policy else stock),
        "-Oz",
        *flags,
        "-c",
        source,
        "-o",
        "a.o",
    )
    return object_size("a.o")


def printed():
    run("clang++", *STOCK_CLANG, "a.o")
    return run("./a.out")


@pytest.mark.parametrize(
    ("source", "reward", "flags"),
    [("regex.c", "ObjectSize", []), ("word-index.cc", "CodeSize", SECTIONS)],
)
def test_the_policy_builds_the_same_bytes_and_a_right_program(
    daemon, search, folder, source, reward, flags
):
    [found] = search(source, f"--reward={reward}", "--save=p.json", "--report=r.html", seconds=8)
    assert (found["strategy"], found["improved"], found["checked"]) == ("joint", True, True)
    assert built(source, *flags) == found["baseline"]
    expected = printed()
    assert built(source, *flags, policy="p.json") == found["best"]
    assert printed() == expected
    actions = [{"pipeline": each} if isinstance(each, str) else each for each in found["actions"]]
    [end] = daemon.evaluate(
        [actions], found["benchmark"], observations=[reward, "Object"], options=found["options"]
    )
    assert value(end, reward) == found["best"]
    sources = found["sources"]
    assert sum(each["gain"] for each in sources.values()) == found["baseline"] - found["best"]
    assert sum(each["scored"] for each in sources.values()) > found["candidates"]
    page = (folder / "r.html").read_text()
    assert all(f"from {name}" in page for name, each in sources.items() if each["gain"])
    assert json.loads((folder / "p.json").read_text())["version"] == 2


@pytest.mark.parametrize(
    "target", ["thumbv7em-none-eabi", "aarch64-linux-gnu", "riscv32-unknown-elf"]
)
def test_it_searches_for_other_targets(search, folder, target):
    shutil.copy(SHAPES, folder)
    [found] = search(
        SHAPES.name, "--reward=CodeSize", f"--cflags=--target={target}", "--save=p.json", seconds=4
    )
    assert built(SHAPES.name, f"--target={target}", *SECTIONS) == found["baseline"]
    assert built(SHAPES.name, f"--target={target}", *SECTIONS, policy="p.json") == found["best"]
    assert found["improved"]


def test_stock_prints_flags_with_which_plain_clang_gives_the_size(search, folder):
    [found] = search("sudoku.c", "--reward=CodeSize", "--stock", "--save=p.json", seconds=3)
    assert (found["env"], found["improved"]) == ("llvm-flags", True)
    assert built("sudoku.c", *SECTIONS, *shlex.split(found["flags"])) == found["best"]
    assert built("sudoku.c", *SECTIONS, policy="p.json") == found["best"]


def test_it_goes_on_from_a_saved_policy(search, folder):
    words = ["regex.c", "--reward=CodeSize", "--save=p.json"]
    [first] = search(*words, seconds=4)
    [again] = search(*words, seconds=0.01)
    assert again["best"] <= first["best"] < first["baseline"]
    assert again["sources"]["the saved policy"]["gain"] == first["baseline"] - first["best"]


def test_it_goes_on_from_a_version_1_policy_and_keeps_its_other_files(search, folder):
    policy = json.loads((ROOT / "tests/data/sequences-v1.json").read_text())
    [found] = search("regex.c", "--reward=ObjectSize", "--strategy=learned", seconds=60)
    policy["files"]["regex.c"] = found["actions"]
    (folder / "p.json").write_text(json.dumps(policy))
    [again] = search("regex.c", "--reward=ObjectSize", "--save=p.json", seconds=0.01)
    assert again["best"] <= found["best"] < found["baseline"]
    kept = json.loads((folder / "p.json").read_text())["files"]["my app/main.c"]
    assert kept == policy["files"]["my app/main.c"]


def test_each_of_several_files_gets_its_entry(search, folder):
    found = search("regex.c", "sudoku.c", "--reward=CodeSize", "--save=p.json", seconds=3)
    assert [each["program"] for each in found] == ["regex.c", "sudoku.c"]
    for each in found:
        assert built(each["program"], *SECTIONS, policy="p.json") == each["best"]


def test_a_changed_function_falls_back_to_the_files_choice(folder):
    def sizes(policy):
        built("two.c", *SECTIONS, policy=policy)
        found = symbol_sizes("a.o")
        return found["first"], found["second"]

    shutil.copytree(SAVED, folder, dirs_exist_ok=True)
    policy = json.loads((folder / "policy.json").read_text())
    policy["files"]["two.c"] = [
        each for each in policy["files"]["two.c"] if "functions" not in each
    ]
    (folder / "file.json").write_text(json.dumps(policy))
    own, of_file = sizes("policy.json"), sizes("file.json")
    assert (own[0] < of_file[0], own[1] < of_file[1]) == (True, True)
    source = folder / "two.c"
    source.write_text("// A comment changes nothing.\n" + source.read_text().replace("17", "19"))
    assert sizes("policy.json") == (sizes("file.json")[0], own[1])
    source.write_text(source.read_text().replace("second", "renamed") + "void second(void) {}\n")
    assert sizes("policy.json") == sizes("file.json")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--stock", "--env=llvm-regalloc"], "--stock"),
        (["--strategy=joint", "--reward=Runtime"], "use evolve"),
        (["--options=settings=disable-lsrr=1"], 'did you mean "disable-lsr"'),
    ],
)
def test_mistakes_are_explained(daemon, words, message):
    code, errors = attempt("search", "--address", daemon.address, "builtin-v1/life", *words)
    assert (code != 0, message in errors) == (True, True), errors


def test_every_hinted_trial_is_valid_and_on_offer_by_default(daemon):
    hints = daemon.describe(env="llvm-passes", hints_for="CodeSize").hints
    actions = [{"settings": dict([text.split("=")])} for text in hints.setting_trials]
    for text in hints.function_actions:
        passes, *words = text.split()
        settings = dict(word.split("=") for word in words)
        actions.append({"pipeline": passes, "settings": settings, "functions": ["main"]})
    results = daemon.evaluate([[action] for action in actions], "builtin-v1/crc32")
    assert [(each.error.message, *each.notices) for each in results] == [("",)] * len(actions)


@pytest.mark.parametrize("strategy", ["joint", "evolve", "random", "greedy"])
def test_a_search_that_finds_nothing_better_keeps_the_saved_entry(search, folder, strategy):
    shutil.copytree(SAVED, folder, dirs_exist_ok=True)
    saved = built("two.c", *SECTIONS, policy="policy.json")
    flags = ["--reward=CodeSize", f"--strategy={strategy}", "--save=policy.json"]
    [found] = search("two.c", *flags, seconds=0.01)
    assert built("two.c", *SECTIONS, policy="policy.json") == found["best"] <= saved
    code, errors = attempt("search", "two.c", "--save=policy.json")
    assert (code, "was searched for CodeSize" in errors) == (2, True)


def test_a_saved_function_that_is_now_inlined_away_costs_the_others_nothing(search, folder):
    shutil.copytree(SAVED, folder, dirs_exist_ok=True)
    text = (folder / "two.c").read_text().replace("void second", "static void second")
    (folder / "two.c").write_text(text + "void third(int* values, int n) { second(values, n); }\n")
    saved = built("two.c", *SECTIONS, policy="policy.json")
    flags = ["--reward=CodeSize", "--strategy=random", "--save=policy.json"]
    [found] = search("two.c", *flags, seconds=0.001)
    assert found["best"] <= saved < found["baseline"]


DEPENDS_ON_INLINING = """
extern "C" int printf(const char*, ...);
__attribute__((noinline)) void use(int x) { printf("%d", x); }
inline bool deeper(void* from, int n) {
  for (int i = 0; i < n; ++i) printf("%d %d\\n", i * i, n / (i + 1));
  printf("%d\\n", n);
  return __builtin_frame_address(0) != from;
}
int main(int n, char**) { printf("%d\\n", deeper(__builtin_frame_address(0), n)); }
"""


def test_a_choice_that_breaks_the_program_is_dropped_and_the_other_gains_stay(search, folder):
    (folder / "a.cc").write_text((SAVED / "two.c").read_text() + DEPENDS_ON_INLINING)
    for seconds in (8, 40):  # A slow machine needs the second.
        [found] = search("a.cc", "--reward=CodeSize", "--save=p.json", seconds=seconds)
        if found["improved"]:
            break
    assert (found["checked"], found["improved"], bool(found["rejected"])) == (True, True, True)
    built("a.cc", *SECTIONS, policy="p.json")
    assert printed().endswith(b"\n1\n")


USES_A_SHARED_FUNCTION = """
extern "C" int printf(const char*, ...);
inline void show(int n) {{
  for (int i = 1; i < n; ++i) printf("%d %d %d\\n", i * i, n / i, n % i);
  printf("%d %d\\n", n, n * 7);
  printf("%d %d\\n", n - 3, n * 9);
}}
int {name}(int n) {{ show(n); return n + 1; }}
"""


def test_a_function_that_files_share_is_not_inlined_into_each(search, folder):
    files = ["a.cc", "b.cc", "c.cc"]
    for name in files:
        (folder / name).write_text(USES_A_SHARED_FUNCTION.format(name=name[0]))
    (folder / "main.cc").write_text("int a(int), b(int), c(int); int main() { a(b(c(1))); }")
    search(*files, "--reward=CodeSize", "--save=p.json", seconds=2)
    link = ["-Oz", *SECTIONS, "-Wl,--gc-sections", *files, "main.cc", "-o"]
    run("clang++", *STOCK_CLANG, *link, "stock")
    run(OPTGYM, "c++", "--policy=p.json", *link, "ours")
    assert object_size("ours") <= object_size("stock")
