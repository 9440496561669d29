"""The one gate between an agent's text and any terminal."""

import json
import re

MAX_NAME_CHARS = 128

# C1 controls, DEL, bidi controls and Unicode line breaks: all legal inside a JSON string.
_HIDDEN = r"\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069"
_UNSAFE = re.compile(rf"[\x00-\x1f\ud800-\udfff{_HIDDEN}]")
_UNSAFE_IN_JSON = re.compile(f"[{_HIDDEN}]")
_BREAKS = frozenset("\t\n\r\u2028\u2029")


def safe_text(text: str, limit: int | None = None) -> str:
    """Give one harmless line: breaks become spaces, and other controls a visible replacement
    mark.
    """
    if limit is not None and len(text) > limit:
        text = text[: limit - 1] + "…"
    if text.isascii() and text.isprintable():
        return text
    return _UNSAFE.sub(lambda found: " " if found[0] in _BREAKS else "\ufffd", text)


def safe_lines(text: str, limit: int | None = None) -> str:
    """Do as `safe_text` does, but keep each line feed."""
    if limit is not None and len(text) > limit:
        text = text[: limit - 1] + "…"
    return "\n".join(map(safe_text, text.split("\n")))


def golem_name(written: str | int) -> str:
    return safe_text(str(written), MAX_NAME_CHARS)


def safe_json(document: bytes) -> bytes:
    """Give the same JSON value, with every character that a terminal would obey written as an
    escape.
    """
    if document.isascii() and b"\x7f" not in document:
        return document
    return _UNSAFE_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", document.decode()).encode()


def as_text(value: object) -> str:
    """Give a string as it is, nothing as empty, and any other JSON value as JSON."""
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False)
