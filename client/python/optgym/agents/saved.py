"""Reads the files that trainers have saved, and says which one is damaged."""

import pickle
from pathlib import Path
from typing import Any

import onnx
import torch
from google.protobuf.message import DecodeError

from optgym.errors import OptgymError, check_version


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
