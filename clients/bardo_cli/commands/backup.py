"""Copying a log safely."""

from pathlib import Path

import click

from bardo_cli.output.printing import say
from bardo_cli.output.progress import progress
from bardo_cli.output.suffixes import form_for
from bardo_proto.errors import BardoError
from bardo_proto.transport.home import Home


def named_log(path: Path | None) -> Path:
    """Backups and checks read the file itself, whether or not a daemon is writing it."""
    path = path or Home.default().log
    if not path.is_file():
        raise BardoError(f"there is no log at {path}")
    return path


force = click.option("--force", is_flag=True, help="Replace the new file if it exists.")


@click.command()
@click.argument("paths", metavar="[LOG] DEST", type=Path, nargs=-1)
@click.option("--output", "-o", type=Path, metavar="DEST", help="Another way to give DEST.")
@force
def backup(paths: tuple[Path, ...], output: Path | None, force: bool) -> None:
    """Copy the log to one file. It is safe while the daemon runs."""
    from bardo_daemon.repair.backup import back_up
    from bardo_daemon.store import database

    named = [*paths, output] if output else paths
    if not 1 <= len(named) <= 2:
        raise click.UsageError("give one file to write: bardo backup [LOG] DEST")
    log = named_log(named[0] if len(named) == 2 else None)
    to = named[-1]
    if str(to) == "-":
        raise click.UsageError("a backup needs a file; `bardo export --envelope` writes to a pipe")
    form_for(to, {"log": "bardo"})
    if not database.is_database(log):
        raise BardoError(f"{log} is not a Bardo log; if it was one, {database.ADVICE}")
    with progress("Backing up", 1.0) as advance_to:
        rows = back_up(log, to, force, advance_to)
    say(f"{to}: {rows:,} rows, {to.stat().st_size:,} bytes")
