"""What a span did, by the GenAI conventions, OpenInference, and their common dialects."""

import re
from typing import Any, Literal, NamedTuple

from msgspec import Struct, field

from bardo_daemon.spans.messages import MessagePart, ToolCall, calls_in, said_in, under
from bardo_daemon.spans.span import Attributes, Span, amount, as_text, first, unquoted, word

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
    "generatetext streamtext generateobject streamobject",
}
_KINDS = {name: kind for kind, names in _KIND_WORDS.items() for name in names.split()}
MODEL_KEYS = (
    *("gen_ai.response.model", "gen_ai.request.model", "llm.model_name", "ai.model.id"),
    *("embedding.model_name", "llm.request.model", "mlflow.llm.model"),
    "langfuse.observation.model.name",
)
TOOL_KEYS = ("gen_ai.tool.name", "tool.name", "ai.toolCall.name", "traceloop.entity.name")
TOKENS_IN = (
    *("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt"),
    *("llm.usage.prompt_tokens", "ai.usage.inputTokens", "ai.usage.promptTokens"),
)
TOKENS_OUT = (
    *("gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens", "llm.token_count.completion"),
    *("llm.usage.completion_tokens", "ai.usage.outputTokens", "ai.usage.completionTokens"),
)
_TOKENS = (
    *("gen_ai.usage.total_tokens", "llm.token_count.total", "llm.usage.total_tokens"),
    "ai.usage.tokens",
)
_CACHED = (
    *("gen_ai.usage.cache_read.input_tokens", "gen_ai.usage.cache_read_input_tokens"),
    "llm.token_count.prompt_details.cache_read",
)
_CACHING = (
    *("gen_ai.usage.cache_creation.input_tokens", "gen_ai.usage.cache_creation_input_tokens"),
    "llm.token_count.prompt_details.cache_write",
)
COSTS = ("gen_ai.usage.cost", "gen_ai.usage.total_cost", "llm.cost.total", "operation.cost")
_COST_IN = ("gen_ai.usage.input_cost", "llm.cost.prompt", "cost_prompt")
_COST_OUT = ("gen_ai.usage.output_cost", "llm.cost.completion", "cost_completion")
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
_MESSAGE_EVENT = re.compile(r"gen_ai\.(system|user|assistant|tool)\.message")
# Some frameworks catch a tool's exception, and hand it to the model as the result.
_FAILED_RESULT = re.compile(
    r"(Error (calling|executing)|An error occurred while running the) tool\b"
)


class RetrievedDocument(NamedTuple):
    """This is a text that a retrieval returned, with its score."""

    text: str
    score: float | None


class Call(Struct):
    """A call is what one span did, whichever convention described it."""

    kind: Kind
    name: str
    error: str | None
    # What went in and what came out, as text.
    asked: str = ""
    got: str = ""
    # A model's last user message, and whether its output asks for tools.
    request: str = ""
    wants_tools: bool = False
    # Whether a model's prompt has the results of tools in it.
    hears_tools: bool = False
    documents: list[RetrievedDocument] = field(default_factory=list)
    tokens_in: int | None = None
    tokens_out: int | None = None
    cached: int | None = None
    tokens: int = 0
    # What the context window held, which is more where the count leaves out cached tokens.
    held: int = 0
    usd: float | None = None
    window: float | None = None


def read_call(span: Span) -> Call:
    given = span.attributes
    kind = _kind_of(span)
    call = Call(kind, span.name, _error_of(span))
    if kind in ("model", "embedding"):
        call.name = word(given, *MODEL_KEYS) or span.name
    read_usage(call, given)
    if kind == "model":
        _read_chat(call, span)
    elif kind == "other":
        call.got = _spoken(_first_said(given, _REPLIES))
    elif kind != "embedding":
        _read_action(call, span)
    return call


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
    return span.error or described or "an error"


def read_usage(call: Call, given: Attributes) -> None:
    if call.kind not in ("model", "embedding", "other"):
        return
    counts = (amount(given, *keys) for keys in (TOKENS_IN, TOKENS_OUT, _CACHED))
    call.tokens_in, call.tokens_out, call.cached = (n if n is None else int(n) for n in counts)
    call.tokens = (call.tokens_in or 0) + (call.tokens_out or 0) or int(
        amount(given, *_TOKENS) or 0
    )
    in_cache = (call.cached or 0) + int(amount(given, *_CACHING) or 0)
    is_apart = call.tokens_in is not None and in_cache > call.tokens_in
    call.held = call.tokens + (in_cache if is_apart else 0)
    costs = [cost for keys in (_COST_IN, _COST_OUT) if (cost := amount(given, *keys)) is not None]
    call.usd = amount(given, *COSTS) or (round(sum(costs), 12) if costs else None)
    if isinstance(options := unquoted(given.get("llm.invocation_parameters")), dict):
        call.window = amount(options, "context_window", "num_ctx")


