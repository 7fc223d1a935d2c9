"""llvm-regalloc and llvm-eviction, against stock llc, llvm-mca and the programs' own output."""

import re

import pytest

from harness import Code, at_random, failure, run, shipped, value

ENV = "llvm-regalloc"
TARGETS = ["x86_64-linux-gnu", "aarch64-linux-gnu"]
PROGRAMS = ["builtin-v1/sha256", "builtin-v1/nbody", "builtin-v1/solid-geometry"]
ADD = "long add(long a, long b) { return a * b / (a - b); }"
# Each makes an allocator's life hard: a full register file in assembly, asm goto, x87, vectors,
# and values that are live into a handler.
AWKWARD = r"""
#include <cstdio>
#include <stdexcept>
typedef int Four __attribute__((vector_size(16)));
__attribute__((noinline)) long crowded(long* v) {
  long a = v[0], b = v[1], c = v[2], d = v[3], e = v[4], f = v[5],
       g = v[6], h = v[7], i = v[8], j = v[9], k = v[10], l = v[11], m = v[12];
  asm("add %1, %0; add %12, %2; xor %7, %11"
      : "+r"(a), "+r"(b), "+r"(c), "+r"(d), "+r"(e), "+r"(f), "+r"(g),
        "+r"(h), "+r"(i), "+r"(j), "+r"(k), "+r"(l), "+r"(m));
  asm goto("test $1, %0; jnz %l1" : : "r"(a) : "cc" : odd);
  return a + b * c + d * e + f + g * h + i + j * k + l + m;
odd:
  return a - b + c * d - e + f * g + h - i * j + k + l * m;
}
__attribute__((noinline)) void risky(long n) { if (n % 7 == 3) throw std::runtime_error("no"); }
int main(int argc, char**) {
  long v[13], sum = 0, caught = 0;
  long double wide = argc;
  Four four = {argc, 2, 3, 4};
  for (long n = 0; n < 50; ++n) {
    for (int i = 0; i < 13; ++i) v[i] = n * i + argc;
    try {
      sum += n;
      risky(n);
      sum += crowded(v);
      four = four % 1000 * 3 + four[n & 3];
      risky(n + 1);
    } catch (const std::exception&) {
      caught += sum % 11 + four[1] % 5;
    }
    wide = wide * 1.01L + sum % 3;
  }
  std::printf("%ld %ld %d %Lf\n", sum, caught, four[2], wide);
}
"""


def stock_llc(bitcode, *flags):
    return run("llc", "-O2", "-relocation-model=pic", "-filetype=obj", *flags, input=bitcode)


def preferring(task, seed):
    """Takes that task wherever it is legal, and is otherwise random."""
    choose = at_random(seed)
    return lambda reply: (
        task
        if reply.decision.phase == "task" and task in (reply.decision.legal or [task])
        else choose(reply)
    )


@pytest.mark.parametrize("task", [0, 1, 2], ids=["colour", "split", "spill"])
def test_bad_policies_survive_assembly_exceptions_and_vectors(daemon, task):
    benchmark = daemon.add({"awkward.cc": AWKWARD}, run={})
    replies, _ = daemon.play_out(
        daemon.reset(benchmark, ENV, options={"verify": "true"}), preferring(task, task)
    )
    assert daemon.get(replies[0].session, "OutputCheck") == 1
    assert daemon.get(replies[0].session, "LeftToGreedy") == 0


@pytest.mark.parametrize("benchmark", shipped(PROGRAMS, runnable=True))
def test_the_heuristic_is_correct_and_the_same_asked_or_not(daemon, benchmark):
    fields = {"observations": ["Object", "OutputCheck"], "options": {"verify": "true"}}
    (unasked,) = daemon.evaluate([[]], benchmark, ENV, **fields)
    (asked,) = daemon.evaluate([["default"] * 3000], benchmark, ENV, observations=["Object"])
    assert value(unasked, "OutputCheck") == 1
    assert value(asked, "Object") == value(unasked, "Object")


@pytest.mark.parametrize(("target", "register"), list(zip(TARGETS, ["r11", "x13"], strict=True)))
def test_the_agents_register_is_in_the_code(daemon, target, register):
    def choose(reply):
        names = value(reply, "ChoiceNames").split()
        return reply.decision.legal[names.index(register)] if register in names else "default"

    first = daemon.reset(
        daemon.add({"add.c": ADD}), ENV, observations=["ChoiceNames"], options={"target": target}
    )
    assert register not in daemon.get(first.session, "Assembly")
    replies, _ = daemon.play_out(first, choose)
    assert [reply.decision.phase for reply in replies[:3]] == ["pick", "task", "colour"]
    assert register in daemon.get(first.session, "Assembly")
    assert f"${register}" in daemon.get(first.session, "MIR")
    assert (
        register
        in run("llvm-objdump", "-d", "-", input=daemon.get(first.session, "Object")).decode()
    )


