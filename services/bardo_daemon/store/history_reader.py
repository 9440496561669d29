"""The state and the history of any Golem in a log, at any moment."""

import math
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile

from bardo_daemon.common.bug_reports import report_fault
from bardo_daemon.golem.fold import fold
from bardo_daemon.golem.state import GolemState, newborn
from bardo_daemon.store.base_state import freeze, thaw
from bardo_daemon.store.cache_encoding import copy_of
from bardo_daemon.store.latest_states import DEFAULT_MOST_AWAKE, Heads
from bardo_daemon.store.log_reader import Log
from bardo_proto import wire
from bardo_proto.errors import BardoError, Refused
from bardo_proto.events import Decoded, Unknown, decode
from bardo_proto.events.timestamps import to_iso
from bardo_proto.model.cues import Cue, CueKind

# What a base state keeps of the history: more entries than a screen lists, and any marker that
# could still be making its way through the body.
_OPENING_ENTRIES = 100
_OPENING_OUTCOMES = 200
_OPENING_MARKERS_S = 3.0
_DECODED_AT_ONCE = 64
UNREADABLE = Decoded(Unknown("unreadable"))


def meaning_of(row: wire.Row) -> Decoded | None:
    return None if row.source_kind == "derived" else stored_meaning(row.raw)


def stored_meaning(raw: bytes) -> Decoded:
    try:
        return decode(raw)
    except Refused:  # stored as unknown by a version that did not have its type yet
        return UNREADABLE
    except Exception:
        report_fault("reading an event")
        return UNREADABLE


def with_meanings(rows: Iterable[wire.Row]) -> Iterator[tuple[wire.Row, Decoded | None]]:
    """Decode many at a time: one kind of work keeps its code in the processor's caches."""
    remaining = iter(rows)
    while page := [*islice(remaining, _DECODED_AT_ONCE)]:
        yield from zip(page, [*map(meaning_of, page)], strict=True)


def fold_row(state: GolemState, row: wire.Row) -> Cue | None:
    return fold(state, row.position, row.time, meaning_of(row), row.raw)


def opening_state(log: Log, golem: str) -> GolemState:
    """Give the state before the Golem's first row."""
    for base in log.bases(golem):
        return thaw(base)
    return newborn(golem, log.page(golem, 0, 1)[0].time)


