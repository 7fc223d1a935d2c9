"""Generates the gRPC stubs whenever a wheel is built, so that pip needs no Bazel."""

import subprocess
import sys
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class StubsHook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        outputs = [f"--{kind}_out=client/python" for kind in ("python", "pyi", "grpc_python")]
        protoc = [sys.executable, "-m", "grpc_tools.protoc", "-Iproto"]
        subprocess.run([*protoc, *outputs, "optgym/v1/gym.proto"], cwd=self.root, check=True)
