"""Words and tool calls out of chat messages, in any of the shapes that frameworks give them."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from bardo_daemon.spans.span import Attributes, as_text, first, unquoted, word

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
_UNSPOKEN = ("reasoning", "thinking")
_RESULT_TYPES = ("tool_call_response", "tool_result", "tool-result", "function_call_output")
_RESULT_KEYS = {"function_response", "functionResponse", "toolResult"}


class ToolCall(NamedTuple):
    """This is a model's request to call a tool."""

    name: str
    arguments: Any

    def __str__(self) -> str:
        given = unquoted(self.arguments)
        if isinstance(given, dict):
            quoted = {k: f'"{v}"' if isinstance(v, str) else as_text(v) for k, v in given.items()}
            given = ", ".join(f"{key}={value}" for key, value in quoted.items())
        return f"{self.name}({as_text(given)})"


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
    parsed = unquoted(value)
    if _is_message(parsed) or (isinstance(value, list) and not isinstance(parsed, str)):
        return [*_walk(parsed, role, 0)]
    return (
        [MessagePart(role, text)]
        if (text := as_text(value)).strip() and parsed not in ({}, [])
        else []
    )


def calls_in(value: Any) -> list[MessagePart]:
    return [*_walk(unquoted(value), None, 0, is_call=True)]


def _is_message(value: Any) -> bool:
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


def _walk(value: Any, role: str | None, depth: int, is_call: bool = False) -> Iterator[MessagePart]:
    if depth > _MAX_DEPTH:
        return
    if isinstance(value, list):
        for inner in value:
            yield from _walk(inner, role, depth + 1, is_call)
    elif isinstance(value, str) and not is_call:
        parsed = unquoted(value)
        if isinstance(parsed, list) and (_is_message(parsed) or _is_parts(parsed)):
            yield from _walk(parsed, role, depth + 1)
        elif value.strip():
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
    if kind in _UNSPOKEN or fields.get("thought") is True:
        return
    if kind in _RESULT_TYPES or _RESULT_KEYS & fields.keys():
        result = first(fields, *_RESULT_KEYS, "response", "result", "output", "content")
        yield MessagePart("tool", as_text(result))
        return
    if is_call or kind in _CALL_TYPES or "tool.name" in fields:
        if name := word(fields, "name", "tool.name", "toolName"):
            yield MessagePart(
                role, ToolCall(name, first(fields, "arguments", "args", "tool.args", "input"))
            )
        else:
            yield from _walk(first(fields, "function", "tool_call"), role, depth + 1, True)
        return
    # The first that has anything: LangChain gives the same words under several keys.
    found = ([*_walk(fields[key], role, depth + 1)] for key in _WORDS if key in fields)
    yield from (words := next(filter(None, found), []))
    if not any(isinstance(said.what, ToolCall) for said in words):
        yield from _walk(unquoted(first(fields, *_CALLS)), role, depth + 1, True)