def _read_chat(call: Call, span: Span) -> None:
    # The conventions have had messages in attributes, then in events, and now in either.
    given = {k: v for _, fields in span.events for k, v in fields.items()} | span.attributes
    prompt = _first_said(given, _PROMPTS)
    reply = _first_said(given, _REPLIES)
    heard, choices = _in_events(span)
    prompt = prompt or heard
    reply = reply or choices
    reply += calls_in(first(given, "ai.response.toolCalls", "gen_ai.response.tool_calls"))
    call.asked = "\n".join(str(said.what) for said in prompt)
    call.got = _spoken(reply)
    call.wants_tools = any(isinstance(said.what, ToolCall) for said in reply)
    call.hears_tools = any(said.role == "tool" for said in prompt)
    requests = (s.what for s in reversed(prompt) if s.role in ("user", "human", None))
    call.request = next((what for what in requests if isinstance(what, str)), "")


def _in_events(span: Span) -> tuple[list[MessagePart], list[MessagePart]]:
    events = [*span.events]
    heard = []
    choices = []
    if isinstance(listed := unquoted(span.attributes.get("events")), list):  # as Logfire has them
        events += [(str(e.get("event.name")), e) for e in listed if isinstance(e, dict)]
    for name, fields in events:
        body = unquoted(first(fields, "gen_ai.event.content", "body"))
        body = body if isinstance(body, dict) else fields
        if name == "gen_ai.choice":
            message = {key: unquoted(value) for key, value in body.items()}
            is_whole = isinstance(message.get("message"), dict)
            choices += said_in([message if is_whole else body], "assistant")
        elif role := _MESSAGE_EVENT.fullmatch(name):
            heard += said_in([body], role[1])
    return heard, choices


def _first_said(given: Attributes, keys: tuple[str, ...]) -> list[MessagePart]:
    return next(filter(None, (said_in(under(given, key)) for key in keys)), [])


def _spoken(reply: list[MessagePart]) -> str:
    own = (said for said in reply if said.role not in ("user", "system", "tool"))
    # An answer in JSON loses its indentation, which would be a gap in a line of text.
    return " ".join(as_text(unquoted(str(said.what))).strip() for said in own)


def _read_action(call: Call, span: Span) -> None:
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
    call.asked = as_text(_unwrapped(asked))
    call.got = as_text(_unwrapped(got))
    if call.error is None:
        call.error = _failure_in(call.got)
    found = next(filter(None, (unquoted(under(given, key)) for key in _DOCUMENTS)), None)
    if isinstance(found, list):
        call.documents = [*filter(None, map(_document, found))]


def _failure_in(result: str) -> str | None:
    # So an MCP server tells of a failure, in a reply that itself succeeds.
    if isinstance(reply := unquoted(result), dict) and first(reply, "isError", "is_error") is True:
        return _spoken(said_in(reply.get("content"))) or "an error"
    return result if _FAILED_RESULT.match(result) else None


def _unwrapped(given: Any) -> Any:
    """A framework's wrapping has ids that differ each time, which would hide a repeated call."""
    for _ in range(4):
        if not isinstance(given := unquoted(given), dict):
            break
        if "input_str" in given:
            given = given.get("inputs") or given["input_str"]
        elif "lc" in given and "kwargs" in given:
            given = given["kwargs"]
        elif given.keys() == {"output", "kwargs"} or given.get("type") in ("tool", "text"):
            given = first(given, "output", "data", "content", "text")
    return given


def _document(given: Any) -> RetrievedDocument | None:
    if not isinstance(given, dict):
        return RetrievedDocument(given, None) if isinstance(given, str) else None
    inner = given.get("document")
    fields = inner if isinstance(inner, dict) else given
    text = first(fields, "content", "document.content", "text", "page_content", "id", "document.id")
    return (
        RetrievedDocument(as_text(text), amount(fields, "score", "document.score"))
        if text
        else None
    )
