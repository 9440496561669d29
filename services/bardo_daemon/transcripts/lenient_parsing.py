"""The formats are internal and change, so their values are read leniently."""

import json
import re
from typing import Any

from bardo_proto.events.timestamps import to_seconds
from bardo_proto.text import as_text

Record = dict[str, Any]

_QUESTION_CHARS = 400
_STATEMENT = re.compile(r"[.!:]\s|\n")


def record_in(raw: bytes | str) -> Record | None:
    """Give None for anything but a JSON object."""
    try:
        value = json.loads(raw.decode("utf-8-sig", "replace") if isinstance(raw, bytes) else raw)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def table(value: Any) -> Record:
    return value if isinstance(value, dict) else {}


def tables(value: Any) -> list[Record]:
    return [one for one in value if isinstance(one, dict)] if isinstance(value, list) else []


def name(value: Any) -> str | None:
    """Give an id or a name that can be stored, or None."""
    return (
        value[:200].encode(errors="replace").decode() if value and isinstance(value, str) else None
    )


def count(value: Any) -> int:
    value = (
        int(value) if isinstance(value, str) and value.isdecimal() and len(value) < 13 else value
    )
    return int(value) if isinstance(value, int | float) and 0 < value < 1e12 else 0


def time_in(value: Any) -> float | None:
    return to_seconds(value) if isinstance(value, str) else None


def words_in(content: Any) -> str:
    """Join a message's blocks. A picture or a document is only named."""
    if not isinstance(content, list):
        return as_text(content)
    return "\n".join(filter(None, map(_words_of_block, content)))


def _words_of_block(block: Any) -> str:
    if not isinstance(block, dict) or "text" in block:
        return as_text(block["text"] if isinstance(block, dict) else block)
    if "image" in str(block.get("type")) or "inlineData" in block:
        return "[image]"
    return "[document]" if block.get("type") == "document" else as_text(block)


def error_words(error: Any) -> str:
    """Dig the message out of an error, which APIs and clients wrap in JSON several times over."""
    text = as_text(error)
    fields = record_in(text[text.find("{") : text.rfind("}") + 1]) or {}
    inner = fields.get("error") or fields.get("message") or fields.get("cause")
    return error_words(inner) if inner else text


def is_only_a_question(reply: str) -> bool:
    """A report that ends in an offer of more has done its task, and this has not."""
    reply = reply.strip()
    return reply.endswith("?") and len(reply) <= _QUESTION_CHARS and not _STATEMENT.search(reply)


def question_in(given: Any) -> str | None:
    """Give the first question of a tool that asks the user some."""
    fields = table(record_in(given) if isinstance(given, str) else given)
    first = next(iter(tables(fields.get("questions"))), fields)
    return as_text(first.get("question")) or None
