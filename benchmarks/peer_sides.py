"""The same work, asked of CompilerGym's protocol and of optgym's own, each in its fastest way."""

import contextlib
import itertools
import os
import subprocess
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Protocol

import grpc
import psutil
from compiler_gym import service_pb2 as cg
from compiler_gym import service_pb2_grpc
from measured_daemon import MeasuredDaemon, MeasuredProcess, measured_daemon

import optgym
from optgym.scripts import Script, run_scripts
from optgym.v1 import gym_pb2 as pb

Episodes = Sequence[Sequence[int]]
AUTOPHASE, PROGRAML, COUNT, COUNT_O0, COUNT_OZ = 5, 6, 9, 10, 12
MEM2REG = 103
OPTIONS = {"actions": "compilergym", "strip": "true"}
_numbers = itertools.count()


class Side(Protocol):
    """A server that has been given one program. Each method gives how much it did."""

    server: MeasuredProcess

    def play(self, episodes: Episodes) -> int:
        """Steps, each with Autophase and the count. A failure ends its episode."""

    def play_ahead(self, episodes: Episodes) -> int:
        """The same, without waiting for a step's result before asking for the next, if it can."""

    def evaluate(self, candidates: Episodes) -> int:
        """Candidates, with the count at the end of each."""

    def reset(self, times: int) -> int: ...

    def start_new(self, times: int) -> int:
        """Uploads the program as a new one, resets, and takes a step for a reward against -Oz."""

    def graph(self, times: int) -> int:
        """Programl of the start. The server must not remember it."""


class OverTheirProtocol:
    def __init__(self, server: MeasuredProcess, channel: grpc.Channel, bitcode: bytes) -> None:
        self.server = server
        self._stub = service_pb2_grpc.CompilerGymServiceStub(channel)
        self._bitcode = bitcode
        self._uri = self._add()
        self.reset(1)

    def _add(self) -> str:
        uri = f"benchmark://peer-v0/{next(_numbers)}"
        benchmark = cg.Benchmark(uri=uri, program=cg.File(contents=self._bitcode))
        self._stub.AddBenchmark(cg.AddBenchmarkRequest(benchmark=[benchmark]))
        return uri

    @contextlib.contextmanager
    def _session(self, observations: Sequence[int], uri: str = "") -> Iterator[int]:
        benchmark = cg.Benchmark(uri=uri or self._uri)
        start = cg.StartSessionRequest(benchmark=benchmark, observation_space=observations)
        session = self._stub.StartSession(start).session_id
        try:
            yield session
        except grpc.RpcError as error:
            if error.code() not in (grpc.StatusCode.INTERNAL, grpc.StatusCode.DATA_LOSS):
                raise
        self._stub.EndSession(cg.EndSessionRequest(session_id=session))

    def _step(self, session: int, actions: Sequence[int], *observations: int) -> None:
        events = [cg.Event(int64_value=action) for action in actions]
        self._stub.Step(
            cg.StepRequest(session_id=session, action=events, observation_space=observations)
        )

    def play(self, episodes: Episodes) -> int:
        steps = 0
        for episode in episodes:
            with self._session([AUTOPHASE]) as session:
                for action in episode:
                    steps += 1
                    self._step(session, [action], AUTOPHASE, COUNT)
        return steps

    play_ahead = play

    def evaluate(self, candidates: Episodes) -> int:
        for candidate in candidates:
            with self._session([]) as session:
                self._step(session, candidate, COUNT)
        return len(candidates)

    def reset(self, times: int) -> int:
        self.play([[]] * times)
        return times

    def start_new(self, times: int) -> int:
        for _ in range(times):
            with self._session([AUTOPHASE], self._add()) as session:
                self._step(session, [MEM2REG], AUTOPHASE, COUNT, COUNT_O0, COUNT_OZ)
        return times

    def graph(self, times: int) -> int:
        with self._session([]) as session:
            for _ in range(times):
                self._step(session, [], PROGRAML)
        return times


