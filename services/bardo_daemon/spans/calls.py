"""What a span did, by the GenAI conventions, OpenInference, and their common dialects."""

import re
from typing import Any, Literal

from msgspec import Struct, field

from bardo_daemon.runs.call_enrichment import is_placeholder
from bardo_daemon.runs.call_inputs import parsed
from bardo_daemon.runs.call_outcomes import stop_in
from bardo_daemon.spans.chat_messages import (
    THINKING,
    MessagePart,
    ToolCall,
    calls_in,
    said_in,
    spoken,
    under,
)
from bardo_daemon.spans.span import Attributes, Span, amount, first, word
from bardo_daemon.spans.token_usage import TOKENS_IN, TOKENS_OUT, tokens_in
from bardo_proto.events.runs import Document
from bardo_proto.text import as_text

Kind = Literal["model", "tool", "retrieval", "embedding", "guardrail", "evaluation", "other"]

KIND_KEYS = (
    *("openinference.span.kind", "gen_ai.operation.name", "traceloop.span.kind"),
    *("ai.operationId", "langfuse.observation.type", "mlflow.spanType", "llm.request.type"),
)
_KIND_WORDS: dict[Kind, str] = {
    "model": "llm chat chat_model text_completion completion generate_content call_llm generation "
    "responses dogenerate dostream",
    "tool": "tool execute_tool toolcall",
    "retrieval": "retriever retrieval retrieve reranker rerank search_memory",
    "embedding": "embedding embeddings embed embedmany doembed",
    "guardrail": "guardrail",
    "evaluation": "evaluator",
    "other": "agent chain invoke_agent create_agent invoke_workflow workflow task prompt "
    "generatetext streamtext generateobject streamobject handoff",
}
_KINDS = {name: kind for kind, names in _KIND_WORDS.items() for name in names.split()}
MODEL_KEYS = (
    *("gen_ai.response.model", "gen_ai.request.model", "llm.model_name", "ai.model.id"),
    *("embedding.model_name", "llm.request.model", "mlflow.llm.model"),
    "langfuse.observation.model.name",
)
TOOL_KEYS = ("gen_ai.tool.name", "tool.name", "ai.toolCall.name", "traceloop.entity.name")
_PLAIN_IN = (
    *("input.value", "traceloop.entity.input", "langfuse.observation.input", "mlflow.spanInputs"),
    "gen_ai.input",
)
_PLAIN_OUT = (
    *("gen_ai.output", "output.value", "traceloop.entity.output", "langfuse.observation.output"),
    *("mlflow.spanOutputs", "final_result"),
)
_PROMPTS = (
    *("gen_ai.input.messages", "llm.input_messages", "gen_ai.prompt", "llm.prompts"),
    *("ai.prompt.messages", "gcp.vertex.agent.llm_request", *_PLAIN_IN),
)
_REPLIES = (
    *("gen_ai.output.messages", "llm.output_messages", "gen_ai.completion", "llm.completions"),
    *("gen_ai.response.text", "ai.response.text", "ai.response.object"),
    *("gcp.vertex.agent.llm_response", *_PLAIN_OUT),
)
_ARGUMENTS = (
    *("gen_ai.tool.call.arguments", "gen_ai.tool.args", "gen_ai.tool.input", "tool_arguments"),
    *("ai.toolCall.args", "ai.toolCall.input", "gcp.vertex.agent.tool_call_args"),
    *("gen_ai.retrieval.query.text", *_PLAIN_IN),
)
_RESULTS = (
    *("gen_ai.tool.call.result", "gen_ai.tool.output", "tool_response", "ai.toolCall.result"),
    *("ai.toolCall.output", "gcp.vertex.agent.tool_response", *_PLAIN_OUT),
)
_DOCUMENTS = ("gen_ai.retrieval.documents", "reranker.output_documents", "retrieval.documents")
_SYSTEM = "gen_ai.system_instructions"
_MESSAGE_EVENT = re.compile(r"gen_ai\.(system|user|assistant|tool)\.message")
# The events hold what these do, so a stored span leaves them out.
CONTENT_KEYS = (*_PROMPTS, *_REPLIES, *_ARGUMENTS, *_RESULTS, *_DOCUMENTS, _SYSTEM, "events")
# A dialect sets this: `part` passes its failure to the call above it, and `none` is no call.
ROLE = "bardo.role"
_AGENT_KINDS = ("agent", "invoke_agent")


class SpanCall(Struct):
    """This is what one span did, whichever convention described it."""

    kind: Kind
    name: str
    error: str | None
    input: str = ""
    output: str = ""
    # A model's prompt and reply are also here in their parts.
    prompt: list[MessagePart] = field(default_factory=list)
    reply: list[MessagePart] = field(default_factory=list)
    documents: list[Document] = field(default_factory=list)

    @property
    def thinking(self) -> str:
        return "\n".join(str(part.what) for part in self.reply if part.role == THINKING)

    @property
    def requests(self) -> list[ToolCall]:
        return [part.what for part in self.reply if isinstance(part.what, ToolCall)]


def read_call(span: Span) -> SpanCall:
    given = span.attributes
    kind = "other" if given.get(ROLE) else _kind_of(span)
    call = SpanCall(kind, span.name, _error_of(span))
    if kind in ("model", "embedding"):
        call.name = word(given, *MODEL_KEYS) or span.name
    if kind == "model":
        _read_chat(call, span)
    elif kind == "other":
        # Only the top of a trace can have the task and the answer.
        if span.parent is None or span.is_entry or tokens_in(given):
            call.prompt = _first_said(given, _PROMPTS)
            call.output = spoken(_first_said(given, _REPLIES))
    elif kind != "embedding":
        _read_action(call, span)
    return call


