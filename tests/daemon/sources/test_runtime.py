"""`--ws` against a real server that follows the runtime's documents."""

import itertools
import json
import socket
import ssl
import subprocess
from shutil import which

import pytest

from bardo_daemon.sources.runtime import frames
from bardo_daemon.sources.runtime.endpoint import Endpoint
from bardo_daemon.sources.runtime.token import RuntimeAccess
from bardo_daemon.sources.sender import ThrottledLogger
from tests.daemon.sources.support import Stored, capturing, said
from tests.support.logs import decision, marker, mood
from tests.support.processes import eventually

TOKEN = "eyJhbGciOi.s3cr3t/+x.c2ln"
TRANSPORTS = {
    "ws": (lambda runtime: runtime.ws, 1),
    "sse": (lambda runtime: runtime.sse, 4),
    "sse-all": (lambda runtime: runtime.sse + "?categories=all", 1),
}
every_transport = pytest.mark.parametrize("transport", TRANSPORTS)


@pytest.fixture
def dial(daemon):
    def connected(runtime, transport="ws", **config):
        url, streams = TRANSPORTS[transport]
        running = daemon(ws=(url(runtime),), **config)
        eventually(lambda: running.rows and runtime.listeners == streams, lambda: running.journal)
        return running

    return connected


def closed_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@every_transport
def test_the_snapshot_sets_the_body_and_a_break_loses_nothing(runtimes, dial, bardo, transport):
    runtime = runtimes()
    running = dial(runtime, transport)
    runtime.emit(*said(1, 2))
    running.comes_to([1, 2])
    with runtime.away():
        runtime.emit(*said(3), marker(), *said(4))
    running.comes_to([1, 2, 3, 4])
    assert [json.loads(row.raw).get("sequence") for row in running.rows] == [None, 1, 2, 3, 4, 5]
    assert {(row.golem, row.source_kind) for row in running.rows} == {("g-7f3a", "runtime")}
    assert not any(running.losses)
    assert bardo.json("state")["phase"] == "conservation"


@every_transport
def test_a_restarted_runtime_is_read_from_its_start(runtimes, dial, transport):
    runtime = runtimes()
    running = dial(runtime, transport)
    runtime.emit(*said(*range(10)))
    running.comes_to(range(10))
    with runtime.away():
        runtime.restart()
        runtime.emit(*said(10, 11, 12))
    running.comes_to(range(13))
    runtime.restart()
    runtime.emit(*said(13, 14))
    running.comes_to(range(15))
    assert not any(running.losses)
    assert len(running.told("the runtime has restarted")) == 2


def test_a_killed_daemon_resyncs_and_only_ever_subscribes_and_resyncs(runtimes, bardo):
    runtime, stored = runtimes(), Stored(bardo.home)
    first = bardo.daemon("--ws", runtime.ws)
    eventually(lambda: runtime.listeners)
    runtime.emit(*said(1, 2))
    stored.comes_to([1, 2])
    first.kill()
    first.wait()
    runtime.emit(*said(3, 4))
    second = bardo.daemon("--ws", runtime.ws)
    stored.comes_to([1, 2, 3, 4])
    runtime.send("ping", {"type": "ping"}, {"type": "connection.established", "categories": ["x"]})
    runtime.send({"type": "backpressure.warning"}, {"request_id": "r", "status": "accepted"})
    assert runtime.links[-1].ping().wait(30)
    runtime.emit(*said(5))
    stored.comes_to([1, 2, 3, 4, 5])
    assert len(stored.rows) == 6
    assert not any(stored.losses)
    second.terminate()
    assert second.wait() == 0
    subscribe = {"type": "subscribe", "categories": ["all"]}
    assert runtime.heard == [subscribe, {"type": "resync", "lastSequence": 2}, subscribe]


@pytest.mark.parametrize("transport", ["ws", "sse-all"])
def test_too_old_a_resync_counts_what_is_gone(runtimes, dial, transport):
    runtime = runtimes(ring=5)
    running = dial(runtime, transport)
    runtime.emit(*said(1))
    running.comes_to([1])
    with runtime.away():
        runtime.emit(*said(*range(2, 22)))
    eventually(lambda: len(running.rows) == 3, "the fresh snapshot")
    runtime.emit(*said(22))
    running.comes_to([1, 22])
    assert running.losses.missing == 20


def test_repeats_are_dropped_and_a_missing_event_that_comes_is_missing_no_more(runtimes, dial):
    runtime = runtimes()
    running = dial(runtime)
    one, two, three = map(runtime.stamp, said(1, 2, 3))
    runtime.send(one, one, three)
    running.comes_to([1, 3])
    assert running.losses.missing == 1
    runtime.send(three, two, two, one)
    runtime.emit(*said(4))
    running.comes_to([1, 3, 2, 4])
    assert running.losses.missing == 0


