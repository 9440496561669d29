"""The loop between the TCP port and the daemon's local sockets. No peer can make it wait."""

import contextlib
import threading
import time
from collections.abc import Iterator

import zmq
from structlog.typing import FilteringBoundLogger

from bardo_daemon.remote.guard import ZAP_ENDPOINT, Guard, route
from bardo_daemon.remote.peer import Peer, send_to
from bardo_daemon.remote.tcp_listener import open_port
from bardo_daemon.server.config import LISTEN
from bardo_daemon.server.feature_context import FeatureContext
from bardo_proto import wire
from bardo_proto.text import safe_text
from bardo_proto.transport import sockets
from bardo_proto.transport.handshake import NOT_ALLOWED
from bardo_proto.transport.home import Home
from bardo_proto.transport.hostport import HostPort
from bardo_proto.transport.keys import Keyring, pair_command
from bardo_proto.wire.tcp_messages import Rights, Subscribe

MAX_PEERS = 64
QUIET_S = 10.0
SWEEP_EVERY_S = 0.25


def attach(context: FeatureContext) -> contextlib.AbstractContextManager[None]:
    return serving(
        context.home, HostPort.to_listen_on(context.config[LISTEN] or ""), context.logger
    )


@contextlib.contextmanager
def serving(
    home: Home, listen: HostPort, logger: FilteringBoundLogger, relay_of: str | None = None
) -> Iterator[None]:
    stopping = threading.Event()

    def serve() -> None:
        while not stopping.is_set():
            try:
                gateway.step(time.monotonic(), SWEEP_EVERY_S / 2)
            except Exception as error:  # such as too many open files; the port must stay guarded
                logger.error("cannot serve remote clients", cause=repr(error))
                stopping.wait(SWEEP_EVERY_S)

    with contextlib.closing(Gateway(home, listen, logger, relay_of)) as gateway:
        thread = threading.Thread(target=serve, name="bardo-gateway", daemon=True)
        thread.start()
        try:
            yield
        finally:
            stopping.set()
            thread.join()


class Gateway:
    """The gateway passes messages between remote clients and the daemon's local sockets."""

    def __init__(
        self,
        home: Home,
        listen: HostPort,
        logger: FilteringBoundLogger,
        relay_of: str | None = None,
    ) -> None:
        self.peers: dict[bytes, Peer] = {}
        self._daemon = home.address
        self._logger = logger
        self._relay_of = relay_of
        self._sweep_at = 0.0
        # Each is hung up on a moment after it was told why, so that the reason gets through.
        self._dismissed: dict[int, float] = {}
        keyring = Keyring(home.keys)
        own = keyring.own("daemon")
        self._guard = Guard(keyring, logger)
        with contextlib.ExitStack() as stack:
            context: sockets.Context = stack.enter_context(zmq.Context())
            self._zap = stack.enter_context(sockets.open_socket(context, zmq.REP))
            self._zap.bind(ZAP_ENDPOINT)
            self._port = stack.enter_context(open_port(context, listen, own.secret))
            self._opened = stack.pop_all()
        logger.info(
            "serving remote clients",
            address=str(listen),
            allowed_keys=len(self._guard.grants),
            to_pair_run=pair_command(listen, own.public),
        )

    def step(self, now: float, wait_s: float) -> None:
        if now >= self._sweep_at:
            self._sweep_at = now + SWEEP_EVERY_S
            self._sweep(now)
        relays = [(p, name, s) for p in self.peers.values() for name, s in p.relays.items()]
        watched = [self._zap, self._port.events, self._port.router, *(s for *_, s in relays)]
        ready = dict(zmq.zmq_poll([(s, zmq.POLLIN) for s in watched], int(wait_s * 1000)))
        for peer, name, relay in relays:
            if relay in ready:
                peer.pass_out(name)
        if self._zap in ready:
            self._guard.answer(self._zap, now)
        if self._port.events in ready:
            self._read_events()
        if self._port.router in ready:
            self._read_messages(now)

    def close(self) -> None:
        for peer in self.peers.values():
            peer.close()
        self._opened.close()

    def _read_events(self) -> None:
        ended = self._port.read_events(served={peer.descriptor for peer in self.peers.values()})
        for descriptor in ended:
            self._dismissed.pop(descriptor, None)
        for peer in [peer for peer in self.peers.values() if peer.descriptor in ended]:
            self.peers.pop(peer.route).close()

    def _read_messages(self, now: float) -> None:
        for _ in range(MAX_PEERS):
            try:
                sender, *frames = self._port.router.recv_multipart(zmq.NOBLOCK, copy=False)
            except zmq.Again:
                return
            if peer := self.peers.get(sender.bytes) or self._admit(sender.bytes, frames[-1], now):
                # A client may choose its route, and so take over one that another has just left.
                if peer.key != frames[-1].get("User-Id"):
                    self.peers.pop(peer.route).close()
                    continue
                peer.heard_at = now
                self._serve(peer, frames[-1].bytes, now)

    def _admit(self, sender: bytes, frame: zmq.Frame, now: float) -> Peer | None:
        # First, so that the end of an earlier connection on this descriptor is not taken for its.
        self._read_events()
        key = str(frame.get("User-Id"))
        descriptor = int(frame.get(zmq.SRCFD))
        if len(self.peers) >= MAX_PEERS:
            who = "relay" if self._relay_of else "daemon"
            self._dismiss(sender, descriptor, f"the {who} already serves {MAX_PEERS} clients", now)
            return None
        self.peers[sender] = Peer(self._port.router, self._daemon, sender, key, descriptor)
        return self.peers[sender]

    def _serve(self, peer: Peer, message: bytes, now: float) -> None:
        if (grant := self._guard.grants.get(peer.key)) is None:
            self._cut_off(peer, now)
            return
        try:
            id, target = route(message, grant)
            if isinstance(target, Subscribe):
                peer.subscribe(target)
            elif isinstance(target, Rights):
                target.relay_of = self._relay_of
                send_to(self._port.router, peer.route, wire.pack(target))
            elif not peer.pass_in(target, message):
                raise wire.BadMessage("too many requests at once: read the replies first", id)
        except wire.BadMessage as error:
            failure = wire.Failure(safe_text(str(error), 300), id=error.id)
            send_to(self._port.router, peer.route, wire.pack(failure))

    def _sweep(self, now: float) -> None:
        self._guard.reload()
        for descriptor in [known for known, due in self._dismissed.items() if due <= now]:
            del self._dismissed[descriptor]
            self._port.hang_up(descriptor)
        for peer in list(self.peers.values()):
            if peer.key not in self._guard.grants:
                self._logger.warning("key cut off", key=peer.key)
                self._cut_off(peer, now)
            elif now - peer.heard_at > QUIET_S:
                self.peers.pop(peer.route).close()
                # A producer may be idle for days, and keeps its connection. A viewer never is.
                if peer.topics or peer.is_behind:
                    self._port.hang_up(peer.descriptor)

    def _cut_off(self, peer: Peer, now: float) -> None:
        self.peers.pop(peer.route).close()
        self._dismiss(peer.route, peer.descriptor, NOT_ALLOWED, now)

    def _dismiss(self, sender: bytes, descriptor: int, why: str, now: float) -> None:
        send_to(self._port.router, sender, wire.pack(wire.Failure(why)))
        self._dismissed.setdefault(descriptor, now + SWEEP_EVERY_S)
