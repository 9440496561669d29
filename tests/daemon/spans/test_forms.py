"""Spans as frameworks write them, and files as people save them."""

import contextlib
import gzip
import json
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider

from bardo_daemon.files.recording import Recording
from bardo_daemon.runs.appraisal_settings import TraceSettings
from bardo_daemon.spans.json_forms import spans_in
from bardo_daemon.spans.span import Span
from bardo_daemon.spans.translator import SpanTranslator
from bardo_proto.events import decode
from tests.daemon.spans.support import (
    appraised,
    chat,
    exported,
    in_base64,
    markers,
    of_type,
    pairs,
    request,
    root,
    span,
    tool,
    words,
)
from tests.support.alerts import configure
from tests.support.logs import decision, jsonl
from tests.support.processes import eventually

J = json.dumps
CALL = {"function": {"name": "look", "arguments": '{"q": "tea"}'}, "type": "function"}
DIALECTS = {
    "messages": {
        "gen_ai.output.messages": J(
            [
                {
                    "role": "assistant",
                    "parts": [
                        {"type": "reasoning", "content": "Hmm."},
                        {"type": "text", "content": "Hi."},
                        {"type": "tool_call", "name": "look", "arguments": {"q": "tea"}},
                    ],
                }
            ]
        )
    },
    "indexed": {
        "gen_ai.completion.0.role": "assistant",
        "gen_ai.completion.0.content": "Hi.",
        "gen_ai.completion.0.tool_calls.0.name": "look",
        "gen_ai.completion.0.tool_calls.0.arguments": '{"q": "tea"}',
    },
    "completion": {
        "gen_ai.completion": J([{"role": "assistant", "content": "Hi.", "tool_calls": [CALL]}])
    },
    "openinference": {
        "llm.output_messages.0.message.contents.0.message_content.text": "Hi.",
        "llm.output_messages.0.message.tool_calls.0.tool_call.function.name": "look",
        "llm.output_messages.0.message.tool_calls.0.tool_call.function.arguments": '{"q": "tea"}',
    },
    "response": {
        "output.value": J({"choices": [{"message": {"content": "Hi.", "tool_calls": [CALL]}}]})
    },
    "vercel": {
        "ai.response.text": "Hi.",
        "ai.response.toolCalls": J([{"toolName": "look", "args": '{"q": "tea"}'}]),
    },
    "adk": {
        "gcp.vertex.agent.llm_response": J(
            {
                "content": {
                    "role": "model",
                    "parts": [
                        {"text": "Hi."},
                        {"function_call": {"name": "look", "args": {"q": "tea"}}},
                    ],
                }
            }
        )
    },
}
EVENTS = {
    "gen_ai.choice": {"message": J({"content": "Hi.", "tool_calls": [CALL]})},
    "gen_ai.content.completion": DIALECTS["completion"],
    "gen_ai.client.inference.operation.details": DIALECTS["messages"],
}


@pytest.mark.parametrize("name", [*DIALECTS, *EVENTS])
def test_a_model_s_words_and_calls_in_each_dialect(name):
    usage = {"gen_ai.usage.prompt_tokens": "7", "llm.token_count.completion": 3}
    events = [{"name": name, "attributes": pairs(EVENTS[name])}] if name in EVENTS else []
    given = span("call", 0, attributes=usage | DIALECTS.get(name, {}), events=events)
    [end] = of_type(appraised(request(given)), "call.ended")
    assert (end["output"], end["input_tokens"], end["output_tokens"]) == (
        'Hi.\nlook(q="tea")',
        7,
        3,
    )


USAGES = {
    "mlflow": {"mlflow.llm.model": '"m"'}
    | {"mlflow.chat.tokenUsage": J({"input_tokens": 7, "output_tokens": 3})},
    "langfuse": {"langfuse.observation.model.name": "m"}
    | {"langfuse.observation.usage_details": J({"input": 7, "output": 3})},
    "claude_code.llm_request": {"model": "m", "input_tokens": 7, "output_tokens": 3},
}


