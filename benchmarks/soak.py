"""Many clients over all environments, on C and C++ with and without debug info. Meanwhile workers
are killed and stopped, other clients vanish or hog the memory, and the daemon restarts.

It fails if an episode is lost, if one of every ten differs on the plain path, or if a resource
keeps growing.
"""

import argparse
import collections
import contextlib
import json
import random
import signal
import socket
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean
from typing import Any

import campaign
import grpc
import psutil
import soak_clients
from loads import LOADS

import optgym
from optgym.v1 import gym_pb2 as pb
from optgym.v1 import gym_pb2_grpc

PROCESSES = 4
# Low enough to be reached early on, so that levelling off can be seen.
LIMITS = ["--memory-mb=2048", "--cache-mb=32", "--disk-cache-mb=2"]
LIMITS += ["--max-workers=32", "--session-idle-seconds=120"]
DESCRIPTORS = ["prlimit", "--nofile=1024"]
SOURCES = ["avl-tree.c", "fft.c", "life.c", "lzw.c", "regex.c", "sudoku.c"]
SOURCES += ["event-queue.cc", "ledger.cc", "solid-geometry.cc", "word-index.cc"]
LOAD_SECONDS = 4
RESTARTS = {0.15: signal.SIGKILL, 0.3: signal.SIGTERM}  # By the share of the time that has gone.
MOST_GROWTH = 1.15
# These come from the compiler, whatever happens around it.
COMPILERS_FAULTS = {"CRASH", "INVALID_IR", "PASS_ERROR"}


class Farm(contextlib.ExitStack):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.address = f"127.0.0.1:{free.getsockname()[1]}"
        self.done: collections.Counter[str] = collections.Counter()
        self.start_daemon()
        with grpc.insecure_channel(self.address) as channel:
            stub = gym_pb2_grpc.GymStub(channel)
            stub.Describe(pb.DescribeRequest(env="gcc-flags"))  # That installs it.
            self.programs = [
                program
                for path in (campaign.SHIPPED / "builtin-v1" / name for name in SOURCES)
                for program in (
                    campaign.subject(stub, path.name, f"builtin-v1/{path.stem}"),
                    campaign.with_debug_info(stub, path, []),
                )
            ]

    def spawn(self, *command: object, **streams: Any) -> "subprocess.Popen[bytes]":
        process = subprocess.Popen(list(map(str, command)), **streams)
        self.callback(process.wait)
        self.callback(process.kill)
        return process

    def start_daemon(self) -> None:
        flags = [f"--listen={self.address}", f"--data-dir={self.folder}/data", "--log-level=error"]
        command = [*DESCRIPTORS, "optgym", "serve", "--drain-seconds=5", *flags, *LIMITS]
        self.daemon = self.spawn(*command, stdout=subprocess.PIPE)
        assert self.daemon.stdout
        assert self.daemon.stdout.readline().startswith(b"listening")
        self.backends = {each.pid for each in self.processes()}

    def clients(
        self, count: int, until: float, pause: float, name: str
    ) -> "subprocess.Popen[bytes]":
        with (self.folder / name).open("w") as log:
            return self.spawn(
                sys.executable,
                soak_clients.__file__,
                self.address,
                count,
                until,
                pause,
                name,
                json.dumps({each.benchmark: each.weight for each in self.programs}),
                stdout=log,
            )

    def processes(self) -> list[psutil.Process]:
        daemon = psutil.Process(self.daemon.pid)
        return [daemon, *daemon.children(recursive=True)]

    def harm_workers(self, chance: random.Random) -> None:
        # Each backend has two processes of its own, and no worker without them.
        workers = [each for each in self.processes()[1:] if each.pid not in self.backends]
        for number in (signal.SIGKILL, signal.SIGSTOP) if workers else ():
            with contextlib.suppress(psutil.NoSuchProcess):
                chance.choice(workers).send_signal(number)
                self.done[f"workers sent {number.name}"] += 1

    def restart(self, number: signal.Signals) -> None:
        self.daemon.send_signal(number)
        self.daemon.wait()
        self.start_daemon()
        self.done[f"restarts after {number.name}"] += 1

    def hog(self, name: str) -> None:
        with contextlib.suppress(grpc.RpcError):  # The daemon may be restarting.
            LOADS[name](self.address, time.time() + LOAD_SECONDS)
            self.done[f"loads of {name}"] += 1

    def resources(self) -> dict[str, float]:
        daemon, *workers = self.processes()
        pss = 0
        for worker in workers:
            with contextlib.suppress(psutil.NoSuchProcess):
                pss += worker.memory_full_info().pss
        disk = subprocess.run(["du", "-sk", self.folder / "data"], capture_output=True).stdout
        return {
            "daemon, MB": daemon.memory_info().rss / 1e6,
            "workers, MB": pss / 1e6,
            "descriptors": daemon.num_fds(),
            "processes": len(workers),
            "disk, MB": int(disk.split()[0]) / 1e3,
        }


