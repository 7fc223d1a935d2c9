"""CodeSize and FunctionSizes, against stock clang, and what they spare."""

import random
import re

import pytest

from harness import PROGRAMS, object_size, pipeline, run, value
from size_tools import SECTIONS, SHAPES, TARGETS, names, stock_object, symbol_sizes

PASSES = ["sroa", "instcombine", "simplifycfg", "inline", "gvn", "early-cse", "jump-threading"]
PASSES += ["loop-rotate", "licm", "indvars", "function-attrs", "globalopt", "globaldce", "ipsccp"]
PASSES += ["deadargelim", "constmerge", "mergefunc", "reassociate", "sink", "dse", "tailcallelim"]
PASSES += ["slp-vectorizer", "lower-switch", "memcpyopt"]


def compiled(daemon, session):
    """How many functions CodeSize compiles now, and how many there are."""
    found = re.fullmatch(
        r"compiled (\d+) of (\d+) functions", daemon.get(session, "CodeSizeMethod")
    )
    return tuple(map(int, found.groups()))


def random_action(chance, defined):
    name = chance.choice(PASSES)
    if name in ("sroa", "instcombine", "simplifycfg", "inline", "gvn"):
        return {"name": name, "functions": chance.sample(defined, min(len(defined), 4))}
    return name


def check_episode(daemon, benchmark, folder, target, level, seed, steps=6):
    chance = random.Random(seed)
    session = daemon.reset(benchmark, options={"target": target, "level": level}).session
    methods = []
    daemon.step(session, pipeline(chance.choice([f"default<{level}>", "sroa,simplifycfg"])))
    for _ in range(steps):
        seen = daemon.observe(session, "CodeSizeMethod", "CodeSize", "FunctionSizes", "ObjectSize")
        bitcode = daemon.get(session, "Bitcode")
        methods.append(value(seen, "CodeSizeMethod"))
        assert value(seen, "ObjectSize") == object_size(
            stock_object(bitcode, folder, target, level)
        )
        stock = stock_object(bitcode, folder, target, level, *SECTIONS)
        assert value(seen, "CodeSize") == object_size(stock)
        assert sum(daemon.get(session, "CodeSizeParts")) == object_size(stock)
        sizes = dict(zip(names(daemon, session), value(seen, "FunctionSizes"), strict=True))
        expected = symbol_sizes(stock)
        assert sizes == {name: expected.get(name, 0) for name in sizes}
        defined = [name for name, size in sizes.items() if size]
        daemon.step(session, random_action(chance, defined), chance.choice(PASSES[:10:2]))
    return methods


@pytest.mark.parametrize("level", ["Oz", "Os", "O2"])
@pytest.mark.parametrize("target", TARGETS)
def test_sizes_are_stock_clangs_over_random_episodes(daemon, tmp_path, target, level):
    benchmark = daemon.add({SHAPES.name: SHAPES.read_text()})
    methods = check_episode(daemon, benchmark, tmp_path, target, level, seed=f"{target} {level}")
    if level == "Oz" and "x86" not in target:
        assert all("machine outliner" in method for method in methods)
    else:
        assert all(re.match(r"compiled \d+ of", method) for method in methods)


@pytest.mark.parametrize(
    "program", ["builtin-v1/nbody", "builtin-v1/ledger", "builtin-v1/stack-vm"]
)
def test_sizes_are_stock_clangs_on_real_programs(daemon, tmp_path, program):
    check_episode(daemon, program, tmp_path, TARGETS[0], "Oz", seed=program, steps=4)


@pytest.mark.parametrize("target", TARGETS)
def test_sizes_are_stock_clangs_with_debug_info(daemon, tmp_path, target):
    flags = ["--no-default-config", f"--target={target}", "-Os", "-g", "-Xclang"]
    bitcode = run("clang++", *flags, "-disable-llvm-passes", "-emit-llvm", "-c", SHAPES, "-o-")
    benchmark = daemon.add({"shapes.bc": bitcode})
    methods = check_episode(daemon, benchmark, tmp_path, target, "Os", seed=target, steps=2)
    assert all("debug info" in method for method in methods)