@pytest.mark.parametrize("content", [True, False])
@pytest.mark.parametrize("name", USAGES)
def test_a_model_s_name_and_tokens_in_each_dialect(name, content):
    events = appraised(request(span(name, 0, attributes=USAGES[name])), content=content)
    assert words(events) == ["[m answered; 7 tokens in, 3 tokens out]"]


def test_an_embedding_says_nothing_and_spends_once():
    about = {"ai.model.id": "e", "ai.usage.tokens": 10}
    outer = span("ai.embed", 0, 2, about | {"ai.operationId": "ai.embed"})
    inner = span("do", 1, 0.5, about | {"ai.operationId": "ai.embed.doEmbed"})
    events = appraised(request(outer, inner | {"parentSpanId": outer["spanId"]}), token_budget=100)
    assert words(events) == [] and [e["economic"] for e in events if "economic" in e] == [0.9]


@pytest.mark.parametrize(
    "failed",
    [
        tool(0, status={"code": 2.0, "message": "down"}),
        tool(0, result=J({"content": [{"type": "text", "text": "down"}], "isError": True})),
        tool(0, result="An error occurred while running the tool: down"),
    ],
)
def test_a_failure_however_it_is_told(failed):
    [marker] = of_type(appraised(request(failed)), "daimon.somatic_marker")
    assert marker["valence"] < 0 and marker["situation"].endswith(": down")


def read(tmp_path, *contents):
    paths, warnings = [tmp_path / f"{n}.json" for n in range(len(contents))], []
    for path, content in zip(paths, contents, strict=True):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    with contextlib.closing(Recording(paths, None, warnings.append)) as recording:
        while not recording.done:
            recording.index(1)
        log = recording.archive.log
        return [json.loads(row.raw) for g in log.golems() for row in log.rows(g, 0)], warnings


SPANS = [root(0, 4), chat(2, "Sorry."), tool(1, error="down"), chat(0, "Looking.")]
WHOLE = request(*SPANS)
SAVED = {
    "object": J(WHOLE),
    "pretty": J(WHOLE, indent=2, sort_keys=True).replace("\n", "\r\n"),
    "array": J([*map(request, SPANS)], indent=1),
    "lines": jsonl(*map(request, SPANS), WHOLE),
    "base64": J(request(*map(in_base64, SPANS))),
    "snake": J(WHOLE).replace("Spans", "_spans").replace("TimeUnixNano", "_time_unix_nano"),
    "tempo": J({"batches": WHOLE["resourceSpans"]}),
    "gzip": gzip.compress(J(WHOLE).encode("utf-16")),
    "docker": jsonl(*({"log": J(request(one)) + "\n", "stream": "stdout"} for one in SPANS)),
}


@pytest.mark.parametrize("form", SAVED)
def test_each_form_of_otlp_gives_the_same_rows(tmp_path, form):
    events, warnings = read(tmp_path, SAVED[form])
    assert (events, warnings) == (appraised(WHOLE), [])
    assert words(events) == ["Looking.", "Sorry."]


def test_rotated_files_are_one_life(tmp_path):
    first, second = (request(tool(n, error="down")) for n in (0, 9))
    assert markers(read(tmp_path, J(second), J(first))[0]) == ["error", "retry"]


def test_the_sdk_s_console_output(tmp_path):
    tracer = TracerProvider(resource=Resource({"service.name": "ann"})).get_tracer("test")
    with tracer.start_as_current_span("run") as outer:
        about = {"gen_ai.tool.name": "look"}
        with (
            contextlib.suppress(KeyError),
            tracer.start_as_current_span("t", attributes=about) as t,
        ):
            raise KeyError("tea")
    events, warnings = read(tmp_path, f"{t.to_json()}\n{outer.to_json()}\n")
    child, parent = of_type(events, "trace.span")
    assert (child["parent_id"], child["error"]) == (parent["span_id"], "KeyError: 'tea'")
    assert (child["golem_id"], markers(events), warnings) == ("ann", ["error"], [])


@pytest.mark.parametrize("written", [2**63, float(2**63), str(2**63), "0x8000000000000000"])
def test_an_id_however_it_is_written(written):
    [found] = spans_in(request(chat(0, spanId=written)))
    assert found.id == "8000000000000000"


