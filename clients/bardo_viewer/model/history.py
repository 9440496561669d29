"""The part of a Golem's history that a viewer has in hand. The daemon has all of it."""

from bisect import bisect_left
from collections.abc import Callable
from typing import NamedTuple

from bardo_proto.model.cues import Cue, Decision, Marker, Notice, Outcome
from bardo_viewer.model.lead import Lead

KEPT = 300
KEPT_WHILE_SCROLLING = 20_000


class HistoryEntry(NamedTuple):
    """An entry is a decision or a notice, with any outcome."""

    cue: Decision | Notice
    outcome: float | None


class History:
    """The history holds the entries that a viewer has in hand."""

    def __init__(self) -> None:
        self.more = False
        # Where cues came too fast for all to be kept: the position before which some are missing.
        self.holed_until = 0
        self._cues: dict[int, Decision | Notice | Outcome] = {}
        self._entries: list[HistoryEntry] | None = []
        self._checked_at = 0

    @property
    def oldest(self) -> int | None:
        return min(self._cues, default=None)

    def add(self, cue: Cue) -> None:
        known = self._cues.get(cue.entry)
        if not isinstance(cue, Marker) and (known is None or known.position < cue.position):
            self._cues[cue.entry] = cue
            self._entries = None

    def fill(self, cues: list[Cue], more: bool, through: int) -> None:
        """Fill the history with an unbroken run of cues up to a position.

        What is older may have holes, and goes.
        """
        if cues:
            self._keep(lambda entry: entry >= cues[0].entry)
        for cue in cues:
            self.add(cue)
        self.more = more
        self.holed_until = self.holed_until * (self.holed_until > through)

    def cut_after(self, position: int) -> None:
        self._keep(lambda entry: self._cues[entry].position <= position)

    def trim(self, keep: int, lead: Lead) -> None:
        """Entries behind the lead count apart, or a flood would push out all that can be shown."""
        if len(self._cues) <= min(self._checked_at, 3 * keep) + keep // 4:
            return
        entries = sorted(self._cues)
        waiting = lead.waiting
        shown = bisect_left(entries, waiting[0]) if waiting else len(entries)
        kept = {*entries[:shown][-keep:], *entries[shown:][-keep:], *waiting}
        self.more |= shown > keep
        if shown > keep and self.holed_until:  # a page that is on its way may not reach this far
            self.holed_until = max(self.holed_until, entries[shown - keep - 1])
        if len(entries) - shown > keep:
            self.holed_until = entries[-keep]
        self._keep(kept.__contains__)

    def _keep(self, wanted: Callable[[int], bool]) -> None:
        self._cues = {entry: cue for entry, cue in self._cues.items() if wanted(entry)}
        self._entries, self._checked_at = None, len(self._cues)

    def below(self, watermark: float) -> list[HistoryEntry]:
        """Give the entries below a position, oldest first."""
        if self._entries is None:
            self._entries = self._joined()
        return self._entries[: bisect_left(self._entries, watermark, key=lambda e: e.cue.entry)]

    def _joined(self) -> list[HistoryEntry]:
        entries: list[HistoryEntry] = []
        index_of: dict[str, int] = {}
        for _, cue in sorted(self._cues.items()):
            if not isinstance(cue, Outcome):
                if isinstance(cue, Decision) and cue.id:
                    index_of[cue.id] = len(entries)
                entries.append(HistoryEntry(cue, None))
            elif (index := index_of.get(cue.decision_id)) is not None:
                entries[index] = entries[index]._replace(outcome=cue.value)
        return entries
