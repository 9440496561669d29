"""A bounded queue of the events that are not yet durable, whichever way they are sent."""

import contextlib
import itertools
import threading
import time
import uuid
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from bardo_proto import wire
from bardo_proto.events.parse import MAX_EVENT_BYTES
from bardo_proto.transport.disk_overflow import Overflow, SpooledPart, in_segments
from bardo_proto.transport.spool import Queued, Run, Spool

# While the disk catches up with a burst, the queue may hold this much past its bounds.
_SPARE_EVENTS = 500_000
_SPARE_BYTES = 128 << 20


@dataclass(frozen=True)
class Policy:
    """A policy says how much may wait, and what becomes of an event that is not stored."""

    max_events: int
    max_bytes: int
    # It is given the event's label and the cause.
    on_refused: Callable[[int, str], None] | None = None
    on_dropped: Callable[[str], None] | None = None
    # Without one, what does not fit is dropped.
    spool: Spool | None = None
    # The sender calls this before each batch, to let earlier runs' events go first.
    give_way: Callable[[], None] | None = None


def new_run(
    golem: str | None, relayed: bool = False, origin: tuple[wire.SourceKind, str] | None = None
) -> Run:
    return Run(uuid.uuid4().hex, golem, relayed, origin)


def one_batch(items: Iterable[Queued]) -> list[Queued]:
    """Give as many as fit, up to the first gap in their numbers."""
    taken: list[Queued] = []
    size = 0
    for item in itertools.islice(items, wire.MAX_BATCH_EVENTS):
        if size >= wire.MAX_BATCH_BYTES or (taken and item.number != taken[-1].number + 1):
            break
        taken.append(item)
        size += len(item.raw)
        if item.tag:
            size += len(item.tag.key or "") + len(item.tag.cursor or "")
    return taken


