"""Arguments that several commands share."""

import re
from pathlib import Path

import click

from bardo_proto.text import golem_name
from bardo_proto.wire.typed_times import when

MAX_SIDE = 999


def size(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d+)[x×](\d+)", text.lower())
    if not found or not all(0 < int(side) <= MAX_SIDE for side in found.groups()):
        raise ValueError(f"{text!r} is not a size such as 120x40, with sides from 1 to {MAX_SIDE}")
    return int(found[1]), int(found[2])


def _one(context: click.Context, _: click.Parameter, daemons: tuple[str, ...]) -> str | None:
    if len(set(daemons)) > 1:
        raise click.UsageError(
            f"`bardo {context.info_name}` uses one daemon, so give --connect once; "
            "only `watch` and `ambient` take several"
        )
    return daemons[0] if daemons else None


_PATH = click.Path(path_type=Path, dir_okay=False)
logs = click.argument("logs", metavar="[LOG]...", type=click.Path(path_type=Path), nargs=-1)
output = click.option("--output", "-o", type=_PATH, help="Write here, not to standard output.")
golem = click.option("--golem", type=golem_name, metavar="NAME", help="Which Golem.")
_DAEMON = "Another daemon: tcp://HOST:PORT (see `bardo keys`), its home, or ipc://SOCKET_DIRECTORY."
connect = click.option("--connect", metavar="ADDR", multiple=True, callback=_one, help=_DAEMON)
connect_several = click.option(
    "--connect", metavar="ADDR", multiple=True, help=f"{_DAEMON} May be repeated."
)
send_to = click.option(
    "--connect",
    metavar="ADDR",
    multiple=True,
    callback=_one,
    help="Another daemon (tcp://HOST:PORT, its home, or ipc://SOCKET_DIRECTORY), or a fleet's "
    "stream (nats://HOST:PORT).",
)
at = click.option(
    "--at",
    type=when,
    metavar="T",
    help="+90s from the start, -5m from the end, a time (UTC unless zoned), tick:N, or end.",
)
