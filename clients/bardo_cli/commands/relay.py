"""Running a relay."""

import gc
import sys

import click

from bardo_cli.arguments import options
from bardo_cli.hosting.stop_signals import Stopper
from bardo_proto.transport.home import Address, Home
from bardo_proto.transport.hostport import HostPort


@click.command()
@options.connect
@click.option("--listen", metavar="ADDR", help="Also serve paired keys over encrypted TCP.")
def relay(connect: str | None, listen: str | None) -> None:
    """Serve another daemon's Golems to many viewers, in the foreground.

    It takes a daemon's place in this home, with this home's keys, and stores nothing.
    """
    if connect is None:
        raise click.UsageError("name the daemon to relay: --connect tcp://HOST:PORT")
    stopper = Stopper()
    from bardo_daemon.common.diagnostic_log import open_journal
    from bardo_daemon.relay.relay import open_relay

    daemon = Address.parse(connect)
    port = None if listen is None else HostPort.to_listen_on(listen)
    journal = open_journal(sys.stderr.fileno())
    with journal as logger, open_relay(Home.default(), daemon, port, logger) as opened:
        stopper.serve(opened)
        gc.freeze()  # a full collection over the imports would cost a frame
        opened.run()