def is_agent(span: Span) -> bool:
    return any((word(span.attributes, key) or "").lower() in _AGENT_KINDS for key in KIND_KEYS)


def _kind_of(span: Span) -> Kind:
    given = span.attributes
    for key in KIND_KEYS:
        if kind := _KINDS.get((word(given, key) or "").rpartition(".")[2].lower()):
            return kind
    if word(given, *TOOL_KEYS[:-1]):
        return "tool"
    if kind := _KINDS.get(span.name.partition(" ")[0]) if word(given, *MODEL_KEYS) else None:
        return kind
    if word(given, *MODEL_KEYS) or amount(given, *TOKENS_IN, *TOKENS_OUT) is not None:
        return "model"
    return "tool" if span.name.startswith("execute_tool ") else "other"


def _error_of(span: Span) -> str | None:
    if span.error is None:
        return None
    raised = next((fields for name, fields in reversed(span.events) if name == "exception"), {})
    parts = word(raised, "exception.type"), word(raised, "exception.message")
    described = ": ".join(filter(None, parts)) or word(span.attributes, "error.type")
    # The type tells a framework's control flow from a failure, and a status may lack it.
    return described if described and stop_in(described) else span.error or described or ""


def _read_chat(call: SpanCall, span: Span) -> None:
    # The conventions have had messages in attributes, then in events, and now in either.
    given = {k: v for _, fields in span.events for k, v in fields.items()} | span.attributes
    heard, choices = _in_events(span)
    call.prompt = _first_said(given, _PROMPTS) or heard
    if span.dropped_attributes:  # a list that is spread over many of them has lost an end
        call.prompt = max(call.prompt, _first_said(given, _PLAIN_IN), key=len)
    system = said_in([parsed(given.get(_SYSTEM))], "system")
    call.prompt = system + call.prompt
    call.reply = _first_said(given, _REPLIES) or choices
    call.reply += calls_in(first(given, "ai.response.toolCalls", "gen_ai.response.tool_calls"))
    call.input = "\n".join(str(part.what) for part in call.prompt)
    call.output = spoken(call.reply)


def _in_events(span: Span) -> tuple[list[MessagePart], list[MessagePart]]:
    events = [*span.events]
    heard = []
    choices = []
    if isinstance(listed := parsed(span.attributes.get("events")), list):  # as Logfire has them
        events += [(str(e.get("event.name")), e) for e in listed if isinstance(e, dict)]
    for name, fields in events:
        body = parsed(first(fields, "gen_ai.event.content", "body"))
        body = body if isinstance(body, dict) else fields
        if name == "gen_ai.choice":
            message = {key: parsed(value) for key, value in body.items()}
            is_whole = isinstance(message.get("message"), dict)
            choices += said_in([message if is_whole else body], "assistant")
        elif role := _MESSAGE_EVENT.fullmatch(name):
            heard += said_in([body], role[1])
    return heard, choices


def _first_said(given: Attributes, keys: tuple[str, ...]) -> list[MessagePart]:
    return next(filter(None, (said_in(under(given, key)) for key in keys)), [])


def _read_action(call: SpanCall, span: Span) -> None:
    given = span.attributes
    in_events = dict(span.events)
    if call.kind == "tool":
        call.name = word(given, *TOOL_KEYS) or span.name.removeprefix("execute_tool ")
    asked = first(given, *_ARGUMENTS)
    got = first(given, *_RESULTS)
    if asked is None:
        asked = in_events.get("gen_ai.tool.message", {}).get("content")
    if got is None:
        got = in_events.get("gen_ai.choice", {}).get("message")
    call.input, call.output = (
        "" if is_placeholder(v) else as_text(_unwrapped(v)) for v in (asked, got)
    )
    status = word(given, "gen_ai.tool.status", "tool.status") or _wrapped_status(got)
    if call.error is None and status in ("error", "failed", "failure"):
        call.error = ""
    found = next(filter(None, (parsed(under(given, key)) for key in _DOCUMENTS)), None)
    if isinstance(found, list):
        call.documents = [*filter(None, map(_document, found))]


def _wrapped_status(result: Any) -> str | None:
    """LangChain's message around a result says whether the tool failed."""
    if not isinstance(message := parsed(result), dict):
        return None
    message = message.get("output") if message.keys() == {"output", "kwargs"} else message
    inner = first(message, "data", "kwargs") if isinstance(message, dict) else None
    return word(inner, "status") if isinstance(inner, dict) and "tool_call_id" in inner else None


def _unwrapped(given: Any) -> Any:
    """A framework's wrapping has ids that differ each time, which would hide a repeated call."""
    for _ in range(4):
        if isinstance(given := parsed(given), list) and len(given) == 1 and _is_text(given[0]):
            return given[0]["text"]
        if not isinstance(given, dict):
            break
        if "input_str" in given:
            given = given.get("inputs") or given["input_str"]
        elif "lc" in given and "kwargs" in given:
            given = given["kwargs"]
        elif "content" in given and "tool_call_id" in given:
            given = given["content"]
        elif given.keys() == {"output", "kwargs"} or given.get("type") in ("tool", "text"):
            given = first(given, "output", "data", "content", "text")
    return given


def _is_text(item: Any) -> bool:
    return isinstance(item, dict) and item.keys() - {"type"} == {"text"}


def _document(given: Any) -> Document | None:
    if not isinstance(given, dict):
        return Document(given, None) if isinstance(given, str) else None
    inner = given.get("document")
    fields = inner if isinstance(inner, dict) else given
    text = first(fields, "content", "document.content", "text", "page_content", "id", "document.id")
    return Document(as_text(text), amount(fields, "score", "document.score")) if text else None
