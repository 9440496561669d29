"""These are the events that tell of a span as it begins and ends, and that correct it later."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from bardo_daemon.runs.call_inputs import call_text
from bardo_daemon.runs.call_records import excerpt
from bardo_daemon.spans.calls import SpanCall
from bardo_daemon.spans.reading import ReadSpan
from bardo_daemon.spans.seen_messages import Conversation, Request, thread_of
from bardo_daemon.spans.trace_tree import Node, Standing, TraceTree
from bardo_proto.events import runs
from bardo_proto.text import as_text

# Each event has a slot: a name that is its own among the events of its span.
Told = Iterator[tuple[str, runs.RunEvent]]

_REQUEST_CHARS = 200


def beginning(one: ReadSpan, standing: Standing, talk: Conversation, is_top: bool) -> Told:
    call = one.call
    node = one.node
    started = runs.CallStarted(
        id=node.id, kind=standing.kind, name=node.name, parent=standing.parent, agent=standing.agent
    )
    # A top span's input is the task only where no model's prompt says so.
    if call.kind == "model" or (is_top and standing.kind in ("other", "agent")):
        news = talk.news_in(call.prompt, one.span.trace)
        if news.request and standing.parent:
            started.input = "\n".join(filter(None, [news.rest, f"user: {news.request}"]))
        else:
            started.input = news.rest or None
            yield from [("prompt", runs.RunPrompt(text=news.request))] if news.request else []
        started.left_out = news.left_out or None
    else:
        started.input = call.input or None
    if call.kind == "model":
        for request in talk.take_answered(thread_of(call.prompt)):
            gone = runs.CallUpdated(id=request.id, turn=request.turn, withdrawn=True)
            yield f"answered-{request.id}", gone
    elif standing.kind and (asked := talk.take_request(node.name)):
        started.replaces = asked.id
    if standing.kind:
        yield "start", started


def ending(one: ReadSpan, standing: Standing, talk: Conversation, started_s: float) -> Told:
    node = one.node
    talk.note(one.call)
    if node.is_paused:
        yield "wait", runs.RunWaiting(reason=node.asks)
    if standing.kind is None:
        return
    if node.kind == "tool":
        talk.ended_ns[node.name] = max(talk.ended_ns.use(node.name), node.end_ns)
    ended = replace(
        one.ending,
        id=node.id,
        kind=standing.kind,
        parent=standing.parent,
        agent=standing.agent,
        started=started_s,
    )
    if standing.outcome != node.outcome:
        ended.outcome = standing.outcome
        ended.error = standing.error
        ended.digests = replace(ended.digests or runs.Digests(), failure=standing.error)
    if node.kind == "other":  # its answer comes with the turn's ending
        ended.output = None
    yield "end", ended
    yield from _requests(one.call, node, one.span.trace, talk)


def _requests(call: SpanCall, node: Node, turn: str, talk: Conversation) -> Told:
    for number, asked in enumerate(call.requests[:8]):
        if talk.ended_ns.get(asked.name, 0) <= node.end_ns:  # or its own span came first
            request = Request(f"{node.id}.{number}", turn, asked.name, thread_of(call.prompt))
            talk.requests.append(request)
            given = as_text(asked.arguments)
            given = given if len(given) <= _REQUEST_CHARS else _opening(asked.name, given)
            event = runs.CallStarted(id=request.id, name=asked.name, input=given, requested=True)
            yield f"request-{number}", event


def _opening(name: str, given: str) -> str:
    return excerpt(call_text(name, given)[len(name) + 1 : -1], _REQUEST_CHARS)


def turn_ending(tree: TraceTree, top: Node, answer: str | None) -> runs.RunEvent:
    if pause := tree.pause_in(top):
        return runs.RunWaiting(reason=pause.asks)
    last = tree.last_word(top)
    if last.outcome == "failed":
        is_tool = last.kind not in ("other", "model")
        return runs.RunEnded(
            outcome="failed", error=f"{last.name}: {last.error}" if is_tool else last.error
        )
    if last.outcome == "cancelled":
        return runs.RunEnded(outcome="interrupted")
    return runs.RunEnded(outcome="done", text=None if tree.has_below(top, "words") else answer)


def correction(node: Node, before: Standing, after: Standing) -> runs.CallUpdated | None:
    if before.kind is None or before == after:
        return None
    if after.kind is None:
        return runs.CallUpdated(id=node.id, withdrawn=True)
    changes: dict[str, Any] = {
        name: new or ""
        for name, old, new in zip(after._fields, before, after, strict=True)
        if old != new
    }
    to_run = changes.pop("run", None)
    return runs.CallUpdated(id=node.id, to_run=to_run, **changes)
