"""A private folder of the events that their producers could not deliver. See docs/own-agent.md."""

import contextlib
import fcntl
import logging
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct

from bardo_proto import wire
from bardo_proto.transport import private_files

MAX_SPOOL_BYTES = 512 << 20
_BLOCK_BYTES = 4096
_SUFFIX = ".events"


class Queued(Struct, frozen=True, gc=False, array_like=True):
    """This is an event that waits. Spools store it, so a new field goes last and has a default."""

    number: int
    label: int
    handed_at: float
    raw: bytes
    tag: wire.Tag | None


class Run(Struct, frozen=True):
    """A run numbers its events, so that a receiver knows those that it has had."""

    name: str
    golem: str | None
    relayed: bool = False
    origin: tuple[wire.SourceKind, str] | None = None


class Segment(Struct):
    """A segment is one file: some of a run's events, in order."""

    run: Run
    dropped: int
    events: list[Queued]


class Spooled(NamedTuple):
    """This is what a segment's file name says of it."""

    run: str
    first: int
    began_at: float
    path: Path


class Spool:
    """A spool holds segments. Anyone may deliver a run's, once that run has let go of its lock."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._held: tuple[Path, int] | None = None

    def write(self, segment: Segment) -> Path:
        """Raise OSError if there is no room, and BardoError if the folder is not private."""
        self._prepare()
        packed = msgspec.msgpack.encode(segment)
        first = segment.events[0]
        if self._used_bytes() + len(packed) > MAX_SPOOL_BYTES:
            raise OSError(f"the spool {self.folder} holds its {MAX_SPOOL_BYTES >> 20} MiB")
        name = f"{segment.run.name}_{first.number}_{round(first.handed_at * 1e6)}{_SUFFIX}"
        private_files.write(path := self.folder / name, packed)
        return path

    def read(self, path: Path) -> Segment | None:
        """Give None for a file that is damaged, which is set aside, or that is gone."""
        try:
            return msgspec.msgpack.decode(path.read_bytes(), type=Segment)
        except (msgspec.DecodeError, UnicodeDecodeError):
            aside = path.replace(path.with_suffix(".damaged"))
            logging.getLogger("bardo").warning("spooled events cannot be read: %s", aside)
        except FileNotFoundError:
            pass
        return None

    def hold(self, run: str) -> None:
        if self._held is None:
            self._prepare()
            descriptor = _open_lock(path := self._lock_of(run))
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            self._held = path, descriptor

    def release(self) -> None:
        if self._held:
            (path, descriptor), self._held = self._held, None
            path.unlink(missing_ok=True)  # a forked child may have the file open still
            os.close(descriptor)

    def abandoned(self) -> list[Spooled]:
        """List the segments of runs that have ended, each run's in order."""
        found = sorted(self._segments())
        if found:
            private_files.check_directory(self.folder)
        ended = {run for run in {each.run for each in found} if self._has_ended(run)}
        # A run writes its last segments as it ends, which may be since we looked.
        return sorted(each for each in self._segments() if each.run in ended) if ended else []

    @contextlib.contextmanager
    def turn_to_deliver(self) -> Iterator[bool]:
        """Say whether it is ours. One process delivers at a time, so that the order holds."""
        descriptor = _open_lock(self._lock_of("delivery"))
        try:
            yield _try_lock(descriptor)
        finally:
            fcntl.flock(descriptor, fcntl.LOCK_UN)
            os.close(descriptor)

    def _prepare(self) -> None:
        private_files.create_directory(self.folder)
        private_files.check_directory(self.folder)

    def _lock_of(self, name: str) -> Path:
        return self.folder / f"{name}.lock"

    def _has_ended(self, run: str) -> bool:
        with contextlib.suppress(FileNotFoundError), self._lock_of(run).open("rb") as lock:
            if not _try_lock(lock.fileno()):
                return False
            self._lock_of(run).unlink()
        return True

    def _segments(self) -> Iterator[Spooled]:
        # A daemon asks several times a second, and a glob would be a fifth of its cost at rest.
        try:
            names = os.listdir(self.folder)  # noqa: PTH208
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            return
        for path in (self.folder / name for name in names if name.endswith(_SUFFIX)):
            with contextlib.suppress(ValueError):
                run, first, microseconds = path.stem.split("_")
                yield Spooled(run, int(first), int(microseconds) / 1e6, path)

    def _used_bytes(self) -> int:
        total = 0
        for entry in os.scandir(self.folder):
            with contextlib.suppress(FileNotFoundError):  # it has just been delivered
                total += max(entry.stat().st_size, _BLOCK_BYTES) if entry.is_file() else 0
        return total


def _open_lock(path: Path) -> int:
    return os.open(path, os.O_CREAT | os.O_RDWR, 0o600)


def _try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
