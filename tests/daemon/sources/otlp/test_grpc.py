"""OTLP over gRPC and OTLP logs, at the same port as traces over HTTP."""

import grpc
import pytest
from opentelemetry.exporter.otlp.proto.grpc.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor

from tests.daemon.sources.otlp.test_receiver import protobuf
from tests.daemon.spans.support import Receiver, chat, exported, request, span, words
from tests.daemon.spans.test_runs import logs_of

EXPORT = "/opentelemetry.proto.collector.trace.v1.TraceService/Export"
DIRECT = [("grpc.enable_http_proxy", 0)]


def test_the_official_exporter(bardo, monkeypatch):
    monkeypatch.setenv("no_grpc_proxy", "127.0.0.1")
    exporter = OTLPSpanExporter(Receiver(bardo).url, compression=grpc.Compression.Gzip, timeout=60)
    provider = TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    provider.get_tracer("test").start_span("t", attributes={"gen_ai.tool.name": "look"}).end()
    provider.shutdown()
    assert [call["name"] for call in bardo.json("calls", "--json")] == ["look"]


def test_a_token_is_needed_and_a_bad_body_is_named(bardo, tmp_path):
    (token := tmp_path / "token").write_text("sesame-9")
    receiver = Receiver(bardo, "--otlp-token-file", token)
    body, bearer = protobuf(chat(0), service="ann"), [("authorization", "Bearer sesame-9")]
    with grpc.insecure_channel(f"127.0.0.1:{receiver.port}", DIRECT) as channel:
        export = channel.unary_unary(EXPORT)
        for sent, metadata, code in ((body, [], "UNAUTHENTICATED"), (b"\xff", bearer, "INVALID")):
            with pytest.raises(grpc.RpcError) as raised:
                export(sent, 60, metadata, wait_for_ready=True)
            assert raised.value.code().name.startswith(code)
        assert export(body, 60, bearer) == b""
    assert words(exported(bardo)) == ["Hold."]


def test_content_in_logs_joins_its_span(bardo):
    receiver = Receiver(bardo)
    bare = span("chat", 0, attributes={"gen_ai.request.model": "m"})
    assert receiver.post(logs_of(bare), path="/v1/logs").status_code == 200
    assert receiver.post(b"{", path="/v1/logs").status_code == 400
    receiver.store(request(bare))
    assert words(exported(bardo)) == ["Tea."]
