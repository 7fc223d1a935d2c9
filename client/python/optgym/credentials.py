"""What a client shows to a daemon that asks who it is."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import grpc

File = str | os.PathLike[str] | None


@dataclass(frozen=True)
class Credentials:
    """A bearer token, and PEM files.

    With `tls_ca` the connection uses TLS, and trusts the certificates in that file. `client_cert`
    and `client_key` are for mutual TLS.
    """

    token: str = field(default="", repr=False)
    tls_ca: File = None
    client_cert: File = None
    client_key: File = None

    def __post_init__(self) -> None:
        if (self.client_cert or self.client_key) and not all(self._files):
            raise ValueError("mutual TLS needs all of tls_ca, client_cert and client_key")
        token = self._token
        if not (token.isascii() and token.isprintable()) or " " in token:
            raise ValueError("the token must be one word of ASCII characters, without its name")

    @classmethod
    def from_environment(cls) -> Self:
        """$OPTGYM_TOKEN, $OPTGYM_TLS_CA, $OPTGYM_CLIENT_CERT and $OPTGYM_CLIENT_KEY."""
        names = ("TOKEN", "TLS_CA", "CLIENT_CERT", "CLIENT_KEY")
        return cls(*(os.environ.get("OPTGYM_" + name, "") for name in names))

    @property
    def metadata(self) -> tuple[tuple[str, str], ...]:
        return (("authorization", "Bearer " + self._token),) if self.token else ()

    def channel(self, address: str, options: Any) -> grpc.Channel:
        if not self.tls_ca:
            return grpc.insecure_channel(address, options)
        texts = [Path(file).read_bytes() if file else None for file in self._files]
        return grpc.secure_channel(address, grpc.ssl_channel_credentials(*texts), options)

    @property
    def _token(self) -> str:
        """As it may come from a file that an editor saved."""
        return self.token.removeprefix("\ufeff").strip()

    @property
    def _files(self) -> tuple[File, File, File]:
        return self.tls_ca, self.client_key, self.client_cert
