"""OTLP/HTTP, against a real daemon, and the official SDK."""

import asyncio
import gzip
import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from google.protobuf.json_format import ParseDict
from google.rpc.status_pb2 import Status
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import (
    ExportTraceServiceRequest,
    ExportTraceServiceResponse,
)

from bardo_cli.settings import daemon
from bardo_daemon.runs.appraisal_settings import TraceSettings
from bardo_daemon.sources.otlp.address_and_token import address_of, token_for
from bardo_daemon.sources.otlp.protocol import JSON, MAX_BODY_BYTES, PROTOBUF, Rejection, spans_of
from bardo_daemon.sources.otlp.span_writer import SpanWriter, Unavailable
from bardo_proto.errors import BardoError
from tests.daemon.spans.support import (
    Receiver,
    appraised,
    chat,
    exported,
    in_base64,
    markers,
    of_type,
    request,
    tool,
    words,
)
from tests.support.alerts import appending_to, configure, json_lines, rule
from tests.support.faults import set_disk_full
from tests.support.forked import ForkedBardo
from tests.support.processes import eventually

EXAMPLE = [sys.executable, str(Path(__file__).parents[4] / "examples/traced_agent.py")]
AS_PROTOBUF, GZIP = {"Content-Type": PROTOBUF}, {"Content-Encoding": "gzip"}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    bardo = ForkedBardo(tmp_path_factory.mktemp("otlp") / "home")
    yield bardo, Receiver(bardo)
    bardo.close()


def protobuf(*spans, service):
    fields = request(*map(in_base64, spans), service=service)
    return ParseDict(fields, ExportTraceServiceRequest()).SerializeToString()


def test_every_encoding_and_every_retry_is_stored_once(served):
    bardo, receiver = served
    spans = [chat(0, "Once."), tool(1, error="down")]
    binary, text = protobuf(*spans, service="once"), json.dumps(request(*spans, service="once"))
    bodies = [(binary, AS_PROTOBUF), (gzip.compress(binary), AS_PROTOBUF | GZIP)]
    bodies += [(text.encode(), {}), (gzip.compress(text.encode()), GZIP)]
    with ThreadPoolExecutor(4) as pool:
        replies = [*pool.map(lambda sent: receiver.store(*sent), bodies)]
    replies.append(receiver.post(iter([text[:99].encode(), text[99:].encode()])))
    assert [(r.status_code, r.headers["content-type"], r.content) for r in replies] == [
        *[(200, PROTOBUF, b"")] * 2,
        *[(200, JSON, b"{}")] * 3,
    ]
    assert exported(bardo, "--golem", "once") == appraised(json.loads(text))


def test_bad_spans_are_a_partial_success(served):
    bardo, receiver = served
    receiver.store(request(chat(9), service="settled"))
    before = bardo.json("status", "--json")["refused"]
    spans = [chat(0, "Kept."), chat(1, spanId="00" * 8), chat(2, traceId="")]
    reply = receiver.store(protobuf(*spans, service="part"), AS_PROTOBUF)
    partial = ExportTraceServiceResponse.FromString(reply.content).partial_success
    assert (reply.status_code, partial.rejected_spans) == (200, 2) and "id" in partial.error_message
    reply = receiver.store(request(chat(3, spanId="not an id"), service="part"))
    assert reply.json()["partialSuccess"]["rejectedSpans"] == "1"
    assert words(exported(bardo, "--golem", "part")) == ["Kept."]
    assert bardo.json("status", "--json")["refused"] == before + 3


@pytest.mark.parametrize(
    ("status", "body", "options"),
    [
        (200, b"{}", {}),
        (200, b"", {"headers": AS_PROTOBUF}),
        (400, b"{", {}),
        (400, b'{"resourceSpans": [5]}', {}),
        (400, b"\xff\xff\xff", {"headers": AS_PROTOBUF}),
        (400, gzip.compress(b"{}")[:-4], {"headers": GZIP}),
        (403, b"{}", {"headers": {"Origin": "https://page.example"}}),
        (403, b"", {"headers": {"Origin": "null"}, "method": "OPTIONS"}),
        (404, b"{}", {"path": "/v1/metrics"}),
        (405, b"", {"method": "GET"}),
        (413, lambda: b" " * (MAX_BODY_BYTES + 1), {}),
        (413, lambda: iter([b" " * MAX_BODY_BYTES, b"{}"]), {}),
        (413, lambda: gzip.compress(b" " * (MAX_BODY_BYTES + 1), 1), {"headers": GZIP}),
        (415, b"{}", {"headers": {"Content-Type": "text/plain"}}),
        (415, b"{}", {"headers": {"Content-Encoding": "br"}}),
    ],
)
def test_the_specified_replies(served, status, body, options):
    reply = served[1].post(body() if callable(body) else body, **options)
    assert reply.status_code == status and "access-control-allow-origin" not in reply.headers
    if status != 200:
        is_json = reply.headers["content-type"] == JSON
        assert reply.json()["message"] if is_json else Status.FromString(reply.content).message


