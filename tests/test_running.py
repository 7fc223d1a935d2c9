"""Checked runs, and the observations and rewards that come from them."""

import concurrent.futures
import os
import statistics
import time

import psutil
import pytest

from harness import Code, failure, pb, pipeline, value, wait_until

SUM = r"""
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
int main(int argc, char** argv) {
  int from_stdin = 0, from_file = 0;
  if (scanf("%d", &from_stdin) != 1) abort();
  if (fscanf(fopen("data/in put.txt", "r"), "%d", &from_file) != 1) abort();
  if (atoi(argv[1]) + from_stdin + from_file != 111 || argc != 3 || argv[2][0] != '$') abort();
  printf("%s %f\n", argv[0], cbrt(from_file));
  return 3;
}
"""


def differs_once_optimised(statement):
    """`__builtin_constant_p` turns true once sroa has shown that `x` is constant."""
    return (
        "#include <stdio.h>\n#include <stdlib.h>\n"
        "int main(void) "
        f'{{ int x = 1; if (__builtin_constant_p(x)) {{ {statement} }} puts("ok"); }}'
    )


def runnable(daemon, source, name="main.c", **fields):
    return daemon.add({name: source}, run=pb.Run(), **fields)


def check(daemon, benchmark, **fields):
    """The reason why OutputCheck fails at the start, or None."""
    reply = daemon.reset(benchmark, observations=["OutputCheck"], **fields)
    return reply.errors["OutputCheck"].reason if reply.errors else None


def test_program_gets_its_arguments_input_files_and_libraries(daemon):
    files = {"sum.c": SUM, "data/in put.txt": "100"}
    benchmark = daemon.add(files, flags=["-lm"], run=pb.Run(args=["1", "$(false)"], stdin="10"))
    names = ["IsRunnable", "OutputCheck", "Runtime", "Buildtime"]
    reply = daemon.reset(benchmark, observations=names, options={"runs": "4"})
    assert (value(reply, "IsRunnable"), value(reply, "OutputCheck")) == (1, 1)
    assert [seconds > 0 for seconds in value(reply, "Runtime")] == [True] * 4
    assert [seconds > 0 for seconds in value(reply, "Buildtime")] == [True]
    assert check(daemon, daemon.add(files, run=pb.Run())) == "LINK_FAILED"


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        ('puts("no");', "WRONG_OUTPUT"),
        ('puts("ok"); return 1;', "WRONG_OUTPUT"),
        ('fopen("extra", "w");', "WRONG_OUTPUT"),
        ('for (;;) puts("a line that never ends, a line that never ends");', "WRONG_OUTPUT"),
        ("abort();", "PROGRAM_CRASHED"),
        ("for (;;) {}", "PROGRAM_TIMEOUT"),
    ],
)
def test_a_program_that_goes_wrong_earns_nothing(start, statement, reason):
    daemon = start("--run-timeout-ms=2000", "--run-output-mb=1")
    benchmark = runnable(daemon, differs_once_optimised(statement))
    rewards = ["Runtime", "ExecutedCost"]
    begun = daemon.reset(
        benchmark, observations=["OutputCheck"], rewards=rewards, options={"runs": "1"}
    )
    assert dict(begun.rewards) == dict.fromkeys(rewards, 0)
    reply = daemon.step(begun.session, "sroa", "lower-constant-intrinsics")
    assert (reply.step, dict(reply.rewards)) == (2, {})
    assert {name: error.reason for name, error in reply.errors.items()} == dict.fromkeys(
        [*rewards, "OutputCheck"], reason
    )


def test_a_wrong_baseline_is_no_baseline(daemon):
    benchmark = runnable(daemon, differs_once_optimised('puts("no");'))
    reply = daemon.reset(benchmark, observations=["RuntimeRatio", "ExecutedCostO3"])
    assert reply.errors["RuntimeRatio"].message.startswith("in the baseline")
    assert reply.errors["ExecutedCostO3"].reason == "WRONG_OUTPUT"


def test_programs_that_cannot_be_checked_say_why(daemon):
    noise = (
        '#include <stdio.h>\nint main(void) { FILE* f = fopen("/dev/urandom", "r"); for (int '
        "i = 0; i < 16; ++i) putchar(getc(f)); }"
    )
    assert check(daemon, runnable(daemon, noise)) == "UNSTABLE_OUTPUT"
    assert (
        check(daemon, runnable(daemon, "int main(void) { __builtin_trap(); }")) == "PROGRAM_CRASHED"
    )
    assert check(daemon, daemon.add({"main.c": "int main(void) {}"})) == "NOT_RUNNABLE"


def test_a_target_that_cannot_run_leaves_the_host_runnable(daemon):
    program = runnable(daemon, "int main(void) { return 41; }")
    assert check(daemon, program, options={"target": "armv7a-none-eabi"}) == "NOT_RUNNABLE"
    assert check(daemon, program) is None


@pytest.mark.parametrize(
    ("sanitizer", "statement"),
    [("address", "sink = p[8];"), ("memory", "if (p[3]) sink = 1;")],
)
def test_sanitizers_find_what_the_output_hides(daemon, sanitizer, statement):
    source = "#include <stdlib.h>\nvolatile int sink;\nint main(void) { char* p = malloc(8); %s }"
    broken, sound = runnable(daemon, source % statement), runnable(daemon, source % "p[0] = 1;")
    assert check(daemon, broken) is None
    assert check(daemon, broken, options={"sanitizer": sanitizer}) == "PROGRAM_CRASHED"
    assert check(daemon, sound, options={"sanitizer": sanitizer}) is None


