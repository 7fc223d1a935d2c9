"""Many sessions, little memory, few processes or descriptors: the daemon slows, and loses none."""

import concurrent.futures
import contextlib
import gzip
import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import grpc
import psutil
import pytest

from harness import ROOT, Code, at_random, failure, pb, pipeline, run, value, wait_until

MB = 2**20
COUNTS_MEMORY = pytest.mark.skipif("ASAN_OPTIONS" in os.environ, reason="a sanitizer multiplies it")
# Many functions, each with more live values than there are registers.
CROWDED = "long g(long);\n" + "\n".join(
    f"long f{n}(long x) {{ {''.join(f'long v{k} = g(x + {k + n}); ' for k in range(12))}"
    f"while (g(x)) x += {' + '.join(f'g(v{k} * x)' for k in range(12))}; return x; }}"
    for n in range(40)
)


def in_turn(daemon, replies, rounds, choose):
    """Gives each session's replies."""
    seen = [[reply] for reply in replies]
    for _ in range(rounds):
        for each in seen:
            each.append(daemon.step(each[0].session, choose(each[-1])))
    return seen


def test_more_sessions_than_workers_stop_replaying(start):
    daemon = start("--max-workers=4", "--cache-mb=0")
    replies = [daemon.reset("builtin-v1/regex", env="llvm-regalloc") for _ in range(16)]
    replies = [each[-1] for each in in_turn(daemon, replies, 8, at_random(0))]
    replayed = daemon.stats()["steps_replayed"]
    in_turn(daemon, replies, 20, at_random(1))
    assert daemon.stats()["steps_replayed"] == replayed


@pytest.mark.parametrize("env", ["llvm-inlining", "llvm-regalloc"])
def test_idle_workers_count_as_no_less_than_they_take_and_not_far_more(start, env):
    daemon = start("--cache-mb=0")

    def taken():
        sizes = [
            Path(f"/proc/{each.pid}/smaps_rollup").read_text() for each in daemon.descendants()
        ]
        return sum(int(re.search(r"Pss_Anon: +(\d+)", each)[1]) for each in sizes) << 10

    before = taken()
    replies = [daemon.reset("builtin-v1/ledger", env=env) for _ in range(24)]
    in_turn(daemon, replies, 3, at_random(0))
    assert 1 <= daemon.stats()["idle_worker_bytes"] / (taken() - before) < 3


