"""One file's records go to the translator that their content calls for."""

from pathlib import PurePath
from typing import NamedTuple

from bardo_daemon.transcripts.event_builder import Speaker, Step
from bardo_daemon.transcripts.formats.registry import FORMATS
from bardo_daemon.transcripts.lenient_parsing import Record, record_in
from bardo_daemon.transcripts.translator import NotUnderstood, Translator, kind_of
from bardo_proto.errors import Refused

# A file that shows no format in an opening of this size is no transcript.
_OPENING_RECORDS = 50
_OPENING_CHARS = 128 << 10
_MALFORMED = (Refused, LookupError, TypeError, AttributeError, ValueError, ArithmeticError)


class Heading(NamedTuple):
    """A heading says whose a transcript is, and where it stands among its forks."""

    speaker: Speaker
    opening: str | None
    is_fork: bool


class TranscriptReader:
    """The reader takes one file's records in order. None of them can make it raise."""

    def __init__(self, path: PurePath) -> None:
        self.translator: Translator | None = None
        # The last record was not a JSON object.
        self.was_broken = False
        self._path = path
        self._steps: list[Step] = []
        # These kinds and texts wait for a run in which they can be counted.
        self._unknown: list[tuple[str, str]] = []
        self._has_run = False

    @property
    def is_no_transcript(self) -> bool:
        if self.translator:
            return False
        chars = sum(len(text) for _, text in self._unknown)
        return len(self._unknown) >= _OPENING_RECORDS or chars > _OPENING_CHARS

    @property
    def heading(self) -> Heading | None:
        if (found := self.translator) and found.dialogue:
            return Heading(found.dialogue.speaker, found.opening, found.is_fork)
        return None

    def read(self, raw: bytes) -> list[Step]:
        record = record_in(raw)
        self.was_broken = record is None
        if kind := "broken" if record is None else self._translate(record):
            self._unknown.append((kind, raw.decode(errors="replace")))
        self._has_run |= bool(self._steps)
        if self._has_run and self.translator and self.translator.dialogue:
            for kind, text in self._unknown:
                self.translator.keep(kind, text)
            self._unknown.clear()
        steps = self._steps.copy()
        self._steps.clear()
        return steps

    def if_it_ended_here(self) -> list[Step]:
        return self.translator.if_it_ended_here() if self.translator else []

    def _translate(self, record: Record) -> str | None:
        """Give the record's kind if it is not understood."""
        if not (self.translator and self.translator.recognises(record)):
            for format in (one for one in FORMATS if one.recognises(record)):
                self._steps += self.if_it_ended_here()
                self.translator = format(self._path, self._steps)
        if self.translator is None:
            return kind_of(record.get("type"))
        try:
            self.translator.read(record)
        except NotUnderstood as unknown:
            return str(unknown)
        except (*_MALFORMED, RecursionError):
            return kind_of("malformed", record.get("type"))
        return None
