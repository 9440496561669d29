"""What commands print. Anything that may hold an agent's words is made safe here."""

import contextlib
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

import msgspec

from bardo_proto.errors import BardoError
from bardo_proto.text import safe_json, safe_text


def say(line: str) -> None:
    sys.stdout.buffer.write(f"{safe_text(line)}\n".encode())


def warn(message: str) -> None:
    over_progress = "\x1b[K" * sys.stderr.isatty()
    print(f"{over_progress}bardo: {safe_text(message)}", file=sys.stderr, flush=True)


def report_line(number: int, cause: str) -> None:
    warn(f"line {number}: {cause}")


def print_json(value: object) -> None:
    sys.stdout.buffer.write(safe_json(msgspec.json.format(msgspec.json.encode(value))) + b"\n")


@contextlib.contextmanager
def destination(path: Path | None, inputs: Sequence[Path]) -> Iterator[BinaryIO]:
    """A file, or standard output. It is never the input, and never a Bardo log."""
    from bardo_daemon.store.database import is_database

    if path is None:
        yield sys.stdout.buffer
    elif path.exists() and (
        is_database(path) or any(read.exists() and path.samefile(read) for read in inputs)
    ):
        raise BardoError(f"{path} is a log, and will not be overwritten")
    else:
        with path.open("wb") as file:
            yield file