def test_runtime_rewards_are_made_from_the_samples(daemon):
    names = ["Runtime", "RuntimeO3", "RuntimeRatio"]
    benchmark = runnable(
        daemon, "int main(void) { int x = 0; for (int i = 0; i < 9999; ++i) x ^= i; return x; }"
    )
    begun = daemon.reset(benchmark, observations=names, rewards=["Runtime", "RuntimeO3"])
    reply = daemon.step(begun.session, "sroa")
    own, baseline, (estimate, low, high) = (value(reply, name) for name in names)
    ratios = sorted(a / b for a, b in zip(own, baseline, strict=True))
    assert (low, estimate, high) == pytest.approx((ratios[1], ratios[4], ratios[7]))
    first = value(begun, "RuntimeRatio")[0]
    assert dict(reply.rewards) == pytest.approx(
        {
            "Runtime": statistics.median(value(begun, "Runtime")) - statistics.median(own),
            "RuntimeO3": (first - estimate) / max(first - 1, 0.1),
        }
    )
    unchanged = daemon.step(begun.session, "globalsplit")
    assert dict(unchanged.rewards) == {"Runtime": 0, "RuntimeO3": 0}
    assert value(unchanged, "Runtime") != own


def test_executed_cost_is_exact_and_follows_the_work(daemon, start):
    source = (
        "#include <stdlib.h>\nint main(int n, char** v) { volatile int x = 0; for (n = "
        "atoi(v[1]); n; --n) ++x; exit(0); }"
    )

    def cost(server, rounds):
        benchmark = server.add({"loop.c": source}, run=pb.Run(args=[str(rounds)]))
        return value(server.reset(benchmark, observations=["ExecutedCost"]), "ExecutedCost")

    costs = [cost(daemon, rounds) for rounds in (1000, 2000, 3000)]
    assert costs[2] - costs[1] == costs[1] - costs[0] >= 1000
    assert cost(start("--cache-mb=0"), 1000) == costs[0]


def test_o3_executes_less_than_the_unoptimised_program(daemon):
    names = ["ExecutedCostO0", "ExecutedCostO3"]
    begun = daemon.reset(
        "builtin-v1/ledger", observations=names, rewards=["ExecutedCostO3"], options={"level": "O3"}
    )
    assert value(begun, "ExecutedCostO3") < value(begun, "ExecutedCostO0") * 0.8
    reply = daemon.step(begun.session, pipeline("default<O3>"))
    assert reply.rewards["ExecutedCostO3"] == pytest.approx(1, abs=0.02)


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs a core to spare")
def test_a_timed_run_has_its_core_to_itself(start):
    daemon = start()
    benchmark = runnable(daemon, "#include <unistd.h>\nint main(void) { usleep(300000); }")
    session = daemon.reset(benchmark, observations=["OutputCheck"], options={"runs": "4"}).session
    seen = {}

    def look():
        try:
            processes = [psutil.Process(daemon.process.pid), *daemon.descendants()]
            seen.update(cores={p.pid: set(p.cpu_affinity()) for p in processes})
            seen.update(timed=[p.pid for p in processes if p.name() == "program"])
        except psutil.NoSuchProcess:
            return False
        return seen["timed"]

    with concurrent.futures.ThreadPoolExecutor() as pool:
        timing = pool.submit(daemon.get, session, "Runtime")
        wait_until(look)
        timing.result()
    (core,) = seen["cores"].pop(seen["timed"][0])
    assert len(seen["cores"]) > 3
    assert all(core not in cores for cores in seen["cores"].values())
    assert core in psutil.Process(daemon.process.pid).cpu_affinity()


@pytest.mark.parametrize("runs", ["0", "many", "1001"])
def test_a_bad_number_of_runs_is_refused(daemon, runs):
    assert failure(daemon.reset, options={"runs": runs})[:2] == (
        Code.INVALID_ARGUMENT,
        "BAD_OPTION",
    )


def test_a_program_that_only_complains_is_not_measured(daemon):
    source = '#include <stdio.h>\nint main(void) { perror("my input"); return 1; }'
    reply = daemon.reset(daemon.add({"a.c": source}, run={}), observations=["OutputCheck"])
    assert reply.errors["OutputCheck"].reason == "PROGRAM_CRASHED"
    assert "my input" in reply.errors["OutputCheck"].message


def test_a_program_that_prints_the_time_is_not_blamed_on_the_passes(daemon):
    source = '#include <stdio.h>\n#include <time.h>\nint main() { printf("%ld", time(0)); }'
    session = daemon.reset(daemon.add({"a.c": source}, run={}), observations=["Runtime"]).session
    time.sleep(1.1)
    assert daemon.observe(session).errors["Runtime"].reason == "UNSTABLE_OUTPUT"


def test_a_step_that_changes_only_use_lists_earns_no_time(daemon):
    session = daemon.reset(rewards=["Runtime"], options={"runs": "1", "warmup_runs": "0"}).session
    daemon.step(session, "default<Oz>")
    reply = daemon.step(session, "sccp")
    assert (reply.changed, reply.rewards["Runtime"]) == (False, 0)
