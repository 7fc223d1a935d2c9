"""The commands, when the other end is frozen or slow, and behind a proxy."""

import os
import signal
import socket
import subprocess
import sys
import time

from harness import OPTGYM, PROGRAMS, run, wait_until
from optgym.policy_server import PolicyServer

SOURCE = PROGRAMS / "builtin-v1/regex.c"
FREEZES = """
import os, signal, time
from optgym.policy_server import PolicyServer
def freeze(*_):
    os.kill(os.getpid(), signal.SIGSTOP)
    time.sleep(900)
server = PolicyServer(freeze, "llvm-inlining")
print(server.address, flush=True)
server.wait()
"""


def begin(*words):
    return subprocess.Popen([OPTGYM, *words], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)


def compiling(address, output):
    return begin("cc", f"--policy-server={address}", "-Oz", "-c", SOURCE, "-o", output)


def test_a_frozen_peer_ends_the_call_and_a_slow_one_does_not(start, tmp_path):
    """One test, so that the three wait at the same time."""
    delays = [55]  # Longer than the time to give up, and than gRPC's default patience with pings.

    def decide_slowly(_seen, decision):
        time.sleep(delays.pop() if delays else 0)
        return decision.default_index

    daemon = start()
    with (
        PolicyServer(decide_slowly, "llvm-inlining") as slow,
        subprocess.Popen([sys.executable, "-c", FREEZES], stdout=subprocess.PIPE) as frozen,
    ):
        patient = compiling(slow.address, tmp_path / "a.o")
        calls = [
            compiling(frozen.stdout.readline().decode().strip(), tmp_path / "b.o"),
            begin("search", f"--address={daemon.address}", "--seconds=900", "builtin-v1/qsort"),
        ]
        try:
            wait_until(lambda: daemon.stats()["steps_computed"] > 50, seconds=60)
            daemon.process.send_signal(signal.SIGSTOP)
            for call in calls:
                said = call.communicate(timeout=150)[1].decode()
                assert call.returncode == 1, said
            assert patient.communicate(timeout=150) == (None, b"")
            assert patient.returncode == 0
        finally:
            daemon.process.send_signal(signal.SIGCONT)
            for process in [frozen, patient, *calls]:
                process.kill()


def test_loopback_is_reached_whatever_the_proxy(daemon, tmp_path):
    with socket.socket() as deaf, PolicyServer(lambda *_: "keep", "llvm-inlining") as server:
        deaf.bind(("127.0.0.1", 0))
        proxy = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        plain = {name: text for name, text in os.environ.items() if "proxy" not in name.lower()}
        behind = {"env": plain | {"http_proxy": proxy, "https_proxy": proxy}}
        for address in (daemon.address, daemon.address.replace("127.0.0.1", "localhost")):
            assert b"health" in run(OPTGYM, "status", f"--address={address}", **behind)
            run("grpcurl", "-plaintext", address, "optgym.v1.Gym/Describe", **behind)
        policy = f"--policy-server={server.address}"
        run(OPTGYM, "cc", policy, "-Oz", "-c", SOURCE, "-o", tmp_path / "a.o", **behind)
