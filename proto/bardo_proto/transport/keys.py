"""A home's CURVE keys: its own two, the clients it allows, and the daemons it is paired with."""

import contextlib
import fcntl
import os
import re
import socket
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

import zmq
from zmq.utils import z85

from bardo_proto.errors import BardoError
from bardo_proto.transport import private_files
from bardo_proto.transport.hostport import HostPort

Role = Literal["daemon", "client"]

# Hexadecimal, since ZeroMQ's own spelling is full of characters that a shell obeys.
_KEY = "[0-9a-f]{64}"
_NAME = r"[A-Za-z0-9][\w.@-]{0,62}"
_GRANT = re.compile(rf"({_NAME})\s+({_KEY})\s+(view|emit)", re.ASCII)
_PAIRING = re.compile(rf"(tcp://\S+)\s+({_KEY})")


class KeyPair(NamedTuple):
    """A pair holds a public CURVE key and its secret."""

    public: str
    secret: bytes

    def __repr__(self) -> str:
        return f"KeyPair({self.public})"


class Grant(NamedTuple):
    """A grant lets one client's key connect, and perhaps emit."""

    name: str
    key: str
    may_emit: bool

    def __str__(self) -> str:
        return f"{self.name} {self.key} {'emit' if self.may_emit else 'view'}"


def public_key(text: str) -> str:
    if not re.fullmatch(_KEY, text.lower()):
        raise BardoError("a key is 64 hexadecimal digits, as `bardo keys show` prints it")
    return text.lower()


def pair_command(listen: HostPort, daemon_key: str) -> str:
    host = socket.gethostname() if listen.is_everywhere else listen.host
    address = str(HostPort(host, listen.port))
    return f"bardo keys pair {repr(address) if '[' in address else address} {daemon_key}"


class Keyring:
    """The keyring holds a home's own keys, and those that it trusts."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory

    def existing(self, role: Role) -> KeyPair | None:
        path = self.directory / f"{role}.secret"
        if (text := private_files.read(path)) is None:
            return None
        if not re.fullmatch(_KEY, text.strip()):
            raise BardoError(f"{path} is damaged: restore it, or delete it and pair again")
        secret = bytes.fromhex(text)
        return KeyPair(z85.decode(zmq.curve_public(z85.encode(secret))).hex(), secret)

    def own(self, role: Role) -> KeyPair:
        """Give our own key, which is made on first use."""
        if not zmq.has("curve"):
            raise BardoError("this build of ZeroMQ has no CURVE encryption: use ssh")
        if found := self.existing(role):
            return found
        with self._changing():
            if not self.existing(role):
                secret = z85.decode(zmq.curve_keypair()[1])
                private_files.write(self.directory / f"{role}.secret", f"{secret.hex()}\n")
        return self.own(role)

    def grants(self) -> dict[str, Grant]:
        """Give the grants, by key. A line that cannot be read allows nobody."""
        lines = filter(None, map(_GRANT.fullmatch, self._lines("allowed")))
        return {line[2]: Grant(line[1], line[2], line[3] == "emit") for line in lines}

    def allow(self, grant: Grant) -> None:
        """Allowing a key again changes its name or its rights."""
        if not re.fullmatch(_NAME, grant.name, re.ASCII):
            raise BardoError(f"{grant.name!r} is no name for a key: use letters, digits and .@_-")
        with self._changing():
            if any(g.name == grant.name and g.key != grant.key for g in self.grants().values()):
                raise BardoError(
                    f"another key is named {grant.name}: revoke it, or choose another name"
                )
            self._replace("allowed", grant.key, str(grant))

    def revoke(self, name_or_key: str) -> list[Grant]:
        with self._changing():
            grants = self.grants().values()
            found = [g for g in grants if g.name == name_or_key or g.key == name_or_key.lower()]
            if not found:
                known = ", ".join(grant.name for grant in grants) or "none"
                raise BardoError(f"no key named {name_or_key} is allowed (known: {known})")
            for grant in found:
                self._replace("allowed", grant.key)
        return found

    def daemons(self) -> dict[str, str]:
        """Give each one's key, by its address."""
        lines = filter(None, map(_PAIRING.fullmatch, self._lines("daemons")))
        return {line[1]: line[2] for line in lines}

    def pair(self, daemon: HostPort, key: str) -> None:
        with self._changing():
            self._replace("daemons", str(daemon), f"{daemon} {key}")

    def forget(self, daemon: HostPort) -> None:
        with self._changing():
            if str(daemon) not in self.daemons():
                raise BardoError(f"this home is not paired with {daemon}")
            self._replace("daemons", str(daemon))

    def _lines(self, name: str) -> list[str]:
        return [
            line.strip() for line in (private_files.read(self.directory / name) or "").splitlines()
        ]

    def _replace(self, name: str, word: str, *new: str) -> None:
        """Lines without `word` stay, so that an operator's comments do."""
        kept = [line for line in self._lines(name) if word not in line.split()]
        private_files.write(self.directory / name, "".join(f"{line}\n" for line in (*kept, *new)))

    @contextlib.contextmanager
    def _changing(self) -> Iterator[None]:
        """Allow one change at a time, or an `allow` could undo a `revoke`."""
        private_files.create_directory(self.directory)
        private_files.check_directory(self.directory)
        descriptor = os.open(self.directory, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
        finally:
            os.close(descriptor)
