"""The Emitter, `bardo emit` and `bardo run` with a nats:// address."""

import asyncio
import contextlib
import json
import signal
import subprocess
import sys
import threading
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bardo_proto import Emitter
from bardo_proto.errors import BardoError
from bardo_proto.text import golem_name
from bardo_proto.transport.destinations import destination, open_outbox, spool_for
from bardo_proto.transport.nats import connection
from bardo_proto.transport.nats.address import NatsAddress
from bardo_proto.transport.nats.connection import NatsConnection
from bardo_proto.transport.nats.subjects import checked_filter, golems_in, overlap, subject_of
from bardo_proto.transport.send_queue import Policy, new_run
from bardo_proto.wire import Tag
from tests.daemon.sources.support import said
from tests.support.logs import decision, jsonl, marker
from tests.support.nats import far_from
from tests.support.processes import eventually


def texts_in(message):
    return [json.loads(line)["text"] for line in message.data.split(b"\n")]


def texts(server):
    return [text for message in server.messages for text in texts_in(message)]


def emit_at_once(emitter, events):
    with emitter._outbox._changed:
        for event in events:
            emitter.emit(event)


def test_what_waits_goes_as_one_message_on_each_golems_subject_with_an_id(clusters, daemon):
    server = clusters()
    with Emitter("ann", connect=f"{server.url}/north") as emitter:
        spread = json.dumps(decision("3"), indent=1) + "\n"
        emit_at_once(emitter, [*said(1), decision("2", golem_id="a.b *>é"), "{broken", spread])
        assert not emitter.flush(30)
        assert (emitter.stats.stored, emitter.stats.refused) == (3, 1)
    ann, odd = "bardo.events.north.ann", "bardo.events.north.a%2Eb%20%2A%3E%C3%A9"
    assert {m.subject: texts_in(m) for m in server.messages} == {ann: ["1", "3"], odd: ["2"]}
    assert len({message.headers["Nats-Msg-Id"] for message in server.messages}) == 2
    running = daemon(server.url)
    running.comes_to([1, 3, 2])
    assert [row.golem for row in running.rows] == ["ann", "ann", "a.b *>é"]


def test_events_that_share_a_message_keep_their_own_times(server, daemon):
    with Emitter(connect=server.url) as emitter:
        with emitter._outbox._changed:
            for event in said(1, 2):
                emitter.emit(event)
                time.sleep(0.05)
            first, second = (item.handed_at for item in emitter._outbox._waiting)
        assert emitter.flush(30)
    running = daemon(server.url)
    running.comes_to([1, 2])
    assert len(server.messages) == 1
    assert running.rows[1].time - running.rows[0].time == pytest.approx(second - first, abs=0.001)


@pytest.mark.parametrize("was_stored", [True, False], ids=["answer lost", "event lost"])
def test_a_resend_is_stored_once_and_in_its_turn(server, monkeypatch, was_stored):
    post, failed = NatsConnection.post, []

    async def lossy(self, subject, body, headers=None):
        if failed:
            return await post(self, subject, body, headers)
        failed.append(was_stored and await (await post(self, subject, body, headers)))
        emit_at_once(emitter, said(3, 4))
        return asyncio.Future()

    monkeypatch.setattr(NatsConnection, "post", lossy)
    with Emitter(connect=server.url) as emitter:
        emit_at_once(emitter, said(1, 2))
        assert eventually(lambda: failed) and emitter.flush(30)
    assert [texts_in(message) for message in server.messages] == [["1", "2"], ["3", "4"]]


@pytest.mark.parametrize("limit", ["max_payload", "max_msg_size"])
def test_a_burst_is_cut_to_the_size_that_is_allowed(clusters, limit):
    server = clusters(settings="max_payload: 2000" * (limit == "max_payload"))
    server.create_stream(max_msg_size=2000 if limit == "max_msg_size" else -1)
    with Emitter(connect=server.url) as emitter:
        emit_at_once(emitter, said(*range(300)))
        assert emitter.flush(30) and emitter.stats.stored == 300
    assert texts(server) == list(map(str, range(300))) and len(server.messages) < 30


def test_an_event_that_is_long_on_the_way_gets_through_both_ways(server, daemon, monkeypatch):
    monkeypatch.setattr(connection, "PATIENCE_S", 0.2)
    with far_from(server.nodes[0], bytes_per_s=500_000) as url, Emitter(connect=url) as emitter:
        emit_at_once(emitter, [decision("1", padding="x" * 450_000), *said(2)])
        daemon(url).comes_to([1, 2])
        assert emitter.flush(30)


def test_an_event_with_a_key_is_the_same_in_any_run(server):
    for keys in ("1ab2", "3bc"):
        with contextlib.closing(
            open_outbox(destination(server.url), new_run(None), Policy(10, 10**6))
        ) as outbox:
            with outbox._changed:
                for key in keys:
                    tag = Tag(key) if key.isalpha() else None
                    outbox.put(json.dumps(decision(key)).encode(), tag=tag)
            assert outbox.flush(30)
    assert texts(server) == list("1ab23c")


