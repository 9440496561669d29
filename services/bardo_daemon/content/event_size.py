"""A source's events are cut to the size that the log takes."""

import msgspec

from bardo_proto.events import MAX_EVENT_BYTES, Event

CUT = "…"
# These fields of run and call events hold the words of an agent or its user.
CONTENT_FIELDS = (
    "text",
    "input",
    "output",
    "thinking",
    "error",
    "reason",
    "title",
    "record",
    "request",
)
_TEXTS = (*CONTENT_FIELDS, "name")


def encoded(event: Event) -> bytes:
    """Encode an event, whose longest text loses its middle for as long as it is too large."""
    texts = {name: text for name in _TEXTS if isinstance(text := getattr(event, name, None), str)}
    while True:
        for name, text in texts.items():
            setattr(event, name, short(text, len(text)))
        raw = msgspec.json.encode(event)
        if len(raw) <= MAX_EVENT_BYTES or not any(map(len, texts.values())):
            return raw
        longest = max(texts, key=lambda name: len(texts[name]))
        share = max(0.95 * MAX_EVENT_BYTES / len(raw), 0.25)
        texts[longest] = without_middle(texts[longest], int(len(texts[longest]) * share))


def without_middle(text: str, chars: int) -> str:
    """Keep more of the end than of the start, since a prompt or a result ends in its news."""
    if len(text) <= chars:
        return text
    opening = chars // 4
    return (text[:opening] + CUT + text[len(text) - (chars - opening - 1) :]) if chars > 1 else ""


def short(text: str, chars: int) -> str:
    """Half a surrogate pair, which JSON allows, cannot be written as UTF-8."""
    text = text if len(text) <= chars else text[: chars - 1] + "…"
    return text if text.isascii() else text.encode(errors="replace").decode()
