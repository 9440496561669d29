"""The lead: the gut reacts 200–500 ms before the decision's text appears.

Times are the viewer's own. `step` is called once for each frame that goes to the terminal, so a
stall shows up here as a long gap between two steps.
"""

import math
from collections import deque
from dataclasses import dataclass, field
from itertools import takewhile
from typing import NamedTuple

from bardo_proto.model.cues import Decision, Marker, MarkerKind

LEAD_S = 0.35
# The window is kept with a margin at both ends, for the frame's own way to the terminal.
_EARLIEST_S = 0.23
_LATEST_S = 0.45
# On a slow link the text is sent this much sooner: its frame is large, and takes longer to arrive.
_SLOW_LINK_S = 0.06
# Long enough to last until the text; over before the onset can be played again.
RIPPLE_S = 0.4
# Markers this close to an onset's start are part of it.
_JOIN_S = 0.08
# Between one thing and the next onset, so that the eye sees two.
_BREATH_S = 0.05
WAIT_S = 0.25
MAX_WAITING = 64
# A terminal that misses the window this often gets the text unperformed, as history.
MAX_ATTEMPTS = 5


class FeltOnset(NamedTuple):
    """This is the latest onset of one kind of marker."""

    began: float
    strength: float


@dataclass
class _Onset:
    began: float
    reached: float
    kinds: set[MarkerKind] = field(default_factory=set)
    through: int = 0


@dataclass
class _Waiting:
    entry: int
    arrived: float
    markers: dict[MarkerKind, Marker]
    awaits: str | None
    has_word: bool
    attempts: int = 0

    def is_ready(self, now: float) -> bool:
        return (self.has_word and self.awaits is None) or now - self.arrived >= WAIT_S


class Lead:
    """The lead holds each decision back until the gut has reacted."""

    def __init__(self) -> None:
        self.felt: dict[MarkerKind, FeltOnset] = {}
        self.spoken: tuple[int, float] | None = None
        self._onset = _Onset(-math.inf, -math.inf)
        self._unplayed: dict[MarkerKind, Marker] = {}
        self._waiting: deque[_Waiting] = deque()
        self.newest_entry = 0
        self._busy_until = -math.inf
        self._rippling = False
        self._sooner_s = 0.0

    @property
    def watermark(self) -> float:
        """Text may be drawn, on any screen, only if its log position is below this."""
        return self._waiting[0].entry if self._waiting else math.inf

    @property
    def has_work(self) -> bool:
        """This says whether a coming `step` may change what is shown."""
        return bool(self._waiting or self._unplayed or self._rippling)

    @property
    def waiting(self) -> list[int]:
        return [text.entry for text in self._waiting]

    @property
    def holding(self) -> Marker | None:
        """This is a marker whose decision is known but not shown yet."""
        return next((m for text in self._waiting for m in text.markers.values()), None)

    def add_marker(self, marker: Marker) -> None:
        self._unplayed[marker.kind] = marker
        for text in self._waiting:
            if text.awaits is not None and text.awaits == marker.id:
                text.markers[marker.kind] = marker
                text.awaits = None

    def add_decision(self, decision: Decision, now: float) -> None:
        has_word = decision.done or " " in decision.text
        markers = {marker.kind: marker for marker in decision.follows}
        if decision.first <= self.newest_entry:
            for text in self._waiting:
                text.has_word |= has_word and text.entry == decision.first
        elif len(self._waiting) < MAX_WAITING:
            self._waiting.append(_Waiting(decision.first, now, markers, decision.awaits, has_word))
        else:
            # It reaches the history with the last one queued, and the watermark hides it till then.
            last = self._waiting[-1]
            last.markers |= markers
            last.awaits = decision.awaits or last.awaits
        self.newest_entry = max(self.newest_entry, decision.first)

    def step(self, now: float, slow_link: bool = False) -> bool:
        """Decide what the frame at `now` shows. Give True if a marker's onset begins in it."""
        self._sooner_s = _SLOW_LINK_S if slow_link else 0.0
        if self._rippling and now - self.felt["negative"].began >= RIPPLE_S:
            self._rippling = False
            self._busy_until = now + _BREATH_S
        while self._waiting and self._may_show(self._waiting[0], now):
            text = self._waiting.popleft()
            self.spoken = text.entry, now
            if text.markers:
                self._busy_until = now + _BREATH_S
        return self._play_markers(now)

    def delivered(self, composed_at: float, reached_at: float) -> None:
        """A frame is known to have reached the terminal, at the latest by `reached_at`."""
        if any(self.felt[kind].began == composed_at for kind in self._onset.kinds):
            self._onset.reached = max(self._onset.reached, reached_at)

    def _covers(self, text: _Waiting, now: float) -> bool:
        onset = self._onset
        closes = onset.began + _LATEST_S - self._sooner_s
        return max(now, onset.reached + _EARLIEST_S) <= closes and all(
            kind in onset.kinds and marker.position <= onset.through
            for kind, marker in text.markers.items()
        )

    def _may_show(self, text: _Waiting, now: float) -> bool:
        if not text.is_ready(now):
            return False
        if not text.markers:
            return True
        if self._covers(text, now):
            aim = self._onset.began + LEAD_S - self._sooner_s / 2
            return now >= max(aim, self._onset.reached + _EARLIEST_S)
        return text.attempts >= MAX_ATTEMPTS

    def _play_markers(self, now: float) -> bool:
        ready = [t for t in takewhile(lambda t: t.is_ready(now), self._waiting) if t.markers]
        if not self._unplayed and all(self._covers(text, now) for text in ready):
            return False
        wanted = [*(m for text in ready for m in text.markers.values()), *self._unplayed.values()]
        kinds = {marker.kind for marker in wanted}
        if now - self._onset.began > _JOIN_S:
            about_to_speak = bool(ready) and self._covers(ready[0], now)
            if about_to_speak or self._rippling or not self._rested(kinds, now):
                return False
            self._onset = _Onset(now, now)
            for text in ready:
                text.attempts += 1
        elif not self._rested(kinds - self._onset.kinds, now):
            return False
        onset = self._onset
        starting = kinds - self._onset.kinds
        for kind in starting:
            self.felt[kind] = FeltOnset(now, max(m.strength for m in wanted if m.kind == kind))
            onset.reached = max(onset.reached, now)
        onset.kinds |= kinds
        onset.through = max(onset.through, *(marker.position for marker in wanted))
        self._rippling |= "negative" in starting
        self._unplayed.clear()
        return bool(starting)

    def _rested(self, kinds: set[MarkerKind], now: float) -> bool:
        return now >= self._busy_until and all(
            now - self.felt[kind].began >= _LATEST_S for kind in kinds if kind in self.felt
        )
