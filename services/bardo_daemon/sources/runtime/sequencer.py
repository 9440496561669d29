"""The runtime's numbering: order, gaps and restarts. It touches no clock and no socket."""

import heapq
import itertools
from collections import deque
from collections.abc import Iterator

from msgspec import Struct, field

from bardo_daemon.sources.runtime.frames import RuntimeFrame

# How long an event waits for one with a lower number, and how long for a replay to begin.
HOLD_S = 0.25
REPLAY_WAIT_S = 1.0
_MAX_HELD = 20_000
_MAX_HELD_BYTES = 32 << 20
_MAX_GAPS = 256
# Emitters that race are this close. Further apart, a lower number with a later time is a restart.
_RACE_S = 2.0
_RACE_EVENTS = 64
# How far a quiet connection looks back: well within the runtime's buffer.
_LOOK_BACK_EVENTS = 500


class Position(Struct):
    """A position is the highest number passed on, and what bore it. It is stored as the cursor."""

    last: int | None = None
    time: float | None = None
    golem: str | None = None
    # `last` is only a snapshot's number, which an event may yet bear.
    is_open: bool = False
    # Whether a snapshot was passed on, and every event since.
    has_snapshot: bool = False
    # With several connections, one may lag, so each has a `last` of its own.
    streams: list[int] = field(default_factory=list)


