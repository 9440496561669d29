"""These arguments choose runs: by when they were heard, or by name."""

import time
from typing import TYPE_CHECKING

import click

from bardo_proto.errors import BardoError
from bardo_proto.model.runs import ListedRun
from bardo_proto.wire.typed_times import When, when

if TYPE_CHECKING:
    from bardo_cli.arguments.logs import OpenLog


def _since(text: str) -> When:
    """A bare duration, as 12h, counts back from the end."""
    is_duration = text[:1].isdigit() and text[-1] in "smhd" and ":" not in text
    return when(f"-{text}" if is_duration else text)


since = click.option(
    "--since", type=_since, metavar="T", help="Only runs heard since then, as 12h."
)


def start_of(opened: "OpenLog", since: When, golem: str | None, is_file: bool) -> float | None:
    if since.counted_from == "epoch":
        return since.amount
    if since.counted_from == "end" and not is_file:
        return max(time.time() - abs(since.amount), 0.0)
    golems = [one for one in opened.status().golems if golem in (None, one.name)]
    if not golems:
        return None
    first, last = min(golems, key=lambda g: g.start), max(golems, key=lambda g: g.now)
    if since.counted_from == "end":
        return max(last.now - abs(since.amount), 0.0)
    return opened.time_of(since, first if since.counted_from == "start" else last)


def named(listed: list[ListedRun], wanted: str) -> list[ListedRun]:
    """Find a run by its id, the start of that, GOLEM/ID, or as a Golem's latest.

    Several Golems may have parts in a run of one id.
    """
    start = wanted.rstrip("…")
    found = (
        [one for one in listed if wanted in (one.run.id, f"{one.golem}/{one.run.id}")]
        or [one for one in listed if one.run.id.startswith(start)]
        or [one for one in listed if one.golem == wanted][:1]
        or [one for one in listed if "/" in start and f"{one.golem}/{one.run.id}".startswith(start)]
    )
    ids = [*dict.fromkeys(one.run.id for one in found)]
    if not ids:
        raise BardoError(f"no run is called {wanted}: `bardo runs` lists them")
    if len(ids) > 1:
        raise BardoError(f"several runs begin with {wanted}: {', '.join(ids[:5])}")
    return found


def one_named(listed: list[ListedRun], wanted: str) -> ListedRun:
    first, *others = found = named(listed, wanted)
    if others:
        names = ", ".join(f"{one.golem}/{one.run.id}" for one in found[:5])
        raise BardoError(f"{len(found)} Golems have a run {first.run.id}: name one, as {names}")
    return first
