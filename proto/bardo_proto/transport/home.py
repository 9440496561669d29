"""Where a daemon keeps its log and keys, and where its sockets are found."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from bardo_proto.errors import BardoError
from bardo_proto.transport import private_files
from bardo_proto.transport.hostport import HostPort

SocketName = Literal["ingest", "feed", "query"]
NATS_SCHEMES = ("nats://", "tls://")

# A Unix socket's path holds 103 bytes on BSD; the rest is room for the socket's name.
_MAX_SOCKET_DIRECTORY_BYTES = 90
_BARE_TCP = re.compile(r"[^/]*:\d+")
_OWN_NAMES = (
    "log.bardo",
    "daemon.lock",
    "run.lock",
    "agents.",
    "config.toml",
    "set-aside.",
    "alerts.",
    "sockets",
    "spool",
    "keys",
    "lost+found",
)


@dataclass(frozen=True)
class Address:
    """An address is the private directory that holds one daemon's three sockets.

    With `tcp` the daemon is on another machine, and the directory holds our keys to it.
    """

    directory: Path
    tcp: HostPort | None = None
    home: Path | None = field(default=None, compare=False)

    @classmethod
    def parse(cls, text: str | os.PathLike[str] | None) -> "Address":
        """Read `tcp://HOST:PORT`, `ipc://DIRECTORY` or a home's path; None is the default home."""
        if text is None:
            return Home.default().address
        text = os.fspath(text)
        if text.startswith("ipc://"):
            return cls(Path(text.removeprefix("ipc://")).absolute())
        # What may hold a password is not quoted.
        if text.lower().startswith(NATS_SCHEMES):
            raise BardoError("NATS only takes events in: connect to a daemon that reads from it")
        # A bare HOST:PORT would otherwise pass for a home, and make a directory of that name.
        is_tcp = text.startswith("tcp://") or (
            _BARE_TCP.fullmatch(text) and not Path(text).exists()
        )
        if "@" in text and (is_tcp or "://" in text):
            raise BardoError("only a nats:// or tls:// address takes a user or a password")
        if is_tcp:
            return cls(Home.default().keys, HostPort.to_dial(text))
        if "://" in text:
            raise BardoError(
                f"cannot connect to {text}: give tcp://HOST:PORT, ipc://DIRECTORY or a Bardo home"
            )
        return Home.at(text).address

    @property
    def spool(self) -> Path:
        """An `ipc://` address names no home, so its spool lies beside the sockets."""
        return (self.home or self.directory) / "spool"

    def path(self, socket: SocketName) -> Path:
        return self.directory / socket

    def endpoint(self, socket: SocketName) -> str:
        return f"ipc://{self.path(socket)}"

    def make_private(self) -> None:
        """Create the directory, or make sure that it is ours alone.

        Clients call this too: under /tmp, whoever made the directory first could pose as a daemon.
        """
        private_files.create_directory(self.directory)
        private_files.check_directory(self.directory)

    def __str__(self) -> str:
        return str(self.tcp or f"ipc://{self.directory}")


@dataclass(frozen=True)
class Home:
    """A home is the directory of one daemon's log, keys and spool."""

    path: Path

    @classmethod
    def at(cls, path: str | os.PathLike[str]) -> "Home":
        return cls(Path(path).expanduser().resolve())

    @classmethod
    def default(cls) -> "Home":
        state = os.environ.get("XDG_STATE_HOME") or "~/.local/state"
        return cls.at(os.environ.get("BARDO_HOME") or Path(state, "bardo"))

    @property
    def log(self) -> Path:
        return self.path / "log.bardo"

    @property
    def lock(self) -> Path:
        return self.path / "daemon.lock"

    @property
    def keys(self) -> Path:
        return self.path / "keys"

    @property
    def spool(self) -> Path:
        return self.path / "spool"

    @property
    def hooks(self) -> Path:
        return self.spool / "hooks"

    def make_private(self) -> bool:
        """Create the home, or close it and its log to others.

        Give False if the directory stays open.

        A directory that holds other things too, such as /tmp, is not ours to close.
        """
        private_files.create_directory(self.path)
        if all(entry.name.startswith(_OWN_NAMES) for entry in self.path.iterdir()):
            private_files.close_to_others(self.path)
        for file in (self.lock, *self.path.glob(f"{self.log.name}*")):
            private_files.close_to_others(file)
        return not self.path.stat().st_mode & 0o077

    @property
    def address(self) -> Address:
        beside = self.path / "sockets"
        if len(os.fsencode(beside)) <= _MAX_SOCKET_DIRECTORY_BYTES:
            return Address(beside, home=self.path)
        import hashlib  # it loads OpenSSL, which is 4 MB

        # Not TMPDIR: the agent and the daemon may have different ones.
        digest = hashlib.sha256(os.fsencode(self.path)).hexdigest()[:16]
        return Address(Path(f"/tmp/bardo-{os.getuid()}-{digest}"), home=self.path)
