"""Running the daemon, and asking after it."""

import signal
import sys
from pathlib import Path
from typing import Any

import click
import msgspec

from bardo_cli import options
from bardo_cli.output import print_json, say
from bardo_proto import wire
from bardo_proto.client import Client, expect
from bardo_proto.errors import DaemonAbsent
from bardo_proto.events.timestamps import to_iso
from bardo_proto.home import Address, Home
from bardo_proto.when import duration


@click.command()
@click.option(
    "--silence",
    type=duration,
    default="5m",
    metavar="T",
    show_default=True,
    help="How long an agent may say nothing before its heart stops.",
)
@click.option("--follow", multiple=True, type=Path, metavar="FILE")
@click.option("--ws", multiple=True, metavar="URL")
@click.option("--token-file", type=Path, metavar="FILE")
@options.golem
@click.option("--listen", metavar="ADDR")
@click.option("--metrics", metavar="ADDR")
@click.option("--keep-size", "keep_bytes", type=int, metavar="SIZE")
@click.option("--keep-age", "keep_s", type=duration, metavar="T")
@click.option("--max-golems", type=int, default=1000, metavar="N")
def daemon(silence: float, **asked: Any) -> None:
    """Record events and serve viewers, in the foreground."""
    from bardo_daemon.config import Config
    from bardo_daemon.daemon import open_daemon
    from bardo_daemon.journal import open_journal

    journal = open_journal(sys.stderr.fileno())
    with journal as logger, open_daemon(Home.default(), logger, Config(silence, **asked)) as server:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
                signal.signal(number, lambda *_: server.stop())
        server.run()


@click.command()
@click.option("--json", "as_json", is_flag=True, help="For programs.")
@options.connect
def status(as_json: bool, connect: str | None) -> None:
    """Say what the daemon holds. Exits with 0 only if it answers."""
    address = Address.parse(connect)
    try:
        with Client(address, timeout_s=3) as client:
            found = expect(wire.Status, client.ask(wire.GetStatus()))
    except DaemonAbsent as error:
        if as_json:
            print_json({"running": False, "error": str(error)})
        raise
    if as_json:
        fields = {k: v for k, v in msgspec.to_builtins(found).items() if k not in ("m", "v", "id")}
        print_json({"running": True, "address": str(address), **fields})
        return
    say(f"daemon {found.pid} at {address}")
    say(f"{'recording' if found.recording else 'NOT RECORDING'} to {found.log}")
    say(
        f"{found.events:,} events; {found.refused:,} refused, {found.clamped:,} values clamped, "
        f"{found.dropped:,} dropped by producers"
    )
    for golem in found.golems:
        phase = golem.phase or "phase absent"
        say(f"  {golem.name}: {phase}, {golem.events:,} events, the last at {to_iso(golem.end)}")
