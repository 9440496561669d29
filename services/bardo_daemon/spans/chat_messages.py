"""Words and tool calls out of chat messages, in any of the shapes that frameworks give them."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from bardo_daemon.runs.call_enrichment import is_placeholder
from bardo_daemon.runs.call_inputs import call_text, parsed
from bardo_daemon.spans.span import Attributes, first, word
from bardo_proto.text import as_text

_MAX_DEPTH = 16
# What lies around a message's words, and what lies around its tool calls.
_WORDS = (
    *("choices", "generations", "candidates", "messages", "message", "kwargs", "delta", "output"),
    *("parts", "content", "contents", "message_content", "text", "refusal"),
)
_CALLS = ("tool_calls", "toolCalls", "tool_call", "function_call", "functionCall", "toolUse")
# A model may answer in JSON of its own. Only these keys make an object a message.
_SIGNS = {"role", "parts", "choices", "generations", "candidates", "tool_calls", "tool.name", "lc"}
_CALL_TYPES = ("tool_call", "tool-call", "tool_use", "function_call", "function")
THINKING = "thinking"
_UNSPOKEN = ("reasoning", "thinking", "redacted_thinking")
_NOT_WORDS: tuple[str, ...] = (
    "blob",
    "uri",
    "file",
    "image",
    "image_url",
    "audio",
    "video",
    "document",
)
_NOT_WORDS += ("input_image", "input_audio", "input_file", "binary", "image_generation_call")
_RESULT_TYPES = ("tool_call_response", "tool_result", "tool-result", "function_call_output")
_RESULT_KEYS = {"function_response", "functionResponse", "toolResult"}


class ToolCall(NamedTuple):
    """This is a model's request to call a tool."""

    name: str
    arguments: Any

    def __str__(self) -> str:
        return call_text(self.name, self.arguments)


class MessagePart(NamedTuple):
    """A part is some words or a tool call, with the role that it came from."""

    role: str | None
    what: str | ToolCall


def under(attributes: Attributes, prefix: str) -> Any:
    """Give the structure that was flattened into `prefix.0.role` and the like, or else its own
    value.
    """
    tree: dict[str, Any] = {}
    for key, value in attributes.items():
        if key.startswith(prefix + "."):
            _plant(tree, key[len(prefix) + 1 :], value)
    is_list = any(key.isdecimal() for key in tree)
    return _listed(tree) if is_list else attributes.get(prefix)


def _plant(tree: dict[str, Any], path: str, value: Any) -> None:
    *branches, leaf = path.split(".", _MAX_DEPTH)
    for branch in branches:
        if not isinstance(tree.get(branch), dict):
            tree[branch] = {}
        tree = tree[branch]
    tree[leaf] = value


def _listed(tree: Any) -> Any:
    if not isinstance(tree, dict):
        return tree
    if numbered := sorted(filter(str.isdecimal, tree), key=lambda key: (len(key), key)):
        return [_listed(tree[key]) for key in numbered]
    return {key: _listed(inner) for key, inner in tree.items()}


def said_in(value: Any, role: str | None = None) -> list[MessagePart]:
    structure = parsed(value)
    if _is_message(structure) or (isinstance(value, list) and not isinstance(structure, str)):
        return [*_walk(structure, role, 0)]
    return (
        [MessagePart(role, text)]
        if (text := as_text(value)).strip()
        and structure not in ({}, [])
        and not is_placeholder(text)
        else []
    )


def calls_in(value: Any) -> list[MessagePart]:
    return [*_walk(parsed(value), None, 0, is_call=True)]


def _is_message(value: Any) -> bool:
    if isinstance(value, list) and any(_is_output_item(item) for item in value[:8]):
        return True
    for _ in range(2):
        value = value[0] if isinstance(value, list) and value else value
    if not isinstance(value, dict):
        return False
    if _SIGNS & value.keys() or value.get("object") == "response":
        return True
    if value.get("type") in _CALL_TYPES or value.keys() in ({"text"}, {"toolUse"}):
        return True
    inner = first(value, "message", "messages", "contents", "content")
    return isinstance(inner, dict | list) and _is_message(inner)


def _is_output_item(item: Any) -> bool:
    """OpenAI's Responses API answers with a list, which may open with its reasoning."""
    return isinstance(item, dict) and "id" in item and item.get("type") in ("message", "reasoning")


def _walk(value: Any, role: str | None, depth: int, is_call: bool = False) -> Iterator[MessagePart]:
    if depth > _MAX_DEPTH:
        return
    if isinstance(value, list):
        for inner in value:
            yield from _walk(inner, role, depth + 1, is_call)
    elif isinstance(value, str) and not is_call:
        structure = parsed(value)
        if isinstance(structure, list) and (_is_message(structure) or _is_parts(structure)):
            yield from _walk(structure, role, depth + 1)
        elif value and not is_placeholder(value):
            yield MessagePart(role, value)
    elif isinstance(value, dict):
        yield from _in_object(value, role, depth, is_call)


def _is_parts(items: list[Any]) -> bool:
    return bool(items) and all(isinstance(i, dict) and {"type", "text"} <= i.keys() for i in items)


def _in_object(
    given: Attributes, role: str | None, depth: int, is_call: bool
) -> Iterator[MessagePart]:
    fields = given
    if any(re.match(r"(message|message_content|tool_call)\.", key) for key in given):
        fields = {}
        for key, inner in given.items():
            _plant(fields, key, inner)
    kind = fields.get("type")
    role = word(fields, "role") or ("user" if kind == "human" else role)
    if kind in _NOT_WORDS:
        return
    if kind in _UNSPOKEN or role in _UNSPOKEN or fields.get("thought") is True:
        thought = first(fields, "thinking", "content", "text", "summary", "parts")
        yield from (part._replace(role=THINKING) for part in _walk(thought, None, depth + 1))
        return
    if kind in _RESULT_TYPES or _RESULT_KEYS & fields.keys():
        result = first(fields, *_RESULT_KEYS, "response", "result", "output", "content")
        yield MessagePart("tool", as_text(result))
        return
    if is_call or kind in _CALL_TYPES or "tool.name" in fields:
        if name := word(fields, "name", "tool.name", "toolName"):
            arguments = first(fields, "arguments", "args", "tool.args", "input")
            yield MessagePart(role, ToolCall(name, arguments))
        else:
            yield from _walk(first(fields, "function", "tool_call"), role, depth + 1, True)
        return
    # The first that has anything: LangChain gives the same words under several keys.
    found = ([*_walk(fields[key], role, depth + 1)] for key in _WORDS if key in fields)
    if isinstance(thought := fields.get("reasoning_content"), str) and thought:
        yield MessagePart(THINKING, thought)
    yield from (words := next(filter(None, found), []))
    if not any(isinstance(said.what, ToolCall) for said in words):
        yield from _walk(parsed(first(fields, *_CALLS)), role, depth + 1, True)


def spoken(reply: list[MessagePart]) -> str:
    """Join a reply's own words and tool calls. Gemini's `model` streams them in pieces."""
    text = ""
    is_streaming = False
    for part in reply:
        if part.role not in ("user", "system", "tool", THINKING):
            is_piece = part.role == "model" and isinstance(part.what, str)
            text += ("" if is_piece and is_streaming else "\n") + str(part.what)
            is_streaming = is_piece
    # An answer in JSON loses its indentation, which would be a gap in a line of text.
    return as_text(parsed(text.strip()))