class OverOurProtocol:
    def __init__(self, server: MeasuredDaemon, client: optgym.Client, bitcode: bytes) -> None:
        self.server: MeasuredProcess = server
        self._stub = server.stub
        self._client = client
        self._bitcode = bitcode
        self._name = self._add()
        self.reset(1)

    def _add(self) -> str:
        return self._client.add_benchmark(optgym.Program({f"{next(_numbers)}.bc": self._bitcode}))

    def _start(self, name: str = "", reward: str = "IrInstructionCount") -> pb.ResetRequest:
        return pb.ResetRequest(
            benchmark=name or self._name,
            options=OPTIONS,
            observations=["Autophase"],
            rewards=[reward],
        )

    def _episode(self, actions: Sequence[int], *start: str) -> Script[int]:
        yield self._start(*start)
        for taken, action in enumerate(actions, 1):
            try:
                yield [action]
            except optgym.OptgymError:
                return taken
        return len(actions)

    def play(self, episodes: Episodes) -> int:
        return sum(run_scripts(self._client, map(self._episode, episodes), width=8))

    def play_ahead(self, episodes: Episodes) -> int:
        steps = 0
        for episode in episodes:
            session = self._stub.Reset(self._start()).session
            batch = pb.PlayRequest()
            for action in episode:
                step = pb.StepRequest(session=session, actions=[pb.Action(index=action)])
                batch.items.add(step=step)
            batch.items.add().close.session = session
            replies = self._stub.Play(iter([batch]), metadata=[("optgym-lockstep", "1")])
            results = [item for reply in replies for item in reply.items]
            steps += sum(item.HasField("timestep") for item in results[:-1])
        return steps

    def evaluate(self, candidates: Episodes) -> int:
        for generation in itertools.batched(candidates, 4):
            self._client.evaluate(
                self._name, generation, rewards=["IrInstructionCount"], options=OPTIONS
            )
        return len(candidates)

    def reset(self, times: int) -> int:
        self.play([[]] * times)
        return times

    def start_new(self, times: int) -> int:
        scripts = (
            self._episode([MEM2REG], self._add(), "IrInstructionCountOz") for _ in range(times)
        )
        return sum(run_scripts(self._client, scripts, width=1))

    def graph(self, times: int) -> int:
        def script() -> Script[int]:
            yield pb.ResetRequest(benchmark=self._name, options=OPTIONS)
            for _ in range(times):
                yield pb.ObserveRequest(observations=["Programl"])
            return times

        return sum(run_scripts(self._client, [script()]))


def _channel(address: str) -> grpc.Channel:
    return grpc.insecure_channel(address, [("grpc.max_receive_message_length", -1)])


@contextlib.contextmanager
def compilergym(folder: Path, bitcode: bytes) -> Iterator[Side]:
    """CompilerGym's own service. It listens on every interface of this network namespace."""
    prefix = Path(os.environ["COMPILERGYM_PREFIX"])
    [program] = prefix.glob("lib/python3.10/*/compiler_gym/envs/llvm/service/compiler_gym-llvm-*")
    work = folder / f"service-{next(_numbers)}"
    for made in ("logs", "disk", "llvm-v0"):
        (work / made).mkdir(parents=True)
    (work / "llvm-v0/bin").symlink_to(prefix / "bin")
    settings = {
        "COMPILER_GYM_SITE_DATA": str(work),
        "LD_LIBRARY_PATH": os.environ["COMPILERGYM_LIBRARIES"],
    }
    command = [str(program), f"--working_dir={work}"]
    with subprocess.Popen(
        command, cwd=work, env=os.environ | settings, stderr=subprocess.DEVNULL
    ) as process:
        try:
            while not (work / "port.txt").exists():
                assert process.poll() is None, "CompilerGym's service did not start"
                time.sleep(0.05)
            with _channel("127.0.0.1:" + (work / "port.txt").read_text().strip()) as channel:
                yield OverTheirProtocol(
                    MeasuredProcess(psutil.Process(process.pid)), channel, bitcode
                )
        finally:
            process.kill()


@contextlib.contextmanager
def ours(folder: Path, bitcode: bytes, native: bool, *flags: str) -> Iterator[Side]:
    with measured_daemon(folder / f"data-{next(_numbers)}", *flags) as daemon:
        if native:
            with optgym.Client(daemon.address) as client:
                yield OverOurProtocol(daemon, client, bitcode)
        else:
            with _channel(daemon.address) as channel:
                yield OverTheirProtocol(daemon, channel, bitcode)
