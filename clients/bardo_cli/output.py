"""What commands print. Anything that may hold an agent's words is made safe here."""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import msgspec

from bardo_proto.errors import BardoError
from bardo_proto.text import safe_json, safe_text


def say(line: str) -> None:
    sys.stdout.buffer.write(f"{safe_text(line)}\n".encode())


def warn(message: str) -> None:
    print(f"bardo: {safe_text(message)}", file=sys.stderr, flush=True)


def report_line(number: int, cause: str) -> None:
    warn(f"line {number}: {cause}")


def print_json(value: object) -> None:
    sys.stdout.buffer.write(safe_json(msgspec.json.format(msgspec.json.encode(value))) + b"\n")


@contextlib.contextmanager
def destination(path: Path | None, source: Path | None) -> Iterator[BinaryIO]:
    """A file, or standard output. It is never the input, and never a Bardo log."""
    from bardo_daemon.store.database import is_database

    if path is None:
        yield sys.stdout.buffer
    elif path.exists() and (
        is_database(path) or (source and source.exists() and path.samefile(source))
    ):
        raise BardoError(f"{path} is a log, and will not be overwritten")
    else:
        with path.open("wb") as file:
            yield file
