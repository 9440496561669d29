"""Gemini CLI puts a tool's request and its result where the conventions have messages."""

from bardo_daemon.runs.call_inputs import parsed
from bardo_daemon.spans.span import Span, word

_KINDS = {"llm_call": "chat", "tool_call": "execute_tool", "user_prompt": "invoke_agent"}


def translate(span: Span) -> None:
    given = span.attributes
    if (kind := _KINDS.get(word(given, "gen_ai.operation.name") or "")) is None:
        return
    given["gen_ai.operation.name"] = kind
    if kind != "execute_tool":
        return
    request = parsed(given.pop("gen_ai.input.messages", None))
    result = parsed(given.pop("gen_ai.output.messages", None))
    # The rest of a request is an id, which would hide a repeated call.
    arguments = request.get("args", request) if isinstance(request, dict) else request
    given.setdefault("gen_ai.tool.call.arguments", arguments)
    if isinstance(result, dict) and result.get("status") == "cancelled":
        span.error = "CancelledError"
    if isinstance(result, dict) and isinstance(response := result.get("response"), dict):
        told = {
            key: response[key] for key in ("error", "errorType", "resultDisplay") if key in response
        }
        result = {"status": result.get("status"), "response": told or response}
    given.setdefault("gen_ai.tool.call.result", result)
