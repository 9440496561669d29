"""Two homes, as if on two machines, and a network between them that can be watched and broken."""

import contextlib
import socket
import subprocess
import threading

import msgpack
import zmq

from bardo_proto import Emitter
from bardo_proto.transport.home import Address
from bardo_proto.transport.hostport import HostPort
from bardo_proto.transport.keys import Grant, Keyring
from tests.support.processes import eventually


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as held:
        return held.getsockname()[1]


def accepts(port, host="127.0.0.1"):
    with contextlib.suppress(OSError), socket.create_connection((host, port)):
        return True
    return False


class Site:
    """A daemon's home and port, and the homes of its clients."""

    def __init__(self, bardo, folder):
        self.bardo, self.port, self.keys = bardo, free_port(), Keyring(bardo.home.keys)
        self._folder, self._clients, self._context = folder, [], zmq.Context()
        self._sockets = []

    def daemon(self, **streams):
        process = self.bardo.daemon("--listen", f"127.0.0.1:{self.port}", **streams)
        eventually(lambda: accepts(self.port), "the port")
        return process

    def relay(self, name="relay", port=None, **options):
        """Another site, whose port is a relay of this one's."""
        far = Site(self.client(name, port=port), self._folder)
        self._clients.append(far)
        flags = "--connect", far.bardo.address, "--listen", f"127.0.0.1:{far.port}"
        far.process = far.bardo.start("relay", *flags, stderr=subprocess.DEVNULL, **options)
        eventually(lambda: accepts(far.port), "the relay's port")
        return far

    def client(self, name="laptop", rights="view", port=None, paired=True):
        client = self.bardo.with_home(self._folder / name)
        self._clients.append(client)
        client.address = Address(client.home.keys, HostPort("127.0.0.1", port or self.port))
        client.keys = Keyring(client.home.keys)
        client.grant = Grant(name, client.keys.own("client").public, rights == "emit")
        if paired:
            client.keys.pair(client.address.tcp, self.keys.own("daemon").public)
        if rights:
            self.keys.allow(client.grant)
        return client

    def dealer(self, client=None, **options):
        """A socket as docs/protocol.md describes it, from the key files and none of our code."""
        self._sockets.append(dealer := self._context.socket(zmq.DEALER))
        dealer.rcvtimeo = 30_000
        if client:
            secret = bytes.fromhex((client.home.keys / "client.secret").read_text())
            dealer.curve_secretkey, dealer.curve_publickey = secret, bytes.fromhex(client.grant.key)
            dealer.curve_serverkey = bytes.fromhex(self.keys.own("daemon").public)
        for name, value in options.items():
            setattr(dealer, name, value)
        return dealer

    def connected(self, client, **options):
        dealer = self.dealer(client, **options)
        dealer.connect(f"tcp://127.0.0.1:{self.port}")
        return dealer

    def hang_up(self):
        for dealer in self._sockets:
            dealer.close(linger=0)

    def close(self):
        self._context.destroy(linger=0)
        for client in self._clients:
            client.close()


def emit(bardo, *events):
    with Emitter(connect=bardo.home.path) as emitter:
        for event in events:
            emitter.emit(event)
        assert emitter.flush(30)


def tell(dealer, **message):
    dealer.send(msgpack.packb(message))


def hear(dealer):
    return msgpack.unpackb(dealer.recv_multipart()[-1])


def ask(dealer, **message):
    tell(dealer, **message)
    return hear(dealer)


class Proxy:
    """Keeps all that crosses it. `go_silent` swallows the open connections without closing them."""

    def __init__(self, to_port):
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port, self.crossed = self._listener.getsockname()[1], bytearray()
        self._to_port, self._ends, self._silent = to_port, [], set()
        self._ended = set()
        threading.Thread(target=self._accept, daemon=True).start()

    @property
    def open_connections(self):
        return len({*self._ends[::2]} - self._ended)

    def go_silent(self):
        self._silent.update(self._ends)

    def close(self):
        for end in (self._listener, *self._ends):
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
            end.close()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                self._ends.append(near)
                self._ends.append(far := socket.create_connection(("127.0.0.1", self._to_port)))
                for ends in ((near, far), (far, near)):
                    ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._carry, args=ends, daemon=True).start()

    def _carry(self, source, sink):
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                if source not in self._silent:
                    self.crossed += data
                    sink.sendall(data)
        self._ended.add(source)
        with contextlib.suppress(OSError):
            if source not in self._silent:
                sink.shutdown(socket.SHUT_RDWR)
