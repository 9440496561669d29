"""Telling the user what was not read as it stood, without flooding the terminal."""

import threading
import time
from collections.abc import Callable, Sequence

from bardo_daemon.files.inputs import Input, names_of
from bardo_proto.events import Decoded, Unknown
from bardo_proto.events.timestamps import to_iso
from bardo_proto.text import safe_text

_IN_FULL = 100
_MAX_RANGES = 500
_TYPES_NAMED = 5
# A pipe may be open for months, and must not go quiet about its faults for good.
_THEN_ONE_EVERY_S = 10.0
# Smaller steps back are ordinary disorder.
_FAR_BACK_S = 3600.0


class SkipReports:
    """This reports the first skipped lines with their causes, and the rest by number at the end."""

    def __init__(
        self,
        inputs: Sequence[Input],
        warn: Callable[[str], None],
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.has_several = len(inputs) > 1
        self._names = names_of(inputs)
        self._warn = warn
        self._clock = clock
        self._total = 0
        self._unnamed = 0
        self._last_at = 0.0
        self._ranges: list[tuple[Input, int, int]] = []
        self._lock = threading.Lock()
        self._last_times: dict[str, float] = {}
        self._told: set[Input] = set()
        self.duplicates = 0
        self.has_understood = False
        self._unknown_types: set[str] = set()

    def note_event(self, decoded: Decoded | None) -> None:
        """None stands for a log's row, which opens whatever it holds."""
        if decoded is None or not isinstance(decoded.event, Unknown):
            self.has_understood = True
        elif len(self._unknown_types) < _TYPES_NAMED:
            self._unknown_types.add(safe_text(decoded.event.type, 40))

    @property
    def nothing_understood(self) -> str | None:
        """Give the words for an input that has events, none of which means anything."""
        if self.has_understood or not self._unknown_types:
            return None
        return (
            f"no event in {self._names} is understood: Bardo does not know types such as "
            f"{', '.join(sorted(self._unknown_types))}; `bardo schema` lists its own"
        )

    def place(self, given: Input, line: int) -> str:
        if not line:
            return given.name
        return f"{given.name}, line {line}" if self.has_several else f"line {line}"

    def skip(self, given: Input, line: int, cause: str) -> None:
        with self._lock:
            self._total += 1
            if self._total <= _IN_FULL or self._clock() - self._last_at >= _THEN_ONE_EVERY_S:
                self._last_at = self._clock()
                self._warn(f"{self.place(given, line)}: {cause}")
                return
            before, first, last = self._ranges[-1] if self._ranges else (None, 0, 0)
            if before is given and 0 <= line - last <= 1:
                self._ranges[-1] = given, first, line
            elif len(self._ranges) < _MAX_RANGES:
                self._ranges.append((given, line, line))
            else:
                self._unnamed += 1

    def note_time(self, given: Input, line: int, golem: str, time: float) -> None:
        """Say so, once for a file, where an event or its neighbour cannot keep its own time."""
        before = self._last_times.get(golem, time)
        self._last_times[golem] = time
        if time < before - _FAR_BACK_S and given not in self._told:
            self._told.add(given)
            result = "the odd ones out take their neighbours' time"
            self._warn(f"{self.place(given, line)}: dated long before {to_iso(before)}; {result}")

    def finish(self) -> None:
        duplicates = self.duplicates
        self.duplicates = 0
        if duplicates:
            self._warn(f"skipped as duplicates of events that were there already: {duplicates:,}")
        with self._lock:
            ranges = self._ranges
            self._ranges = []
        for given in dict.fromkeys(given for given, _, _ in ranges):
            lines = (f"{a}" if a == b else f"{a}-{b}" for of, a, b in ranges if of is given)
            where = f"{given.name}, " if self.has_several else ""
            self._warn(f"also skipped: {where}lines {', '.join(lines)}")
        if ranges:
            more = f", of which {self._unnamed:,} are not named here" if self._unnamed else ""
            self._warn(f"{self._total:,} skipped in all{more}")
