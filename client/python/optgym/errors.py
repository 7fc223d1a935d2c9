"""The exceptions of the client."""

import grpc
from grpc import StatusCode

from optgym.v1 import gym_pb2 as pb

_CODES = {code.value[0]: code for code in StatusCode}
# What gRPC itself reports when the other end goes away.
_TRANSPORT_CODES = {
    StatusCode.UNAVAILABLE,
    StatusCode.CANCELLED,
    StatusCode.UNKNOWN,
    StatusCode.INTERNAL,
}
# What a daemon says while it stops.
_LEAVING = {"CANCELLED", "DRAINING"}


class OptgymError(Exception):
    """A failure. `reason` is a stable word to test, such as UNKNOWN_ACTION."""

    def __init__(
        self, reason: str, message: str, code: StatusCode = StatusCode.INVALID_ARGUMENT
    ) -> None:
        super().__init__(reason, message, code)
        self.reason = reason
        self.message = message
        self.code = code

    def __str__(self) -> str:
        return self.message


class DaemonLostError(OptgymError):
    """A daemon can't be reached. Callers see it only when no other could take over."""


def daemon_lost(message: str) -> DaemonLostError:
    return DaemonLostError("NO_DAEMON", message, StatusCode.UNAVAILABLE)


def check_version(path: object, found: int, newest: int) -> None:
    """Refuses a stored file that a later release wrote."""
    if found > newest:
        raise OptgymError(
            "NEWER_FORMAT",
            f"{path} has version {found}, and this optgym reads up to {newest}; upgrade optgym",
            StatusCode.FAILED_PRECONDITION,
        )


def from_message(error: pb.Error) -> OptgymError:
    kind = DaemonLostError if error.reason in _LEAVING else OptgymError
    return kind(error.reason, error.message, _CODES[error.code])


def from_status(status: grpc.RpcError, address: str) -> OptgymError:
    reason = dict(status.trailing_metadata() or ()).get("optgym-reason")
    if reason in _LEAVING or (reason is None and status.code() in _TRANSPORT_CODES):
        return daemon_lost(f"{address}: {status.details()}")
    if status.code() == StatusCode.UNAUTHENTICATED:
        reason = "BAD_TOKEN"
    if reason is None and "larger than max" in status.details():
        return OptgymError("LIMIT", status.details() + " (--max-message-mb)", status.code())
    return OptgymError(reason or "RPC_FAILED", status.details(), status.code())
