"""From spans to runs and calls, in any order."""

import gzip
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bardo_daemon.runs.appraisal_settings import TraceSettings
from bardo_daemon.spans.json_forms import log_records_in, spans_in
from bardo_daemon.spans.translator import SpanTranslator
from bardo_proto.model.runs import Tokens
from tests.daemon.spans.support import (
    ROOT,
    appraised,
    chat,
    markers,
    pairs,
    recorded,
    request,
    root,
    span,
    tool,
    words,
)
from tests.support.logs import jsonl
from tests.support.runs import calls_in, record, rows_of, runs_in, snapshot_of

J = json.dumps
KINDS = {
    "model": lambda at: chat(at, extra={"gen_ai.usage.cost": 0.25}),
    "tool": lambda at: tool(at, arguments=str(at)),
    "failing": lambda at: tool(at, "deploy", error="down"),
    "agent": lambda at: span("a", at, 0.5, {"gen_ai.agent.name": f"agent {at}"}),
    "summing": lambda at: span("s", at, 0.5, SUMMING),
    "claude": lambda at: span("claude_code.tool", at, 0.5, {"tool_name": "Bash"}),
    "part": lambda at: span("claude_code.tool.execution", at, error="ShellError"),
    "paused": lambda at: tool(at, "refund", error="ApprovalRequired:"),
}
SUMMING = {"openinference.span.kind": "AGENT", "llm.token_count.prompt": 7000}


@st.composite
def forests(draw):
    """Each span has a kind, perhaps a session and a service of its own, and an earlier parent."""
    spans = []
    for at in range(draw(st.integers(1, 9))):
        one = KINDS[draw(st.sampled_from(sorted(KINDS)))](at)
        parent, service = draw(st.sampled_from([(None, "ann"), *spans, *spans]))
        one["parentSpanId"] = parent["spanId"] if parent else ""
        one["traceId"] = parent["traceId"] if parent else f"{at + 1:032x}"
        if session := draw(st.sampled_from([None, None, "s1", "s2"])):
            one["attributes"] += pairs({"session.id": session})
        spans.append((one, draw(st.sampled_from([service] * 5 + ["bob"]))))
    resource = draw(st.sampled_from([{}, {"process.pid": 7}]))
    return [request(one, service=service, resource=resource) for one, service in spans]


def counts_of(*batches):
    archive = recorded(*({"data": batch} for batch in batches))
    totals = [(r.id, r.calls, r.failed_calls, r.tokens, r.cost_usd) for r in runs_in(archive)]
    calls = {
        (c.golem, c.run, c.id, c.kind, c.outcome, c.agent, c.parent) for c in calls_in(archive)
    }
    calls = {call for call in calls if call[3] != "other"}
    return sorted((one for one in totals if any(one[1:])), key=repr), calls