class Archive:
    """The archive gives the state and the history of any Golem in a log, at any moment."""

    def __init__(self, log: Log, most_awake: int = DEFAULT_MOST_AWAKE) -> None:
        self.log = log
        self._bounds: dict[str, tuple[float, float]] = {}
        # The state last asked for: the next question is nearly always about it, or just after.
        self._recent: GolemState | None = None
        self.heads = Heads(log, lambda golem: self._refold(golem, math.inf), most_awake)
        # The last position, the last event's, and whose that is. Whoever changes a head notes it.
        self.position, self.last_event, self.latest = log.last_saved()
        for head in self._opening_heads():
            self.heads.put(head)
            self.note(head)

    def note(self, head: GolemState) -> None:
        if head.position > self.position:
            self.position = head.position
        if self.latest is None or head.last_event > self.last_event:
            self.last_event = head.last_event
            self.latest = head.golem

    def forget_bounds(self) -> None:
        """Call this when rows have been pruned or re-dated."""
        self._bounds.clear()
        self._recent = None

    def head(self, golem: str) -> GolemState:
        if (head := self.heads.get(golem)) is None:
            known = ", ".join(sorted(self.heads)[:20]) or "none"
            raise BardoError(f"no Golem named {golem} (known: {known})")
        return head

    def start(self, golem: str) -> float:
        return self._bounds_of(golem)[0]

    def end(self, golem: str) -> float:
        return max(self._bounds_of(golem)[1], self.head(golem).time)

    def opening(self, golem: str, time: float) -> wire.BaseState:
        """Give the base state for a log that would begin at `time`, before any row of that time."""
        if time <= self.start(golem):
            return next(iter(self.log.bases(golem)), None) or freeze(opening_state(self.log, golem))
        before = math.nextafter(time, 0)

        def last(kinds: list[CueKind], limit: int, after: int = 0) -> list[Cue]:
            query = wire.GetHistory(golem, before, after=after, kinds=kinds, limit=limit)
            return self.history(query).cues

        listed = last(["decision", "notice"], _OPENING_ENTRIES)
        # Outcomes take no line of their own, so they must not crowd out what does.
        outcomes = last(["outcome"], _OPENING_OUTCOMES, listed[0].entry if listed else 0)
        markers = last(["marker"], _OPENING_ENTRIES)
        recent = [cue for cue in markers if time - cue.time <= _OPENING_MARKERS_S]
        history = sorted([*listed, *outcomes, *recent], key=lambda cue: cue.entry)
        return freeze(self.state_as_of(golem, before), history, time)

    def state_at(self, golem: str, time: float, through: int | None = None) -> GolemState:
        """Give a state of the caller's own, with every row up to `time`, and none after
        `through`.
        """
        return copy_of(self.state_as_of(golem, time, through))

    def state_as_of(self, golem: str, time: float | None, through: int | None = None) -> GolemState:
        """Give a state to read, and not to keep. None means the latest."""
        head = self.head(golem)
        if time is not None and time < (start := self.start(golem)):
            raise BardoError(f"the log of {golem} starts later, at {to_iso(start)}")
        time = math.inf if time is None else time
        through = head.position if through is None else min(through, head.position)
        if time >= head.time and through == head.position:
            return head
        if last := next(self.log.walk(golem, through, backward=True), None):
            time = min(time, last.time)
        recent = self._recent
        if not (
            recent and (recent.golem, recent.position) == (golem, through) and recent.time <= time
        ):
            recent = self._recent = self._refold(golem, time, through, recent)
        return recent

    def last_checkpoint(self, golem: str, time: float, through: int) -> GolemState:
        """Give the latest stored state that is past neither `time` nor `through`."""
        state = self.log.checkpoint(golem, time, through) or opening_state(self.log, golem)
        saved = self.log.saved_head(golem, through)
        return saved if saved and saved.time <= time and saved.position > state.position else state

    def history(self, query: wire.GetHistory) -> wire.History:
        state = self.state_as_of(query.golem, query.at, query.through)
        before = min(query.before or state.position + 1, state.position + 1)
        limit = min(max(query.limit, 1), wire.MAX_PAGE)
        found = self.log.cues(query.golem, query.after, before, query.kinds, limit + 1)
        # The table has each decision as it ended; the state has the one still being written then.
        then = [cue if cue.position <= state.position else state.speech.latest for cue in found]
        cues = [cue for cue in reversed(then[:limit]) if cue and cue.position > query.after]
        return wire.History(cues, len(found) > limit, state.last_cue)

    def _opening_heads(self) -> Iterator[GolemState]:
        """Give the heads that are ahead of what the log has saved."""
        return (self._refold(golem, math.inf) for golem in self.log.unsaved_golems())

    def _bounds_of(self, golem: str) -> tuple[float, float]:
        if golem not in self._bounds:
            self.head(golem)
            if len(self._bounds) > self.heads.most_awake:
                self._bounds.clear()
            self._bounds[golem] = self.log.bounds(golem)
        return self._bounds[golem]

    def _refold(
        self, golem: str, time: float, through: int = 2**62, recent: GolemState | None = None
    ) -> GolemState:
        state = self.last_checkpoint(golem, time, through)
        is_on_the_way = recent and state.position < recent.position <= through
        if recent and is_on_the_way and recent.golem == golem and recent.time <= time:
            state = recent
        rows = self.log.walk(golem, state.position + 1, False, through)
        for row, decoded in with_meanings(takewhile(lambda row: row.time <= time, rows)):
            fold(state, row.position, row.time, decoded, row.raw)
        return state
