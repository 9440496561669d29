"""Reaching a daemon over TCP. To ZeroMQ every failure looks like absence, so we tell them apart."""

import contextlib
import socket
import uuid
from collections.abc import Iterator

import zmq

from bardo_proto.errors import DaemonAbsent, KeyRefused, NotADaemon
from bardo_proto.transport.hostport import HostPort
from bardo_proto.transport.keys import Keyring

NOT_ALLOWED = "this client's key is not allowed, or was revoked"

_TIMEOUT_S = 4.0
# How ZMTP 3 opens. Its padding is free: the blank line there makes a web server give itself away.
_GREETING = b"\xff\0\0\0\0\r\n\r\n\x7f\x03"
_MECHANISM = slice(12, 18)
_OUTCOMES = (
    zmq.EVENT_HANDSHAKE_SUCCEEDED
    | zmq.EVENT_HANDSHAKE_FAILED_AUTH
    | zmq.EVENT_HANDSHAKE_FAILED_PROTOCOL
    | zmq.EVENT_HANDSHAKE_FAILED_NO_DETAIL
    | zmq.EVENT_DISCONNECTED
)


def shake_hands(link: zmq.Socket[bytes], daemon: HostPort, keyring: Keyring) -> None:
    """Wait until `link` is connected, or raises the reason why it will not be."""
    from zmq.utils.monitor import parse_monitor_message  # it loads asyncio, which is slow

    daemon_key = keyring.daemons().get(str(daemon))
    own = keyring.existing("client")
    if daemon_key is None or own is None:
        with contextlib.suppress(DaemonAbsent):  # a wrong port matters more than a missing key
            _find(daemon)
        raise KeyRefused(
            f"not paired with {daemon} yet: `bardo keys show` on its machine tells you how"
        )
    found = _find(daemon)
    link.curve_serverkey = bytes.fromhex(daemon_key)
    link.curve_publickey = bytes.fromhex(own.public)
    link.curve_secretkey = own.secret
    link.ipv6 = ":" in found.host
    link.reconnect_ivl = 100
    link.reconnect_ivl_max = 1000
    keep_alive(link)
    with watching(link, _OUTCOMES) as events:
        link.connect(str(found))
        if not events.poll(int(_TIMEOUT_S * 1000)):
            raise DaemonAbsent(f"the daemon at {daemon} gave no answer in {_TIMEOUT_S:g} s")
        outcome = parse_monitor_message(events.recv_multipart())["event"]
    if outcome == zmq.EVENT_HANDSHAKE_FAILED_AUTH:
        raise KeyRefused(f"{NOT_ALLOWED}: `bardo keys show` tells you how {daemon} can allow it")
    if outcome != zmq.EVENT_HANDSHAKE_SUCCEEDED:
        # A daemon hangs up on what it cannot decrypt. So does one that is stopping, hence this.
        _find(daemon)
        raise KeyRefused(
            f"wrong daemon key: {daemon} does not hold the one that we were paired with; "
            "compare `bardo keys show` on its machine"
        )


def keep_alive(link: zmq.Socket[bytes]) -> None:
    """The kernel's probes, which find a vanished peer without the danger of ZeroMQ's heartbeat."""
    link.tcp_keepalive = 1
    link.tcp_keepalive_idle = 30
    link.tcp_keepalive_intvl = 10
    link.tcp_keepalive_cnt = 3


@contextlib.contextmanager
def watching(watched: zmq.Socket[bytes], events: int) -> Iterator[zmq.Socket[bytes]]:
    """A report that cannot be delivered blocks ZeroMQ's own thread, so there is always room."""
    endpoint = f"inproc://events-{uuid.uuid4().hex}"
    with watched.context.socket(zmq.PAIR) as reports:
        reports.linger = reports.rcvhwm = 0
        watched.monitor(endpoint, events)
        try:
            reports.connect(endpoint)
            yield reports
        finally:
            watched.disable_monitor()


def _find(daemon: HostPort) -> HostPort:
    """Give the numeric address at which CURVE is spoken, so that ZeroMQ never waits for a
    resolver.
    """
    try:
        probe = socket.create_connection(daemon, _TIMEOUT_S)
    except socket.gaierror as error:
        raise DaemonAbsent(f"cannot find the host of {daemon}: {error.strerror}") from None
    except ConnectionRefusedError:
        raise DaemonAbsent(
            f"nobody listens at {daemon}: start `bardo daemon --listen :{daemon.port}` there"
        ) from None
    except OSError as error:
        raise DaemonAbsent(f"cannot reach {daemon}: {error.strerror or error}") from None
    host = daemon.host
    heard = b""
    with probe, contextlib.suppress(OSError):
        host, _ = socket.getnameinfo(probe.getpeername(), socket.NI_NUMERICHOST)
        probe.sendall(_GREETING)
        while len(heard) < _MECHANISM.stop and _may_be_zmtp(heard) and (more := probe.recv(64)):
            heard += more
    if heard[_MECHANISM] == b"CURVE\0" and _may_be_zmtp(heard):
        return HostPort(host, daemon.port)
    if len(heard) < _MECHANISM.stop and _may_be_zmtp(heard):
        raise DaemonAbsent(
            f"{daemon} takes connections but says nothing: "
            "a stopped daemon, a broken tunnel or another program"
        )
    raise NotADaemon(f"not a Bardo daemon: some other program answers at {daemon}")


def _may_be_zmtp(heard: bytes) -> bool:
    return heard[:1] in (b"", _GREETING[:1])
