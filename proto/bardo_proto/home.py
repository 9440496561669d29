"""Where a daemon keeps its log, and where its sockets are found."""

import hashlib
import os
import stat
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from bardo_proto.errors import BardoError

SocketName = Literal["ingest", "feed", "query"]

# A Unix socket's path holds 103 bytes on BSD; the rest is room for the socket's name.
_MAX_SOCKET_DIRECTORY_BYTES = 90


@dataclass(frozen=True)
class Address:
    """The private directory that holds one daemon's three sockets."""

    directory: Path

    @classmethod
    def parse(cls, text: str | os.PathLike[str] | None) -> "Address":
        """From `ipc://DIRECTORY` or the path of a home; None means the default home."""
        if text is None:
            return Home.default().address
        text = os.fspath(text)
        if text.startswith("ipc://"):
            return cls(Path(text.removeprefix("ipc://")).absolute())
        if "://" in text:
            raise BardoError(f"cannot connect to {text}: give ipc://DIRECTORY or a Bardo home")
        return Home.at(text).address

    def path(self, socket: SocketName) -> Path:
        return self.directory / socket

    def endpoint(self, socket: SocketName) -> str:
        return f"ipc://{self.path(socket)}"

    def make_private(self) -> None:
        """Create the directory, or make sure that it is ours alone.

        Clients call this too: under /tmp, whoever made the directory first could pose as a daemon.
        """
        self.directory.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.directory.mkdir(mode=0o700, exist_ok=True)
        found = self.directory.lstat()
        if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid():
            raise BardoError(f"{self.directory} is not a directory that you own")
        if found.st_mode & 0o077:
            raise BardoError(f"{self.directory} is open to other users: chmod 700 it")

    def __str__(self) -> str:
        return f"ipc://{self.directory}"


@dataclass(frozen=True)
class Home:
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
    def address(self) -> Address:
        beside = self.path / "sockets"
        if len(os.fsencode(beside)) <= _MAX_SOCKET_DIRECTORY_BYTES:
            return Address(beside)
        # Not TMPDIR: the agent and the daemon may have different ones.
        digest = hashlib.sha256(os.fsencode(self.path)).hexdigest()[:16]
        return Address(Path(f"/tmp/bardo-{os.getuid()}-{digest}"))
