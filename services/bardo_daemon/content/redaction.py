"""An owner's patterns are blotted out of whatever a source would store."""

import hashlib
import json
import os
from typing import Any

import regex

from bardo_daemon.runs.appraisal_settings import TraceSettings
from bardo_daemon.runs.call_inputs import parsed

MARK = "[redacted]"
_PATIENCE_S = 2.0
_MAX_DEPTH = 40


class Redactor:
    """The redactor applies the settings `redact` and `content`."""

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

    def redacted(self, value: Any, depth: int = 0) -> Any:
        if not self._patterns or value is None or isinstance(value, bool):
            return value
        if depth > _MAX_DEPTH:
            return MARK
        if isinstance(value, dict):
            return {self._blot(k): self.redacted(v, depth + 1) for k, v in value.items()}
        if isinstance(value, list):
            return [self.redacted(inner, depth + 1) for inner in value]
        if not isinstance(value, str):
            return value if self._blot(str(value)) == str(value) else MARK
        # JSON in a string has escapes of its own, behind which a pattern would not match.
        if (inner := parsed(value)) is not value:
            blotted = self.redacted(inner, depth + 1)
            value = value if blotted == inner else json.dumps(blotted, ensure_ascii=False)
        return self._blot(value)

    def _blot(self, text: str) -> str:
        try:
            for pattern in self._patterns:
                text = pattern.sub(lambda found: found[0] and MARK, text, timeout=_PATIENCE_S)
        except TimeoutError:
            return MARK
        return text
