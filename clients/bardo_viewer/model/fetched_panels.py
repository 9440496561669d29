"""What a viewer has fetched from its daemon besides frames and cues, and what it wants next."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec.structs import replace

from bardo_proto import wire
from bardo_proto.model.atlas.panel_base import Content
from bardo_proto.model.signals import SIGNALS, Summary
from bardo_proto.model.snapshot import Snapshot
from bardo_viewer.model.daemons import Daemon
from bardo_viewer.model.run_views import RosterPage, RunName, TranscriptView, merged
from bardo_viewer.model.view_state import Dive, View

# The log screen fetches again when its cursor comes this near to the end of the lines in hand.
_MARGIN_LINES = 50
_MARGIN_ROWS = 20
# A signal is said to be behind after so many replies running, or each new event would blink it.
_BEHIND_AFTER = 4
# Pages take these many names in turn, so that a late reply finds the page that asked for it.
_PAGE_PANELS = 64


class PanelRequest(NamedTuple):
    """A request is sent at once when `about` changes, and otherwise at intervals."""

    panel: str
    query: wire.AnyQuery
    about: object = None
    every_s: float = 1.0
    # Whether the same question can get another answer.
    changes: bool = False
    # Whether the panel shows a failure, or only waits and asks again.
    takes_failure: bool = False


@dataclass(frozen=True, eq=False)
class SignalsContent:
    """This is the Signals screen's content. It is replaced, and drawn, only when it differs."""

    summaries: dict[str, Summary]
    behind: frozenset[str] = frozenset()


