"""Viewers on the present, and on the past."""

import contextlib
from pathlib import Path

import click

from bardo_cli import options, viewer_flags
from bardo_proto.events.decode import golem_name
from bardo_proto.home import Address
from bardo_proto.sockets import is_listening
from bardo_proto.when import When


@click.command()
@click.argument("name", metavar="[GOLEM]", type=golem_name, required=False)
@options.golem
@viewer_flags.for_viewer
@options.connect
def watch(name: str | None, golem: str | None, connect: str | None) -> None:
    """Watch a Golem live. q quits."""
    from bardo_cli.hosting import run_viewer

    run_viewer(Address.parse(connect), name or golem, viewer_flags.preferences())


@click.command()
@options.logs
@click.option("--speed", type=options.speed, default="1", metavar="X", show_default=True)
@options.at
@options.golem
@viewer_flags.for_viewer
def replay(logs: tuple[Path, ...], speed: float, at: When | None, golem: str | None) -> None:
    """Watch a recording. Space pauses, and ← and → skip."""
    from bardo_cli.hosting import in_background, run_viewer, scratch_home
    from bardo_cli.logs import OpenLog, open_desk, open_log
    from bardo_daemon.serve.server import Server
    from bardo_viewer.link import Replay

    address, preferences = Address.parse(None), viewer_flags.preferences()
    with contextlib.ExitStack() as stack:
        if not logs and is_listening(address, "query"):
            chosen = stack.enter_context(open_log((), golem, None)).choose(golem)
        else:
            desk = stack.enter_context(open_desk(logs, golem))
            chosen = OpenLog(desk.ask, is_live=False).choose(golem)
            address = stack.enter_context(scratch_home()).address
            server = stack.enter_context(contextlib.closing(Server(address, desk, ingest=None)))
            stack.enter_context(in_background(server.run, server.stop))
        run_viewer(address, chosen.name, preferences, Replay(at and at.on(chosen), speed))