LLM = {"openinference.span.kind": "LLM", "output.value": "Hi."}
AT = {"start_time": "2026-01-01T00:00:00Z", "end_time": "2026-01-01T00:00:02Z", "name": "n"}
MICROSECONDS = 1_767_225_600_000_000
OBSERVATION = {"id": "b2", "traceId": "a1", "type": "GENERATION", "parentObservationId": None}
OBSERVATION |= {"output": '"Hi."', **AT}
DUMPS = {
    "jaeger": {
        "data": [
            {
                "processes": {"p": {"serviceName": "ann"}},
                "spans": [
                    {"traceID": "a1", "spanID": "b2", "operationName": "n", "processID": "p"}
                    | {"startTime": MICROSECONDS, "duration": 2_000_000}
                    | {"tags": [{"key": key, "value": v} for key, v in LLM.items()]}
                ],
            }
        ]
    },
    "zipkin": [
        {"traceId": "a1", "id": "b2", "name": "n", "tags": LLM}
        | {"timestamp": MICROSECONDS, "duration": 2_000_000}
    ],
    "phoenix": [
        {"context": {"trace_id": "a1", "span_id": "b2"}, "span_kind": "LLM", **AT}
        | {"attributes": {"llm": {"output_messages": [{"message.content": "Hi."}]}}}
    ],
    "columns": {"context.trace_id": "a1", "context.span_id": "b2", **AT}
    | {f"attributes.{key}": value for key, value in LLM.items()},
    "javascript": {"traceId": "a1", "spanId": "b2", "name": "n", "attributes": LLM}
    | {"startTime": [1_767_225_600, 0], "endTime": [1_767_225_602, 0]},
    "langfuse": {"trace": {"id": "a1", "name": "t", "observations": [OBSERVATION]}},
    "observation": OBSERVATION,
    "mlflow": {
        "info": {"trace_id": "tr-a1"},
        "data": {
            "spans": [
                {"trace_id": "a1", "span_id": "b2", **AT}
                | {"attributes": {"mlflow.spanType": '"LLM"', "mlflow.spanOutputs": '"Hi."'}}
            ]
        },
    },
    "tree": {
        "spans": [
            {"trace_id": "a1", "span_id": "c3", **AT}
            | {
                "child_spans": [
                    {"trace_id": "a1", "span_id": "b2", "parent_span_id": "c3"}
                    | {"timestamp": AT["start_time"], "duration": "PT2S", "span_attributes": LLM}
                ]
            }
        ]
    },
}


@pytest.mark.parametrize("form", DUMPS)
def test_other_dumps(tmp_path, form):
    events, warnings = read(tmp_path, J(DUMPS[form], indent=2))
    [end] = of_type(events, "call.ended")
    assert (end["output"], end["timestamp"], warnings) == ("Hi.", MICROSECONDS + 2_000_000, [])


@pytest.mark.parametrize("indent", [None, 2])
def test_an_oversize_attribute_is_shortened(tmp_path, indent):
    many = {f"key.{n}": "v" * 900 for n in range(1500)}
    events, warnings = read(
        tmp_path, J(request(chat(0, "word " * 2_000_000, extra=many)), indent=indent)
    )
    [ended], [stored] = of_type(events, "call.ended"), of_type(events, "trace.span")
    assert len(ended["output"]) > 900_000 and "…" in ended["output"] and not warnings
    assert stored["attributes"]["gen_ai.request.model"] == "m-1" and "…" in stored["attributes"]


def test_a_bad_span_is_named_and_an_event_that_mentions_one_stays_an_event(tmp_path):
    mention = decision("Mine.", span_id="b2", trace_id="a1", duration=3, timestamp=1_800_000_000)
    events, warnings = read(tmp_path, jsonl(request(chat(0), chat(1, spanId="0" * 16)), mention))
    assert warnings == ["line 1: a span needs a trace id and a span id, which are not all zeros"]
    assert (words(events), events[-1]) == (["Hold.", "Mine."], mention)


