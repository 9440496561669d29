"""The relay's loop. It binds a daemon's three sockets, so the gateway serves it as it would one."""

import contextlib
import math
import time
from collections.abc import Iterator

import zmq
from structlog.typing import FilteringBoundLogger

from bardo_daemon.relay.feed_forwarder import FeedForwarder
from bardo_daemon.relay.pending_queries import PendingQueries
from bardo_daemon.remote.gateway import serving
from bardo_daemon.server.binding import Binding
from bardo_daemon.server.home_lock import only_daemon_of
from bardo_proto import wire
from bardo_proto.errors import BardoError, DaemonAbsent
from bardo_proto.transport import sockets
from bardo_proto.transport.client import Client
from bardo_proto.transport.home import Address, Home
from bardo_proto.transport.hostport import HostPort
from bardo_proto.wire.tcp_messages import SUBSCRIBE_EVERY_S, takes_no_events

# A line that is being dialled has no socket to wait on.
_DIALLING_WAIT_S = 0.01


@contextlib.contextmanager
def open_relay(
    home: Home, daemon: Address, listen: HostPort | None, logger: FilteringBoundLogger
) -> Iterator["Relay"]:
    """Keys that the daemon refuses are an error at once. A daemon that is away may yet come."""
    if daemon == home.address:
        raise BardoError("a relay needs a home of its own: set BARDO_HOME to another")
    with contextlib.suppress(DaemonAbsent), Client(daemon):
        pass
    with contextlib.ExitStack() as stack:
        home.make_private()
        stack.enter_context(only_daemon_of(home))
        relay = stack.enter_context(contextlib.closing(Relay(home.address, daemon, logger)))
        if listen:
            stack.enter_context(serving(home, listen, logger, relay_of=str(daemon)))
        logger.info("relaying", daemon=str(daemon), address=str(home.address))
        yield relay
    logger.info("stopped")


class Relay:
    """A relay serves another daemon's Golems.

    It sends no pulse of its own, so it hides no outage.
    """

    def __init__(self, address: Address, daemon: Address, logger: FilteringBoundLogger) -> None:
        self._daemon = daemon
        self._logger = logger
        self._stopping = False
        self._adrift_due = -math.inf
        self._run: str | None = None
        self._trouble: str | None = None
        with contextlib.ExitStack() as stack:
            binding = stack.enter_context(contextlib.closing(Binding(address)))
            self._publisher = binding.bind("feed", zmq.XPUB)
            self._producers = binding.bind("ingest", zmq.ROUTER)
            self._askers = binding.bind("query", zmq.ROUTER)
            self._tap = stack.enter_context(
                contextlib.closing(FeedForwarder(daemon, time.monotonic()))
            )
            self._errands = stack.enter_context(
                contextlib.closing(PendingQueries(daemon, self._reply))
            )
            self.close = stack.pop_all().close

    def run(self) -> None:
        while not self._stopping:
            lines = self._tap.lines + self._errands.lines
            watched = [self._publisher, self._producers, self._askers]
            watched += [socket for line in lines for socket in line.watched]
            is_dialling = not self._trouble and not all(line.watched for line in lines)
            wait_s = _DIALLING_WAIT_S if is_dialling else SUBSCRIBE_EVERY_S / 2
            zmq.zmq_poll([(socket, zmq.POLLIN) for socket in watched], int(wait_s * 1000))
            self.step(time.monotonic())

    def step(self, now: float) -> None:
        self._read_subscriptions()
        for parts in self._tap.read(now):
            self._publisher.send_multipart(parts)
        if self._tap.run != self._run:
            if self._run:
                self._errands.abandon("the relay's daemon has restarted")
            self._run = self._tap.run
            self._logger.info("the daemon is heard", run=self._run)
        for asker, *_, body in sockets.drain(self._askers, 256):
            self._errands.take(asker, body, now)
        for producer, *_ in sockets.drain(self._producers, 16):
            refusal = wire.Failure(takes_no_events(str(self._daemon)))
            self._producers.send_multipart([producer, wire.pack(refusal)])
        self._note(self._tap.trouble(now), now)
        self._errands.step(now)

    def stop(self) -> None:
        """Stop. This is safe from a signal handler or another thread."""
        self._stopping = True

    def _read_subscriptions(self) -> None:
        messages = [message for message, *_ in sockets.drain(self._publisher, 1000)]
        for message in messages:
            if message[:1] == b"\x01":
                self._tap.subscribe(message[1:])
            else:  # told only when the last subscriber has left
                self._tap.unsubscribe(message[1:])
        if b"\x01" + wire.PULSE_TOPIC in messages:
            self._tap.greet()

    def _note(self, trouble: str | None, now: float) -> None:
        if trouble != self._trouble:
            self._trouble = trouble
            if trouble:
                self._logger.warning("the daemon is lost", cause=trouble)
            else:
                self._logger.info("the daemon is back")
        if trouble:
            self._errands.abandon(trouble)
            if now >= self._adrift_due:
                self._adrift_due = now + wire.PULSE_EVERY_S
                self._publisher.send_multipart([wire.ADRIFT_TOPIC, wire.pack(wire.Adrift(trouble))])

    def _reply(self, asker: bytes, message: bytes) -> None:
        self._askers.send_multipart([asker, message])