@pytest.mark.parametrize(("spans", "attributes"), [(20_001, 0), (1, 1_000_001)])
def test_a_body_of_countless_empty_parts_is_refused_unconverted(monkeypatch, spans, attributes):
    monkeypatch.setattr("google.protobuf.json_format.MessageToDict", None)
    sent = ExportTraceServiceRequest()
    scope = sent.resource_spans.add().scope_spans.add()
    scope.MergeFromString(b"\x12\0" * spans)
    scope.spans[0].MergeFromString(b"\x4a\0" * attributes)
    with pytest.raises(Rejection) as raised:
        spans_of(sent.SerializeToString(), {"content-type": PROTOBUF})
    assert raised.value.status == 413


def test_with_no_log_to_write_the_answer_is_to_try_again(bardo, monkeypatch):
    monkeypatch.setattr("bardo_daemon.sources.otlp.span_writer._PATIENCE_S", 0.2)
    intake = SpanWriter(bardo.home.address, bardo.home.log, TraceSettings(), None)
    spans, _ = spans_of(json.dumps(request(chat(0))).encode(), {"content-type": JSON})
    with pytest.raises(Unavailable):
        asyncio.run(intake.confirm(intake.take(spans, 0)))
    bardo.daemon()
    assert intake.outbox.flush(30) and asyncio.run(intake.confirm(intake.take(spans, 0))) == []
    intake.close()
    assert words(exported(bardo)) == ["Hold."]


@pytest.mark.skipif(sys.platform != "linux", reason="it sets another process's limits")
def test_a_full_disk_shows_spans_and_confirms_none_until_they_are_stored(bardo):
    receiver, bodies = Receiver(bardo), [request(chat(0, "One.")), request(tool(1, error="down"))]
    assert receiver.store(bodies[0]).status_code == 200
    set_disk_full(receiver.process, True)
    replies = [receiver.post(bodies[1]) for _ in range(2)]
    assert [(r.status_code, r.headers["retry-after"]) for r in replies] == [(503, "1")] * 2
    eventually(lambda: bardo.json("state")["tension"])
    set_disk_full(receiver.process, False)
    assert receiver.store(bodies[1]).status_code == 200
    receiver.process.kill()
    receiver.process.wait()
    assert exported(bardo) == appraised(*bodies)


def test_spans_and_habits_outlive_a_kill(bardo):
    configure(bardo, "[traces]\ntoken_budget = 6000\n")
    before = request(*map(chat, range(6)), tool(7, error="down"), tool(8, error="down"))
    after = request(tool(9, error="down"), chat(10, seconds=9))
    receiver = Receiver(bardo)
    assert receiver.store(before).status_code == 200
    receiver.process.kill()
    receiver.process.wait()
    receiver = Receiver(bardo, "--max-golems", 1)
    assert [receiver.store(body).json() for body in (before, after, after)] == [{}] * 3
    events, unbroken = exported(bardo), appraised(before, after, token_budget=6000)
    assert markers(events) == ["error", "retry", "loop", "latency"]
    for kind in ("daimon.appraisal", "vitality.update", "trace.span"):
        assert of_type(events, kind) == of_type(unbroken, kind)
    other = request(chat(0), chat(1), service="bob")
    assert receiver.store(other).json() == {}
    assert exported(bardo, "--golem", "bob") == appraised(other, token_budget=6000)


def test_a_token_and_no_content(bardo, tmp_path):
    (token := tmp_path / "token").write_text("sesame-9\n")
    configure(bardo, "[traces]\ncontent = false\n")
    receiver, body = Receiver(bardo, "--otlp-token-file", token), request(chat(0, "Unspeakable."))
    for offered in ({}, {"Authorization": "Bearer sesame"}, {"Authorization": "Basic sesame-9"}):
        assert receiver.post(body, offered).status_code == 401
    assert bardo.json("status", "--json")["events"] == 0
    assert receiver.store(body, {"Authorization": "Bearer sesame-9"}).status_code == 200
    on_disk = b"".join(file.read_bytes() for file in bardo.home.path.glob("log.bardo*"))
    assert b"m-1" in on_disk and b"Unspeakable" not in on_disk and b"sesame" not in on_disk


