"""Checking a log, and saving what is left of a damaged one."""

import contextlib
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bardo_cli.commands.backup import force, named_log
from bardo_cli.output.printing import print_json, say
from bardo_cli.output.progress import progress
from bardo_cli.output.suffixes import form_for
from bardo_proto.errors import BardoError
from bardo_proto.transport.home import Home
from bardo_proto.transport.sockets import is_listening

if TYPE_CHECKING:
    from bardo_daemon.repair.salvage import LostRange, SalvageResult

EXIT_DAMAGED = 1


@click.command()
@click.argument("log", type=Path, required=False)
@click.option("--salvage", "to", type=Path, metavar="NEW", help="Write all that is sound here.")
@force
@click.option("--json", "as_json", is_flag=True, help="For programs.")
def verify(log: Path | None, to: Path | None, force: bool, as_json: bool) -> None:
    """Check a log, without changing it. Exits with 1 if it is damaged."""
    from bardo_daemon.repair.backup import back_up
    from bardo_daemon.repair.new_file import check_destination
    from bardo_daemon.repair.verify import check

    log = named_log(log)
    if to:
        check_destination(to, log, force)
    with progress("Checking", 1.0) as advance_to:
        verdict = check(log, advance_to)
    if not verdict.faults and to:
        with progress("Copying", 1.0) as advance_to:
            back_up(log, to, force, advance_to)
    form_for(to, {"log": "bardo"})
    left = _salvage(log, to, force) if verdict.faults else None
    rows = left.rows if left else None if verdict.faults else verdict.rows
    if as_json:
        lost = left.lost if left else None if verdict.faults else []
        found = {"sound": not verdict.faults, "faults": verdict.faults, "rows": rows, "lost": lost}
        notes = left.notes if left else []
        print_json({"log": str(log), **found, "notes": notes, "salvaged": to and str(to)})
    else:
        say(f"{log} is damaged" if verdict.faults else f"{log} is sound: {rows:,} rows")
        for fault in verdict.faults:
            say(f"  {fault}")
        if left:
            say(f"{left.rows:,} rows can be read{'' if left.lost else ', and none is lost'}")
            for line in [*map(_in_words, left.lost), *left.notes]:
                say(f"  {line}")
        if to:
            say(f"saved to {to}")
        elif verdict.faults:
            first = "" if left else "stop the daemon, and then "
            say(f"to save what it holds, {first}run: bardo verify {log} --salvage NEW")
    if verdict.faults:
        raise click.exceptions.Exit(EXIT_DAMAGED)


def _salvage(log: Path, to: Path | None, force: bool) -> "SalvageResult | None":
    """With nowhere to write, it only finds what is lost.

    Give None if the pages are still changing.
    """
    from bardo_daemon.repair import new_file
    from bardo_daemon.repair.salvage import salvage
    from bardo_daemon.store import database

    homes = (Home.default(), Home.at(log.resolve().parent))
    if any(h.log.resolve() == log.resolve() and is_listening(h.address, "query") for h in homes):
        if to:
            raise BardoError(f"{log} is damaged, and in use: stop the daemon before salvaging it")
        return None
    with progress("Salvaging" if to else "Finding what is lost", 1.0) as advance_to:
        new = (
            new_file.new_log(to, log, force) if to else contextlib.closing(database.open_scratch())
        )
        with new as copy:
            left = salvage(log, copy, new_file.within(advance_to, 0, 0.7 if to else 1))
            if not (left.is_log or database.is_database(log) or log.suffix == ".bardo"):
                raise BardoError(f"{log} is not a Bardo log")
            if to:
                new_file.refold(copy, new_file.within(advance_to, 0.7, 1))
    return left


def _in_words(lost: "LostRange") -> str:
    if lost.last is None:
        which = f"any positions from {lost.first} on"
    elif lost.last == lost.first:
        which = f"position {lost.first}"
    else:
        which = f"positions {lost.first} to {lost.last}"
    sides = (("after", lost.after), ("before", lost.before))
    return ", ".join([f"lost: {which}", *(f"{side} {time}" for side, time in sides if time)])
