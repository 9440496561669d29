"""A file whose first records are a coding agent's is translated, and any other is left alone."""

import contextlib
import itertools
from collections.abc import Callable, Iterable, Iterator
from pathlib import PurePath

from bardo_daemon.files.format_dispatch import Entries, Entry, SpanRecord, TranslatedEvent
from bardo_daemon.files.lines import Skip
from bardo_daemon.files.torn_lines import event_in, is_json
from bardo_daemon.transcripts.encoder import StepEncoder
from bardo_daemon.transcripts.event_builder import Step
from bardo_daemon.transcripts.reader import TranscriptReader
from bardo_proto.events import Unknown


def translated(entries: Entries, path: PurePath, encoder: Callable[[], StepEncoder]) -> Entries:
    with contextlib.closing(entries):
        reader = TranscriptReader(path)
        held: list[Entry] = []
        for entry in entries:
            if entry[1] is None:
                yield entry
                continue
            held.append(entry)
            if raw := _record_of(entry):
                reader.read(raw)
            if reader.translator or reader.is_no_transcript or _settles_it(entry):
                break
        rest = itertools.chain(held, entries)
        yield from _events_of(rest, path, encoder()) if reader.translator else rest


def _record_of(entry: Entry) -> bytes | None:
    found = entry[1]
    return (
        found.raw if isinstance(found, SpanRecord) else found if isinstance(found, bytes) else None
    )


def _settles_it(entry: Entry) -> bool:
    """Say whether this shows that the input is something else, or must not be held back."""
    found = entry[1]
    if not isinstance(found, bytes):
        return not isinstance(found, Skip)
    decoded = event_in(found)
    return decoded is not None and not isinstance(decoded.event, Unknown)


def _events_of(entries: Iterable[Entry], path: PurePath, encoder: StepEncoder) -> Iterator[Entry]:
    def keyed(steps: list[Step]) -> Iterator[Entry]:
        return ((line, TranslatedEvent.of(step.key, encoder.encode(step))) for step in steps)

    reader = TranscriptReader(path)
    line = 0
    for line, found in entries:
        if (raw := _record_of((line, found))) is None:
            yield line, found
        elif raw[-1:] != b"}" and not is_json(raw):
            yield line, Skip("broken JSON: a record is cut short, or is still being written")
        else:
            yield from keyed(reader.read(raw))
            yield line, Skip("broken JSON: it is kept, but not read") if reader.was_broken else None
    yield from keyed(reader.if_it_ended_here())
