"""The port, its rights and its limits, through sockets that use none of our code."""

import contextlib
import json
import socket
import threading
import time

import msgpack
import pytest
import structlog
import zmq
import zmq.utils.monitor

from bardo_daemon.remote.gateway import MAX_PEERS, QUIET_S, Gateway
from bardo_daemon.remote.peer import MAX_UNREAD_FRAMES
from bardo_daemon.remote.tcp_listener import MAX_CONNECTIONS, MAX_MESSAGE_BYTES
from bardo_proto import Emitter, wire
from bardo_proto.transport.client import Client
from bardo_proto.transport.home import Address
from bardo_proto.transport.hostport import HostPort
from bardo_proto.wire.tcp_messages import MAX_TOPICS
from tests.daemon.remote.support import accepts, ask, hear, tell
from tests.support.logs import decision, mood
from tests.support.processes import eventually

FRAMES, PULSE = b"frame/live/golem\n", b"pulse\n"


def batch(*events, **more):
    items = [[time.time(), json.dumps(event).encode()] for event in events]
    return {"m": "batch", "run": "r", "first": 1, "clock": time.time(), "events": items, **more}


def next_frame(dealer):
    tell(dealer, m="subscribe", topics=[FRAMES], frames=1)
    return hear(dealer)["snapshot"]


@pytest.fixture
def gateway(site):
    """In this process, beside a real daemon, on a clock that moves only when `skip_s` does."""
    site.bardo.daemon()
    listen, stopping = HostPort("127.0.0.1", site.port), threading.Event()
    logger = structlog.wrap_logger(structlog.ReturnLogger())
    with contextlib.closing(Gateway(site.bardo.home, listen, logger)) as opened:
        opened.skip_s = 0.0

        def serve():
            while not stopping.is_set():
                opened.step(opened.skip_s, 0.02)

        (thread := threading.Thread(target=serve)).start()
        yield opened
        stopping.set()
        thread.join()


def test_only_curve_with_an_allowed_key_gets_anything(site):
    site.daemon()
    stranger = site.client("stranger", rights=None)
    plain = {"plain_username": b"a", "plain_password": b"b"}
    shut_out = [site.dealer(), site.dealer(**plain), site.dealer(stranger)]
    for dealer in shut_out:  # while the list is empty
        events = dealer.get_monitor_socket(zmq.EVENT_DISCONNECTED | zmq.EVENT_HANDSHAKE_SUCCEEDED)
        dealer.connect(f"tcp://127.0.0.1:{site.port}")
        with contextlib.suppress(zmq.Again):
            dealer.send(msgpack.packb(batch(decision("No."))), zmq.NOBLOCK)
        assert events.poll(30_000)
        assert zmq.utils.monitor.recv_monitor_message(events)["event"] == zmq.EVENT_DISCONNECTED
        dealer.disable_monitor()
    assert ask(site.connected(site.client()), m="get_status")["events"] == 0
    assert not any(dealer.poll(0) for dealer in shut_out)


def test_rights_follow_the_key(site):
    site.daemon()
    viewer, agent = (
        site.connected(laptop := site.client()),
        site.connected(site.client("a", "emit")),
    )
    assert "may view but not emit" in ask(viewer, **batch(decision("No.")))["message"]
    note = {"m": "set_bookmark", "golem": "golem", "position": 1, "time": 1.0, "note": "x", "id": 7}
    assert "may view but not change" in (refused := ask(viewer, **note))["message"]
    assert refused["id"] == 7
    origin = {"kind": "file", "name": "f", "tags": [[None, "9"]]}
    assert "origin" in ask(agent, **batch(decision("No."), origin=origin))["message"]
    assert ask(viewer, m="get_status")["events"] == 0

    assert ask(agent, **batch(decision("Yes.")))["through"] == 1
    assert ask(viewer, m="play", golem="golem")["m"] == "playing"
    site.keys.allow(laptop.grant._replace(may_emit=True))
    eventually(lambda: ask(viewer, **batch(decision("Yes."), run="s"))["m"] == "ack")
    assert ask(agent, m="get_status")["events"] == 2


def test_bad_messages_get_a_failure_and_a_huge_one_costs_only_its_connection(site):
    site.daemon()
    dealer, other = site.connected(laptop := site.client()), site.connected(laptop)
    twice = msgpack.Packer().pack_map_pairs([*batch(decision("No.")).items(), ("m", "get_status")])
    topics = [b"%d" % n for n in range(MAX_TOPICS + 1)]
    maps = [
        {},
        {"m": "x" * 10**6},
        {"m": "get_status", "v": 2},
        {"m": "subscribe", "topics": topics},
    ]
    for message in (b"", b"\xc1", twice, *map(msgpack.packb, maps)):
        dealer.send(message)
        reply = hear(dealer)
        assert reply["m"] == "failure" and len(reply["message"]) <= 300
    events = dealer.get_monitor_socket(zmq.EVENT_DISCONNECTED)
    dealer.send(bytes(MAX_MESSAGE_BYTES + 1))
    assert events.poll(30_000)
    dealer.disable_monitor()
    assert ask(other, m="get_status")["events"] == 0


