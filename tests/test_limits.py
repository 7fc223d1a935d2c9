"""Past each limit: a quick refusal that names it, from a daemon with little memory."""

import os
import queue
import re
import threading
import time

import psutil
import pytest

import optgym
from harness import ROOT, Code, failure, pb, pipeline, wait_until

MB = 2**20
PROGRAM = "define i32 @f() {\n  ret i32 0\n}\n"


def peak_mb(daemon):
    status = open(f"/proc/{daemon.process.pid}/status").read()  # noqa: SIM115
    return int(re.search(r"VmHWM:\s+(\d+)", status)[1]) / 1024


def assert_grew_under(daemon, before, megabytes):
    if "ASAN_OPTIONS" not in os.environ:  # `./dev sanitize` multiplies memory.
        assert peak_mb(daemon) - before < megabytes


def test_the_operators_page_lists_every_limit(daemon):
    page = (ROOT / "docs/operations.md").read_text()
    assert [name for name in daemon.describe().limits if f"--{name}" not in page] == []


def test_each_size_past_its_default_is_refused_at_once(start, tmp_path):
    daemon = start(data_dir=tmp_path)
    limits = daemon.describe().limits
    session = daemon.reset(daemon.add({"a.ll": PROGRAM})).session
    before = peak_mb(daemon)
    deep = "function(" * 1000 + "sroa" + ")" * 1000
    steps = pb.StepRequest.FromString(b"\x12\x00" * (limits["max-episode-steps"] + 1))
    steps.session = session
    for flag, call in [
        ("max-pipeline-bytes", lambda: daemon.step(session, pipeline("dce," * 20_000), timeout=20)),
        ("max-pipeline-depth", lambda: daemon.step(session, pipeline(deep), timeout=20)),
        ("max-pipeline-depth", lambda: daemon.reset(options={"actions": deep}, timeout=20)),
        ("max-episode-steps", lambda: daemon.stub.Step(steps, timeout=20)),
        ("max-batch", lambda: daemon.evaluate([[]] * (limits["max-batch"] + 1))),
        ("max-batch", lambda: daemon.play([{}] * (limits["max-batch"] + 1))),
        ("max-files", lambda: daemon.add({f"{n}.c": "" for n in range(limits["max-files"] + 1)})),
    ]:
        code, reason, message = failure(call)
        assert (code, reason, f"--{flag}" in message) == (Code.RESOURCE_EXHAUSTED, "LIMIT", True)
    assert_grew_under(daemon, before, 200)
    assert daemon.step(session, "dce").step == 1


def test_programs_messages_and_uploads_past_their_limits_are_named(start, tmp_path):
    daemon = start(
        "--max-program-mb=1", "--max-uploads-mb=2", "--max-message-mb=3", data_dir=tmp_path
    )
    assert "--max-program-mb" in failure(daemon.add, {"a.ll": PROGRAM + " " * MB})[2]
    kept = daemon.add({"a.ll": PROGRAM, "input": bytes(MB)})
    assert "--max-uploads-mb" in failure(daemon.add, {"b.ll": PROGRAM, "input": bytes(MB)})[2]
    assert daemon.add({"a.ll": PROGRAM, "input": bytes(MB)}) == kept
    with (
        optgym.Client(daemon.address) as client,
        pytest.raises(optgym.OptgymError, match="--max-message-mb"),
    ):
        client.add_benchmark(optgym.Program({"a.ll": bytes(4 * MB)}))


def test_calls_past_the_limit_are_refused_until_some_end(start):
    daemon = start("--max-calls=2")
    ended = threading.Event()
    streams = [daemon.stub.Play(iter(ended.wait, True)) for _ in range(2)]

    def refused():
        error = daemon.stub.Describe.future(pb.DescribeRequest()).exception()
        return error is not None and "--max-calls" in error.details()

    wait_until(lambda: refused() or any(each.done() for each in streams))
    ended.set()
    wait_until(lambda: all(each.done() for each in streams) and not refused())


def test_a_client_that_stops_reading_costs_bounded_memory_and_loses_nothing(start):
    daemon = start("--cache-mb=0", "--max-unsent-mb=4")
    session = daemon.reset(
        daemon.add({"a.ll": f'@g = global [100000 x i8] c"{"x" * 100_000}"'})
    ).session
    before = peak_mb(daemon)
    item = pb.PlayItem(observe=pb.ObserveRequest(session=session, observations=["Ir"]))
    batches = queue.SimpleQueue()
    batches.put(pb.PlayRequest(items=[item] * 3000))  # 300 MB of results.
    replies = daemon.stub.Play(iter(batches.get, None))
    process = psutil.Process(daemon.process.pid)

    def resting():
        used = process.cpu_times()
        time.sleep(0.5)
        return process.cpu_times() == used

    wait_until(resting, 60)
    assert_grew_under(daemon, before, 100)
    assert daemon.reset().session
    batches.put(None)
    assert sum(len(reply.items) for reply in replies) == 3000
