"""A program of the user's own."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from optgym.v1 import gym_pb2 as pb


@dataclass(frozen=True)
class Program:
    """C, C++ or IR files, by name, that are linked into one benchmark.

    It is uploaded to whichever daemon needs it. With `args`, even empty, it may be run.
    """

    files: Mapping[str, str | bytes]
    flags: Sequence[str] = ()
    args: Sequence[str] | None = None
    stdin: str = ""

    def __post_init__(self) -> None:
        for name, words in (("flags", self.flags), ("args", self.args)):
            if isinstance(words, str):
                raise TypeError(f"give {name} as a list, as in {words.split()}")

    @classmethod
    def from_files(
        cls,
        *paths: str | os.PathLike[str],
        flags: Sequence[str] = (),
        args: Sequence[str] | None = None,
        stdin: str = "",
    ) -> Self:
        """Reads sources and headers, and names them from the folder that holds them all."""
        found = [Path(os.path.abspath(path)) for path in paths]
        root = os.path.commonpath([path.parent for path in found])
        files = {str(path.relative_to(root)): path.read_bytes() for path in found}
        return cls(files, flags, args, stdin)

    @classmethod
    def from_message(cls, request: pb.AddBenchmarkRequest) -> Self:
        files = {f.name: f.text if f.HasField("text") else f.data for f in request.files}
        args = tuple(request.run.args) if request.HasField("run") else None
        return cls(files, tuple(request.flags), args, request.run.stdin)

    def to_message(self) -> pb.AddBenchmarkRequest:
        files = [
            pb.File(name=name, text=held)
            if isinstance(held, str)
            else pb.File(name=name, data=held)
            for name, held in self.files.items()
        ]
        runs = self.args is not None or self.stdin
        run = pb.Run(args=self.args, stdin=self.stdin) if runs else None
        return pb.AddBenchmarkRequest(files=files, flags=self.flags, run=run)


# A `dataset/name`, the path of one source file, or a program.
Benchmark = str | os.PathLike[str] | Program
