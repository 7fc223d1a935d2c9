"""Listing and deleting uploads, and whose they are."""

import json
import os
import shutil
import time

import pytest

from harness import OPTGYM, ROOT, Code, attempt, failure, pb, run

A, B = "a" * 32, "b" * 32
MODEL = (ROOT / "models/inline-size-v1.onnx").read_bytes()


class Caller:
    def __init__(self, daemon, token=None):
        self.stub = daemon.stub
        self.who = {"metadata": [("authorization", f"Bearer {token}")] if token else []}

    def add(self, number=1, padding=0):
        files = [pb.File(name="a.ll", text=f"@number = global i32 {number}")]
        files.append(pb.File(name="padding", data=b"x" * padding))
        return self.stub.AddBenchmark(pb.AddBenchmarkRequest(files=files), **self.who).benchmark

    def listed(self):
        page = self.stub.ListUploads(pb.ListUploadsRequest(), **self.who)
        return {upload.name: upload for upload in page.uploads}

    def delete(self, name):
        self.stub.DeleteUpload(pb.DeleteUploadRequest(name=name), **self.who)

    def reset(self, name):
        return self.stub.Reset(pb.ResetRequest(benchmark=name), **self.who).session


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data"


@pytest.fixture
def shared(start, data, tmp_path):
    """Starts a daemon with two callers, and gives them."""
    (tmp_path / "tokens").write_text(f"first {A}\nsecond {B}\n")

    def callers(*flags):
        daemon = start(f"--tokens={tmp_path}/tokens", *flags, data_dir=data)
        return Caller(daemon, A), Caller(daemon, B)

    return callers


def test_uploads_are_listed_with_size_and_last_use_and_can_be_deleted(start, data):
    daemon = start(data_dir=data)
    me = Caller(daemon)
    program = me.add(padding=300_000)
    model = daemon.stub.AddModel(pb.AddModelRequest(data=MODEL)).model
    for path in [*data.glob("benchmarks/*"), *data.glob("models-v1/*")]:
        os.utime(path, (1000, 1000))
    listed = me.listed()
    assert {name: each.last_used for name, each in listed.items()} == {program: 1000, model: 1000}
    assert listed[program].bytes >= 300_000
    assert listed[model].bytes >= len(MODEL)
    session = me.reset(program)
    daemon.evaluate([[{"policy": model}]], env="llvm-inlining")
    assert all(abs(each.last_used - time.time()) < 600 for each in me.listed().values())
    assert failure(me.delete, program)[:2] == (Code.FAILED_PRECONDITION, "IN_USE")
    daemon.close(session)
    me.delete(program)
    me.delete(model)
    assert me.listed() == {}
    assert [*data.glob("benchmarks/*"), *data.glob("models-v1/*")] == []
    assert failure(me.reset, program)[0] == Code.NOT_FOUND
    me.reset(me.add(padding=300_000))


@pytest.mark.parametrize("name", ["builtin-v1/qsort", "inline-size-v1", "user-v1/..", "user-", "."])
def test_nothing_but_an_upload_can_be_deleted(daemon, name):
    assert failure(Caller(daemon).delete, name)[:2] == (Code.NOT_FOUND, "UNKNOWN_UPLOAD")


def test_an_upload_stays_until_its_last_owner_deletes_it(shared):
    first, second = shared()
    both, own = first.add(1), first.add(2)
    assert second.add(1) == both
    first, second = shared()
    assert (set(first.listed()), set(second.listed())) == ({both, own}, {both})
    assert failure(second.delete, own)[0] == Code.NOT_FOUND
    second.reset(both)
    first.delete(both)
    assert (set(first.listed()), set(second.listed())) == ({own}, {both})
    second.reset(both)


def test_a_share_outlasts_the_daemon_and_comes_back_on_deleting(shared):
    limits = ["--max-uploads-mb=4", "--caller-percent=50"]
    name = shared(*limits)[0].add(1, 1_500_000)
    first, second = shared(*limits)
    assert "--caller-percent" in failure(first.add, 2, 1_500_000)[2]
    second.add(3, 1_500_000)
    first.delete(name)
    first.add(2, 1_500_000)


def test_what_was_stored_with_no_name_is_not_lost_to_a_named_caller(start, shared, data):
    name = Caller(start(data_dir=data)).add()
    first, _ = shared()
    assert first.listed() == {}
    first.delete(first.add())
    assert set(Caller(start(data_dir=data)).listed()) == {name}


def test_the_command_lists_and_deletes_an_upload_of_the_first_release(data):
    shutil.copytree(ROOT / "tests/data/upload-v1", data / "benchmarks")
    [line] = run(OPTGYM, "uploads", f"--data-dir={data}", "--json").splitlines()
    name = json.loads(line)["name"]
    assert name in run(OPTGYM, "uploads", "list", f"--data-dir={data}").decode()
    status, said = attempt("uploads", "delete", "no-such", name, f"--data-dir={data}")
    assert (status, said.count("you have stored nothing")) == (1, 1)
    assert run(OPTGYM, "uploads", f"--data-dir={data}") == b""
