"""Sending a file or a pipe to the daemon."""

import contextlib
import io
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import cast

import click

from bardo_cli import options
from bardo_cli.output import report_line
from bardo_proto.errors import BardoError, DaemonAbsent
from bardo_proto.home import Address
from bardo_proto.outbox import Outbox
from bardo_proto.when import duration

_BUFFERED_EVENTS, _BUFFERED_BYTES = 10_000, 16 << 20


@click.command()
@click.argument("file", default="-", type=click.Path(dir_okay=False, allow_dash=True))
@options.golem
@options.connect
@click.option(
    "--timeout",
    type=duration,
    default="10s",
    metavar="T",
    show_default=True,
    help="How long to wait for a daemon that is away, once the input has ended or backed up.",
)
def emit(file: str, golem: str | None, connect: str | None, timeout: float) -> None:
    """Send each line of FILE, or of standard input, as it is read.

    Exits with 0 when all are durable, and with 1 when some were refused and the rest are stored.
    """
    from bardo_daemon.sources.records import read_records
    from bardo_daemon.store.database import is_database
    from bardo_daemon.store.envelope import is_envelope

    if file != "-" and is_database(Path(file)):
        raise BardoError(f"{file} is a recording: send it with `bardo export {file} | bardo emit`")
    refused = 0

    def refuse(number: int, cause: str) -> None:
        nonlocal refused
        refused += 1
        report_line(number, cause)

    outbox = Outbox(
        Address.parse(connect), golem, _BUFFERED_EVENTS, _BUFFERED_BYTES, refuse, relayed=True
    )
    with contextlib.closing(outbox), click.open_file(file, "rb") as stream:
        for number, raw in read_records(cast(io.BufferedReader, stream), refuse):
            if is_envelope(raw):
                refuse(number, "a whole row of a log: export it again without --envelope")
                continue
            _wait(outbox, partial(outbox.wait_for_room, len(raw), timeout))
            outbox.put(raw, number)
        _wait(outbox, partial(outbox.flush, timeout))
    if refused:
        raise click.exceptions.Exit(1)


def _wait(outbox: Outbox, until: Callable[[], bool]) -> None:
    """For as long as the daemon keeps answering."""
    answered = outbox.stored + outbox.refused
    while not until():
        before, answered = answered, outbox.stored + outbox.refused
        if answered == before:
            cause = outbox.trouble or f"no daemon answers at {outbox.address}"
            raise DaemonAbsent(f"{cause}; from line {outbox.oldest_label} on, nothing is confirmed")