@settings(max_examples=200)
@given(forests(), st.randoms(use_true_random=False))
def test_order_and_batching_change_no_count(spans, chance):
    shuffled = chance.sample(spans, len(spans))
    batches = [[]]
    for one in shuffled + chance.sample(spans, len(spans) // 3):
        batches += [[]] if chance.random() < 0.7 else []
        batches[-1].append(one)
    assert counts_of(*batches) == counts_of(spans)


def test_a_session_that_only_the_root_names_takes_its_calls_and_leaves_no_other_run():
    spans = [*(tool(n, error="down") for n in range(3)), root(0, 4, {"session.id": "s"})]
    [run] = runs_in(recorded(*map(request, spans)))
    assert (run.id, run.status, run.failed_calls, bool(run.stuck_at)) == ("s", "done", 3, True)


def test_a_sub_agent_s_own_id_makes_no_run():
    outer = tool(1, "ask", seconds=3)
    inner = chat(2, extra={"gen_ai.conversation.id": "sub"}, parentSpanId=outer["spanId"])
    first = chat(0, extra={"gen_ai.conversation.id": "main"})
    [run] = runs_in(recorded(*map(request, [first, inner, outer, root(0, 5)])))
    assert (run.id, run.tokens) == ("main", Tokens(200, 0, 0, 40))


def test_golem_by_run_gives_each_its_own():
    spans = (chat(n, extra={"session.id": f"s{n}"}, traceId=f"{n + 1:032x}") for n in (0, 1))
    assert recorded(request(*spans), golem_by="run").log.golems() == ["ann/s0", "ann/s1"]


def asking(at, name):
    part = {"type": "tool_call", "name": name, "arguments": {"cmd": "sleep 90"}}
    return chat(at, extra={"gen_ai.output.messages": J([{"role": "assistant", "parts": [part]}])})


def test_a_call_is_open_as_soon_as_the_model_has_asked_for_it():
    archive = recorded(request(asking(0, "shell")))
    [call] = snapshot_of(archive, 60).run.open
    assert (call.text, calls_in(archive)[-1].outcome) == ('shell(cmd="sleep 90")', "open")
    for next_span in (tool(1, "shell"), chat(1)):
        assert snapshot_of(recorded(request(asking(0, "shell")), request(next_span))).run.open == ()


def test_a_health_check_does_not_end_or_mend_a_run():
    check = span("GET /health", 2, traceId="cd" * 16, parentSpanId="")
    for before, status in ([chat(0)], "working"), ([chat(0), root(0, 1, error="down")], "failed"):
        batches = (request(*spans, resource={"process.pid": 7}) for spans in (before, [check]))
        assert [run.status for run in runs_in(recorded(*batches))] == [status]


def test_an_agent_s_failure_counts_though_its_root_says_nothing():
    agent = span("coder", 0, 2, error="Max turns exceeded")
    [run] = runs_in(recorded(request(chat(0, parentSpanId=agent["spanId"]), agent, root(0, 3))))
    assert (run.status, run.last_error) == ("failed", "Max turns exceeded")


def test_a_message_is_stored_once_and_whole():
    history = [{"role": "system", "content": "rule " * 9000 + "RULES"}]
    spans = []
    for n in range(12):
        history.append({"role": "user", "content": "context " * 3000 + f"QUESTION{n}."})
        answer = "line\n" * 5000 + f"ANSWER{n}."
        spans.append(chat(n, answer, extra={"gen_ai.input.messages": J(history)}))
        history.append({"role": "assistant", "content": answer})
    stored = J(appraised(*map(request, spans)))
    for mark in ("RULES", *(f"{kind}{n}." for kind in ("QUESTION", "ANSWER") for n in range(12))):
        assert stored.count(mark) == 1


def logs_of(one):
    def entry(name, body):
        ids = {key: one[key] for key in ("traceId", "spanId")}
        return ids | {"eventName": name, "body": {"stringValue": J(body)}}

    reply = {"message": {"role": "assistant", "content": "Tea."}}
    records = [entry("gen_ai.user.message", {"content": "Which?"}), entry("gen_ai.choice", reply)]
    return {"resourceLogs": [{"scopeLogs": [{"logRecords": records}]}]}


@pytest.mark.parametrize("order", [1, -1], ids=["logs-first", "span-first"])
@pytest.mark.parametrize("content", [True, False])
def test_content_that_comes_as_log_records(order, content):
    bare = span("chat", 0, attributes={"gen_ai.request.model": "m"})
    chosen = TraceSettings(content=content)
    translator = SpanTranslator(chosen)
    batches = [log_records_in(logs_of(bare)), spans_in(request(bare))][::order]
    archive = record((raw for b in batches for _, raw, _ in translator.translate(b)), chosen)
    [run], [call] = runs_in(archive), calls_in(archive)
    assert (run.title, call.output) == (("Which?", "Tea.") if content else (None, None))
    assert ("Tea." in J(rows_of(archive))) == content


def test_log_records_in_a_file(bardo, tmp_path):
    bare = span("chat", 0, attributes={"gen_ai.request.model": "m"})
    (path := tmp_path / "mixed.jsonl").write_bytes(jsonl(request(bare), logs_of(bare)))
    assert [call["output"] for call in bardo.json("calls", path, "--json")] == ["Tea."]


def raised(kind, message=""):
    about = {"exception.type": kind, "exception.message": message}
    return {"error": "failed", "events": [{"name": "exception", "attributes": pairs(about)}]}


@pytest.mark.parametrize(
    ("stopped", "status", "why"),
    [
        (tool(1, "pay", "{}", **raised("pydantic_ai.ApprovalRequired")), "waiting", "of pay()"),
        (span("n", 1, **raised("GraphInterrupt", "(Interrupt(value='Go?'),)")), "waiting", "Go?"),
        (chat(1, **raised("GeneratorExit")), "done", "normally"),
        (chat(1, **raised("KeyboardInterrupt")), "interrupted", "stopped"),
        (tool(1, "(merged tools)"), "done", "normally"),
        (span("handoff to b", 1, 1, {"openinference.span.kind": "TOOL"}), "done", "normally"),
    ],
)
def test_control_flow_is_no_failure_and_bookkeeping_no_call(stopped, status, why):
    archive = recorded(request(chat(0), stopped, root(0, 3)))
    [run] = runs_in(archive)
    assert (run.status, run.calls, markers(rows_of(archive))) == (status, 0, []) and why in run.why


@pytest.mark.parametrize(
    ("name", "usage"),
    [
        (
            "chat",
            {"gen_ai.usage.input_tokens": 900, "gen_ai.usage.output_tokens": 100}
            | {"gen_ai.usage.cache_read.input_tokens": 300},
        ),
        (
            "claude_code.llm_request",
            {"input_tokens": 600, "output_tokens": 100} | {"cache_read_tokens": 300},
        ),
        (
            "g",
            {
                "langfuse.observation.usage_details": J(
                    {
                        "input": 600,
                        "input_cached_tokens": 300,
                        "output": 40,
                        "output_reasoning_tokens": 60,
                    }
                )
            },
        ),
        (
            "v",
            {"ai.usage.inputTokens": 900, "ai.usage.cachedInputTokens": 300}
            | {"ai.usage.outputTokens": 40, "ai.usage.totalTokens": 1000},
        ),
    ],
)
def test_counts_do_not_overlap_and_reasoning_is_output(name, usage):
    [run] = runs_in(recorded(request(span(name, 0, attributes=usage))))
    assert run.tokens == Tokens(600, 300, 0, 100)


@pytest.mark.parametrize(
    "reply",
    [
        [{"role": "assistant", "parts": [{"type": "blob", "content": "AAAA"}, {"text": "Go on."}]}],
        [{"role": "thinking", "content": "Hmm."}, {"role": "assistant", "content": "Go on."}],
        [{"role": "model", "parts": [{"text": text}]} for text in ("G", "o", " ", "on.")],
        [
            {"id": "r", "type": "reasoning", "summary": [{"text": "Hmm."}]},
            {"id": "m", "type": "message", "role": "assistant", "content": [{"text": "Go on."}]},
        ],
    ],
)
def test_only_the_model_s_own_words_are_its_decision(reply):
    archive = recorded(request(chat(0, extra={"gen_ai.output.messages": J(reply)})))
    assert words(rows_of(archive)) == ["Go on."]
    assert calls_in(archive)[0].thinking == ("Hmm." if "Hmm." in J(reply) else None)


def test_an_older_log_keeps_its_body_and_lists_its_runs(bardo, tmp_path):
    def stored(one):
        fields = {"span_id": one.id, "trace_id": one.trace, "parent_id": one.parent}
        fields |= {"start_ns": one.start_ns, "end_ns": one.end_ns, "attributes": one.attributes}
        return {"type": "trace.span", "timestamp": one.end_ns / 1e9, "error": one.error, **fields}

    spans = spans_in(request(chat(0), tool(1, error="down"), root(0, 2)))
    (path := tmp_path / "old.jsonl").write_bytes(jsonl(*map(stored, spans)))
    [run] = bardo.json("runs", path, "--json")
    assert (run["status"], run["failed_calls"], run["tokens"]["input"]) == ("done", 1, 100)
    assert [call["name"] for call in bardo.json("calls", path, "--json")] == ["m-1", "search"]
    assert bardo.json("state", path)["run"] is None and ROOT in path.read_text()


FRAMEWORKS = {
    "pai-healthy": [("done", 4, 0, False)],
    "lg-healthy": [("done", 4, 0, False)],
    "pai-fail": [("failed", 4, 1, False)],
    "pai-r429": [("failed", 1, 0, False)],
    "pai-exit1": [("done", 6, 6, True)],
    "oai-loop": [("done", 16, 8, True)],
    "pai-hang": [("done", 2, 0, False)],
    "oai-three-at-once": [("done", 1, 0, False), ("done", 4, 0, False), ("done", 7, 7, True)],
    "oai-sub": [("done", 6, 1, False)],
    "lg-md": [("done", 1, 0, False)],
}


@pytest.mark.parametrize("name", FRAMEWORKS)
def test_what_real_frameworks_exported(shared, name):
    lines = gzip.decompress((shared / f"data/frameworks/{name}.jsonl.gz").read_bytes()).splitlines()
    documents = [*map(json.loads, lines)]
    for archive in (recorded({"data": documents}), recorded(*documents)):
        runs = runs_in(archive)
        found = [(r.status, r.calls, r.failed_calls, bool(r.stuck_at)) for r in runs]
        assert sorted(found) == FRAMEWORKS[name] and not any(run.open for run in runs)
        assert "recovery" not in markers(rows_of(archive))
        calls = calls_in(archive)
        if name == "oai-sub":
            assert {call.agent for call in calls} == {"coder", "tester", "researcher"}
        if name == "lg-md":
            assert calls[-1].output.count("\n") > 50 and "```" in calls[-1].output
