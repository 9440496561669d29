"""Reading several files as one, in the order of their events' times."""

import heapq
import itertools
import statistics
from collections import deque
from collections.abc import Iterator

from bardo_daemon.files.format_dispatch import Entry, Idle
from bardo_daemon.files.inputs import Input, time_of
from bardo_daemon.files.pipes import size_of

# So many later times say whether one is far ahead, and would hold its whole file back.
_WITNESSES = 7
_MOST_AHEAD = 200
_MOST_AHEAD_BYTES = 1 << 20
_MOST_OPEN = 200


class _Reader:
    def __init__(self, given: Input) -> None:
        self.given = given
        self._entries = given.entries()
        self._ahead: deque[tuple[Entry, float | None]] = deque()
        self._timed = self._bytes = 0
        # This is the time by which its next entry takes its turn.
        self.time = given.earliest or 0.0

    def look_ahead(self) -> Iterator[Entry]:
        """What this yields is only a breath, or an Idle."""
        while self._timed <= _WITNESSES and not self._is_full:
            if (entry := next(self._entries, None)) is None:
                break
            if isinstance(entry[1], Idle) and self._ahead:
                break
            if entry[1] is None or isinstance(entry[1], Idle):
                yield entry
                continue
            self._ahead.append((entry, time := time_of(entry[1])))
            self._timed += time is not None
            self._bytes += size_of(entry)
        if self._ahead and (own := self._ahead[0][1]) is not None:
            times = [time for _, time in self._ahead if time is not None]
            # Times that are in order have their least first, so a lower median proves it wrong.
            if own <= statistics.median_low(times):
                self.time = max(self.time, own)

    def take(self) -> Entry:
        entry, time = self._ahead.popleft()
        self._timed -= time is not None
        self._bytes -= size_of(entry)
        return entry

    @property
    def has_more(self) -> bool:
        return bool(self._ahead)

    @property
    def _is_full(self) -> bool:
        return len(self._ahead) >= _MOST_AHEAD or self._bytes >= _MOST_AHEAD_BYTES


def merged(inputs: list[Input]) -> Iterator[tuple[Input, Entry]]:
    """The inputs are in order already. One that has no times keeps its place between the others."""
    for is_timed, group in itertools.groupby(inputs, lambda given: given.earliest is not None):
        neighbours = deque(group)
        if is_timed and len(neighbours) > 1:
            yield from _by_time(neighbours)
        else:
            yield from ((given, entry) for given in neighbours for entry in given.entries())


def _by_time(unopened: deque[Input]) -> Iterator[tuple[Input, Entry]]:
    """A file is opened only when its time has come, so a year of rotated ones costs no more."""
    turns: list[tuple[float, int, _Reader]] = []
    numbers = itertools.count()
    while turns or unopened:
        is_due = unopened and (not turns or (unopened[0].earliest or 0.0) < turns[0][0])
        if is_due and len(turns) < _MOST_OPEN:
            number = next(numbers)
            reader = _Reader(unopened.popleft())
        else:
            _, number, reader = heapq.heappop(turns)
            yield reader.given, reader.take()
        yield from ((reader.given, entry) for entry in reader.look_ahead())
        if reader.has_more:
            heapq.heappush(turns, (reader.time, number, reader))
