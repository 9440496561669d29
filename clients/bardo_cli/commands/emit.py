"""Sending files or a pipe to the daemon."""

import contextlib
from pathlib import Path

import click

from bardo_cli.arguments import options
from bardo_cli.output.printing import warn
from bardo_proto.errors import BardoError
from bardo_proto.transport.client import require_right_to_emit
from bardo_proto.transport.destinations import destination
from bardo_proto.transport.home import Address
from bardo_proto.wire.typed_times import duration


@click.command()
@click.argument(
    "files",
    metavar="[FILE]...",
    type=click.Path(path_type=Path, allow_dash=True),
    nargs=-1,
)
@options.golem
@options.send_to
@click.option(
    "--timeout",
    type=duration,
    default="10s",
    metavar="T",
    show_default=True,
    help="How long to wait for a daemon that is away, once the input has ended or backed up.",
)
def emit(files: tuple[Path, ...], golem: str | None, connect: str | None, timeout: float) -> None:
    """Send each event of the FILEs, oldest file first, or of standard input, as it is read.

    Exits with 0 when all are durable, and with 1 when some were refused and the rest are stored.
    """
    from bardo_cli.settings.traces import translation_for
    from bardo_daemon.files.inputs import nothing_usable_in, open_inputs
    from bardo_daemon.files.send_to_daemon import FileSender

    address = destination(connect)
    inputs = open_inputs(files or [Path("-")], translation_for(golem))
    if isinstance(address, Address):
        require_right_to_emit(address)
    with contextlib.closing(FileSender(inputs, address, golem, timeout, warn)) as sender:
        sender.send_all()
    if not sender.stored:
        # An agent may end without a word; a file that somebody named was meant to hold some.
        if not sender.skipped and any(given.path for given in inputs):
            raise BardoError(nothing_usable_in(inputs))
        warn(nothing_usable_in(inputs))
    if sender.refused or (sender.skipped and not sender.stored):
        raise click.exceptions.Exit(1)
