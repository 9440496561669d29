"""From spans to a body."""

import json
import random

import pytest

from bardo_daemon.runs.appraisal_settings import RULES, Effect, TraceSettings
from bardo_daemon.spans.json_forms import spans_in
from bardo_daemon.spans.translator import SpanTranslator
from bardo_proto import wire
from bardo_proto.model.readings import provenance_of
from bardo_proto.transport.client import expect
from tests.daemon.spans.support import (
    ROOT,
    appraised,
    chat,
    life_of,
    markers,
    of_type,
    recorded,
    request,
    root,
    span,
    tool,
    words,
)
from tests.support.logs import START, Life, mood


def last_mood(*spans, **settings):
    return of_type(appraised(request(*spans), **settings), "daimon.appraisal")[-1]


def clock(events, name):
    return [event[name] for event in of_type(events, "vitality.update") if name in event]


def test_failures_escalate_and_a_success_after_them_relieves():
    spans = [*(tool(n, error="down") for n in range(4)), tool(4)]
    events = appraised(request(*spans))
    assert markers(events) == ["error", "retry", "loop", "loop", "recovery"]
    assert [m["valence"] > 0 for m in of_type(events, "daimon.somatic_marker")] == [0, 0, 0, 0, 1]
    for axis in ("pleasure", "dominance"):
        _, *falling, relieved = [m[axis] for m in of_type(events, "daimon.appraisal")]
        assert falling == sorted(falling, reverse=True) and falling[0] < 0 and falling[-1] < -0.7
        assert relieved > falling[-1] + 0.3


def test_a_model_that_keeps_answering_is_no_recovery_from_a_failing_tool():
    spans = [one for n in range(5) for one in (chat(2 * n), tool(2 * n + 1, error="down"))]
    assert "recovery" not in markers(appraised(request(*spans, chat(11))))
    assert last_mood(*spans, chat(11))["pleasure"] < -0.7


@pytest.mark.parametrize(
    ("call", "loops"),
    [
        (lambda n: tool(n), True),
        (lambda n: tool(n, parentSpanId="", traceId=f"{n + 1:032x}"), True),
        (lambda n: tool(n, result=json.dumps({"type": "tool", "content": "no", "id": n})), True),
        (lambda n: tool(n, arguments=f'{{"page":{n}}}'), False),
        (lambda n: tool(n, result=f"{n}% done"), False),
        (lambda n: tool(n, arguments="", result=""), False),
        (lambda n: tool(n, traceId=f"{n + 1:032x}"), False),
    ],
    ids=["same", "lone", "wrapped", "paging", "polling", "unrecorded", "one-a-task"],
)
def test_a_loop_is_the_same_call_with_the_same_result(call, loops):
    assert (
        markers(appraised(request(*map(call, range(3)), resource={"process.pid": 7})))
        == ["loop"] * loops
    )


def test_a_failure_counts_once_however_many_parents_pass_it_on():
    step = span("step", 0, 2, error="down")
    failed = tool(0.1, error="down", parentSpanId=step["spanId"])
    spans = [failed, step, root(0, 3, error="down")]
    for batches in ([request(*spans)], [*map(request, spans)]):
        assert markers(appraised(*batches)) == ["error"]


def test_a_call_that_two_libraries_trace_counts_once():
    outer = chat(0, seconds=2)
    events = appraised(request(chat(0.5, parentSpanId=outer["spanId"]), outer), token_budget=1200)
    assert (words(events), clock(events, "economic")) == (["Hold."], [0.9])
    assert len(of_type(events, "call.started")) == 1