def test_addresses_and_which_need_a_token(monkeypatch):
    monkeypatch.delenv("BARDO_OTLP_TOKEN", raising=False)
    for written in ("4318", ":4318", "localhost", "http://127.0.0.1:4318/v1/traces"):
        assert address_of(written) == ("127.0.0.1", 4318)
    assert token_for(address_of("[::1]"), None) is None
    for written in ("0.0.0.0:4318", "[::]:4318", "agents.example"):
        with pytest.raises(BardoError, match="needs a token"):
            token_for(address_of(written), None)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("contnet = false", "the nearest is content"),
        ("content = 'no'", "neither true nor false"),
        ("redact = ['(']", "pattern 1 is not a regular expression"),
        ("cost_budget = nan", "not a number above 0"),
        ("rules.eror = 'off'", "the nearest is error"),
        ("rules.loop.pleasure = -3", "from -1 to 1"),
    ],
)
def test_a_wrong_setting_says_what_is_right(bardo, line, cause):
    with pytest.raises(BardoError, match=cause):
        daemon.gather({}, configure(bardo, f"[traces]\n{line}\n"))


def test_the_official_sdk_drives_a_live_viewer(bardo, terminal):
    receiver, viewer = Receiver(bardo), terminal("watch", "--undistorted", size=(140, 40))
    eventually(lambda: viewer.text.strip())
    env = {"OTEL_EXPORTER_OTLP_ENDPOINT": receiver.url, "OTEL_BSP_SCHEDULE_DELAY": "50"}
    env |= {"OTEL_EXPORTER_OTLP_COMPRESSION": "gzip", "no_proxy": "127.0.0.1"}
    subprocess.run([*EXAMPLE, "--stuck", "--pause", "0.3"], env=bardo.env | env, check=True)
    viewer.shows("stuck-clerk", "I will try again.", "STUCK", "failed the same way")
    assert "∿" in viewer.pty.output.decode(errors="replace")


def test_run_is_ready_for_an_agent_that_exports_at_once_and_hides_what_it_may_have_to(bardo):
    configure(bardo, "[traces]\nredact = ['(']\n")
    code = """
import os, sys, urllib.request as web
url, body = os.environ["OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"], sys.stdin.buffer.read()
while True:
    try: sys.exit(web.urlopen(web.Request(url, body, {"Content-Type": "application/json"})).close())
    except web.HTTPError as error: assert error.code == 503
"""
    body = json.dumps(request(chat(0, "Private."))).encode()
    assert (
        b"storing no content"
        in bardo.run("run", "--", sys.executable, "-c", code, stdin=body).stderr
    )
    assert words(exported(bardo)) == ["[m-1 answered; 100 tokens in, 20 tokens out]"]


def test_under_run_the_stuck_agent_looks_otherwise_and_trips_an_alert(bardo, tmp_path):
    alerts = tmp_path / "alerts"
    configure(bardo, rule(when="stochastic", below=0.6, command=appending_to(alerts)))
    for flags in ([], ["--stuck"]):
        assert bardo.run("run", "--", *EXAMPLE, "--pause", "0.02", *flags).stderr == b""
    well, stuck = (
        bardo.json("state", "--golem", g, "--at", "+90s") for g in ("clerk", "stuck-clerk")
    )
    assert (well["emotion"], well["run"]["status"], well["run"]["stuck_at"]) == (
        "calm",
        "done",
        None,
    )
    assert stuck["emotion"] == "sadness" and "while stuck" in stuck["run"]["why"]
    assert [alert["golem"] for alert in json_lines(alerts)] == ["stuck-clerk"]


def test_run_takes_no_traces_from_another_collector_unless_asked(bardo):
    def variables(*flags):
        done = bardo.run("run", *flags, "--", "env")
        return dict(re.findall(r"^(OTEL_\w+)=(\S*)", done.stdout.decode(), re.M)), done.stderr

    assert variables("--no-otlp") == ({}, b"")
    bardo.env |= (theirs := {"OTEL_EXPORTER_OTLP_ENDPOINT": "https://collector.example"})
    found, said = variables()
    assert found == theirs and b"--otlp" in said
    found, _ = variables("--otlp", "--golem", "ann")
    assert found["OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"].startswith("http://127.0.0.1:")
    assert (found["OTEL_BSP_SCHEDULE_DELAY"], found["OTEL_SERVICE_NAME"]) == ("100", "ann")
    assert re.fullmatch(
        r"authorization=Bearer%20\w{32}", found["OTEL_EXPORTER_OTLP_TRACES_HEADERS"]
    )
