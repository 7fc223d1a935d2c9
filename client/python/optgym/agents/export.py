"""Writes a PyTorch module as an ONNX file that optgym runs. docs/policies.md has the format."""

import io
import os
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import onnx
import torch

from optgym.agents.saved import load_model
from optgym.client import option_texts

VERSION = 1


class Named(torch.nn.Module):
    """Gives `function` the inputs by name. Its weights must not require gradients."""

    def __init__(self, names: Iterable[str], function: Callable[[dict[str, Any]], Any]) -> None:
        super().__init__()
        self._names, self._function = list(names), function

    def forward(self, *inputs: torch.Tensor) -> Any:
        return self._function(dict(zip(self._names, inputs, strict=True)))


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
    """`inputs` has an example of each, in order. `ragged` ones vary in their first dimension.

    A graph's `edge_index` varies in its second.
    """
    Path(path).write_bytes(
        to_onnx(module, inputs, outputs, ragged=ragged, env=env, options=options, steps=steps)
    )


def to_onnx(
    module: torch.nn.Module,
    inputs: Mapping[str, torch.Tensor],
    outputs: Sequence[str] = ("scores",),
    *,
    ragged: Sequence[str] = (),
    env: str = "",
    options: Mapping[str, object] | None = None,
    steps: int = 0,
    fold: bool = True,
) -> bytes:
    """What `export` writes. Without `fold`, each parameter stays whole, under its own name."""
    varying = {
        name: {int(name.endswith(".edge_index")): f"{name}.length"} for name in [*ragged, *outputs]
    }
    buffer = io.BytesIO()
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        torch.onnx.export(
            module,
            tuple(inputs.values()),
            buffer,  # type: ignore[arg-type, unused-ignore]
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes=varying if ragged else None,
            do_constant_folding=fold,
            dynamo=False,  # The other exporter writes the paths of source files into the model.
        )
    model = onnx.load_from_string(buffer.getvalue())
    metadata = {"version": str(VERSION), "env": env, "steps": str(steps or "")}
    metadata |= {f"option.{name}": value for name, value in option_texts(options).items()}
    onnx.helper.set_model_props(
        model, {f"optgym.{key}": value for key, value in metadata.items() if value}
    )
    return bytes(model.SerializeToString())


def options_of(policy: Path) -> dict[str, str]:
    """Those that its episodes must have."""
    prefix = "optgym.option."
    metadata = load_model(policy).metadata_props
    return {
        each.key.removeprefix(prefix): each.value
        for each in metadata
        if each.key.startswith(prefix)
    }
