"""Writes a PyTorch module as an ONNX file that optgym runs. docs/policies.md has the format."""

import io
import os
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import onnx
import torch

from optgym.client import option_texts

VERSION = 1


def export(
    module: torch.nn.Module,
    path: str | os.PathLike[str],
    inputs: Mapping[str, torch.Tensor],
    outputs: Sequence[str] = ("scores",),
    *,
    ragged: Sequence[str] = (),
    env: str = "",
    options: Mapping[str, object] | None = None,
    steps: int = 0,
) -> None:
    """`inputs` has an example of each, in order. `ragged` ones vary in their first dimension."""
    buffer = io.BytesIO()
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        torch.onnx.export(
            module,
            tuple(inputs.values()),
            buffer,  # type: ignore[arg-type, unused-ignore]
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes={name: {0: "rows"} for name in [*ragged, *outputs]} if ragged else None,
            dynamo=False,  # The other exporter writes the paths of source files into the model.
        )
    model = onnx.load_from_string(buffer.getvalue())
    metadata = {"version": str(VERSION), "env": env, "steps": str(steps or "")}
    metadata |= {f"option.{name}": value for name, value in option_texts(options).items()}
    onnx.helper.set_model_props(
        model, {f"optgym.{key}": value for key, value in metadata.items() if value}
    )
    Path(path).write_bytes(model.SerializeToString())
