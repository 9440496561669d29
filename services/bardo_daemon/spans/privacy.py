"""What of a span may be stored: no secret, and no content if so asked."""

import hashlib
import json
import os
import re
from typing import Any

import regex
from msgspec.structs import replace

from bardo_daemon.runs.inputs import parsed
from bardo_daemon.runs.settings import TraceSettings
from bardo_daemon.spans.calls import KIND_KEYS, MODEL_KEYS, ROLE, TOOL_KEYS
from bardo_daemon.spans.span import Attributes, Span, amount
from bardo_daemon.spans.usage import COSTS

_MARK = "[redacted]"
_PATIENCE_S = 2.0
_MAX_DEPTH = 40
_LABEL_WORDS = 4
# Without content only these are kept. A list of what to drop would miss the next framework's.
_NAMES = {
    *(*KIND_KEYS, *MODEL_KEYS, *TOOL_KEYS, "gen_ai.system", "gen_ai.provider.name", "llm.provider"),
    *("gen_ai.agent.name", "agent.name", "app.name", "openinference.project.name"),
    *("service.name", "service.version", "service.instance.id", "process.pid"),
    *("error.type", "exception.type", "gen_ai.tool.status", "bardo.agent", ROLE),
}
_NUMBERS = re.compile(r"(gen_ai|llm|ai)\.(usage|token_count|cost)\.|bardo\.|cost_")


class SpanPrivacy:
    """This takes out of a span whatever may not be stored."""

    def __init__(self, settings: TraceSettings) -> None:
        self._patterns = [regex.compile(pattern) for pattern in settings.redact]
        self.keeps_content = settings.content
        self.alters = bool(self._patterns) or not settings.content
        # Unsalted, a digest would confirm a guess at what was withheld.
        self.salt = os.urandom(16) if self.alters else b""

    def pseudonym(self, id: str) -> str:
        """Give an id that a pattern matches another, which is the same each time."""
        if self._blot(id) == id:
            return id
        return hashlib.blake2b(
            id.encode(errors="replace"), digest_size=8, key=self.salt
        ).hexdigest()

    def cleaned(self, span: Span) -> Span:
        if not self.keeps_content:
            span = replace(
                span,
                name=_label(span.name),
                error=span.error and "",
                attributes=_bare(span.attributes),
                events=[(name, _bare(f)) for name, f in span.events if name == "exception"],
                resource=_bare(span.resource),
            )
        if not self._patterns:
            return span
        return replace(
            span,
            name=self.redacted(span.name),
            error=self.redacted(span.error),
            attributes=self.redacted(span.attributes),
            events=[(self.redacted(name), self.redacted(fields)) for name, fields in span.events],
            resource=self.redacted(span.resource),
            scope=self.redacted(span.scope),
        )

    def redacted(self, value: Any, depth: int = 0) -> Any:
        if not self._patterns or value is None or isinstance(value, bool):
            return value
        if depth > _MAX_DEPTH:
            return _MARK
        if isinstance(value, dict):
            return {self._blot(k): self.redacted(v, depth + 1) for k, v in value.items()}
        if isinstance(value, list):
            return [self.redacted(inner, depth + 1) for inner in value]
        if not isinstance(value, str):
            return value if self._blot(str(value)) == str(value) else _MARK
        # JSON in a string has escapes of its own, behind which a pattern would not match.
        if (inner := parsed(value)) is not value:
            blotted = self.redacted(inner, depth + 1)
            value = value if blotted == inner else json.dumps(blotted, ensure_ascii=False)
        return self._blot(value)

    def _blot(self, text: str) -> str:
        try:
            for pattern in self._patterns:
                text = pattern.sub(lambda found: found[0] and _MARK, text, timeout=_PATIENCE_S)
        except TimeoutError:
            return _MARK
        return text


def _label(name: str) -> str:
    """Some libraries name a span by its task, its query or its URL."""
    return (
        _MARK if len(name.split(maxsplit=_LABEL_WORDS)) > _LABEL_WORDS else name.partition("?")[0]
    )


def _bare(fields: Attributes) -> Attributes:
    return {
        key: _label(str(value)) if key == "traceloop.entity.name" else value
        for key, value in fields.items()
        if (key in _NAMES and isinstance(value, str | int | float))
        or ((key in COSTS or _NUMBERS.match(key)) and amount(fields, key) is not None)
    }


def short(text: str, chars: int) -> str:
    """Half a surrogate pair, which JSON allows, cannot be written as UTF-8."""
    text = text if len(text) <= chars else text[: chars - 1] + "…"
    return text if text.isascii() else text.encode(errors="replace").decode()