@pytest.mark.parametrize(
    ("usual", "now", "startles"),
    [
        ([1, 1.1, 0.9, 1, 1.2], 8, True),
        ([1, 1.1, 0.9, 1, 1.2], 2, False),
        ([9, 10, 11, 10, 9], 0.2, True),
        ([1, 1.1], 8, False),
        ([0.2, 5, 1, 9, 0.5, 3], 8, False),
        ([0.001] * 6, 0.05, False),
    ],
)
def test_a_latency_startles_against_the_agent_s_own_habit(usual, now, startles):
    spans = [chat(20 * n, seconds=seconds) for n, seconds in enumerate([*usual, now])]
    felt = of_type(appraised(request(*spans)), "daimon.somatic_marker")
    assert [marker["kind"] for marker in felt] == ["startle"] * startles


def test_pace_sets_arousal():
    slow, usual, fast = (last_mood(*(chat(gap * n) for n in range(9))) for gap in (40, 3.4, 0.6))
    assert slow["arousal"] < -0.4 and abs(usual["arousal"]) < 0.05 and fast["arousal"] > 0.4


def test_the_clocks_are_absent_until_their_limits_are_stated():
    spans = [chat(0), chat(1, tokens=(300, 80), extra={"gen_ai.usage.cost": 0.75})]
    plain = appraised(request(*spans))
    assert (clock(plain, "economic"), clock(plain, "epistemic")) == ([], [])
    stated = {"bardo.token_budget": 1000, "bardo.context_window": 400}
    for events in (
        appraised(request(*spans), token_budget=1000, context_window={"": 9, "m-": 400}),
        appraised(request(*spans, resource=stated)),
        appraised(request(*spans, root(0, 2, stated))),
    ):
        assert (clock(events, "economic"), clock(events, "epistemic")) == ([0.88, 0.5], [0.7, 0.05])
    both = appraised(request(*spans), token_budget=1000, cost_budget=1.0)
    assert clock(both, "economic") == [0.88, 0.25]


@pytest.mark.parametrize(
    ("scope", "left"),
    [("golem", [9, 8, 7, 6]), ("trace", [9]), ("run", [9, 8, 9, 8]), ("day", [9, 8, 7, 9])],
)
def test_a_budget_begins_again_with_its_scope(scope, left):
    batches = (
        request(chat(at, traceId=f"{at + 1:032x}"), resource={"process.pid": pid})
        for at, pid in [(0, 1), (1, 1), (2, 2), (86_400, 2)]
    )
    events = appraised(*batches, token_budget=1200, budget_per=scope)
    assert clock(events, "economic") == [tenths / 10 for tenths in left]


def test_the_stochastic_clock_is_the_share_of_recent_calls_that_succeeded():
    spans = [tool(n, result=str(n), error="down" if n < 5 else None) for n in range(25)]
    luck = clock(appraised(request(*spans)), "stochastic")
    assert (luck[0], luck[4], luck[9], luck[19], luck[24]) == (0.8, 0, 0.5, 0.75, 1)


def test_the_table_can_be_changed():
    rules = RULES | {"error": Effect(-0.9, 0, 0, -0.2), "retry": Effect(0, 0, 0, 0)}
    events = appraised(request(tool(0, error="x"), tool(1, error="x")), rules=rules)
    assert [m["valence"] for m in of_type(events, "daimon.somatic_marker")] == [-0.2, -0.2]
    assert of_type(events, "daimon.appraisal")[1]["pleasure"] == -0.9


def test_the_order_of_spans_changes_nothing_and_overlapping_calls_interleave():
    spans = [chat(0, seconds=1), tool(1, "slow", seconds=5), tool(2, "quick"), chat(7), root(0, 8)]
    events = appraised(request(*spans))
    assert events == appraised(request(*random.Random(1).sample(spans, 5), spans[0]))
    timeline = [
        (e["type"], e["name"], e["timestamp"] / 1e6 - START)
        for e in events
        if e.get("kind") == "tool"
    ]
    assert timeline == [
        ("call.started", "slow", 1),
        ("call.started", "quick", 2),
        ("call.ended", "quick", 2.5),
        ("call.ended", "slow", 6),
    ]
    one_by_one = appraised(*map(request, [spans[0], spans[2], spans[1], *spans[3:]]))
    times = [event["timestamp"] for event in one_by_one]
    assert times == sorted(times) and words(one_by_one) == words(events)


