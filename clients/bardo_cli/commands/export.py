"""Getting events out again."""

import os
import stat
from collections.abc import Iterator
from pathlib import Path

import click

from bardo_cli import options
from bardo_cli.output import destination
from bardo_proto import wire
from bardo_proto.client import Ask, expect
from bardo_proto.text import safe_json

# In valid JSON these can only be spacing, and in JSON Lines they would end the line.
_ONE_LINE = bytes.maketrans(b"\r\n", b"  ")


@click.command()
@options.logs
@click.option("--format", type=click.Choice(["jsonl"]), default="jsonl", expose_value=False)
@click.option("--envelope", is_flag=True, help="Whole rows, which open again exactly as a LOG.")
@options.output
@options.golem
@options.connect
def export(
    logs: tuple[Path, ...],
    envelope: bool,
    output: Path | None,
    golem: str | None,
    connect: str | None,
) -> None:
    """Print the events as they were received, one a line."""
    from bardo_cli.logs import open_log
    from bardo_daemon.store.envelope import write

    with open_log(logs, golem, connect) as opened:
        name = golem and opened.choose(golem).name
        items = _items(opened.ask, name, opened.status().position)
        if envelope:
            lines: Iterator[bytes] = map(write, items)
        else:
            rows = (i for i in items if isinstance(i, wire.Row) and i.source_kind != "derived")
            lines = (row.raw.translate(_ONE_LINE) for row in rows)
        with destination(output, logs) as file:
            # A pipe may well end at a terminal; only a file gets the very bytes.
            is_file = stat.S_ISREG(os.fstat(file.fileno()).st_mode)
            file.writelines((line if is_file else safe_json(line)) + b"\n" for line in lines)


def _items(ask: Ask, golem: str | None, through: int) -> Iterator[wire.Row | wire.BaseState]:
    after = 0
    while after < through:
        page = expect(wire.Rows, ask(wire.GetRows(golem, after)))
        yield from page.bases
        yield from (row for row in page.rows if row.position <= through)
        after = page.rows[-1].position if page.rows else through