def test_nothing_crosses_in_clear_and_the_largest_events_fit(site, proxy, monkeypatch):
    site.daemon()
    agent = site.client("agent", "emit", proxy.port)
    monkeypatch.setenv("BARDO_HOME", str(agent.home.path))
    with Emitter("ozymandias", connect=str(agent.address)) as emitter:
        for _ in range(4):
            emitter.emit(decision("Sell the tulips.", padding="x" * 1_000_000))
        assert emitter.flush(60), emitter.stats
    assert agent.run("export", "--connect", agent.address).stdout.count(b"the tulips") == 4
    assert len(proxy.crossed) > 8_000_000
    assert not any(word in proxy.crossed for word in (b"tulips", b"ozymandias", b"x" * 16))


@pytest.mark.parametrize("how", ["revoked", "list open to others"])
def test_a_key_is_cut_off_in_mid_stream_at_the_next_sweep(site, gateway, how):
    agent, viewer = site.connected(site.client("a", "emit")), site.connected(site.client())
    ask(agent, **batch(mood(0, 0, 0)))
    next_frame(viewer)
    events = viewer.get_monitor_socket(zmq.EVENT_DISCONNECTED)
    if how == "revoked":
        site.keys.revoke("laptop")
    else:
        (site.bardo.home.keys / "allowed").chmod(0o666)
    gateway.skip_s += 0.25
    while (last := hear(viewer))["m"] == "frame":
        pass
    assert "revoked" in last["message"]
    gateway.skip_s += 0.25
    assert events.poll(30_000) and not viewer.poll(0)
    viewer.disable_monitor()
    if how == "revoked":
        assert next_frame(agent)["events"] == 1


def test_a_stalled_viewer_holds_up_nobody_and_resumes_at_the_newest_frame(site, gateway):
    agent = site.client("agent", "emit")
    stalled, lively, producer = (site.connected(agent) for _ in range(3))
    ask(producer, **batch(mood(0, 0, 0)))
    tell(stalled, m="subscribe", topics=[FRAMES])
    for _ in range(MAX_UNREAD_FRAMES):
        assert hear(stalled)["m"] == "frame"
    ask(producer, **batch(mood(1, 0, 0), first=2))
    eventually(lambda: next_frame(lively)["events"] == 2)
    for _ in range(30):
        next_frame(lively)
    assert not stalled.poll(0)
    assert next_frame(stalled)["events"] == 2


def test_a_client_that_never_reads_its_pages_is_not_queued_for(site, gateway):
    agent = site.client("agent", "emit")
    ask(site.connected(agent), **batch(*[decision("a", padding="x" * 1_000_000)] * 2))
    deaf = site.connected(agent, rcvhwm=1, rcvbuf=4096)
    with Client(agent.address) as other:
        for _ in range(40):
            tell(deaf, m="get_rows", id=1)
            assert isinstance(other.ask(wire.GetRows()), wire.Rows)
    kinds = [hear(deaf)["m"] for _ in range(40)]
    assert 0 < kinds.count("rows") < 20 < kinds.count("failure")


def test_peers_are_bounded_and_reaped(site, gateway):
    laptop = site.client()
    dealers = [site.connected(laptop) for _ in range(MAX_PEERS)]
    assert {ask(dealer, m="get_status")["m"] for dealer in dealers} == {"status"}
    assert "already serves" in ask(site.connected(laptop), m="get_status")["message"]
    dealers.pop().close()
    eventually(lambda: len(gateway.peers) == MAX_PEERS - 1)

    idle, viewer = dealers[:2]
    assert ask(viewer, m="subscribe", topics=[PULSE])["m"] == "pulse"
    events = viewer.get_monitor_socket(zmq.EVENT_DISCONNECTED)
    gateway.skip_s += QUIET_S + 1
    eventually(lambda: not gateway.peers)
    assert events.poll(30_000)
    viewer.disable_monitor()
    assert ask(idle, m="get_status")["m"] == "status"


def test_idle_connections_make_room_for_clients(site, gateway):
    laptop = site.client()
    assert ask(served := site.connected(laptop), m="get_status")["m"] == "status"
    [route] = gateway.peers
    with contextlib.ExitStack() as stack:
        idle = [
            stack.enter_context(socket.create_connection(("127.0.0.1", site.port), 30))
            for _ in range(MAX_CONNECTIONS + 1)
        ]
        while idle[0].recv(64):
            pass
        assert idle[-1].recv(64)
        idle[-1].setblocking(False)
        with pytest.raises(BlockingIOError):  # still open, so the first did not merely time out
            idle[-1].recv(64)
        assert ask(site.connected(laptop), m="get_status")["m"] == "status"
    assert ask(served, m="get_status")["m"] == "status" and route in gateway.peers


def test_a_port_in_use_is_a_clear_error(site):
    with socket.create_server(("127.0.0.1", site.port)):
        done = site.bardo.run("daemon", "--listen", f"tcp://localhost:{site.port}", exit=2)
    assert f"localhost:{site.port}: another program uses that port" in done.stderr.decode()


def test_ipv6(site):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("this machine has no IPv6 loopback")
    site.bardo.daemon("--listen", f"[::1]:{site.port}")
    eventually(lambda: accepts(site.port, "::1"))
    laptop, there = site.client(), HostPort("::1", site.port)
    laptop.keys.pair(there, site.keys.own("daemon").public)
    with Client(Address(laptop.home.keys, there)) as client:
        assert client.ask(wire.GetStatus()).recording