@pytest.mark.parametrize(
    ("env", "options"),
    [
        ("llvm-regalloc", {}),
        ("llvm-regalloc", {"target": "aarch64-linux-gnu", "level": "Oz"}),
        ("llvm-eviction", {"priority": "true", "level": "O3"}),
    ],
)
def test_a_replay_skips_finished_functions_and_gives_the_same_episode(start, env, options):
    names = ["Range", "Choices", "Function", "FunctionCosts"]
    rewards = ["SpillWeight"] if env == "llvm-regalloc" else []
    fields = {"env": env, "options": options, "observations": names, "rewards": rewards}
    ample = start("--cache-mb=0")
    daemon = start("--cache-mb=0", "--idle-workers-mb=0")
    [program] = {each.add({"a.c": CROWDED}) for each in (ample, daemon)}
    replies, actions = ample.play_out(ample.reset(program, **fields), at_random(0))
    assert len(actions) > 200

    session = daemon.reset(program, **fields).session
    at, skipped = 0, 0
    for end in [len(actions) * n // 6 for n in (3, 4, 5, 6)]:
        daemon.step(session, *actions[at : end - 30])
        daemon.reset("builtin-v1/crc32", observations=["Ir"])  # Its worker is the one that stays.
        before = daemon.stats()["steps_replayed"]
        for at in range(end - 29, end + 1):
            reply = daemon.step(session, actions[at - 1])
            assert reply.observations == replies[at].observations
            assert (reply.rewards, reply.decision) == (replies[at].rewards, replies[at].decision)
        skipped += daemon.stats()["steps_replayed"] - before < end - 30
        if end == len(actions) * 4 // 6:
            twin = ample.reset(program, **fields).session
            ample.step(twin, *actions[:end])
            assert daemon.get(session, "MIR") == ample.get(twin, "MIR")
    assert skipped > 0
    assert daemon.get(session, "Object") == ample.get(replies[0].session, "Object")


@pytest.mark.parametrize(
    ("load", "endings"),
    [
        ("histories", {"RESOURCE_EXHAUSTED"}),
        ("requests", {"RESOURCE_EXHAUSTED", "NOT_FOUND", "INVALID_ARGUMENT", "OK"}),
        ("workers", {"DEADLINE_EXCEEDED", "OUT_OF_MEMORY"}),
        ("programs", {"OK"}),
    ],
)
@COUNTS_MEMORY
def test_each_load_stays_within_the_budget_while_a_polite_client_loses_nothing(load, endings):
    seconds = 8 if load == "workers" else 1
    flags = [f"--loads={load}", f"--seconds={seconds}", "--memory-mb=768"]
    result = json.loads(run(sys.executable, ROOT / "benchmarks/pressure.py", *flags))
    assert set(result["endings"]) <= endings
    assert result["polite_steps"] > 0


@COUNTS_MEMORY
def test_the_memory_of_large_requests_is_given_back(start):
    daemon = start("--memory-mb=16384")

    def held():
        memory = psutil.Process(daemon.process.pid).memory_info()
        return memory.rss - memory.shared

    def send(megabytes):
        request = pb.StepRequest(session="none", actions=[pipeline("x" * (megabytes * MB))])
        assert failure(daemon.stub.Step, request)[0] == Code.NOT_FOUND

    before = held()
    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        list(pool.map(send, [30, 20] * 24))
    wait_until(lambda: held() < before + 40 * MB, 60)


def test_repeated_text_is_kept_once_and_a_closed_session_keeps_nothing(start):
    daemon = start()
    long = [pipeline(name + " " * 60_000) for name in ("reg2mem", "sroa")]
    sessions = [daemon.reset(f"builtin-v1/{name}").session for name in ("crc32", "qsort")]
    for session in sessions:
        daemon.step(session, *long * 50)
    assert 120_000 < daemon.stats()["history_bytes"] < 200_000
    for session in sessions:
        daemon.close(session)
    assert daemon.stats()["history_bytes"] == 0


@COUNTS_MEMORY
def test_what_a_backend_notes_with_each_step_is_not_held_against_its_session(start):
    daemon = start("--memory-mb=512")
    source = "".join(f"long {'f' * 60_000}{n}(long x) {{ return x * x + {n}; }}" for n in range(20))
    program = daemon.add({"a.c": source})
    first = daemon.reset(program, env="llvm-regalloc")
    hog = daemon.reset("builtin-v1/crc32").session
    long = (pipeline(["reg2mem", "sroa"][n % 2].ljust(60_000 - n)) for n in range(1000))
    assert "no room" in failure(list, (daemon.step(hog, each) for each in long))[2]
    replies, _ = daemon.play_out(first, lambda _: "default")
    assert replies[-1].done


@COUNTS_MEMORY
def test_the_programs_that_are_kept_open_are_bounded_in_bytes(start, tmp_path):
    daemon = start("--memory-mb=256", "--disk-cache-mb=0", data_dir=tmp_path)
    doubling = "".join(f"#define S{n + 1} S{n} S{n}\n" for n in range(11))
    for number in range(12):
        source = f'#define S0 "{number:x>2000}"\n{doubling}char g[] = S11;'
        daemon.close(daemon.reset(daemon.add({"a.c": source})).session)
    kept = sum(path.stat().st_size for path in tmp_path.rglob("*") if path.is_file())
    assert 16 * MB < kept < 36 * MB  # All twelve take 48.


def test_a_repeated_step_is_answered_although_its_reply_was_too_large_to_keep(start):
    daemon = start("--memory-mb=512")
    program = daemon.add({"a.ll": f'@g = global [{3 * MB} x i8] c"{"x" * 3 * MB}"'})
    sessions = [daemon.reset(program, observations=["Ir"]).session for _ in range(16)]
    replies = [daemon.step(session, "dce", expected_step=0) for session in sessions]
    assert daemon.stats()["history_bytes"] < 35 * MB
    assert daemon.step(sessions[-1], "dce", expected_step=0) == replies[-1]


def test_a_request_that_would_not_fit_once_parsed_is_refused_unparsed(start):
    daemon = start("--memory-mb=512")
    assert daemon.describe().limits["max-message-mb"] == 4
    step = daemon.channel.unary_unary("/optgym.v1.Gym/Step")
    code, reason, message = failure(step, b"\x12\x00" * 900_000)
    assert (code, reason, "--memory-mb" in message) == (Code.RESOURCE_EXHAUSTED, "LIMIT", True)
    assert failure(step, b"\xff\xff")[:2] == (Code.INVALID_ARGUMENT, "BAD_REQUEST")


def test_a_compressed_request_cannot_outgrow_the_limit(start):
    daemon = start("--max-message-mb=1")
    bomb = pb.ResetRequest(benchmark="x" * 100 * MB)
    assert len(gzip.compress(bomb.SerializeToString())) < MB
    code = failure(daemon.stub.Reset, bomb, compression=grpc.Compression.Gzip)[0]
    assert code == Code.UNIMPLEMENTED
    assert "ASAN_OPTIONS" in os.environ or peak_mb(daemon) < 100


def peak_mb(daemon):
    with open(f"/proc/{daemon.process.pid}/status") as status:
        return int(status.read().partition("VmHWM:")[2].split()[0]) / 1024


def work_hard(daemon):
    """300 sessions in turn, beside programs that are built and run."""
    daemon.reset("builtin-v1/crc32")
    sessions = [
        daemon.reset("builtin-v1/crc32", observations=["IrSha1"]).session for _ in range(300)
    ]
    source = "int main(void) { return %d; }"

    def check(number):
        program = daemon.add({"a.c": source % number}, run=pb.Run())
        return value(daemon.reset(program, observations=["OutputCheck"]), "OutputCheck")

    with concurrent.futures.ThreadPoolExecutor(12) as pool:
        checks = pool.map(check, range(12))
        for name in ("sroa", "instcombine", "simplifycfg"):
            items = [{"step": {"session": each, "actions": [{"name": name}]}} for each in sessions]
            results = daemon.play(items)
            assert [each.error for each in results if each.HasField("error")] == []
            assert len({value(each.timestep, "IrSha1") for each in results}) == 1
        assert len(set(checks)) == 1


def test_a_low_limit_on_descriptors_only_slows_it(start):
    daemon = start("--cache-mb=0", wrapper=["prlimit", "--nofile=256"])
    assert daemon.describe().limits["max-processes"] == 64
    work_hard(daemon)


@pytest.fixture
def as_another_user(start, tmp_path):
    """A limit on processes doesn't bind root, and counts all of a user's. It can read all files."""
    if os.getuid() != 0:
        pytest.skip("only root can become another user")
    user = 60_000 + os.getpid() % 1000
    kept = [f"--{which}=+dac_override,+dac_read_search" for which in ("inh-caps", "ambient-caps")]
    become = ["setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups", *kept]
    become.append("--securebits=+no_setuid_fixup")
    wrapper = ["prlimit", "--nproc=256", *become]
    return lambda *flags: start(*flags, wrapper=wrapper, data_dir=tmp_path), become


def test_a_low_limit_on_processes_only_slows_it(as_another_user):
    daemon = as_another_user[0]("--cache-mb=0")
    assert daemon.describe().limits["max-processes"] < 64
    work_hard(daemon)


def test_work_waits_while_no_process_or_thread_can_be_started(as_another_user):
    start, become = as_another_user
    daemon = start("--cache-mb=0")
    session = daemon.fork(daemon.reset("builtin-v1/crc32").session).session  # It has no worker.
    daemon.describe()

    def allow(count):
        for pid in [daemon.process.pid, *(each.pid for each in daemon.descendants())]:
            subprocess.run([*become, "prlimit", f"--pid={pid}", f"--nproc={count}:"], check=False)

    allow(1)
    with concurrent.futures.ThreadPoolExecutor(2) as pool:
        calls = [pool.submit(daemon.step, session, "sroa"), pool.submit(daemon.add, {"a.c": ""})]
        assert not concurrent.futures.wait(calls, timeout=1).done
        allow(256)
        assert all(call.result() for call in calls)


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP])
@pytest.mark.parametrize("victim", ["optgym-launch", "clang", "program"])
def test_a_compiler_or_a_program_that_is_killed_or_stopped_costs_only_time(
    start, tmp_path, victim, number
):
    daemon = start("--compile-timeout-ms=20000", "--run-timeout-ms=20000", data_dir=tmp_path)
    source = "#include <regex>\n#include <unistd.h>\nint main() { usleep(300000); }"

    def harm():
        for process in daemon.descendants():
            with contextlib.suppress(psutil.NoSuchProcess):
                if process.name().startswith(victim):
                    process.send_signal(number)
                    return True
        return False

    def check():
        program = daemon.add({"a.cc": source}, run=pb.Run())
        return value(daemon.reset(program, observations=["OutputCheck"]), "OutputCheck")

    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        checked = pool.submit(check)
        wait_until(harm, seconds=60)
        assert checked.result() == 1
