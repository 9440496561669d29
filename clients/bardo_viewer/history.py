"""The part of a Golem's history that a viewer has in hand. The daemon has all of it."""

from bisect import bisect_left
from typing import NamedTuple

from bardo_proto.cues import Cue, Decision, Marker, Notice, Outcome

KEPT = 300
KEPT_WHILE_SCROLLING = 20_000


class Entry(NamedTuple):
    cue: Decision | Notice
    outcome: float | None


class History:
    def __init__(self) -> None:
        self.more = False
        self._cues: dict[int, Decision | Notice | Outcome] = {}
        self._entries: list[Entry] | None = []

    @property
    def oldest(self) -> int | None:
        return min(self._cues, default=None)

    def add(self, cue: Cue) -> None:
        known = self._cues.get(cue.entry)
        if not isinstance(cue, Marker) and (known is None or known.position < cue.position):
            self._cues[cue.entry], self._entries = cue, None

    def trim(self, keep: int) -> None:
        if len(self._cues) > keep + keep // 4:
            self._cues = dict(sorted(self._cues.items())[-keep:])
            self._entries, self.more = None, True

    def below(self, watermark: float) -> list[Entry]:
        """Oldest first."""
        if self._entries is None:
            self._entries = self._joined()
        return self._entries[: bisect_left(self._entries, watermark, key=lambda e: e.cue.entry)]

    def _joined(self) -> list[Entry]:
        entries: list[Entry] = []
        index_of: dict[str, int] = {}
        for _, cue in sorted(self._cues.items()):
            if not isinstance(cue, Outcome):
                if isinstance(cue, Decision) and cue.id:
                    index_of[cue.id] = len(entries)
                entries.append(Entry(cue, None))
            elif (index := index_of.get(cue.decision_id)) is not None:
                entries[index] = entries[index]._replace(outcome=cue.value)
        return entries