class SendQueue(ABC):
    """A queue holds events until they are durable. A subclass has a thread that empties it.

    The oldest events are in flight. Then come those recalled from the spool, those still in it, and
    those that wait in memory.
    """

    def __init__(self, run: Run, policy: Policy) -> None:
        self.stored = self.refused = self.dropped = self.duplicates = 0
        # These were left in the spool at closing.
        self.left = 0
        self.last_error: str | None = None
        # Why nothing gets through just now, where more is known than that nobody answers.
        self.trouble: str | None = None
        self._run = run
        self._policy = policy
        self._max_events = policy.max_events
        self._max_bytes = policy.max_bytes
        self.numbered = self._bytes = 0
        self._waiting: deque[Queued] = deque()
        self._recalled: deque[Queued] = deque()
        self._in_flight: list[Queued] = []
        self._overflow = Overflow(policy.spool, run) if policy.spool else None
        self._spiller: threading.Thread | None = None
        # This file goes once all that was recalled from it is settled.
        self._recalled_from: Path | None = None
        self._lock = threading.RLock()
        self._changed = threading.Condition(self._lock)
        self._closed = self._retired = False

    @property
    @abstractmethod
    def holdup(self) -> str:
        """This says why events are still pending."""

    @abstractmethod
    def flush_if_heard(self, timeout_s: float) -> None:
        """A receiver that is known to be away gets no time at all."""

    @property
    def pending(self) -> int:
        with self._changed:
            on_disk = self._overflow.events if self._overflow else 0
            return len(self._in_flight) + len(self._recalled) + on_disk + len(self._waiting)

    @property
    def spooled(self) -> int:
        return self.left + (self._overflow.events if self._overflow else 0)

    @property
    def progress(self) -> int:
        """It grows for as long as the receiver is getting on with our events."""
        return self.stored + self.refused

    @property
    def oldest_label(self) -> int | None:
        with self._changed:
            return next((item.label for item in (*self._in_flight, *self._waiting)), None)

    def is_settled_through(self, number: int) -> bool:
        """Say whether every event up to this one is answered for. None may be on disk."""
        with self._lock:
            oldest = self._in_flight or self._recalled or self._waiting
            return not self._closed and (not oldest or oldest[0].number > number)

    def put(self, raw: bytes, label: int = 0, tag: wire.Tag | None = None) -> None:
        """Queue without waiting.

        When full, events go to the spool, or else the oldest make room.
        """
        # Still long enough to be refused, and too short to cost us the connection.
        raw = raw[: MAX_EVENT_BYTES + 1]
        with self._lock:  # the condition's own, and quicker to take than through it
            self.numbered += 1
            self._waiting.append(Queued(self.numbered, label, time.time(), raw, tag))
            self._bytes += len(raw)
            self._changed.notify_all()
            held = len(self._waiting) + len(self._in_flight)
            if held <= self._max_events and self._bytes <= self._max_bytes and not self._closed:
                return
        if self._closed:
            self._leave_late_events()
        else:
            self._make_room()

    def resume(self, events: list[Queued], dropped: int) -> None:
        """Queue another process's events of this run, under their own numbers."""
        with self._changed:
            self._waiting += events
            self._bytes += _size(events)
            self.dropped = max(self.dropped, dropped)
            self._changed.notify_all()

    def count_dropped(self, cause: str, events: int = 1) -> None:
        with self._changed:
            self.dropped += events
            self.last_error = cause
            self._changed.notify_all()
        if self._policy.on_dropped:
            self._policy.on_dropped(cause)

    def wait_for_room(self, size: int, timeout_s: float, share: float = 1.0) -> bool:
        """Room beyond `share` of the bounds is kept for when the daemon cannot write."""
        with self._changed:
            return self._changed.wait_for(
                lambda: self._fits(1, size, 1.0 if self._needs_spare_room() else share), timeout_s
            )

    def flush(self, timeout_s: float) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: not self.pending, timeout_s)

    def close(self) -> None:
        """Leave what is pending in the spool, or drop it if there is none."""
        overflow = self._overflow
        with overflow.writing if overflow else contextlib.nullcontext():
            with self._changed:
                self._closed = True
                unsent = [*self._in_flight, *self._recalled], [*self._waiting]
                self._in_flight = []
                self._recalled = deque()
                self._waiting = deque()
                if overflow:
                    self.left = self.left + overflow.events
                    overflow.events = 0
                    overflow.parts.clear()
                    overflow.wanted.set()
                self._changed.notify_all()
            if self._recalled_from:  # its file still has them
                self.left += len(unsent[0])
                unsent[0].clear()
            for events in unsent:
                self._leave(overflow, events)
            if overflow:
                overflow.spool.release()

    def retire(self) -> None:
        """Close once everything is sent."""
        with self._changed:
            self._retired = True
            self._changed.notify_all()

    def _needs_spare_room(self) -> bool:
        return False

    def _fits(self, events: int, size: int, share: float = 1.0) -> bool:
        has_count = len(self._waiting) + len(self._in_flight) + events <= self._max_events * share
        return has_count and self._bytes + size <= self._max_bytes * share

    def _load_batch(self) -> None:
        """Put the next events in flight. Call this when none are, and without the lock."""
        if self._policy.give_way:
            self._policy.give_way()
        while True:
            with self._changed:
                overflow = self._overflow
                if self._recalled or not (overflow and overflow.parts):
                    source = self._recalled or self._waiting
                    self._in_flight = [source.popleft() for _ in one_batch(source)]
                    return
                part = overflow.parts[0]
            self._recall(overflow, part)

    def _batch_after(self, number: int) -> list[Queued]:
        """Give the next events past this one, and leave them where they are."""
        with self._lock:
            parts = self._overflow.parts if self._overflow else ()
            part = next((part for part in parts if part.last > number), None)
            is_recalled = self._recalled and self._recalled[-1].number > number
            if is_recalled or not (self._overflow and part):
                newest_first = reversed(self._recalled if is_recalled else self._waiting)
                later = [*itertools.takewhile(lambda item: item.number > number, newest_first)]
                return one_batch(reversed(later))
        return one_batch(item for item in self._overflow.read(part) if item.number > number)

    def _note_settled(self, items: list[Queued], refused: int, duplicates: int = 0) -> None:
        """Count events that have left the flight. Call this with the lock."""
        self.refused = self.refused + refused
        self.duplicates = self.duplicates + duplicates
        self.stored += len(items) - refused
        if not self._recalled_from:
            self._bytes -= _size(items)
        elif not (self._in_flight or self._recalled):
            with contextlib.suppress(OSError):
                self._recalled_from.unlink()
            self._recalled_from = None
        self._changed.notify_all()

    def _take_back(self) -> None:
        """Return the flight to the queue, where its events may make room for newer ones."""
        with self._changed:
            if self._recalled_from or self._recalled or self.spooled:
                self._recalled.extendleft(reversed(self._in_flight))
            else:
                self._waiting.extendleft(reversed(self._in_flight))
            self._in_flight = []

    def _recall(self, overflow: Overflow, part: SpooledPart) -> None:
        events = overflow.read(part)
        with self._changed:
            if self._closed:
                return
            overflow.parts.popleft()
            overflow.events -= part.events
            self._recalled += events
            self._recalled_from = part.path if events else None
        if not events:
            self.count_dropped(f"cannot read {part.path}", part.events)

    def _make_room(self) -> None:
        overflow = self._overflow
        dropped = 0
        with self._lock:
            spare = 0, 0
            if overflow and not overflow.is_failing:
                spare = -_SPARE_EVENTS, -_SPARE_BYTES
                if self._spiller is None:
                    self._spiller = threading.Thread(
                        target=self._spill, args=[overflow], daemon=True
                    )
                    self._spiller.start()
                if not overflow.wanted.is_set():
                    overflow.wanted.set()
            while self._waiting and not self._fits(*spare):
                self._bytes -= len(self._waiting.popleft().raw)
                dropped += 1
        if dropped:
            self.count_dropped((overflow and overflow.trouble) or "the queue is full", dropped)

    def _spill(self, overflow: Overflow) -> None:
        while overflow.wanted.wait(1.0) or not self._closed:
            with overflow.writing:
                with self._lock:
                    overflow.wanted.clear()
                    if self._closed:
                        return
                    events = [] if self._fits(0, 0) else [*self._waiting]
                for segment in in_segments(events):
                    if not (path := overflow.write(segment, self.dropped)):
                        self._make_room()
                        break
                    self._hand_over(overflow, segment, path)

    def _hand_over(self, overflow: Overflow, written: list[Queued], path: Path) -> None:
        """Free the memory of events that are now on disk, if they are still the next in line."""
        with self._lock:
            waiting = self._waiting
            first = written[0].number
            last = written[-1].number
            if waiting and first <= waiting[0].number <= last:
                moved = [event for event in written if event.number >= waiting[0].number]
                for _ in moved:
                    waiting.popleft()
                self._bytes -= _size(moved)
                overflow.parts.append(SpooledPart(path, moved[0].number, last, len(moved)))
                overflow.events += len(moved)
                return
        with contextlib.suppress(OSError):
            path.unlink()

    def _leave(self, overflow: Overflow | None, events: list[Queued]) -> None:
        for segment in in_segments(events):
            if overflow and overflow.write(segment, self.dropped):
                self.left += len(segment)
            else:
                self.count_dropped((overflow and overflow.trouble) or "closed", len(segment))

    def _leave_late_events(self) -> None:
        """Spool what was put after closing, as a run of its own: the first may have been taken."""
        with self._lock:
            events = [*self._waiting]
            self._waiting = deque()
        if self._overflow is None:
            self._leave(None, events)
            return
        spool = Spool(self._overflow.spool.folder)
        self._leave(Overflow(spool, replace(self._run, name=uuid.uuid4().hex)), events)
        spool.release()


def _size(events: Iterable[Queued]) -> int:
    return sum(len(event.raw) for event in events)
