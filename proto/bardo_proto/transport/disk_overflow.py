"""The part of one run's queue that waits on disk, between its oldest and its newest events."""

import contextlib
import threading
import time
from collections import deque
from pathlib import Path
from typing import NamedTuple

from bardo_proto.errors import BardoError
from bardo_proto.transport.spool import Queued, Run, Segment, Spool

_SEGMENT_BYTES = 8 << 20
_RETRY_S = 1.0


class SpooledPart(NamedTuple):
    """A part is one file of a queue's events."""

    path: Path
    # Its earlier events were sent while it was being written.
    first: int
    last: int
    events: int


class Overflow:
    """This is a queue's files.

    The queue's lock guards `parts` and `events`, and no method holds it.
    """

    def __init__(self, spool: Spool, run: Run) -> None:
        self.spool = spool
        self._run = run
        self.parts: deque[SpooledPart] = deque()
        self.events = 0
        # This is set while the queue is over its bounds.
        self.wanted = threading.Event()
        # Whoever writes holds this, so that closing waits for a file that is under way.
        self.writing = threading.Lock()
        self.trouble: str | None = None
        self._failed_at = 0.0

    @property
    def is_failing(self) -> bool:
        return self.trouble is not None and time.monotonic() - self._failed_at < _RETRY_S

    def write(self, events: list[Queued], dropped: int) -> Path | None:
        try:
            self.spool.hold(self._run.name)
            path = self.spool.write(Segment(self._run, dropped, events))
        except (OSError, BardoError) as error:
            self.trouble = f"cannot spool: {error}"
            self._failed_at = time.monotonic()
            return None
        self.trouble = None
        return path

    def read(self, part: SpooledPart) -> list[Queued]:
        with contextlib.suppress(OSError):
            if segment := self.spool.read(part.path):
                return [event for event in segment.events if event.number >= part.first]
        return []


def in_segments(events: list[Queued]) -> list[list[Queued]]:
    """Split events so that each file is quick to read back."""
    segments: list[list[Queued]] = []
    size = _SEGMENT_BYTES
    for event in events:
        if size >= _SEGMENT_BYTES:
            segments.append([])
            size = 0
        segments[-1].append(event)
        size += len(event.raw)
    return segments
