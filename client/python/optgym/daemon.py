"""Runs `optgym serve` as a child process."""

import logging
import os
import shutil
import subprocess
import sysconfig
import threading
from collections.abc import Sequence
from typing import IO, Self

from grpc import StatusCode

from optgym.errors import OptgymError

_log = logging.getLogger("optgym")
_READY = "listening on "


def executable() -> str:
    folders = [*os.get_exec_path(), sysconfig.get_path("scripts")]
    if found := shutil.which("optgym", path=os.pathsep.join(folders)):
        return found
    raise OptgymError(
        "NO_DAEMON",
        "the `optgym` program is not on PATH; install its conda package (see docs/install.md), "
        "run under `./dev exec`, or give the `address` of a running daemon",
        StatusCode.FAILED_PRECONDITION,
    )


def _relay(output: IO[str]) -> None:
    with output:
        for line in output:
            _log.warning("daemon: %s", line.rstrip())


class Daemon:
    """A daemon on a free loopback port. It ends with this process, however that ends.

    `flags` are those of `optgym serve`.
    """

    def __init__(self, flags: Sequence[str] = ()) -> None:
        own = [
            "--listen=127.0.0.1:0",
            "--log-level=error",
            "--exit-with-stdin",
            "--drain-seconds=0",
        ]
        self._process = subprocess.Popen(
            [executable(), "serve", *own, *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            start_new_session=True,  # Ctrl-C is for the trainer, which may still want to save.
        )
        self.pid = self._process.pid
        self.address = self._await_address()

    def _await_address(self) -> str:
        output = self._process.stdout
        assert output is not None
        said = ""
        for line in output:
            if line.startswith(_READY):
                threading.Thread(target=_relay, args=[output], daemon=True).start()
                return str(line.split()[-1])
            said += line
        output.close()
        self.close()
        raise OptgymError(
            "NO_DAEMON", f"the daemon did not start: {said.strip()}", StatusCode.FAILED_PRECONDITION
        )

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    def close(self) -> None:
        """Stops the daemon, and waits for it."""
        assert self._process.stdin is not None
        self._process.stdin.close()
        self._process.terminate()  # A forked child of ours may hold the pipe open.
        try:
            self._process.wait(timeout=10)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Supervisor:
    """Keeps one daemon available: it is started when first asked for, and again if it has died."""

    def __init__(self, flags: Sequence[str] = ()) -> None:
        self._flags = flags
        self._daemon: Daemon | None = None

    def _running(self) -> Daemon:
        if self._daemon is None or not self._daemon.running:
            self.close()
            self._daemon = Daemon(self._flags)
        return self._daemon

    def address(self) -> str:
        return self._running().address

    def pid(self) -> int:
        return self._running().pid

    def close(self) -> None:
        if self._daemon is not None:
            self._daemon.close()
            self._daemon = None