def test_no_row_has_the_words_before_their_marker():
    events = appraised(request(chat(0, "", error="overloaded"), chat(1, "Now it works.")))
    relief = events.index(of_type(events, "daimon.somatic_marker")[-1])
    assert "Now it works." not in json.dumps(events[: relief + 1])
    decision = life_of(events).cues("decision")[-1]
    assert [(m.kind, m.derived_by) for m in decision.follows] == [("positive", "recovery")]


def test_a_result_is_promoted_if_the_next_prompt_holds_it():
    found = {"openinference.span.kind": "RETRIEVER", "input.value": "tea"}
    for n, text in enumerate(['Tea is "green"\nor black.', "Coffee is roasted."]):
        found[f"retrieval.documents.{n}.document.content"] = text
    prompt = json.dumps([{"role": "user", "content": 'Given: Tea is "green"\nor black. Which?'}])
    spans = [span("find", 0, attributes=found), chat(1, extra={"gen_ai.input.messages": prompt})]
    thought = recorded(request(*spans, tool(2), root(0, 3))).head("ann").inner.thought
    assert [(one.specialist, one.text[:6], one.promoted) for one in thought.percepts] == [
        ("retrieve", "Coffee", False),
        ("observe", "Given:", True),
        ("retrieve", "Tea is", True),
        ("observe", "search", False),
    ]
    steps = [one.step for one in thought.steps]
    assert steps == ["retrieve", "observe", "analyze", "execute", "verify", "reflect"]


def test_whose_a_span_is():
    def golems(*batches, **settings):
        return [e.get("golem_id") for e in of_type(appraised(*batches, **settings), "trace.span")]

    spans = [chat(0), root(0, 1, {"gen_ai.agent.name": "planner"})]
    nameless = [request(one, service="unknown_service:python") for one in spans]
    assert golems(request(*spans), request(chat(2), service="bob")) == ["ann", "ann", "bob"]
    assert golems(request(*spans), golem_by="agent") == ["planner"] * 2
    assert golems(request(*spans, service="unknown_service")) == ["planner"] * 2
    later = request(chat(2, traceId="cd" * 16), service="unknown_service:python")
    assert golems(*nameless, later) == [None, None, "planner"]


def explained(life, link):
    return expect(
        wire.Explanation, life.queries.ask(wire.Explain("golem", link, START + 9, page=True))
    )


def test_each_value_is_derived_by_a_named_rule_from_stored_spans():
    spans = [chat(0), failed := tool(1, error="down"), root(0, 2)]
    events = appraised(request(*spans), token_budget=1000, context_window={"": 500})
    life = life_of(events)
    rules = {"pleasure": "error", "arousal": "status", "dominance": "error", "marker": "error"}
    rules |= {"economic": "budget", "epistemic": "context", "stochastic": "failure-rate"}
    for name, rule in (rules | {"emotion": "nearest", "heartbeat": "4 s"}).items():
        found = explained(life, name)
        assert provenance_of(life.at(9), name) == found.provenance == "derived"
        assert rule in found.rule and found.detail["spans"]
        for id, position in found.detail["spans"].items():
            assert events[position - 1]["span_id"] == id and position in found.sources
    for name in ("pipeline", "workspace"):
        found = explained(life, name)
        assert found.provenance == "derived" and "telemetry" in found.rule
    assert [*explained(life, "marker").detail["spans"]] == [failed["spanId"]]
    for position, event in enumerate(events, 1):
        if event.get("appraised", {}).get("spans"):
            links = [row.link for row in explained(life, f"event/{position}").page.blocks[-1].rows]
            cited = [events[int(link[6:]) - 1]["span_id"] for link in links]
            assert sorted(cited) == sorted(event["appraised"]["spans"])
    assert events[-1]["span_id"] == ROOT


