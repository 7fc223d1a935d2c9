"""No lost episodes: whatever happens to a worker costs at most one step."""

import concurrent.futures
import contextlib
import os
import signal

import psutil
import pytest

from harness import (
    COUNT,
    ROOT,
    UNROLL,
    UNROLLS_FOR_EVER,
    Code,
    action,
    failure,
    pb,
    pipeline,
    value,
    wait_until,
)

FAULTY = f"--backends={ROOT}/bazel-bin/tests/faulty_backend"


def counter(daemon, *observations):
    """A session of the faulty backend that stands at 1."""
    names = ["Count", *observations]
    session = daemon.reset("", env="faulty", observations=names, rewards=["Fall"]).session
    daemon.step(session, "add")
    return session


def alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def running(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_RUNNING
    return False


def signal_all(processes, number):
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.send_signal(number)


def busy_worker(daemon, session, send):
    """Starts the call `send(request)` on an endless step. Gives it, and the worker."""
    worker = psutil.Process(daemon.get(session, "Pid"))
    call = send(pb.StepRequest(session=session, actions=[action("spin")]))
    wait_until(lambda: sum(worker.cpu_times()[:2]) > 0.05)
    return call, worker


@pytest.mark.parametrize(
    ("name", "code", "reason"),
    [
        ("crash", Code.INTERNAL, "CRASH"),
        ("exit", Code.INTERNAL, "CRASH"),
        ("recurse", Code.INTERNAL, "CRASH"),
        ("spin", Code.DEADLINE_EXCEEDED, "TIMEOUT"),
        ("sleep", Code.DEADLINE_EXCEEDED, "TIMEOUT"),
        ("hoard", Code.RESOURCE_EXHAUSTED, "OUT_OF_MEMORY"),
        ("break", Code.INTERNAL, "INVALID_IR"),
    ],
)
def test_a_fault_fails_only_its_step(start, name, code, reason):
    daemon = start(FAULTY, "--step-timeout-ms=1000", "--worker-memory-mb=128")
    session, other = counter(daemon), counter(daemon)
    daemon.step(other, *["add"] * 9)
    others_worker = daemon.get(other, "Pid")

    failed = failure(daemon.step, session, "add", name, "add")
    assert failed[:2] == (code, reason)
    assert failed[2].startswith(f'action "{name}"')
    reply = daemon.step(session, "add")
    assert (reply.step, value(reply, "Count"), reply.rewards["Fall"]) == (2, 2, -1)
    assert (daemon.get(other, "Count"), daemon.get(other, "Pid")) == (10, others_worker)


@pytest.mark.parametrize("kind", ["no step", "more steps", "late failure", "more observations"])
def test_a_reply_that_does_not_fit_its_request_fails_only_its_step(start, kind):
    daemon = start(FAULTY)
    session = daemon.reset("", env="faulty", options={"forgery": kind}).session
    failed = failure(daemon.step, session, "forge", timeout=20)
    assert failed[:2] == (Code.INTERNAL, "CRASH")
    assert "garbled" in failed[2]
    daemon.step(session, "add")
    assert daemon.get(session, "Count") == 1


def test_crashes_that_do_not_repeat_fail_nothing(start):
    daemon = start(FAULTY)
    reply = daemon.step(counter(daemon), "flake", "add", "flake", "flake")
    assert value(reply, "Count") == 5
    assert daemon.stats()["workers_crashed"] == 3


def test_forking_does_not_count_against_a_templates_time_limit(start):
    daemon = start(FAULTY, "--step-timeout-ms=100", "--cache-mb=0")
    first = psutil.Process(daemon.get(counter(daemon), "Pid"))
    template = first.parent()
    while sum(template.cpu_times()[:2]) < 0.2:
        daemon.evaluate([["add"]] * 100, "", env="faulty")
        assert alive(template)


@pytest.mark.parametrize(
    ("text", "reason", "named"),
    [
        ("sroa,trigger-crash-function", "CRASH", "TriggerCrashFunctionPass"),
        ("trigger-crash-module", "CRASH", "TriggerCrashModulePass"),
        ("function(loop(licm))", "CRASH", "LICM requires MemorySSA"),
        ("function(trigger-verifier-error)", "INVALID_IR", "trigger-verifier-error"),
        ("trigger-verifier-error", "INVALID_IR", "trigger-verifier-error"),
    ],
)
def test_a_failing_llvm_pass_is_named(daemon, text, reason, named):
    before = daemon.step(daemon.reset(observations=["Ir"]).session, "mem2reg")
    failed = failure(daemon.step, before.session, "gvn", pipeline(text))
    assert failed[:2] == (Code.INTERNAL, reason)
    assert named in failed[2]
    assert daemon.get(before.session, "Ir") == value(before, "Ir")
    assert daemon.step(before.session, "instcombine").step == 2


def test_an_llvm_pass_that_outgrows_its_limits_is_stopped(start):
    for flag, reason in [
        ("--step-timeout-ms=300", "TIMEOUT"),
        ("--worker-memory-mb=128", "OUT_OF_MEMORY"),
    ]:
        daemon = start(flag)
        program = daemon.add({"a.c": UNROLLS_FOR_EVER})
        session = daemon.reset(program, options={"level": "O3"}).session
        failed = failure(daemon.step, session, UNROLL)
        assert (failed[1], flag.split("=")[0] in failed[2]) == (reason, True)
        assert daemon.step(session, "sroa").step == 1


def test_a_crash_is_remembered_but_a_timeout_is_not(start):
    daemon = start(FAULTY, "--step-timeout-ms=200")
    session = counter(daemon)
    deaths = []
    for name in ("crash", "crash", "spin", "spin"):
        failure(daemon.step, session, name)
        deaths.append(daemon.stats()["worker_deaths"])
    assert deaths == [2, 2, 3, 4]


def test_a_crashing_observation_leaves_the_step_applied(start):
    daemon = start(FAULTY)
    reply = daemon.step(counter(daemon, "Crash"), "add")
    assert (reply.step, value(reply, "Count"), reply.rewards["Fall"]) == (2, 2, -1)
    assert reply.errors["Crash"].reason == "CRASH"


def test_a_scratch_observation_changes_nothing(start):
    daemon = start(FAULTY)
    reply = daemon.step(counter(daemon, "Wreck"), "add")
    assert (value(reply, "Count"), value(reply, "Wreck")) == (2, 1002)


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM, signal.SIGSEGV, signal.SIGSTOP])
def test_signals_from_outside_are_invisible(start, daemon, number):
    passes = ["sroa", "instcombine", "gvn", "inline", "simplifycfg"]
    (expected,) = daemon.evaluate([passes], observations=["Ir"])
    victim = start()
    session = victim.reset(observations=["Ir"]).session
    for name in passes:
        signal_all(victim.descendants(), number)
        reply = victim.step(session, name)
    assert value(reply, "Ir") == value(expected, "Ir")