def run(farm: Farm, options: argparse.Namespace) -> list[dict[str, float]]:
    seconds, began, chance = 60 * options.minutes, time.time(), random.Random(0)
    pause = seconds * options.clients / (1.3 * options.steps)
    share = options.clients // PROCESSES
    clients = [farm.clients(share, began + seconds, pause, f"{n}.jsonl") for n in range(PROCESSES)]
    restarts, samples, vanishing = dict(RESTARTS), [], None
    hogs = farm.enter_context(ThreadPoolExecutor(1))
    ticks = round(seconds / 2)
    # Each fifth of the time has each load once, so that the fifths can be compared.
    loads = {ticks * (2 * n + 1) // (10 * len(LOADS)): name for n, name in enumerate([*LOADS] * 5)}
    for tick in range(ticks):
        time.sleep(max(0, began + 2 * (tick + 1) - time.time()))
        farm.harm_workers(chance)
        for due in [due for due in restarts if 2 * tick >= due * seconds]:
            farm.restart(restarts.pop(due))
        if tick in loads:
            hogs.submit(farm.hog, loads[tick])
        if tick % 15 == 0:
            if vanishing:
                vanishing.kill()
                farm.done["clients that vanished"] += 10
            vanishing = farm.clients(10, began + seconds, pause, f"vanishing-{tick}")
        if tick % 5 == 4:
            samples.append(farm.resources())
    for process in clients:
        assert process.wait() == 0
    return samples


def differing(farm: Farm, records: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Plays a tenth of them again, in a daemon with no cache, no shortcuts and no pressure."""
    sample = random.Random(1).sample(records, -(-len(records) // 10))
    with (
        optgym.Client("", flags=["--cache-mb=0", f"--data-dir={farm.folder}/data"]) as client,
        ThreadPoolExecutor(3) as pool,
    ):
        alike = list(pool.map(lambda each: soak_clients.replays(client, each), sample))
    steps = sum(len(each["actions"]) for each in sample)
    print(f"{sum(alike)} of {len(sample)} episodes ({steps:,} steps) are alike on the plain path")
    return [each for each, same in zip(sample, alike, strict=True) if not same]


def report(farm: Farm, samples: list[dict[str, float]], options: argparse.Namespace) -> list[str]:
    """Gives what failed."""
    records = [
        json.loads(line)
        for log in farm.folder.glob("*.jsonl")
        for line in log.read_text().splitlines()
    ]
    steps = sum(len(each["actions"]) for each in records)
    errors = collections.Counter(error for each in records for error in each["errors"])
    envs = collections.Counter(each["env"] for each in records)
    print(f"{steps:,} steps in {len(records):,} episodes: {dict(envs)}")
    labels = {each.benchmark: each.label for each in farm.programs}
    print(dict(collections.Counter(labels.get(each["program"], "kernels") for each in records)))
    print(f"{dict(farm.done)}\nerrors: {dict(errors)}", flush=True)
    failed = [
        f"{count} times {error}" for error, count in errors.items() if error not in COMPILERS_FAULTS
    ]
    failed += ["too few steps"] if steps < options.steps else []
    whole = [each for each in records if "digest" in each]
    failed += [f"wrong: {json.dumps(each)}" for each in differing(farm, whole)]
    fifth = len(samples) // 5
    for name in samples[0]:
        means = [
            mean(each[name] for each in samples[i * fifth : (i + 1) * fifth]) for i in range(5)
        ]
        print(f"{name:<12} by fifths of the time: " + "".join(f"{each:>9.1f}" for each in means))
        # The workers' memory wanders with the programs at hand, so one low fifth is no baseline.
        before = max(means[:4]) if name == "workers, MB" else means[3]
        failed += [f"{name} keeps growing"] if means[4] > MOST_GROWTH * before else []
    return failed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--steps", type=int, default=1_000_000, help="the least; sets the pace")
    parser.add_argument("--clients", type=int, default=200)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Farm(Path(folder)) as farm:
        failed = report(farm, run(farm, options), options)
    sys.exit("\n".join(failed) or 0)


if __name__ == "__main__":
    main()
