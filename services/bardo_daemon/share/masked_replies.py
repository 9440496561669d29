"""Masking the answers from which a frame is drawn, before any text is wrapped or cut."""

from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace

from bardo_daemon.share.base_state_redaction import OWN_TABLES, OWN_WORDS
from bardo_daemon.share.log_range import LogRange
from bardo_daemon.share.patterns import Patterns
from bardo_proto import wire
from bardo_proto.model.cues import Decision
from bardo_proto.text import safe_json, safe_text
from bardo_proto.transport.client import Ask, expect


class MaskedAnswers:
    """This asks queries, and masks every text in their replies."""

    def __init__(self, ask: Ask, patterns: Patterns) -> None:
        self._ask = ask
        self._patterns = patterns
        # A frame asks for the same text several times, which must count as one match.
        self._masked: dict[tuple[str, bool], str] = {}

    def ask(self, query: wire.AnyQuery) -> wire.AnyReply:
        for field in ("golem", "run"):  # the viewer knows only the masked names
            if name := getattr(query, field, None):
                names = (text for (text, _), masked in self._masked.items() if masked == name)
                query = replace(query, **{field: next(names, name)})
        reply = self._ask(query)
        if isinstance(query, wire.GetLines) and query.raw and isinstance(reply, wire.Lines):
            reply = self._without_streamed_secrets(query.golem, reply)
        masked: wire.AnyReply = self.mask(reply)
        return masked

    def mask(self, value: Any, field: str = "", unfinished: bool = False) -> Any:
        if field in OWN_WORDS or field in OWN_TABLES or field == "outcome":
            return value
        if isinstance(value, str):
            return self._text(value, unfinished)
        if isinstance(value, Struct):
            is_open = isinstance(value, Decision) and not value.done
            fields = asdict(value).items()
            return replace(
                value, **{k: self.mask(v, k, is_open and k == "text") for k, v in fields}
            )
        if isinstance(value, dict):
            return {key: self.mask(inner) for key, inner in value.items()}
        if isinstance(value, list | tuple):
            items = [self.mask(inner, field) for inner in value]
            return getattr(value, "_make", type(value))(items)
        return value

    def _without_streamed_secrets(self, name: str, reply: wire.Lines) -> wire.Lines:
        """Raw lines show a decision token by token, and no one of them holds a whole secret."""
        # These load every rule of the fold, which a list of runs should not wait for.
        from bardo_daemon.queries.log_lines import MAX_LINE_CHARS
        from bardo_daemon.share.redact import Redactor

        if not (spoken := {line.position: line for line in reply.lines if line.kind == "decision"}):
            return reply
        golems = expect(wire.Status, self._ask(wire.GetStatus())).golems
        [golem] = (each for each in golems if each.name == name)
        times = [line.time for line in spoken.values()]
        redactor = Redactor(self._patterns)
        redactor.survey(cut := LogRange(self._ask, [golem], min(times), max(times)), LogRange.items)
        for row in cut.rows(golem, min(spoken) - 1):
            if row.position in spoken and (raw := redactor.redact(row).raw) != row.raw:
                text = safe_text(safe_json(raw).decode(), MAX_LINE_CHARS)
                spoken[row.position] = replace(spoken[row.position], text=text)
        return replace(reply, lines=[spoken.get(line.position, line) for line in reply.lines])

    def _text(self, text: str, unfinished: bool) -> str:
        if (text, unfinished) not in self._masked:
            found = self._patterns.find_folded(text)
            found += self._patterns.find(text, unfinished=True) if unfinished else []
            self._masked[text, unfinished] = self._patterns.blot(text, found)
        return self._masked[text, unfinished]
