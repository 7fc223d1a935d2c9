"""The file of a policy like `size`. docs/goals.md defines it."""

import base64
import dataclasses
import json
from pathlib import Path
from typing import Any

import onnx
import torch

from optgym.agents.effects import Settings
from optgym.agents.inlining.network import Network
from optgym.agents.saved import replacing
from optgym.agents.size.chooser import OBSERVATIONS, Chooser
from optgym.agents.size.functions import KNOBS
from optgym.agents.size.subjects import FAMILIES
from optgym.errors import check_version

FORMAT = "optgym-recipe"
VERSION = 1


def _rounded(values: torch.Tensor) -> Any:
    return values.detach().double().round(decimals=4).tolist()


@dataclasses.dataclass
class Recipe:
    settings: dict[str, Settings]  # By family.
    inliner: Network | None  # None for LLVM's heuristic, until there have been trials.
    chooser: Chooser

    def save(self, path: Path, compiler_version: str) -> None:
        assert self.inliner
        targets = [
            {"starts": starts, "settings": self.settings[family], "biases": _rounded(biases)}
            for (family, (_, starts)), biases in zip(
                FAMILIES.items(), self.chooser.biases(), strict=True
            )
        ]
        record = {
            "format": FORMAT,
            "version": VERSION,
            "compiler_version": compiler_version,
            "knobs": KNOBS,
            "observations": OBSERVATIONS,
            "targets": targets,
            "first": _rounded(self.chooser.first),
            "last": _rounded(self.chooser.last),
            "inliner": base64.b64encode(self.inliner.to_onnx()).decode(),
        }
        lines = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in record.items()]
        with replacing(path) as file:
            file.write_text("{\n" + ",\n".join(lines) + "\n}\n")

    @staticmethod
    def load(path: Path) -> "Recipe":
        try:
            record = json.loads(path.read_bytes())
        except ValueError:
            record = None
        if not isinstance(record, dict) or record.get("format") != FORMAT:
            raise ValueError(f"{path} is damaged, or no policy from this command")
        check_version(path, record["version"], VERSION)
        if record["knobs"] != KNOBS:
            raise ValueError(f"{path} has other knobs than this trainer, so it can't be a start")
        chooser = Chooser(len(record["last"]) // len(KNOBS), len(KNOBS)).eval()
        biases = torch.tensor([each["biases"] for each in record["targets"]]) - chooser.biases()
        chooser.load_state_dict(
            {name: torch.tensor(record[name]) for name in ("first", "last")}
            | {"shared": biases.mean(0), "own": biases - biases.mean(0)}
        )
        settings = [each["settings"] for each in record["targets"]]
        inliner = Network.from_onnx(onnx.load_from_string(base64.b64decode(record["inliner"])))
        return Recipe(dict(zip(FAMILIES, settings, strict=True)), inliner, chooser)
