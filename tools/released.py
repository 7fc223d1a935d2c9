"""Lists what programs written against a release rely on, a fact on each line.

`./dev exec python tools/released.py` adds today's facts to tests/data/released.txt. It never
removes one, and tests/test_released.py fails if one no longer holds.
"""

import inspect
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from compiler_gym import service_pb2 as cg

import optgym
from optgym.v1 import gym_pb2 as pb

FILE = Path(__file__).resolve().parent.parent / "tests/data/released.txt"


def _protocol(file: Any) -> Iterator[str]:
    for service in file.services_by_name.values():
        for rpc in service.methods:
            streams = f"{rpc.client_streaming} {rpc.server_streaming}"
            yield f"rpc {rpc.full_name} {rpc.input_type.name} {rpc.output_type.name} {streams}"
    for message in file.message_types_by_name.values():
        for field in message.fields:
            kind = field.message_type.name if field.message_type else field.type
            form = "repeated" if field.is_repeated else field.has_presence
            yield f"field {field.full_name} {field.number} {field.json_name} {kind} {form}"


def _environments(client: optgym.Client) -> Iterator[str]:
    listed = client.describe("llvm-passes", {"actions": "compilergym"}).envs[0].actions
    yield "actions compilergym " + " ".join(action.name for action in listed)
    for env in client.describe().envs:
        indexed = [action.name for action in env.actions if not action.by_name_only]
        yield " ".join(["actions", env.name, *indexed])
        yield from (f"phase {env.name} {phase}" for phase in env.phases)
        yield from (f"reward {env.name} {reward.name}" for reward in env.rewards)
        yield from (f'option {env.name} {each.name} "{each.default_value}"' for each in env.options)
        for each in env.observations:
            yield " ".join(
                ["observation", env.name, each.name, each.type, str(list(each.shape)), *each.labels]
            )
    yield from (f"model {name}" for name in client.describe().models)


def _flags() -> Iterator[str]:
    def helped(*words: str) -> str:
        return subprocess.check_output(["optgym", *words, "--help"], text=True)

    def commands_in(text: str) -> list[str]:
        return re.findall(r"^  (\S+)", text.partition("SUBCOMMANDS:")[2], re.M)

    for command in commands_in(helped()):
        yield f"command {command}"
        text = helped(command)
        text += "".join(helped(command, verb) for verb in commands_in(text))
        yield from (f"flag {command} {flag}" for flag in re.findall(r"^ +(--[\w-]+)", text, re.M))


def _python() -> Iterator[str]:
    for name in optgym.__all__:
        thing = getattr(optgym, name)
        members = {name: thing} | {
            f"{name}.{key}": each for key, each in vars(thing).items() if key[0] != "_"
        }
        for label, member in members.items():
            parameters = inspect.signature(member).parameters if callable(member) else ()
            yield " ".join(["python", label, *parameters])


def facts(client: optgym.Client) -> list[str]:
    """A line's list may grow at its end."""
    return [
        *_protocol(pb.DESCRIPTOR),
        *_protocol(cg.DESCRIPTOR),
        *_environments(client),
        *_flags(),
        *_python(),
    ]


def broken(released: list[str], now: list[str]) -> list[str]:
    return [old for old in released if not any(f"{new} ".startswith(f"{old} ") for new in now)]


def main() -> None:
    with optgym.Client("") as client:
        now = facts(client)
    released = FILE.read_text().splitlines() if FILE.exists() else []
    FILE.write_text("".join(f"{line}\n" for line in sorted({*now, *broken(released, now)})))


if __name__ == "__main__":
    main()
