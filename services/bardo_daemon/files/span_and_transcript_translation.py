"""Spans and transcripts in a command's files become run and call events."""

from collections.abc import Callable
from functools import cached_property
from pathlib import PurePath

from bardo_daemon.files import transcript_records
from bardo_daemon.files.format_dispatch import Entries
from bardo_daemon.files.span_records import SpanReader
from bardo_daemon.runs.appraisal_settings import TraceSettings
from bardo_daemon.transcripts.encoder import Lineage, StepEncoder


class Translation:
    """One translation serves all of a command's files. It reads its settings only if it must."""

    def __init__(
        self,
        settings: Callable[[], TraceSettings] = TraceSettings,
        golem: str | None = None,
        lineage: Lineage | None = None,
    ) -> None:
        self.settings = settings
        self._golem = golem
        self._lineage = lineage or Lineage()
        self._spans = SpanReader(settings, golem)

    def afresh(self) -> "Translation":
        """Give one with no memory of the spans and steps that this one has seen."""
        return Translation(self.settings, self._golem, self._lineage)

    def translated(self, entries: Entries, path: PurePath) -> Entries:
        entries = transcript_records.translated(entries, path, lambda: self._encoder)
        return self._spans.translated(entries)

    @cached_property
    def _encoder(self) -> StepEncoder:
        return StepEncoder(self.settings(), self._lineage)
