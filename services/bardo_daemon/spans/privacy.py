"""What of a span may be stored: no secret, and no content if so asked."""

import re

from msgspec.structs import replace

from bardo_daemon.content.redaction import MARK, Redactor
from bardo_daemon.spans.calls import KIND_KEYS, MODEL_KEYS, ROLE, TOOL_KEYS
from bardo_daemon.spans.span import Attributes, Span, amount
from bardo_daemon.spans.token_usage import COSTS

_LABEL_WORDS = 4
# Without content only these are kept. A list of what to drop would miss the next framework's.
_NAMES = {
    *(*KIND_KEYS, *MODEL_KEYS, *TOOL_KEYS, "gen_ai.system", "gen_ai.provider.name", "llm.provider"),
    *("gen_ai.agent.name", "agent.name", "app.name", "openinference.project.name"),
    *("service.name", "service.version", "service.instance.id", "process.pid"),
    *("error.type", "exception.type", "gen_ai.tool.status", "bardo.agent", ROLE),
}
_NUMBERS = re.compile(r"(gen_ai|llm|ai)\.(usage|token_count|cost)\.|bardo\.|cost_")


class SpanPrivacy(Redactor):
    """This takes out of a span whatever may not be stored."""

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


def _label(name: str) -> str:
    """Some libraries name a span by its task, its query or its URL."""
    return MARK if len(name.split(maxsplit=_LABEL_WORDS)) > _LABEL_WORDS else name.partition("?")[0]


def _bare(fields: Attributes) -> Attributes:
    return {
        key: _label(str(value)) if key == "traceloop.entity.name" else value
        for key, value in fields.items()
        if (key in _NAMES and isinstance(value, str | int | float))
        or ((key in COSTS or _NUMBERS.match(key)) and amount(fields, key) is not None)
    }