def test_a_worker_killed_in_mid_step_is_invisible(start):
    daemon = start(FAULTY)
    session = counter(daemon)
    worker = psutil.Process(daemon.get(session, "Pid"))
    with concurrent.futures.ThreadPoolExecutor() as pool:
        step = pool.submit(daemon.step, session, *["slow-add"] * 4)
        wait_until(lambda: sum(worker.cpu_times()[:2]) > 0.05)
        worker.kill()
        assert value(step.result(), "Count") == 5
    assert daemon.stats()["worker_deaths"] == 1


def test_a_replay_that_disagrees_is_data_loss(start):
    daemon = start(FAULTY)
    session = counter(daemon)
    daemon.step(session, "add-pid")
    os.kill(daemon.get(session, "Pid"), signal.SIGKILL)
    assert failure(daemon.step, session, "add")[:2] == (Code.DATA_LOSS, "REPLAY_DIVERGED")
    assert daemon.step(counter(daemon), "add-pid", "add").step == 3


@pytest.mark.parametrize("how", ["deadline", "cancel", "play"])
def test_a_client_that_gives_up_stops_the_work(start, how):
    daemon = start(FAULTY)
    session = counter(daemon)
    send = {
        "deadline": lambda step: daemon.stub.Step.future(step, timeout=3),
        "cancel": daemon.stub.Step.future,
        "play": lambda step: daemon.stub.Play(
            iter([pb.PlayRequest(items=[pb.PlayItem(step=step)])])
        ),
    }[how]
    call, worker = busy_worker(daemon, session, send)
    if how != "deadline":
        call.cancel()
    wait_until(lambda: not alive(worker))
    assert value(daemon.step(session, "add"), "Count") == 2


