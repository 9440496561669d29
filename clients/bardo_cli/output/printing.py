"""What commands print. Anything that may hold an agent's words is made safe here."""

import contextlib
import os
import re
import shutil
import signal
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

import msgspec

from bardo_proto.errors import BardoError
from bardo_proto.text import safe_json, safe_text
from bardo_proto.transport import file_sync
from bardo_proto.transport.home import Home

_STDIN = Path("/dev/stdin")
_STDOUT = Path("/dev/stdout")
_PARTS = ("", "-wal", "-shm", "-journal", ".bookmarks")


def say(line: str) -> None:
    sys.stdout.buffer.write(f"{safe_text(line)}\n".encode())


def warn(message: str) -> None:
    over_progress = "\x1b[K" * sys.stderr.isatty()
    print(f"{over_progress}bardo: {safe_text(message)}", file=sys.stderr, flush=True)


def print_json(value: object) -> None:
    sys.stdout.buffer.write(safe_json(msgspec.json.format(msgspec.json.encode(value))) + b"\n")


def check_destination(path: Path | None, inputs: Sequence[Path]) -> None:
    """Refuse an output that is an input or a part of any log, by whatever name it goes."""
    from bardo_daemon.store.database import is_database

    target = _STDOUT if path is None or str(path) == "-" else path
    if target.exists() and not target.is_file():
        return
    home = Home.default()
    real = Path(os.path.realpath(target))
    owner = Path(re.sub(r"(-wal|-shm|-journal|\.bookmarks)$", "", str(real)))
    read = [_STDIN if str(log) == "-" else log for log in inputs]
    kept = [home.lock, *(Path(f"{log}{end}") for log in (home.log, *read) for end in _PARTS)]
    if any(_is_same(target, other) for other in kept) or any(
        os.access(file, os.R_OK) and is_database(file) for file in (real, owner)
    ):
        name = "standard output" if target == _STDOUT else path
        raise BardoError(f"{name} is a log or a part of one, and will not be overwritten")


@contextlib.contextmanager
def destination(
    path: Path | None, inputs: Sequence[Path], private: bool = False
) -> Iterator[BinaryIO]:
    """Give a file, which appears only once it is whole, or standard output."""
    check_destination(path, inputs)
    if path is None or str(path) == "-" or (path.is_symlink() and _is_same(path, _STDOUT)):
        yield sys.stdout.buffer
    elif path.exists() and not path.is_file():
        with path.open("wb") as device:
            yield device
    else:
        with _unwinding_when_ended(), _replacing(path, private) as file:
            yield file
            check_destination(path, inputs)


def _is_same(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except OSError:
        return os.path.realpath(one) == os.path.realpath(other)


@contextlib.contextmanager
def _replacing(path: Path, private: bool) -> Iterator[BinaryIO]:
    real = Path(os.path.realpath(path))
    draft = real.with_name(f".bardo-{os.urandom(6).hex()}.part")
    if real.exists() and not os.access(real, os.W_OK):
        raise BardoError(f"{path} is read-only")
    try:
        opened = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if private else 0o666)
    except OSError as error:
        raise BardoError(f"cannot write {path}: {error.strerror}") from None
    try:
        with os.fdopen(opened, "wb") as file:
            if real.exists() and not private:
                shutil.copymode(real, draft)
            yield file
            file.flush()
            file_sync.sync(opened)
        draft.replace(real)
        file_sync.sync_folder(real.parent)
    finally:
        draft.unlink(missing_ok=True)


@contextlib.contextmanager
def _unwinding_when_ended() -> Iterator[None]:
    """Unwind on `kill`, or when the terminal closes, so that no draft is left behind."""
    fatal = [n for n in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(n) == signal.SIG_DFL]
    for number in fatal:
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)


def counted(count: float, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"
