"""Passes that service/llvm/passes/idle_rules.cc skips: stock opt must agree that they were idle."""

import re

import pytest

from harness import EXPERIMENTAL, ROOT, body, pipeline, run, shipped, stock_opt, value

RULES = (ROOT / "service/llvm/passes/idle_rules.cc").read_text()
RULED = [*re.findall(r'\{"([\w-]+)", ', RULES), "licm", "loop-rotate", "indvars"]
# Each module is as bare as it can be, and is headed by the passes that have work to do in it.
WITNESSES = re.split(r"^; --- (.*)\n", (ROOT / "tests/data/witnesses.ll").read_text(), flags=re.M)
RARE = """
#include <coroutine>
struct Task { struct promise_type {
  Task get_return_object() { return {}; }
  std::suspend_never initial_suspend() { return {}; }
  std::suspend_never final_suspend() noexcept { return {}; }
  void return_void() {}
  void unhandled_exception() {}
}; };
Task wait(int* n) { co_await std::suspend_always(); ++*n; }
int first(int* p) { p = (int*)__builtin_assume_aligned(p, 64);
  return __builtin_expect(*p, 1) ? 2 : 3; }
"""


def busy_passes(daemon, program, before=(), **options):
    """Those of RULED that change the program, having checked each against stock opt."""
    [start] = daemon.evaluate(
        [before], program, options=options | EXPERIMENTAL, observations=["Bitcode"]
    )
    program = daemon.add({"start.bc": value(start, "Bitcode")})
    start = daemon.reset(program, observations=["Bitcode", "Ir"], options=EXPERIMENTAL)
    bitcode = value(start, "Bitcode")
    actions = daemon.describe(options={"actions": ",".join(RULED)}).envs[0].actions
    ends = daemon.evaluate(
        [[pipeline(name)] for name in RULED], program, observations=["Ir"], options=EXPERIMENTAL
    )
    idle, busy = [], set()
    for action, end in zip(actions, ends, strict=True):
        if value(end, "Ir") == value(start, "Ir"):
            idle.append(action.pipeline)
        else:
            busy.add(action.name)
            passes = "require<profile-summary>," + action.pipeline
            assert body(value(end, "Ir")) == stock_opt(bitcode, passes), action.name
    together = ",".join(["require<profile-summary>", *idle])
    assert stock_opt(bitcode, together) == stock_opt(bitcode, "no-op-module")
    return busy


@pytest.mark.parametrize(
    ("passes", "text"),
    list(zip(WITNESSES[1::2], WITNESSES[2::2], strict=True)),
    ids=WITNESSES[1::2],
)
def test_a_pass_runs_on_the_least_that_it_acts_on(daemon, passes, text):
    program = daemon.add({"a.ll": WITNESSES[0] + text})
    assert busy_passes(daemon, program) >= set(passes.split())


@pytest.mark.parametrize(
    "before", [[], ["sroa", "coro-early", "instcombine"], ["default<O2>"]], ids=str
)
@pytest.mark.parametrize("program", [*shipped(["builtin-v1/nbody", "builtin-v1/ledger"]), "rare"])
def test_only_idle_passes_are_skipped_in_real_programs(daemon, program, before):
    if program == "rare":
        program = daemon.add({"a.cc": RARE}, flags=["-std=c++20"])
    busy_passes(daemon, program, [pipeline(each) for each in before], level="O2")


def test_debug_records_are_seen_in_a_function_without_debug_info(daemon):
    source = """static inline int same(int x) { int y = x; y = x; return y; }
                __attribute__((nodebug)) int f(int x) { return same(x); }"""
    flags = ["-g", "-O1", "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c", "-o", "-"]
    program = daemon.add({"a.bc": run("clang", "-xc", "-", *flags, input=source.encode())})
    assert "redundant-dbg-inst-elim" in busy_passes(daemon, program, ["mem2reg", "inline"])


def test_the_daemon_answers_an_idle_action_itself(start):
    daemon = start("--cache-mb=0")
    session = daemon.reset("builtin-v1/crc32").session
    assert daemon.step(session, "sroa").changed
    before = daemon.stats()["steps_cached"]
    assert not daemon.step(session, "globalsplit").changed
    assert daemon.stats()["steps_cached"] == before + 1