def test_broken_frames_are_refused_and_binary_json_is_read(runtimes, dial):
    runtime = runtimes()
    running = dial(runtime)
    runtime.send("{broken", b"\xff\x00", json.dumps(runtime.stamp(*said(1))).encode())
    runtime.emit(mood("high", 0, 0), decision("x" * (2 << 20)), *said(2))
    running.comes_to([1, 2])
    assert (running.losses.refused, running.losses.missing, len(runtime.links)) == (4, 0, 1)


@pytest.mark.parametrize("transport", ["ws", "sse-all"])
def test_a_frame_too_large_to_take_is_passed_over(runtimes, dial, monkeypatch, transport):
    monkeypatch.setattr(frames, "MAX_FRAME_BYTES", 100_000)
    runtime = runtimes()
    running = dial(runtime, transport)
    runtime.emit(*said(1))
    running.comes_to([1])
    runtime.emit(decision("x" * 300_000), *said(2))
    running.comes_to([1, 2])
    assert running.losses.missing == 1


def test_events_that_name_no_golem_join_the_snapshots(runtimes, dial):
    runtime = runtimes()
    running = dial(runtime)
    runtime.send(
        {"seq": 1, "tsMillis": 1790000001000, "payload": {"inferenceToken": {"token": "a"}}}
    )
    eventually(lambda: len(running.rows) == 2)
    assert [row.golem for row in running.rows] == ["g-7f3a"] * 2


def test_a_flood_is_kept_whole(runtimes, dial):
    runtime = runtimes()
    running = dial(runtime)
    runtime.emit(*said(*range(6000)))
    running.comes_to(range(6000))


@pytest.mark.parametrize("scheme", ["ws", "http"])
def test_back_off_doubles_to_30_s_and_is_logged_once(daemon, scheme):
    running = daemon(ws=(f"{scheme}://127.0.0.1:{closed_port()}/events",))
    eventually(lambda: len(running.waits) >= 7)
    assert running.waits[:7] == [1, 2, 4, 8, 16, 30, 30]
    assert len(running.told("not connected")) == 1


@pytest.mark.parametrize("transport", ["ws", "sse-all"])
def test_a_silent_link_is_dialled_again_and_gives_no_sign_of_life(
    runtimes, dial, monkeypatch, transport
):
    monkeypatch.setattr(frames, "SILENCE_LIMIT_S", 0.3)
    runtime = runtimes()
    running = dial(runtime, transport)
    runtime.now += 60
    dials = len(runtime.requests)
    eventually(lambda: len(runtime.requests) >= dials + 2)
    runtime.emit(*said(1))
    running.comes_to([1])
    assert len(running.rows) == 2


def test_a_server_that_never_answers_does_not_hold_up_the_stop(bardo):
    with socket.create_server(("127.0.0.1", 0)) as server:
        where = f"127.0.0.1:{server.getsockname()[1]}/events"
        process = bardo.daemon("--ws", f"ws://{where}", "--ws", f"http://{where}")
        with server.accept()[0]:
            bardo.run("status")
            process.terminate()
            assert process.wait(timeout=30) == 0


@pytest.mark.parametrize("transport", ["ws", "sse"])
def test_a_renewed_token_is_picked_up_and_no_secret_is_kept(runtimes, daemon, tmp_path, transport):
    runtime, file = runtimes(token=TOKEN), tmp_path / "auth.json"
    file.write_text("expired-t0ken\n")
    url, streams = TRANSPORTS[transport]
    url = url(runtime).replace("//", "//ann:pa55word@") + "?golem=g-7f3a&key=qu3ry-key"
    running = daemon(ws=(url,), token_file=file)
    eventually(lambda: len(running.waits) >= 3)
    assert running.waits[:3] == [1, 2, 4]
    file.write_text(json.dumps({"user": "ann", "session": {"accessToken": TOKEN}}))
    eventually(lambda: runtime.listeners == streams)
    runtime.emit(decision("1", echo=f"{TOKEN} qu3ry-key pa55word expired-t0ken"))
    running.comes_to([1])
    file.unlink()
    waited = len(running.waits)
    with runtime.away():
        runtime.emit(*said(2))
    running.comes_to([1, 2])
    assert running.waits[waited] == 1
    assert all("key=qu3ry-key" in path for path, _ in runtime.requests)
    running.stop()
    kept = repr(running.journal).encode() + running.home.log.read_bytes()
    assert b"golem=g-7f3a" in kept
    assert [word for word in (b"s3cr3t", b"t0ken", b"pa55", b"qu3ry") if word in kept] == []