class Sequencer:
    """The sequencer gives frames back in order, each with the number missing just before it.

    That number is -1 for a frame that was counted as missing and has come after all.
    """

    def __init__(self, position: Position, streams: int, sees_all: bool) -> None:
        self.position = position
        self._streams = streams
        self._sees_all = sees_all
        self.has_restarted = False
        self._held: list[tuple[int, float, bool, int, RuntimeFrame]] = []
        self._arrivals: deque[tuple[float, int]] = deque()
        self._held_bytes = 0
        self._order = itertools.count()
        self._not_before = 0.0
        self._is_first = True
        # The numbers never seen, and whether they were counted.
        self._gaps: deque[tuple[range, bool]] = deque(maxlen=_MAX_GAPS)
        self._life_before: tuple[int, float] | None = None

    @property
    def is_holding(self) -> bool:
        return bool(self._held)

    def resume_from(self, stream: int) -> int | None:
        last = self.position.last
        lasts = self.position.streams
        if last is None or len(lasts) != self._streams:
            return last
        return max(lasts[stream], last - _LOOK_BACK_EVENTS, 0)

    def expect_replay(self, now: float) -> None:
        self._not_before = now + REPLAY_WAIT_S
        self._is_first = True

    def take(self, frame: RuntimeFrame, now: float) -> Iterator[tuple[RuntimeFrame, int]]:
        if frame.sequence is None or self._is_of_life_before(frame.sequence, frame.time):
            yield from self._release(0, everything=now >= self._not_before)
            yield frame, 0
            return
        is_first = self._is_first
        self._is_first = False
        is_other = (
            None not in (frame.golem, self.position.golem) and frame.golem != self.position.golem
        )
        if is_other or self._is_restart(frame, frame.sequence):
            yield from self._release(0, everything=True)
            # A Golem that appears in mid-stream may have lived long, unseen.
            self._start_again(frame, from_zero=is_first or not is_other, now=now)
        entry = frame.sequence, frame.time or 0.0, frame.is_snapshot, next(self._order), frame
        heapq.heappush(self._held, entry)
        self._held_bytes += len(frame.raw)
        for released in self._release(0):
            if self._held and self._sees_all:  # a replay is filling the gap
                self._not_before = max(self._not_before, now + HOLD_S)
            yield released
        if self._held and frame.sequence > (self.position.last or 0):
            self._arrivals.append((now, frame.sequence))

    def expire(self, now: float) -> Iterator[tuple[RuntimeFrame, int]]:
        """Give up on what the held frames have waited for long enough."""
        through = 0
        while self._arrivals and now >= max(self._arrivals[0][0] + HOLD_S, self._not_before):
            through = max(through, self._arrivals.popleft()[1])
        yield from self._release(through)

    def _is_of_life_before(self, sequence: int, time: float | None) -> bool:
        if self._life_before is None or time is None:
            return False
        return sequence <= self._life_before[0] and time <= self._life_before[1]

    def _is_restart(self, frame: RuntimeFrame, sequence: int) -> bool:
        at = self.position
        if at.last is None or sequence > at.last:
            return False
        if sequence == at.last and (at.is_open or frame.is_snapshot):
            return False
        if frame.time is None or at.time is None:
            return sequence <= 1 < at.last and frame.time == at.time and not self._gap_of(sequence)
        has_raced = frame.time - at.time < _RACE_S and self._gap_of(sequence)
        return frame.time > at.time and not (has_raced and not frame.is_snapshot)

    def _start_again(self, frame: RuntimeFrame, from_zero: bool, now: float) -> None:
        at = self.position
        is_same = frame.golem == at.golem or None in (frame.golem, at.golem)
        self._life_before = (at.last, at.time) if is_same and at.last and at.time else None
        self._gaps.clear()
        self.position = Position(0 if from_zero else None, None, frame.golem or at.golem, True)
        if from_zero:
            self.has_restarted = True
            self._not_before = now + REPLAY_WAIT_S

    def _release(
        self, through: int, everything: bool = False
    ) -> Iterator[tuple[RuntimeFrame, int]]:
        while self._held:
            sequence, *_, frame = self._held[0]
            # A snapshot may bear the number of an event that is on its way.
            may_lead = not frame.is_snapshot or len(self._held) > 1
            last = self.position.last
            is_next = last is None or sequence <= last + may_lead
            is_full = len(self._arrivals) > _MAX_HELD or self._held_bytes > _MAX_HELD_BYTES
            if is_full and self._arrivals:
                through = max(through, self._arrivals.popleft()[1])
            if not (is_next or everything or sequence <= through):
                return
            heapq.heappop(self._held)
            self._held_bytes -= len(frame.raw)
            if not (frame.is_snapshot and self._knows_more_than(frame, sequence)):
                yield frame, self._pass_on(frame, sequence)
        self._arrivals.clear()

    def _knows_more_than(self, snapshot: RuntimeFrame, sequence: int) -> bool:
        """Each dial brings one. An old one would undo events, and pass for a sign of life."""
        at = self.position
        is_old = at.last is not None and sequence <= at.last and not self._gap_of(sequence)
        return is_old and at.has_snapshot and None not in (snapshot.time, at.time)

    def _pass_on(self, frame: RuntimeFrame, sequence: int) -> int:
        at = self.position
        missing = 0
        at.has_snapshot |= frame.is_snapshot
        if self._streams > 1:
            if len(at.streams) != self._streams:
                at.streams = [sequence if at.last is None else at.last] * self._streams
            if not frame.is_snapshot:
                at.streams[frame.stream] = max(at.streams[frame.stream], sequence)
        if at.last is None:
            self._gaps.append((range(sequence - _RACE_EVENTS, sequence), False))
        elif sequence > at.last + 1:
            # A snapshot stands for the events up to its number, and is none of them.
            gap = range(at.last + 1, sequence + frame.is_snapshot)
            self._gaps.append((gap, self._sees_all))
            at.has_snapshot = frame.is_snapshot
            missing = len(gap) if self._sees_all else 0
        elif sequence <= at.last and not frame.is_snapshot:
            missing = -self._fill(sequence)
        if at.last is None or sequence > at.last or (sequence == at.last and at.is_open):
            at.last = sequence
            at.is_open = frame.is_snapshot
            at.time = frame.time or at.time
            at.golem = frame.golem or at.golem
        return missing

    def _gap_of(self, sequence: int) -> tuple[range, bool] | None:
        return next((gap for gap in reversed(self._gaps) if sequence in gap[0]), None)

    def _fill(self, sequence: int) -> bool:
        if (found := self._gap_of(sequence)) is None:
            return False
        self._gaps.remove(found)
        gap, was_counted = found
        sides = range(gap.start, sequence), range(sequence + 1, gap.stop)
        self._gaps.extend((side, was_counted) for side in sides if side)
        return was_counted
