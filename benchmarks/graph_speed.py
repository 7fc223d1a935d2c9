"""The CPU time that a graph observation takes, in the daemon and its workers together."""

import tempfile
from pathlib import Path

from measured_daemon import measured_daemon

from optgym.v1 import gym_pb2 as pb

PROGRAMS = ["builtin-v1/crc32", "libs-v1/utfcpp", "libs-v1/eigen-sparse", "libs-v1/eigen-dense"]
INSTRUCTIONS = {"Programl": 1_000_000, "ProgramlJson": 200_000}  # To observe, in all.


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        measured_daemon(Path(folder), "--cache-mb=0") as daemon,
    ):
        for program in PROGRAMS:
            start = daemon.stub.Reset(
                pb.ResetRequest(benchmark=program, observations=["IrInstructionCount"])
            )
            size = start.observations["IrInstructionCount"].integer
            for name, instructions in INSTRUCTIONS.items():
                repeats = max(2, instructions // size)
                before = daemon.cpu_seconds()
                for _ in range(repeats):
                    reply = daemon.stub.Observe(
                        pb.ObserveRequest(session=start.session, observations=[name])
                    )
                    assert name in reply.observations
                micros = (daemon.cpu_seconds() - before) * 1e6 / (repeats * size)
                print(
                    f"{name:<13} {program:<22} {size:>7,} {micros:6.2f} us an instruction",
                    flush=True,
                )


if __name__ == "__main__":
    main()
