"""Spans as OTLP JSON, the body that they give, and a daemon that receives them."""

import base64
import itertools
import json
import socket

import httpx

from bardo_daemon.runs.appraisal_settings import TraceSettings
from bardo_daemon.spans.json_forms import spans_in
from bardo_daemon.spans.translator import SpanTranslator
from tests.support.logs import START, Life
from tests.support.processes import eventually
from tests.support.runs import record, rows_of

ROOT = "f" * 16
_numbers = itertools.count(1)


def pairs(fields):
    kinds = {str: "stringValue", int: "intValue", float: "doubleValue"}
    return [
        {"key": key, "value": {kinds[type(v)]: str(v) if type(v) is int else v}}
        for key, v in fields.items()
    ]


def span(name, start, seconds=0.5, attributes=None, error=None, **more):
    return {
        "traceId": "ab" * 16,
        "spanId": f"{next(_numbers):016x}",
        "parentSpanId": ROOT,
        "name": name,
        "startTimeUnixNano": str(round((START + start) * 1e6) * 1000),
        "endTimeUnixNano": str(round((START + start + seconds) * 1e6) * 1000),
        "attributes": pairs(attributes or {}),
        "status": {"code": 2, "message": error} if error else {},
    } | more


def root(start, seconds, attributes=None, **more):
    return span("run", start, seconds, attributes, spanId=ROOT, parentSpanId="", **more)


def tool(start, name="search", arguments='{"q":"tea"}', result="found", **more):
    about = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name}
    about |= {"gen_ai.tool.call.arguments": arguments, "gen_ai.tool.call.result": result}
    return span(f"execute_tool {name}", start, attributes=about, **more)


def chat(start, text="Hold.", tokens=(100, 20), extra=None, **more):
    reply = [{"role": "assistant", "parts": [{"type": "text", "content": text}]}]
    about = {"gen_ai.operation.name": "chat", "gen_ai.request.model": "m-1"}
    about |= {"gen_ai.usage.input_tokens": tokens[0], "gen_ai.usage.output_tokens": tokens[1]}
    about |= {"gen_ai.output.messages": json.dumps(reply)}
    return span("chat m-1", start, attributes=about | (extra or {}), **more)


def in_base64(one):
    ids = ("traceId", "spanId", "parentSpanId")
    return one | {key: base64.b64encode(bytes.fromhex(one[key])).decode() for key in ids}


def request(*spans, service="ann", resource=None):
    about = {"attributes": pairs({"service.name": service} | (resource or {}))}
    return {"resourceSpans": [{"resource": about, "scopeSpans": [{"spans": [*spans]}]}]}


def recorded(*documents, **settings):
    """Record each document as a batch of its own, and give the log's archive."""
    settings = TraceSettings(**settings)
    translator = SpanTranslator(settings)
    rows = (translator.translate(spans_in(one)) for one in documents)
    return record((raw for batch in rows for _, raw, _ in batch), settings)


def appraised(*documents, **settings):
    return rows_of(recorded(*documents, **settings))


def of_type(events, name):
    return [event for event in events if event["type"] == name]


def markers(events):
    return [event["appraised"]["rule"] for event in of_type(events, "daimon.somatic_marker")]


def words(events):
    return [cue.text for cue in life_of(events).cues("decision")]


def life_of(events):
    return Life(
        *((event["timestamp"] / 1e6 - START, event) for event in events if "timestamp" in event)
    )


def exported(bardo, *args):
    return [json.loads(line) for line in bardo.run("export", *args).stdout.splitlines()]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Receiver:
    def __init__(self, bardo, *args):
        self.port = free_port()
        self.process = bardo.daemon("--otlp", self.port, *args)
        self.url = f"http://127.0.0.1:{self.port}"
        eventually(self._listens, "the receiver")

    def _listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def post(self, body, headers=None, path="/v1/traces", method="POST"):
        content = json.dumps(body).encode() if isinstance(body, dict) else body
        headers = {"Content-Type": "application/json"} | (headers or {})
        options = {"content": content, "headers": headers, "trust_env": False, "timeout": 60}
        return httpx.request(method, self.url + path, **options)

    def store(self, body, headers=None):
        """As an exporter does, which tries again when it is told to."""
        return eventually(lambda: (r := self.post(body, headers)).status_code != 503 and r)