def test_cancelling_evaluate_stops_its_workers(start):
    daemon = start(FAULTY)
    candidates = [pb.Candidate(actions=map(action, ["add"] * n + ["spin"])) for n in range(50)]
    call = daemon.stub.Evaluate(pb.EvaluateRequest(env="faulty", candidates=candidates))
    wait_until(lambda: daemon.stats()["workers"] > 2)
    call.cancel()
    wait_until(lambda: not any(map(running, daemon.descendants())))


def test_a_hanging_batch_does_not_hold_up_its_first_action(start):
    daemon = start(FAULTY)
    hanging, other = counter(daemon), counter(daemon)
    worker = psutil.Process(daemon.get(hanging, "Pid"))
    call = daemon.stub.Step.future(
        pb.StepRequest(session=hanging, actions=map(action, ["add", "spin"]))
    )
    wait_until(lambda: sum(worker.cpu_times()[:2]) > 0.05)
    assert value(daemon.step(other, "add", timeout=30), "Count") == 2
    assert call.cancel()


def test_slow_work_blocks_nobody(start):
    daemon = start(FAULTY + ",llvm")
    endless = "constexpr long F(int n) { return n < 2 ? n : F(n - 1) + F(n - 2); }\n"
    endless += "".join(f"long x{i} = F(60);\n" for i in range(20000))
    adding = daemon.stub.AddBenchmark.future(
        pb.AddBenchmarkRequest(files=[pb.File(name="slow.cc", text=endless)])
    )
    spinning, _ = busy_worker(daemon, counter(daemon), daemon.stub.Step.future)
    wait_until(lambda: any("clang" in each.name() for each in daemon.descendants()))

    session = daemon.reset(observations=[COUNT]).session
    assert daemon.step(daemon.fork(session).session, "sroa").changed
    assert not adding.done()
    assert not spinning.done()
    compilers = [each for each in daemon.descendants() if "clang" in each.name()]
    adding.cancel()
    wait_until(lambda: not any(map(alive, compilers)))


def test_idle_sessions_give_up_their_workers_and_later_expire(start):
    daemon = start(FAULTY, "--worker-idle-seconds=0", "--session-idle-seconds=5")
    session = counter(daemon)
    wait_until(lambda: len(daemon.descendants()) == 2)
    assert value(daemon.step(session, "add"), "Count") == 2
    wait_until(lambda: daemon.stats()["sessions"] == 0)
    code, _, message = failure(daemon.step, session, "add")
    assert (code, "expired" in message) == (Code.NOT_FOUND, True)


@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, 0), (signal.SIGKILL, -9)])
def test_no_worker_outlives_the_daemon(start, number, status):
    daemon = start(FAULTY + ",llvm")
    daemon.step(daemon.reset().session, "sroa")
    stopped = counter(daemon)
    daemon.step(stopped, "add")
    call, _ = busy_worker(daemon, counter(daemon), daemon.stub.Step.future)
    os.kill(daemon.get(stopped, "Pid"), signal.SIGSTOP)
    processes = daemon.descendants()
    daemon.process.send_signal(number)
    assert daemon.process.wait(timeout=30) == status
    wait_until(lambda: not any(map(alive, processes)))
    assert call.exception()
