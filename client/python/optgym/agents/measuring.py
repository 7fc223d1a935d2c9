"""The observations at the end of one episode."""

import contextlib
import uuid
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from optgym import errors, views
from optgym.actions import Action
from optgym.client import Client
from optgym.v1 import gym_pb2 as pb

# The reasons that mean that the actions broke the compiler or the program.
BROKEN = {"CRASH", "PROGRAM_CRASHED", "PROGRAM_TIMEOUT", "TIMEOUT", "WRONG_OUTPUT"}


def measure(
    client: Client,
    env: str,
    program: str,
    actions: Sequence[Action],
    names: Sequence[str],
    options: Mapping[str, object],
) -> dict[str, Any]:
    """Raises the first error."""
    [result] = client.evaluate(program, [actions], env=env, observations=names, options=options)
    for error in [result.error] if result.HasField("error") else result.errors.values():
        error.message = f"{program}: {error.message}"
        raise errors.from_message(error)
    return views.plain_values(result)


def try_measure(
    client: Client,
    env: str,
    program: str,
    actions: Sequence[Action],
    names: Sequence[str],
    options: Mapping[str, object],
) -> dict[str, Any] | None:
    """None where the actions broke the compiler or the program."""
    try:
        return measure(client, env, program, actions, names, options)
    except errors.OptgymError as error:
        if error.reason not in BROKEN:
            raise
        return None


@contextlib.contextmanager
def uploaded(client: Client, name: str) -> Iterator[str]:
    """Deletes that program or model, which the client has just added, after its use."""
    try:
        yield name
    finally:
        client.programs.pop(name, None)
        client.models.pop(name, None)
        request = pb.DeleteUploadRequest(name=name)
        for address in client.addresses if len(client.addresses) > 1 else [None]:
            with Client.acquire(address or client) as each, contextlib.suppress(errors.OptgymError):
                each.run("", lambda daemon: daemon.call("DeleteUpload", request))


@contextlib.contextmanager
def temporary_model(client: Client, model: bytes) -> Iterator[str]:
    """Gives its name. It is marked, so that no equal upload of the user's is deleted with it."""
    import onnx

    mark = onnx.ModelProto(doc_string=uuid.uuid4().hex).SerializeToString()
    with uploaded(client, client.add_model(model + mark)) as name:
        yield name