def test_the_cost_counts_the_spills_that_llvm_notes_in_the_assembly(daemon):
    first = daemon.reset(
        daemon.add({"add.c": ADD.replace("/", "^")}), ENV, rewards=["WeightedCost", "SpillWeight"]
    )
    replies, _ = daemon.play_out(first, preferring(2, 0))
    assembly = daemon.get(first.session, "Assembly")
    cost, copies, loads, stores = daemon.get(first.session, "FunctionCosts")
    assert (loads, stores) == (assembly.count("Reload"), assembly.count("Spill"))
    assert cost == pytest.approx(0.2 * copies + 4 * loads + stores)
    assert (
        replies[-1].rewards["WeightedCost"]
        == daemon.get(first.session, "WeightedCostGreedy") - cost
        < 0
    )
    assert replies[2].rewards["SpillWeight"] < 0


def test_the_graph_follows_splits_and_no_neighbours_share_a_register(daemon):
    first = daemon.reset("builtin-v1/sha256", ENV)
    sizes = []
    choose = preferring(1, 0)
    for _ in range(4):
        replies, _ = daemon.play_out(daemon.observe(first.session), choose, steps=30)
        graph = daemon.get(first.session, "InterferenceGraph")
        ends = list(graph.edge_index.values)
        edges = set(zip(ends[: len(ends) // 2], ends[len(ends) // 2 :], strict=True))
        registers, states = graph.nodes["register"].values, graph.nodes["state"].values
        assert edges == {(b, a) for a, b in edges} != set()
        assert all(
            states[a] < 2 and (registers[a] != registers[b] or not registers[a]) for a, b in edges
        )
        if replies[-1].decision.phase == "pick":
            assert list(replies[-1].decision.legal) == [
                i for i, state in enumerate(states) if state == 0
            ]
        assert len(daemon.get(first.session, "RangeEmbeddings")) == 16 * graph.num_nodes
        assert any(daemon.get(first.session, "InstructionEmbeddings"))
        sizes.append(graph.num_nodes)
    assert sizes[0] < sizes[-1]


def test_an_illegal_action_is_refused_and_changes_nothing(daemon):
    session = daemon.reset("builtin-v1/sha256", ENV).session
    before = daemon.step(session, "default", "default")
    illegal = next(i for i in range(before.decision.size) if i not in before.decision.legal)
    assert failure(daemon.step, session, illegal)[:2] == (Code.INVALID_ARGUMENT, "ILLEGAL_ACTION")
    assert failure(daemon.step, session, "default", 10**6)[1] == "BAD_INDEX"
    assert (daemon.observe(session).decision, daemon.observe(session).step) == (before.decision, 2)


def test_options_hand_decisions_to_the_heuristic(daemon):
    def play(**options):
        first = daemon.reset(
            "builtin-v1/nbody", ENV, observations=["Function", "ChoiceNames"], options=options
        )
        replies, _ = daemon.play_out(first, lambda _: "default")
        return replies[:-1], daemon.get(first.session, "Object")

    everything, code = play()
    phases, same = play(heuristic_phases="pick, task")
    assert ({reply.decision.phase for reply in phases} - {"split"}, same) == ({"colour"}, code)
    integers, same = play(heuristic_classes="FR64,VR128,FR32")
    assert [
        any("xmm" in value(reply, "ChoiceNames") for reply in each)
        for each in (everything, integers)
    ] == [True, False]
    assert (same, play(max_ranges="0")) == (code, ([], code))
    assert {value(reply, "Function") for reply in play(functions="main")[0]} == {"main"}
    assert '"mian"' in failure(daemon.reset, env=ENV, options={"functions": "mian"})[2]
    assert (
        failure(daemon.reset, env=ENV, options={"target": "riscv64-linux-gnu"})[1] == "BAD_TARGET"
    )


def test_greedy_finishes_a_function_whose_budget_is_spent(daemon):
    first = daemon.reset(
        "builtin-v1/solid-geometry", ENV, options={"max_picks": "12", "verify": "true"}
    )
    replies, _ = daemon.play_out(first, at_random(0))
    notices = [notice for reply in replies for notice in reply.notices]
    assert "greedy finishes main: max_picks is spent" in notices
    assert daemon.get(first.session, "LeftToGreedy") == len(notices)
    assert daemon.get(first.session, "OutputCheck") == 1


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("benchmark", shipped(PROGRAMS))
def test_all_default_eviction_gives_stock_llcs_object(daemon, benchmark, target):
    options = {"target": target, "priority": "true"}
    (result,) = daemon.evaluate(
        [["default"] * 60_000],
        benchmark,
        "llvm-eviction",
        observations=["Bitcode", "Object"],
        options=options,
    )
    assert result.step > 0
    assert value(result, "Object") == stock_llc(value(result, "Bitcode"))


def test_the_baselines_are_stock_llcs(daemon, tmp_path):
    names = ["Bitcode", "ObjectGreedy", "ObjectSizeBasic"]
    (result,) = daemon.evaluate([[]], "builtin-v1/sha256", ENV, observations=names)
    bitcode, greedy, basic = (value(result, name) for name in names)
    assert greedy == stock_llc(bitcode)
    text, data = (
        run("llvm-size", "-", input=stock_llc(bitcode, "-regalloc=basic"))
        .splitlines()[1]
        .split()[:2]
    )
    assert basic == int(text) + int(data)


@pytest.mark.parametrize("benchmark", PROGRAMS)
def test_random_evictions_and_priorities_print_the_right_output(daemon, benchmark):
    first = daemon.reset(benchmark, "llvm-eviction", options={"priority": "true", "verify": "true"})
    replies, _ = daemon.play_out(first, at_random(benchmark))
    assert {reply.decision.phase for reply in replies[:-1]} == {"evict", "priority"}
    assert daemon.get(first.session, "OutputCheck") == 1


@pytest.mark.parametrize(
    ("target", "cpu"), list(zip(TARGETS, ["skylake", "cortex-a72"], strict=True))
)
def test_cycles_equal_llvm_mcas(daemon, target, cpu):
    source = "double f(double* p, long n, long m) { return p[n] / p[m] + p[n * m] * (n % m); }"
    (result,) = daemon.evaluate(
        [[]],
        daemon.add({"f.c": source}),
        ENV,
        observations=["Assembly", "McaCycles"],
        options={"target": target},
    )
    report = run(
        "llvm-mca",
        f"-mtriple={target}",
        f"-mcpu={cpu}",
        "-iterations=10",
        input=value(result, "Assembly").encode(),
    )
    assert value(result, "McaCycles") == int(re.search(rb"Total Cycles: +(\d+)", report)[1])


def test_assembly_reads_no_file(daemon):
    benchmark = daemon.add({"a.c": f'void f(void) {{ __asm__(".incbin \\"{__file__}\\""); }}'})
    assert failure(daemon.reset, benchmark, ENV)[1] == "CODEGEN_FAILED"


@pytest.mark.parametrize("env", ["regalloc", "eviction"])
def test_the_shipped_agents_allocate_correctly_and_beat_basic(daemon, env):
    names = ["OutputCheck", "WeightedCost", "WeightedCostBasic"]
    (result,) = daemon.evaluate(
        [[{"policy": f"{env}-v1"}]], "builtin-v1/sha256", f"llvm-{env}", observations=names
    )
    assert value(result, "OutputCheck") == 1
    assert value(result, "WeightedCost") < value(result, "WeightedCostBasic")


def test_greedy_keeps_functions_in_which_a_spill_could_break_an_atomic(daemon):
    source = "int f(int* p, int a) { return __atomic_fetch_nand(p, a, __ATOMIC_SEQ_CST); }"
    first = daemon.reset(daemon.add({"a.c": source}), ENV, options={"target": TARGETS[1]})
    assert first.done
    assert list(first.notices) == ["greedy finishes f: it has an exclusive load"]


def test_splitting_does_not_multiply_the_local_reward(daemon):
    def total(choose):
        first = daemon.reset(env=ENV, rewards=["SpillWeight"], options={"functions": "quicksort"})
        weights = daemon.get(first.session, "RangeFeatures")[::19]
        earned = sum(reply.rewards["SpillWeight"] for reply in daemon.play_out(first, choose)[0])
        return earned / sum(weights)

    assert total(preferring(1, 0)) <= 1.001
    assert total(lambda _: "default") > 0.9
