"""The `optgym datasets` command, and inputs for it."""

import hashlib
import io
import json
import shutil
import subprocess
import tarfile

import psutil

from harness import COUNT, OPTGYM, ROOT, run, value, wait_until
from optgym.v1 import gym_pb2 as pb

DATA = ROOT / "tests/data"
QSORT = (DATA / "llvm10/qsort.bc").read_bytes()
CRC32 = (DATA / "llvm10/crc32.bc").read_bytes()


class Datasets:
    """Runs `optgym datasets` on one data folder."""

    def __init__(self, data_dir):
        self.data_dir = data_dir

    def command(self, *words):
        return [OPTGYM, "datasets", "--data-dir", str(self.data_dir), *map(str, words)]

    def attempt(self, *words, **popen):
        return subprocess.run(
            self.command(*words), capture_output=True, text=True, errors="replace", **popen
        )

    def __call__(self, *words, **popen):
        done = self.attempt(*words, **popen)
        assert done.returncode == 0, done.stderr
        return done

    def refusal(self, *words, **popen):
        done = self.attempt(*words, **popen)
        assert done.returncode in (1, 2), done.stdout + done.stderr
        return done.stderr

    def install(self, name, archive, *words):
        return self("install", name, *source(archive), *words)

    def names(self, dataset, *words):
        lines = self("list", dataset, *words).stdout.splitlines()
        return [line.removeprefix(dataset + "/") for line in lines]

    def table(self):
        """Each dataset's state and counts."""
        rows = [line.split() for line in self("list").stdout.splitlines()[1:]]
        return {row[0]: row[1:6] for row in rows}

    def root(self, dataset):
        return self.data_dir / "datasets" / dataset / "files"

    def records(self, dataset):
        indexes = self.root(dataset).parent.glob("*.index")
        lines = [line.split("\t") for index in indexes for line in index.read_text().splitlines()]
        return {name: json.loads(record) for name, record in lines}

    def versions(self):
        return list(self.data_dir.glob("datasets/.versions/*"))


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def pack(path, files, mode="w:bz2"):
    """`files` maps names to text, bytes, or the (type, target) of a link."""
    with tarfile.open(path, mode) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, tuple):
                (member.type, member.linkname), content = content, b""
            data = content.encode() if isinstance(content, str) else content
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return path


def checksums(*paths):
    return "--sha256=" + ",".join(hashlib.sha256(path.read_bytes()).hexdigest() for path in paths)


def source(archive):
    return f"--from={archive}", checksums(archive)


def count(daemon, benchmark, **fields):
    reply = daemon.reset(benchmark, observations=[COUNT], **fields)
    daemon.close(reply.session)
    return value(reply, COUNT)


def ir(daemon, benchmark, **options):
    return value(daemon.reset(benchmark, observations=["Ir"], options=options), "Ir")


def kill_workers(daemon):
    """So that the next step must read its program's files again."""
    backends = psutil.Process(daemon.process.pid).children()
    workers = [process for process in daemon.descendants() if process not in backends]
    assert workers
    for worker in workers:
        worker.kill()
    wait_until(lambda: not any(worker.is_running() for worker in workers))


def pages(daemon, **fields):
    request = pb.ListBenchmarksRequest(**fields)
    while True:
        reply = daemon.stub.ListBenchmarks(request)
        yield list(reply.benchmarks)
        if not reply.next_page_token:
            return
        request.page_token = reply.next_page_token


def listing(daemon, **fields):
    return [name for page in pages(daemon, **fields) for name in page]


def output_of(daemon, datasets, benchmark, folder):
    """Builds the daemon's IR of a benchmark, and runs it as its record says."""
    dataset, name = benchmark.split("/", 1)
    record = datasets.records(dataset)[name]
    write(folder, {"program.ll": ir(daemon, benchmark)})
    libraries = ["-l" + library for library in record.get("libraries", [])]
    run("clang++", "-w", "program.ll", *libraries, cwd=folder)
    how = record["run"]
    for file in how["files"]:
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(datasets.root(dataset) / file, folder / file)
    return run("./a.out", *how["args"], input=how["stdin"].encode(), cwd=folder).decode()
