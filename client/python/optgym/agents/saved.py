"""The files that trainers save. Each is written whole, and a damaged one is named."""

import contextlib
import pickle
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import onnx
import torch
from google.protobuf.message import DecodeError

from optgym.errors import OptgymError, check_version


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a file to write, which then takes the place of `path`."""
    partial = Path(f"{path}.partial")
    yield partial
    partial.replace(path)


def _damaged(path: Path) -> OptgymError:
    return OptgymError(
        "BAD_RECORD", f"{path} is damaged, or another kind of file; move it away, or name another"
    )


def load_record(path: Path, newest_version: int) -> dict[str, Any]:
    """A dict with a `version`, from `torch.save`."""
    try:
        record: dict[str, Any] = torch.load(path, weights_only=True)
    except (EOFError, OSError, RuntimeError, pickle.UnpicklingError) as error:
        raise _damaged(path) from error
    check_version(path, record["version"], newest_version)
    return record


def load_model(path: Path) -> onnx.ModelProto:
    try:
        return onnx.load(path, format="protobuf")
    except DecodeError as error:
        raise _damaged(path) from error
