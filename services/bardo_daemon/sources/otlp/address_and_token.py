"""Where the receiver listens, and who may send to it."""

import ipaddress
from pathlib import Path

from bardo_daemon.sources.runtime.token import token_from
from bardo_proto.errors import BardoError
from bardo_proto.transport.hostport import HostPort

DEFAULT_PORT = 4318
TOKEN_VARIABLE = "BARDO_OTLP_TOKEN"


def address_of(written: str) -> HostPort:
    """Read `PORT`, `HOST`, `HOST:PORT` or an endpoint's URL. With no host, it is loopback."""
    text = written.removeprefix("http://").removesuffix("/v1/traces").rstrip("/")
    if text.removeprefix(":").isdecimal():
        text = f"127.0.0.1:{text.removeprefix(':')}"
    elif ":" not in text or text.endswith("]"):
        text = f"{text}:{DEFAULT_PORT}"
    host, port = HostPort.to_listen_on(text)
    return HostPort({"localhost": "127.0.0.1", "*": "0.0.0.0"}.get(host, host), port)


def token_for(address: HostPort, file: Path | None) -> str | None:
    token = token_from(file, TOKEN_VARIABLE)
    if token is None and not is_loopback(address):
        raise BardoError(
            f"{address.host} is not loopback, so receiving traces there needs a token: "
            f"give --otlp-token-file, or set {TOKEN_VARIABLE}"
        )
    return token


def is_loopback(address: HostPort) -> bool:
    """No name is looked up."""
    try:
        return ipaddress.ip_address(address.host).is_loopback
    except ValueError:
        return False