def test_only_changed_functions_are_compiled_and_sessions_share_the_rest(daemon):
    source = (PROGRAMS / "builtin-v1/regex.c").read_text() + "\n// Nobody else has this program.\n"
    harness = (PROGRAMS / "builtin-v1/harness.h").read_text()
    benchmark = daemon.add({"regex.c": source, "harness.h": harness})
    first = daemon.reset(benchmark).session
    count, total = compiled(daemon, first)
    assert count == total > 5
    second = daemon.reset(benchmark).session
    assert daemon.step(second, {"name": "sroa", "functions": ["main"]}).changed
    assert compiled(daemon, second) == (1, total)
    assert compiled(daemon, second) == (0, total)
    daemon.step(second, {"functions": ["main"], "settings": {"disable-lsr": "true"}})
    assert compiled(daemon, second) == (1, total)


CALLER = """
declare void @outside()
@limit = internal {kind} [9 x i8] c"{text}\\00"
define void @callee() {attributes} {{ call void @outside() ret void }}
define i32 @caller(ptr %to) uwtable personality ptr @outside {{
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr @limit, i64 8, i1 false)
  ret i32 0
}}
"""


def test_a_function_is_compiled_again_when_what_it_refers_to_changes(daemon, tmp_path):
    text = CALLER.format(kind="global", text="abcdefgh", attributes="")
    text = 'target triple = "x86_64-unknown-linux-gnu"\n' + text
    session = daemon.reset(daemon.add({"a.ll": text}), options={"level": "O2"}).session
    before = daemon.get(session, "FunctionSizes")
    body = daemon.get(session, "Ir").split("@caller")[1].split("}")[0].split("{")[1]
    daemon.step(session, "globalopt")  # The variable becomes a constant, which the copy can fold.
    assert body in daemon.get(session, "Ir")
    stock = stock_object(daemon.get(session, "Bitcode"), tmp_path, TARGETS[0], "O2", *SECTIONS)
    assert daemon.get(session, "CodeSize") == object_size(stock)
    assert daemon.get(session, "FunctionSizes") != before


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ('void f(void) { __asm__(".pushsection .rodata\\n.long 1\\n.popsection"); }', "directives"),
        ('__asm__(".text\\nnop"); void f(void) {}', "outside its functions"),
    ],
)
def test_a_module_that_is_no_sum_is_compiled_whole_and_says_so(daemon, tmp_path, source, cause):
    session = daemon.reset(daemon.add({"a.c": source})).session
    stock = stock_object(daemon.get(session, "Bitcode"), tmp_path, TARGETS[0], "Oz", *SECTIONS)
    assert daemon.get(session, "CodeSize") == object_size(stock)
    assert cause in daemon.get(session, "CodeSizeMethod")


def test_baselines_and_rewards_are_those_of_stock_clang(daemon, tmp_path):
    source = PROGRAMS / "builtin-v1/qsort.c"
    start = daemon.reset(rewards=["CodeSize", "CodeSizeOz"], observations=["CodeSize"])
    for level in ("Oz", "O3"):
        run("clang", f"-{level}", *SECTIONS, "-c", source, "-o", tmp_path / "a.o")
        assert daemon.get(start.session, f"CodeSize{level}") == object_size(tmp_path / "a.o")
    end = daemon.step(start.session, "sroa")
    fall = value(start, "CodeSize") - value(end, "CodeSize")
    assert end.rewards["CodeSize"] == fall > 0
    gap = value(start, "CodeSize") - daemon.get(start.session, "CodeSizeOz")
    assert end.rewards["CodeSizeOz"] == pytest.approx(fall / gap)


def test_an_inlining_trial_compiles_only_what_differs(daemon, tmp_path):
    start = daemon.reset("builtin-v1/ledger", env="llvm-inlining", options={"tool": "clang"})
    run(
        "clang++", "-Oz", *SECTIONS, "-c", PROGRAMS / "builtin-v1/ledger.cc", "-o", tmp_path / "a.o"
    )
    assert daemon.get(start.session, "CodeSize") == object_size(tmp_path / "a.o")
    reply = daemon.step(start.session, *["default"] * 20)
    daemon.step(start.session, 1 - reply.decision.default_index, "finish")
    count, total = compiled(daemon, start.session)
    assert 0 < count < total / 2
    stock = stock_object(
        daemon.get(start.session, "Bitcode"), tmp_path, TARGETS[0], "Oz", *SECTIONS
    )
    assert daemon.get(start.session, "CodeSize") == object_size(stock)
