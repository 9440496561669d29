"""Getting a log out again: as its events, or as a film."""

import math
import os
import stat
from collections.abc import Iterable
from pathlib import Path
from typing import Any, BinaryIO

import click
from click.core import ParameterSource

from bardo_cli.arguments import options, privacy, ranges
from bardo_cli.output.printing import destination
from bardo_cli.output.suffixes import form_for
from bardo_cli.settings import viewer_flags
from bardo_proto import wire
from bardo_proto.errors import BardoError
from bardo_proto.text import safe_json
from bardo_proto.wire.typed_times import When, duration, speed

# In valid JSON these can only be spacing, and in JSON Lines they would end the line.
_ONE_LINE = bytes.maketrans(b"\r\n", b"  ")
_FORMATS = {"jsonl": "jsonl ndjson txt", "cast": "cast", "gif": "gif"}


def idle_limit(text: str) -> float:
    limit_s = math.inf if text == "off" else duration(text)
    if not limit_s:
        raise ValueError("give a duration above 0, or `off` to keep every pause")
    return limit_s


@click.command()
@options.logs
@click.option(
    "--format",
    "form",
    type=click.Choice([*_FORMATS]),
    help="By default as the output's suffix says, or else jsonl.",
)
@click.option("--envelope", is_flag=True, help="Whole rows, which open again exactly as a LOG.")
@ranges.start
@ranges.end
@privacy.masking
@privacy.history
@options.output
@options.golem
@options.connect
@click.option("--size", type=options.size, default="100x30", metavar="WxH", show_default=True)
@click.option("--speed", type=speed, default="1", metavar="X", help="A film's speed.")
# Below 10 a frame could not fall in the lead's window; above 50, browsers slow a GIF down.
@click.option("--fps", type=click.IntRange(10, 50), help="By default 20 in a cast, 10 in a GIF.")
@click.option(
    "--idle-limit",
    "idle_limit_s",
    type=idle_limit,
    default="5s",
    metavar="T|off",
    show_default=True,
    help="The longest that a film goes without an event.",
)
@click.option("--any-length", is_flag=True, help="Make the film however long it would be.")
@viewer_flags.for_picture
def export(
    logs: tuple[Path, ...],
    form: str | None,
    envelope: bool,
    start: When | None,
    end: When | None,
    patterns: tuple[str, ...],
    keep_credentials: bool,
    with_history: bool,
    output: Path | None,
    golem: str | None,
    connect: str | None,
    **filming: Any,
) -> None:
    """Print the events as they were received, one a line, or make a film of them."""
    from bardo_cli.arguments.logs import open_log

    form = form_for(output, _FORMATS, form)
    _check_flags(form, envelope, filming)
    # Events, and a whole log as an envelope, are exported exactly.
    is_exact = form == "jsonl" and not (envelope and (start or end))
    private = privacy.Privacy(patterns, keep_credentials or is_exact, with_history or is_exact)
    with (
        destination(output, logs, private=form == "jsonl") as file,
        open_log(logs, golem, connect, needs_body=False) as opened,
    ):
        if form != "jsonl":
            from bardo_cli.hosting.film_frames import FilmSettings, write_film

            cut = ranges.range_of(opened, [opened.choose(golem)], start, end)
            direction = FilmSettings(preferences=viewer_flags.flagged_preferences(), **filming)
            write_film(form, cut, private, direction, file)
        elif (golems := ranges.golems_of(opened, golem)) or start or end:
            cut = private.narrowed(ranges.range_of(opened, golems, start, end))
            written = _write_lines(private.items_of(cut, "Exporting"), envelope, file)
            if not written and (start or end):
                raise BardoError("the range is empty: no event falls in it")


def _check_flags(form: str, envelope: bool, filming: Iterable[str]) -> None:
    context = click.get_current_context()
    if envelope and form != "jsonl":
        raise BardoError(f"--envelope is for jsonl, not for a {form}")
    for option in context.command.params if form == "jsonl" else ():
        source = context.get_parameter_source(option.name or "")
        if option.name in (*filming, "screen") and source == ParameterSource.COMMANDLINE:
            raise BardoError(f"{option.opts[0]} is for films: add --format cast or --format gif")


def _write_lines(items: Iterable[wire.Item], envelope: bool, file: BinaryIO) -> int:
    from bardo_daemon.store.row_export import write

    rows = (i for i in items if isinstance(i, wire.Row) and i.source_kind != "derived")
    lines = map(write, items) if envelope else (row.raw.translate(_ONE_LINE) for row in rows)
    # A pipe may well end at a terminal; only a file gets the very bytes.
    is_file = stat.S_ISREG(os.fstat(file.fileno()).st_mode)
    written = 0
    for line in lines:
        file.write((line if is_file else safe_json(line)) + b"\n")
        written += 1
    return written