@dataclass
class Panels:
    """The panels are what a viewer has fetched besides frames and cues."""

    status: wire.Status | None = None
    chart: wire.Chart | None = None
    timeline: wire.Timeline | None = None
    lines: wire.Lines | None = None
    event: wire.Rows | None = None
    roster: RosterPage | None = None
    transcript: wire.Transcript | None = None
    bookmarks: list[wire.Bookmark] = field(default_factory=list)
    signals: SignalsContent | None = None
    contents: dict[str, wire.Panel] = field(default_factory=dict)
    # With several daemons: each of them, and the panels that are made of them all.
    daemons: list[Daemon] = field(default_factory=list)
    joined: dict[str, wire.Panel] = field(default_factory=dict)
    # This counts the replies, each of which may change what is wanted next.
    taken: int = 0
    _around: int | None = None
    _pending_for: dict[str, int] = field(default_factory=dict)
    _dives: dict[str, Dive] = field(default_factory=dict)
    _dives_asked: int = 0

    @property
    def golems(self) -> list[wire.GolemSummary]:
        return self.status.golems if self.status else []

    def take(self, panel: str, reply: wire.Reply) -> None:
        self.taken += 1
        if isinstance(reply, wire.Signals):
            self._take_signals(reply.summaries)
        elif isinstance(reply, wire.Roster):
            self.roster = merged({"": reply})
        elif isinstance(reply, wire.Panel):
            held = self.contents.get(panel)
            if held and held.content == reply.content:  # so that what was drawn of it is kept
                reply.content = held.content
            self.contents[panel] = reply
        elif panel in self._dives:
            self._dives[panel].answer = reply
        else:
            setattr(self, panel, reply.bookmarks if isinstance(reply, wire.Bookmarks) else reply)

    def wants_of_atlas(
        self, kinds: Iterable[type[Content]], seen: Snapshot, shown: int, heard: int
    ) -> Iterator[PanelRequest]:
        """Those that are no longer wanted are dropped, so that none comes back out of date."""
        named = {kind.name(): kind for kind in kinds}
        self.contents = {name: held for name, held in self.contents.items() if name in named}
        turns = [episode.position for episode in seen.episodes.values()]
        for name, kind in named.items():
            through = heard if kind.can_withhold else shown
            query = wire.GetPanel(seen.golem, name, seen.time if kind.is_timed else None, through)
            about = seen.playback and seen.playback.seeks, turns, name in self.contents
            yield PanelRequest(name, query, about, kind.every_s, changes=name not in self.contents)

    def wants_of_runs(
        self, view: View, seen: Snapshot, through: int, spoken: object, rows: int
    ) -> Iterator[PanelRequest]:
        """A screen has so many `rows`, and a page holds them all on either side of the cursor."""
        seeks = seen.playback and seen.playback.seeks
        if view.traits.lists_runs and not (self.daemons and seen.playback is None):
            roster = view.roster.query(seen, view.typed_filter, rows + _MARGIN_ROWS)
            about = seeks, replace(roster, at=None), self.roster is None
            yield PanelRequest("roster", roster, about, changes=self._grows(seen))
        chosen = view.run.run if view.run and view.run.golem == seen.golem else None
        if view.traits.lists_steps and (run := chosen or (seen.run and seen.run.id)):
            if view.transcript.of != (seen.golem, run):
                view.transcript = TranscriptView(RunName(seen.golem, run))
            place = view.transcript
            steps = wire.GetTranscript(seen.golem, run, through, place.around, rows + _MARGIN_ROWS)
            steps.unfolded = place.unfolded
            asked = seeks, spoken, replace(steps, through=None), self.transcript is None
            yield PanelRequest("transcript", steps, asked, every_s=0.15)
        elif view.traits.lists_steps:
            view.transcript = TranscriptView()

    def wants_of_signals(
        self, view: View, seen: Snapshot, through: int, wait: bool
    ) -> Iterator[PanelRequest]:
        if view.lists_signals:
            query = wire.GetSignals(seen.golem, seen.time, through, wait)
            soon = self._is_pending
            seeks = seen.playback and seen.playback.seeks
            yield PanelRequest(
                "signals", query, (seeks, bool(self.signals)), 0.25 if soon else 1.0, soon
            )
        else:
            self.signals = None
            self._pending_for = {}
        dive = next((modal.dive for modal in reversed(view.modals) if modal.dive), None)
        if dive and dive.answer is None:
            if self._dives.get(self._dive_panel) is not dive:
                self._dives_asked += 1
                self._dives[self._dive_panel] = dive
            page = wire.Explain(seen.golem, dive.link, dive.at, dive.through)
            yield PanelRequest(self._dive_panel, page, dive, changes=True, takes_failure=True)

    @property
    def _dive_panel(self) -> str:
        return f"page {self._dives_asked % _PAGE_PANELS}"

    @property
    def _is_pending(self) -> bool:
        return any(self._pending_for.values())

    def _take_signals(self, summaries: list[Summary]) -> None:
        self._pending_for = {
            one.signal: one.pending * (self._pending_for.get(one.signal, _BEHIND_AFTER) + 1)
            for one in summaries
        }
        behind = frozenset(name for name, n in self._pending_for.items() if n >= _BEHIND_AFTER)
        named = {name: Summary(name, "absent") for name in SIGNALS}
        named |= {one.signal: one for one in summaries}
        if not self.signals or (self.signals.summaries, self.signals.behind) != (named, behind):
            self.signals = SignalsContent(named, behind)

    def wants(
        self,
        view: View,
        seen: Snapshot,
        through: int,
        columns: int,
        spoken: object,
    ) -> Iterator[PanelRequest]:
        """`through` is the last position whose text may be shown; `columns`, the timeline's.

        The log is fetched as soon as `spoken` changes, so that its text keeps the lead too.
        """
        golem = seen.golem
        kinds = {modal.kind: modal for modal in view.modals}
        seeks = seen.playback and seen.playback.seeks
        on_log = view.traits.lists_events
        listed = wire.LISTED_GOLEMS if kinds.keys() & {"golems", "palette"} else 1
        if on_log or listed > 1 or (columns and not seen.playback):
            yield PanelRequest("status", wire.GetStatus(listed, (golem,)), listed, changes=True)
        if view.traits.needs_chart:
            yield PanelRequest("chart", wire.GetChart(golem, None, seen.position), seeks)
        if on_log or columns or kinds.keys() & {"bookmarks", "note"}:
            yield PanelRequest("bookmarks", wire.GetBookmarks(golem), every_s=2.0, changes=True)
        if columns and (window := view.window or self.extent(seen)):
            query = wire.GetTimeline(golem, *window, columns)
            yield PanelRequest("timeline", query, (view.window, columns), changes=self._grows(seen))
        if on_log:
            self._follow_cursor(view.selected)
            page = wire.GetLines(golem, through, self._around, view.kind, view.other_side)
            yield PanelRequest(
                "lines", page, (seeks, spoken, page.around, page.kind, page.raw), every_s=0.15
            )
        if modal := kinds.get("event"):
            yield PanelRequest(
                "event", wire.GetRows(golem, int(modal.subject) - 1, 1), modal.subject
            )

    def extent(self, seen: Snapshot) -> tuple[float, float] | None:
        """Give the whole log's extent, which is at least a second."""
        if playback := seen.playback:
            start, end = playback.start, playback.now or playback.end
        elif starts := [golem.start for golem in self.golems if golem.name == seen.golem]:
            start, end = starts[0], seen.time
        else:
            return None
        return start, max(end, start + 1)

    @staticmethod
    def _grows(seen: Snapshot) -> bool:
        return not seen.playback or (seen.playback.now, seen.playback.reading) != (None, None)

    def _follow_cursor(self, selected: int | None) -> None:
        if selected is None or self._around is None or self.lines is None:
            self._around = selected
            return
        newer = sum(line.position > selected for line in self.lines.lines)
        older = len(self.lines.lines) - newer
        if (self.lines.more_newer and newer < _MARGIN_LINES) or (
            self.lines.more_older and older < _MARGIN_LINES
        ):
            self._around = selected