def test_what_the_agent_reports_afterwards_is_reported():
    life = Life((0, mood(0.1, 0, 0, appraised={"rule": "pace"})), (1, mood(0.5, 0, 0)))
    assert [provenance_of(life.at(at), "pleasure") for at in (0, 1)] == ["derived", "reported"]


SECRET = "4111-2222"


def with_secrets():
    raised = {"name": "exception", "attributes": {"exception.message": SECRET}}
    hidden = json.dumps({"card": SECRET}).replace("-", "\\u002d")
    return request(
        chat(0, f"Your card is {SECRET}.", extra={"some.new.framework": SECRET}),
        *(tool(n, arguments=hidden, result=SECRET) for n in (1, 2, 3)),
        tool(4, "pay", error=f"declined: {SECRET}", events=[raised]),
        chat(5, "x" * 15_990 + SECRET * 9),
        resource={"process.command_line": SECRET},
    )


@pytest.mark.parametrize("settings", [{"content": False}, {"redact": (r"\d{4}-\d{4}",)}])
def test_private_content_is_in_no_row_and_the_body_is_the_same(settings):
    document = with_secrets()
    private, plain = appraised(document, **settings), appraised(document)
    assert "4111-" in json.dumps(plain)
    assert not any(part in json.dumps(private) for part in ("4111-", "4111\\", "-2222"))
    assert markers(private) == markers(plain) == ["loop", "error"]
    assert life_of(private).at(9).pad == life_of(plain).at(9).pad
    said = "[m-1 answered; 100 tokens in, 20 tokens out]"
    assert words(private)[0] == ("Your card is [redacted]." if "redact" in settings else said)


def test_without_content_a_name_that_is_a_sentence_or_a_query_is_withheld():
    task = f"Find who holds the card {SECRET}"
    named = {"traceloop.entity.name": task, "tool.name": "look"}
    spans = span(f"{task}.task", 0, attributes=named), span(f"GET /cards?q={SECRET}", 1)
    events = appraised(request(*spans), content=False)
    assert SECRET not in json.dumps(events)
    assert [e["name"] for e in of_type(events, "trace.span")] == ["[redacted]", "GET /cards"]


@pytest.mark.parametrize("pattern", [r"\d{5,}", r"token\w+"])
def test_a_pattern_does_not_stop_the_clocks(pattern):
    events = appraised(request(chat(0, tokens=(24_980, 20))), redact=(pattern,), token_budget=1e5)
    assert clock(events, "economic") == [0.75]


@pytest.mark.parametrize("tokens_in", [10, 710])
def test_cached_tokens_fill_the_window_whether_or_not_the_count_has_them(tokens_in):
    cache = {"gen_ai.usage.cache_read_input_tokens": 600}
    cache |= {"gen_ai.usage.cache_creation_input_tokens": 100}
    spans = request(chat(0, tokens=(tokens_in, 40), extra=cache))
    assert clock(appraised(spans, context_window={"": 1000}), "epistemic") == [0.25]


def heard_live(*batches):
    translator = SpanTranslator(TraceSettings())
    rows = (translator.translate(spans_in(request(*spans)), START + now) for now, spans in batches)
    events = [json.loads(raw) for batch in rows for _, raw, _ in batch]
    return [round(e["timestamp"] / 1e6 - START, 3) for e in of_type(events, "trace.span")]


@pytest.mark.parametrize("ahead", [30, 3000, 3e8])
def test_a_fast_clock_neither_stops_time_nor_loses_the_spacing(ahead):
    assert heard_live((1, [chat(0)]), (2, [chat(ahead)]), (4, [chat(3)])) == [0.5, 2, 3.5]
    assert heard_live((5, [chat(ahead + n) for n in (0, 1, 4)])) == [1, 2, 5]