NAMES = [*{key for one in (*DIALECTS.values(), *USAGES.values(), LLM) for key in one}]
NAMES += ["gen_ai.usage.input_tokens"]
INNER = ["role", "parts", "content", "type", "name", "tool_calls", "key", "value", "spanId", "code"]
ANY = st.recursive(
    st.none() | st.integers() | st.floats() | st.text("a1{[\ud800:", max_size=4),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(INNER), inner, max_size=3)
    ),
    max_leaves=8,
)


@settings(max_examples=200)
@given(
    st.dictionaries(st.sampled_from(sorted(NAMES)), ANY | ANY.map(J), max_size=3),
    st.dictionaries(st.sampled_from([*SPANS[0], "events", "resource"]), ANY, max_size=2),
    st.sampled_from(["LLM", "TOOL", "RETRIEVER", "CHAIN"]),
    st.sampled_from([(), ("a",)]),
)
def test_whatever_a_span_holds_its_rows_are_events(attributes, fields, kind, patterns):
    attributes["openinference.span.kind"] = kind
    found = spans_in(request(root(0, 1) | {"attributes": attributes} | fields))
    spans = [one for one in found if isinstance(one, Span)]
    rows = [*SpanTranslator(TraceSettings(redact=patterns)).translate(spans)]
    assert len({row.key for row in rows}) == len(rows) >= len(spans)
    assert all(decode(row.raw).time for row in rows)


REAL = {
    "genai-openai": ("any_agent", "Write the year to a file.", [269, 359, 392], [16, 14, 46]),
    "genai-langchain": ("any_agent", "Wrote the year to a file", None, None),
    "openinference-rag": ("earnings-reports-rag", "was $40.1 billion.", [629], [19]),
}


@pytest.mark.parametrize("name", REAL)
def test_real_traces_replay_with_their_words_tools_and_tokens(bardo, shared, tmp_path, name):
    path, (golem, said, *counts) = shared / f"data/traces/{name}.json", REAL[name]
    events, _ = read(tmp_path, path.read_bytes())
    if counts[0] is None:
        calls = [
            s["attributes"] for s in json.loads(path.read_text())["spans"] if "llm" in s["name"]
        ]
        counts = [[c[f"gen_ai.usage.{way}_tokens"] for c in calls] for way in ("input", "output")]
    ends = [end for end in of_type(events, "call.ended") if end["kind"] == "model"]
    assert [[end[f"{way}_tokens"] for end in ends] for way in ("input", "output")] == counts
    tools = [event["name"] for event in of_type(events, "call.ended") if event["kind"] == "tool"]
    assert tools == (["get_current_time", "write_file"] if "genai" in name else [])
    frame = bardo.run("frame", path, "--size", "240x50").stdout.decode()
    assert golem in frame and said in frame and "DONE" in frame


def test_a_file_emitted_twice_is_stored_once_and_its_export_gives_the_same_body(bardo, tmp_path):
    (trace := tmp_path / "trace.json").write_text(J(WHOLE))
    configure(bardo, "[traces]\ntoken_budget = 1000\nredact = 'Sor+y'\n")
    bardo.daemon()
    bardo.run("emit", trace)
    bardo.run("emit", stdin=trace.read_bytes())
    stored = exported(bardo)
    assert words(stored) == ["Looking.", "[redacted]."]
    direct = bardo.json("state", trace)
    configure(bardo, "[traces.rules]\nerror = 'off'\n")
    (saved := tmp_path / "saved.jsonl").write_bytes(jsonl(*stored))
    assert bardo.json("state", saved) == direct
    assert direct["targets"]["economic"] == 0.76 and "pad.pleasure" in direct["derived"]


def test_a_pipe_need_not_end_for_its_spans_to_be_sent(bardo):
    bardo.daemon()
    emit = bardo.start("emit", stdin=subprocess.PIPE)
    emit.stdin.write(jsonl(WHOLE))
    emit.stdin.flush()
    eventually(lambda: bardo.json("status", "--json")["events"] == len(appraised(WHOLE)))
    emit.stdin.close()
    assert emit.wait() == 0
