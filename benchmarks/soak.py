"""Many clients over all environments, while workers are killed and stopped, other clients vanish,
and the daemon restarts. It fails if an episode is lost or wrong, or if a resource keeps growing."""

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
from pathlib import Path
from statistics import mean
from typing import Any

import psutil
import soak_clients

import optgym

PROCESSES = 4
# Low enough to be reached early on, so that levelling off can be seen.
LIMITS = ["--cache-mb=32", "--max-workers=512", "--session-idle-seconds=60", "--drain-seconds=5"]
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

    def spawn(self, *command: object, **streams: Any) -> "subprocess.Popen[bytes]":
        process = subprocess.Popen(list(map(str, command)), **streams)
        self.callback(process.wait)
        self.callback(process.kill)
        return process

    def start_daemon(self) -> None:
        flags = [f"--listen={self.address}", f"--data-dir={self.folder}/data", "--log-level=error"]
        self.daemon = self.spawn("optgym", "serve", *flags, *LIMITS, stdout=subprocess.PIPE)
        assert self.daemon.stdout
        assert self.daemon.stdout.readline().startswith(b"listening")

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
                stdout=log,
            )

    def processes(self) -> list[psutil.Process]:
        daemon = psutil.Process(self.daemon.pid)
        return [daemon, *daemon.children(recursive=True)]

    def harm_workers(self, chance: random.Random) -> None:
        # The first two below the daemon are the backend's own: it has no worker without them.
        workers = self.processes()[3:]
        for number in (signal.SIGKILL, signal.SIGSTOP) if workers else ():
            with contextlib.suppress(psutil.NoSuchProcess):
                chance.choice(workers).send_signal(number)
                self.done[f"workers sent {number.name}"] += 1

    def restart(self, number: signal.Signals) -> None:
        self.daemon.send_signal(number)
        self.daemon.wait()
        self.start_daemon()
        self.done[f"restarts after {number.name}"] += 1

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
    pause = seconds * options.clients / (1.15 * options.steps)
    share = options.clients // PROCESSES
    clients = [farm.clients(share, began + seconds, pause, f"{n}.jsonl") for n in range(PROCESSES)]
    restarts, samples, vanishing = dict(RESTARTS), [], None
    for tick in range(round(seconds / 2)):
        time.sleep(max(0, began + 2 * (tick + 1) - time.time()))
        farm.harm_workers(chance)
        for due in [due for due in restarts if 2 * tick >= due * seconds]:
            farm.restart(restarts.pop(due))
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
    print(f"{dict(farm.done)}\nerrors: {dict(errors)}", flush=True)
    failed = [
        f"{count} times {error}" for error, count in errors.items() if error not in COMPILERS_FAULTS
    ]
    failed += ["too few steps"] if steps < options.steps else []
    whole = [each for each in records if "digest" in each]
    sample = random.Random(1).sample(whole, min(options.replays, len(whole)))
    with optgym.Client("", flags=["--cache-mb=0", f"--data-dir={farm.folder}/data"]) as client:
        wrong = [each for each in sample if not soak_clients.replays(client, each)]
    print(f"{len(sample) - len(wrong)} of {len(sample)} episodes replay alike with the cache off")
    failed += [f"wrong: {json.dumps(each)}" for each in wrong]
    fifth = len(samples) // 5
    for name in samples[0]:
        means = [
            mean(each[name] for each in samples[i * fifth : (i + 1) * fifth]) for i in range(5)
        ]
        print(f"{name:<12} by fifths of the time: " + "".join(f"{each:>9.1f}" for each in means))
        failed += [f"{name} keeps growing"] if means[4] > MOST_GROWTH * means[3] else []
    return failed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--steps", type=int, default=1_000_000, help="the least; sets the pace")
    parser.add_argument("--clients", type=int, default=200)
    parser.add_argument("--replays", type=int, default=400, help="episodes to check afterwards")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Farm(Path(folder)) as farm:
        failed = report(farm, run(farm, options), options)
    sys.exit("\n".join(failed) or 0)


if __name__ == "__main__":
    main()