@pytest.mark.parametrize("transport", ["ws", "sse"])
def test_redirects_stay_on_the_origin(runtimes, daemon, monkeypatch, transport):
    monkeypatch.setenv("BARDO_RUNTIME_TOKEN", TOKEN)
    ours, other = runtimes(token=TOKEN), runtimes()
    url, _ = TRANSPORTS[transport]
    origin = "/".join(url(ours).split("/")[:3])
    ours.redirects = {"/old": url(other)}
    running = daemon(ws=(f"{origin}/old",))
    [entry, *_] = eventually(lambda: running.told("not connected"))
    assert "another origin" in entry["cause"]
    ours.redirects = {"/old": url(ours)}
    eventually(lambda: ours.listeners)
    assert other.requests == []


@pytest.mark.skipif(not which("openssl"), reason="needs openssl to make a certificate")
def test_a_certificate_is_checked(runtimes, daemon, monkeypatch, tmp_path):
    pem = tmp_path / "server.pem"
    make = "req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(["openssl", *make.split(), "-keyout", pem, "-out", pem], capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem)
    runtime = runtimes(tls=tls)
    running = daemon(ws=(runtime.ws,))
    assert "CERTIFICATE" in eventually(lambda: running.told("not connected"))[0]["cause"]
    assert runtime.requests == []
    monkeypatch.setenv("SSL_CERT_FILE", str(pem))
    eventually(lambda: running.rows)


def test_a_token_in_the_clear_is_warned_of_once(daemon, monkeypatch):
    monkeypatch.setenv("BARDO_RUNTIME_TOKEN", TOKEN)
    url = f"ws://127.0.0.1:{closed_port()}/events"
    assert Endpoint.parse(url).is_loopback
    assert not Endpoint.parse("ws://localhost.example/events").is_loopback
    monkeypatch.setattr(Endpoint, "is_loopback", False)
    monkeypatch.setenv("no_proxy", "*")
    running = daemon(ws=(url,))
    eventually(lambda: len(running.waits) > 2)
    assert sum("unencrypted" in entry["event"] for entry in running.journal) == 1


def test_sse_does_without_categories_that_the_runtime_refuses(runtimes, daemon):
    runtime = runtimes()
    runtime.unknown_categories = {"llm"}
    running = daemon(ws=(runtime.sse,))
    eventually(lambda: runtime.listeners == 3 and running.told("not served") and running.rows)
    runtime.send(b": keep alive\n\nevent: ping\ndata: {}\n\n")
    runtime.send(b'data: {"type": "decision.made",\r\ndata: "text": "1"}\r\n\r\n')
    running.comes_to([1])
    runtime.emit({"type": "trading.vault_deposit"}, *said(2))
    running.comes_to([1, 2])
    assert len(running.rows) == 3
    assert (running.losses.refused, running.losses.missing) == (0, 0)


def test_any_number_of_categories_goes_five_to_a_request():
    asked = "://localhost/events?categories=a,b,c,d,e,f"
    assert Endpoint.parse(f"http{asked}").streams == [list("abcde"), ["f"]]
    assert Endpoint.parse(f"ws{asked}").streams == [list("abcdef")]


@pytest.mark.parametrize(
    "written", [TOKEN, f"Bearer {TOKEN}\r\n", json.dumps({"jwt": TOKEN}), f'\ufeff"{TOKEN}"']
)
def test_token_files(tmp_path, written):
    (file := tmp_path / "token").write_text(written, "utf-8")
    assert RuntimeAccess(Endpoint.parse("ws://localhost"), file).token == TOKEN


@pytest.mark.parametrize(
    ("url", "token", "complaint"),
    [
        ("ftp://ann:s3cr3t@127.0.0.1/", "t", b"--ws: must be a URL"),
        ("ws://127.0.0.1:s3cr3t/", "t", b"--ws: must be a URL"),
        (None, None, b"cannot read the token file"),
        (None, "s3cr3t\nand more", b"holds no token"),
        (None, '{"token": "s3cr3t', b"broken JSON"),
    ],
)
def test_bad_settings_fail_at_the_start(bardo, tmp_path, url, token, complaint):
    if token:
        (tmp_path / "token").write_text(token)
    url = url or f"ws://127.0.0.1:{closed_port()}"
    error = bardo.run("daemon", "--ws", url, "--token-file", tmp_path / "token", exit=2).stderr
    assert complaint in error
    assert b"s3cr3t" not in error


def test_a_flapping_link_does_not_flood_the_journal():
    logger, journal = capturing()
    news = ThrottledLogger(logger, clock=itertools.count().__next__)
    for second in range(600):
        news.tell("state", "info", "up" if second % 2 else "down")
    assert 100 <= len(journal) <= 120