def test_after_an_outage_the_next_emitter_sends_what_was_spooled(server, daemon):
    [node] = server.nodes
    node.process.terminate()
    node.process.wait()
    with Emitter(connect=server.url, max_events=5) as emitter:
        for event in said(*range(100)):
            emitter.emit(event)
        assert "cannot publish to nats://" in eventually(lambda: emitter.stats.last_error)
    assert (emitter.stats.spooled, emitter.stats.dropped) == (100, 0)
    node.start()
    # As if the first three had been stored in another parcel, whose answer was lost.
    spool = spool_for(address := destination(server.url))
    segment = spool.read(spool.abandoned()[0].path)
    with contextlib.closing(open_outbox(address, segment.run, Policy(10, 10**6))) as outbox:
        outbox.resume(segment.events[:3], 0)
        assert outbox.flush(30)
    with Emitter(connect=server.url) as emitter:
        emitter.emit(*said(100))
        assert emitter.flush(30)
    running = daemon(server.url)
    running.comes_to(range(101))
    assert running.rows[0].time < server.messages[0].time.timestamp() - 0.01


@pytest.mark.parametrize("state", ["up", "frozen", "gone"])
def test_an_agent_ends_in_silence_whatever_the_server_does(server, state):
    [node] = server.nodes
    if state != "up":
        node.process.send_signal(signal.SIGSTOP if state == "frozen" else signal.SIGKILL)
    url = server.url.replace("127.0.0.1", "localhost")
    # Were an absent server given this grace, the test would time out.
    grace_s = 0.1 if state == "frozen" else 1000
    agent = f"""from bardo_proto import Emitter
emitter = Emitter(connect={url!r}, exit_grace_s={grace_s})
emitter.emit({decision("1")!r})"""
    done = subprocess.run([sys.executable, "-c", agent], capture_output=True, timeout=60)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert state != "up" or texts(server) == ["1"]


def test_an_emitter_that_is_thrown_away_sends_its_events_and_ends_its_thread(server):
    before = set(threading.enumerate())
    Emitter(connect=server.url).emit(decision("1"))
    eventually(lambda: set(threading.enumerate()) <= before)
    assert texts(server) == ["1"]


def test_emit_names_each_line_that_the_stream_cannot_take(clusters, bardo):
    server = clusters(settings="max_payload: 4096")
    server.create_stream(max_msg_size=2000)
    events = jsonl(*said(1), decision("x" * 4040), decision("x" * 3000), {"type": 5}, *said(2))
    errors = bardo.run("emit", "--connect", server.url, stdin=events, exit=1).stderr.decode()
    for line, cause in [(2, "max_payload"), (3, "max_msg_size"), (4, "`type`")]:
        assert any(f"line {line}" in told and cause in told for told in errors.splitlines()), errors
    assert texts(server) == ["1", "2"]


def test_emit_fails_with_the_cause_when_the_stream_is_full(clusters, bardo):
    server = clusters()
    server.create_stream(max_msgs=1, discard="new")
    events = jsonl(*said(1), decision("2", golem_id="bob"))
    done = bardo.run("emit", "--connect", server.url, "--timeout=1s", stdin=events, exit=None)
    assert done.returncode and b"maximum messages exceeded" in done.stderr
    assert b"line 2 on, nothing is confirmed" in done.stderr


def test_run_publishes_and_a_viewer_sees_it_live(server, bardo, terminal):
    bardo.daemon("--nats", server.url)
    watching = terminal("watch")
    lines = jsonl(marker(), decision("Hold the line.")).decode()
    bardo.run("run", "--golem", "ann", "--connect", server.url, "--", "printf", "%s", lines)
    watching.shows("LIVE", "Hold the line.")


def test_without_the_extra_only_nats_fails_and_says_why(bardo, tmp_path):
    (tmp_path / "nats.py").write_text("raise ImportError")
    bardo.env["PYTHONPATH"] = f"{tmp_path}:{bardo.env.get('PYTHONPATH', '')}"
    bardo.run("daemon", "--check")
    for command in (["emit", "--connect"], ["daemon", "--nats"], ["daemon", "--check", "--nats"]):
        assert b"needs the extra `nats`" in bardo.run(*command, "nats://127.0.0.1:1", exit=2).stderr


@given(st.text(min_size=1), st.sampled_from([None, "north", "eu.north"]))
def test_any_name_is_one_token_and_comes_back(written, group):
    name = golem_name(written)
    subject = subject_of(name, group)
    assert golems_in(checked_filter(subject))[0] == name
    assert overlap(f"bardo.events.{group}.*" if group else "bardo.events.*", subject)
    assert not {"*", ">"} & set(subject)


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [("a.>", "a.b.c", True), ("a.>", "a", False), ("*.b", "a.*", True), ("a.*", "b.*", False)],
)
def test_filters_overlap(one, other, expected):
    assert overlap(one, other) == overlap(other, one) == expected


@pytest.mark.parametrize(
    ("text", "shown", "login"),
    [
        ("nats://a", "nats://a:4222", ()),
        ("NATS://t0k@a:1/,nats://b", "nats://a:1,nats://b:4222", ("t0k",)),
        ("tls://u:p%2C:@@[::1],b:2/eu.north", "tls://[::1]:4222,tls://b:2/eu.north", ("u", "p,:@")),
    ],
)
def test_addresses(text, shown, login):
    address = NatsAddress.parse(text)
    assert (str(address), address.login) == (shown, login)


@pytest.mark.parametrize(
    "text",
    [
        "a:1",
        "nats://",
        "nats://a:0",
        "nats://a/x.>",
        "nats://a/x,b/y",
        "nats://u:hush/@a",
        "nats://hush,x@a",
        "nats://u:hush",
    ],
)
def test_a_bad_address_is_not_quoted(text):
    with pytest.raises(BardoError, match="a NATS address is") as raised:
        NatsAddress.parse(text)
    assert "hush" not in str(raised.value)
