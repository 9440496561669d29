"""Viewers on the present, and on the past."""

import contextlib
import dataclasses
import shlex
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bardo_cli.arguments import options
from bardo_cli.arguments.daemon_labels import label_daemons
from bardo_cli.hosting.startup_speed import without_collection
from bardo_cli.output.printing import say
from bardo_cli.settings import viewer_flags
from bardo_proto import wire
from bardo_proto.text import golem_name
from bardo_proto.transport.home import Address, Home
from bardo_proto.transport.sockets import is_listening
from bardo_proto.wire import typed_times

if TYPE_CHECKING:
    from bardo_cli.hosting.replay_server import ReplayRequest
    from bardo_viewer.link.daemon_link import Replay


@click.command()
@click.argument("name", metavar="[GOLEM]", type=golem_name, required=False)
@options.golem
@viewer_flags.for_viewer
@options.connect_several
def watch(name: str | None, golem: str | None, connect: tuple[str, ...]) -> None:
    """Watch a Golem live. q quits.

    With several daemons, GOLEM may be NAME@DAEMON, as the switcher (o) lists them.
    """
    _watch(name or golem, connect)


@click.command()
@click.argument("name", metavar="[GOLEM]", type=golem_name, required=False)
@options.golem
@viewer_flags.for_viewer
@options.connect_several
def ambient(name: str | None, golem: str | None, connect: tuple[str, ...]) -> None:
    """Watch a Golem's streams as the Data Cathedral. a or F11 leaves it, and q quits."""
    _watch(name or golem, connect, screen="ambient")


@click.command()
@options.logs
@click.option("--speed", type=typed_times.speed, default="1", metavar="X", show_default=True)
@options.at
@click.option("--paused", is_flag=True, help="Open paused.")
@click.option("--skip-idle", is_flag=True, help="Leap over quiet stretches.")
@click.option("--loop", is_flag=True, help="Begin again at the end.")
@click.option("--serve", is_flag=True, help="Draw nothing, and let viewers share this playback.")
@options.golem
@viewer_flags.for_viewer
@options.connect
def replay(
    logs: tuple[Path, ...],
    speed: float,
    at: typed_times.When | None,
    paused: bool,
    skip_idle: bool,
    loop: bool,
    serve: bool,
    golem: str | None,
    connect: str | None,
) -> None:
    """Watch a recording. Space pauses, ← and → skip, / searches, and ? lists the other keys."""
    from bardo_cli.arguments.logs import open_log
    from bardo_cli.hosting.replay_server import OpenedReplay, ReplayRequest, serving_replay_beside
    from bardo_cli.hosting.viewer import has_screen, run_viewer
    from bardo_daemon.queries.playbacks import MAX_SPEED
    from bardo_viewer.link.daemon_link import Replay

    if speed > MAX_SPEED:
        raise click.UsageError(f"the speed must be above 0 and at most {MAX_SPEED:g}")
    if serve and connect:
        raise click.UsageError("--serve plays a LOG, or the log at home: leave out --connect")
    address = Address.parse(connect)
    preferences = viewer_flags.preferences()
    request = ReplayRequest(logs, golem, at)
    pace = Replay(None, speed, paused, skip_idle)
    pace.loop = (0.0, wire.LATEST_TIME) if loop else None
    if serve:
        _serve(request, pace)
        return
    with contextlib.ExitStack() as stack:
        if connect or (not logs and is_listening(address, "query")):
            with open_log(logs, golem, connect) as log:
                chosen = log.choose(golem)
                opened = OpenedReplay(address, chosen.name, at and log.time_of(at, chosen))
        else:
            opened = stack.enter_context(serving_replay_beside(request, hold_warnings=has_screen()))
        pace.at = opened.at
        run_viewer(opened.address, opened.golem, preferences, pace)


def _watch(golem: str | None, connect: tuple[str, ...], **overrides: Any) -> None:
    with without_collection():
        from bardo_cli.hosting.viewer import run_viewer

    preferences = dataclasses.replace(viewer_flags.preferences(), **overrides)
    is_open = not (golem or overrides) and viewer_flags.leaves_screen_open()
    run_viewer(_daemons(connect), golem, preferences, opens_on_roster=is_open)


def _daemons(connect: tuple[str, ...]) -> Address | dict[str, Address]:
    found = label_daemons(connect)
    return found if len(found) > 1 else Address.parse(next(iter(connect), None))


def _serve(request: "ReplayRequest", pace: "Replay") -> None:
    """Serve at home, so that a plain `bardo watch` finds it, unless a daemon is there already."""
    from bardo_cli.hosting.replay_server import serving_replay
    from bardo_cli.hosting.scratch_home import scratch_home
    from bardo_daemon.server.home_lock import only_daemon_of

    with contextlib.ExitStack() as stack:
        home = Home.default()
        if is_listening(home.address, "query"):
            home = stack.enter_context(scratch_home())
        home.make_private()
        stack.enter_context(only_daemon_of(home))
        replay = stack.enter_context(serving_replay(request, home.address))
        pace.at = replay.opened.at
        replay.queries.shared = pace.opening(replay.opened.golem)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda *_: replay.server.stop())
        say(f"To share this playback: bardo watch --connect {shlex.quote(str(home.address))}")
        sys.stdout.buffer.flush()
        replay.server.run()
