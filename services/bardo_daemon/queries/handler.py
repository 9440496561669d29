"""Answers to queries. Commands on a file ask here directly; all others ask through the socket."""

import contextlib
import math
import os
import sqlite3
import time
import uuid
from collections.abc import Callable
from concurrent.futures import Future

from msgspec.structs import replace

from bardo_daemon.common.resumable_jobs import Job, finish
from bardo_daemon.golem.snapshot_sampling import DEFAULT_SILENCE_S, sample
from bardo_daemon.golem.vitals import vitals_of
from bardo_daemon.ingest import cache_writer
from bardo_daemon.ingest.ingest import Ingest
from bardo_daemon.ingest.log_bookmarks import BookmarksInLog
from bardo_daemon.queries.explain import explain
from bardo_daemon.queries.golem_list import event_counts, listed_golems
from bardo_daemon.queries.log_lines import lines
from bardo_daemon.queries.notable_places import place_of_tick
from bardo_daemon.queries.panel_registry import panel
from bardo_daemon.queries.playbacks import Playbacks
from bardo_daemon.queries.player import Player
from bardo_daemon.queries.roster import RosterReader
from bardo_daemon.queries.runs import RunLists
from bardo_daemon.queries.search import search
from bardo_daemon.queries.timeline import timeline
from bardo_daemon.signals.deriver import Derivation, Deriver, missing
from bardo_daemon.signals.summaries import Summaries
from bardo_daemon.store.bookmarks import (
    MAX_BOOKMARKS,
    MAX_NOTE_CHARS,
    BookmarkChange,
    BookmarksBeside,
)
from bardo_daemon.store.cache_encoding import DamagedCache
from bardo_daemon.store.database import cause_of
from bardo_daemon.store.history_reader import Archive
from bardo_daemon.store.run_tables import latest_transcript
from bardo_proto import wire
from bardo_proto.errors import BardoError
from bardo_proto.model.roster import Need
from bardo_proto.model.snapshot import Snapshot
from bardo_proto.text import safe_text

_TIMES = ("at", "start", "end", "time", "near", "since")
_NEWS_EVERY_S = 0.4
_QUIET_NEWS_EVERY_S = 10.0


class QueryHandler:
    """The handler answers every query, for a live log or for a recording."""

    def __init__(
        self,
        archive: Archive,
        silence_s: float = DEFAULT_SILENCE_S,
        live: tuple[Ingest, Callable[[], float]] | None = None,
        bookmarks: BookmarksBeside | None = None,
        deriver: Deriver | None = None,
    ) -> None:
        self.archive = archive
        self.silence_s = silence_s
        self._live = live
        self.run = uuid.uuid4().hex[:12]
        self.bookmarks = (
            BookmarksInLog(live[0].recorder) if live else bookmarks or BookmarksBeside(archive.log)
        )
        self.deriver = deriver or Deriver()
        self._summaries = Summaries()
        self._run_lists = RunLists(silence_s, self._time_for_runs)
        self.playbacks = Playbacks(lambda golem: self.bookmarks.of(golem))
        # Of a recording that is still being read: what share has been, and whether more is at hand.
        self.reading: float | None = None
        self.behind = False
        # While it is behind, this is done each time that it has read on for a while.
        self.read_on: Future[None] = Future()
        # The settings with which each Golem's shared playback opens, where viewers share one.
        self.shared: wire.Play | None = None
        self.alert_counts: Callable[[], wire.AlertCounts | None] = lambda: None
        self.files: list[str] = []
        self._latest_at: tuple[int, str | None] = -1, None
        self._looked: tuple[int, float, tuple[dict[str, int], tuple[Need, ...]]] = -1, 0.0, ({}, ())
        self.count_faults: Callable[[], int] = lambda: 0

    @property
    def recording(self) -> bool:
        return self._live is not None and self._live[0].recording

    def now(self, golem: str) -> float:
        """Give the present on a Golem's timeline. A recording has none, so there it is the end."""
        return self.present(golem, self.archive.end(golem))

    def present(self, golem: str, end: float) -> float:
        """Give `now` for a Golem whose log ends at `end`, without waking it."""
        return self._live[0].clocks.now(golem, self.clock(), end) if self._live else end

    def _time_for_runs(self, golem: str) -> float:
        """A run that a recording leaves unfinished is judged by today's date."""
        if not self._live:
            return time.time()
        delay = self.archive.log.delay(golem) or 0.0
        return self._live[0].clocks.now(golem, self.clock(), 0.0, stored_delay=delay)

    def clock(self) -> float:
        assert self._live
        return self._live[1]()

    def pulse(self) -> wire.Pulse:
        latest = self._latest()
        position = self.archive.position
        golem = self.shared.golem if self.shared and latest else latest
        return wire.Pulse(self.run, position, golem, self.recording, *self._news(), paces=True)

    def _news(self) -> tuple[dict[str, int], tuple[Need, ...]]:
        """Runs are looked at again after a row has come, or else only as they may be lost."""
        if not self._live:
            return {}, ()
        position, looked_at, news = self._looked
        now = self.clock()
        waits_s = _NEWS_EVERY_S if position != self.archive.position else _QUIET_NEWS_EVERY_S
        if abs(now - looked_at) >= waits_s:
            with contextlib.suppress(sqlite3.Error, DamagedCache):  # the pulse must go on
                news = self._roster(None).news()
            self._looked = self.archive.position, now, news
        return news

    def _roster(self, at: float | None) -> RosterReader:
        archive = self.archive
        if self._live or at is not None:
            return RosterReader(archive, self.silence_s, self._time_for_runs, at)
        # A recording's present is its end, so that its roster is the same on any day.
        [(end,)] = archive.log.database.execute("SELECT -min(-heard_at) FROM runs")
        end = max(end or 0.0, archive.end(archive.latest) if archive.latest else 0.0)
        return RosterReader(archive, self.silence_s, lambda _: end, None)

    def _latest(self) -> str | None:
        """Transcripts are read newest first, so the last to be read is not the last written."""
        archive = self.archive
        if self._latest_at[0] != archive.last_event:
            head = archive.heads.get(archive.latest) if archive.latest else None
            is_transcript = head is not None and vitals_of(head).is_transcript
            written = latest_transcript(archive.log) if is_transcript else None
            self._latest_at = archive.last_event, written or archive.latest
        return self._latest_at[1]

    def player(self, stream: str) -> Player | None:
        golem = stream.removeprefix("live/")
        players = self.playbacks.players
        if self.shared and stream not in players and stream != golem in self.archive.heads:
            players[stream] = Player(self.archive, golem)
            at = self.shared.at if golem == self.shared.golem else None
            self.playbacks.play(self.archive, replace(self.shared, stream=stream, at=at))
        return players.get(stream)

    def edge(self, golem: str) -> float:
        """Say how far a playback may run: further on, rows may yet come."""
        return self.now(golem) if self._live or self.behind else math.inf

    def snapshot_of(self, stream: str, player: Player) -> Snapshot:
        now = self.now(player.golem) if self._live else None
        playback = replace(player.playback(), stream=stream, now=now, reading=self.reading)
        return player.snapshot(self.silence_s, playback)

    def ask(self, query: wire.AnyQuery) -> wire.AnyReply:
        return finish(self.work_on(query))

    def work_on(self, query: wire.AnyQuery) -> Job[wire.AnyReply]:
        try:
            try:
                reply = yield from self._answer(query)
            except DamagedCache:
                cache_writer.rebuild(self.archive.log)
                reply = yield from self._answer(query)
        except (BardoError, OverflowError) as error:
            reply = wire.Failure(str(error))
        except sqlite3.Error as error:
            reply = wire.Failure(f"cannot use {self.archive.log.name}: {cause_of(error)}")
        reply.id = query.id
        return reply

    def _answer(self, query: wire.AnyQuery) -> Job[wire.AnyReply]:
        if not all(0 <= (getattr(query, name, None) or 0) <= wire.LATEST_TIME for name in _TIMES):
            raise BardoError("that time is out of range")
        archive = self.archive
        match query:
            case wire.GetStatus():
                return (yield from self._status(query))
            case wire.GetProgress():
                yield self.read_on if self.behind else None
                return wire.Progress(self.reading if self.behind else None)
            case wire.GetRuns():
                return (yield from self._run_lists.runs(archive.log, query))
            case wire.GetCalls():
                return (yield from self._run_lists.calls(archive.log, query))
            case wire.GetRoster():
                return (yield from self._roster(query.at).page(query))
            case wire.GetTranscript() | wire.FindStep():
                return (yield from self._run_lists.transcript(archive, query))
            case wire.GetState():
                return (yield from self._state(query))
            case wire.GetSignals():
                return (yield from self._signals(query))
            case wire.Explain():
                return (yield from explain(archive, self.deriver, query, self.silence_s))
            case wire.GetHistory():
                return archive.history(query)
            case wire.GetChart():
                state = archive.state_as_of(query.golem, query.at, query.through)
                return wire.Chart([*state.chart.points], state.relics)
            case wire.GetPanel():
                return (yield from panel(archive, query))
            case wire.GetRows():
                limit = min(max(query.limit, 1), wire.MAX_PAGE)
                if query.unbroken and any(
                    b.position > query.after for b in archive.log.bases(query.golem)
                ):
                    raise BardoError("rows were pruned before they were read: try a later --from")
                bases = [] if query.after else archive.log.bases(query.golem)
                return wire.Rows(archive.log.page(query.golem, query.after, limit), bases)
            case wire.GetOpening():
                return wire.Opening(archive.opening(query.golem, query.at))
            case wire.GetBookmarks():
                return wire.Bookmarks(self.bookmarks.of(query.golem))
            case wire.SetBookmark():
                return self._set_bookmark(query)
            case wire.GetTimeline():
                return timeline(archive, query, self.silence_s)
            case wire.GetLines():
                return (yield from lines(archive, query))
            case wire.Search():
                return (yield from search(archive, query, self.behind))
            case wire.FindTick():
                archive.head(query.golem)
                place = yield from place_of_tick(archive, query.golem, query.tick, query.near)
                return wire.Found(place)
            case wire.Play():
                self.player(query.stream or "")
                stream, player = self.playbacks.play(archive, query)
                return wire.Playing(stream, self.snapshot_of(stream, player))

    def _state(self, query: wire.GetState) -> Job[wire.State]:
        state = self.archive.state_at(query.golem, query.at, query.through)
        asked = Derivation(
            self.deriver, state, missing(state, query.at, {}) if query.signals else []
        )
        while under_way := asked.under_way:
            yield under_way
        targets = {name: ease.target for name, ease in state.eased.items()}
        return wire.State(sample(state, query.at, self.silence_s, None, asked.derived()), targets)

    def _signals(self, query: wire.GetSignals) -> Job[wire.Signals]:
        state = self.archive.state_at(query.golem, query.at, query.through)
        # One who waits has studies of their own, which no viewer at another place can replace.
        studies = Summaries() if query.wait else self._summaries
        while True:
            summaries, under_way = studies.of(self.deriver, self.archive, state, query.at)
            if under_way is None or not query.wait:
                return wire.Signals(summaries)
            yield under_way

    def _set_bookmark(self, query: wire.SetBookmark) -> wire.Bookmarks:
        if not 0 <= query.position <= self.archive.head(query.golem).position:
            raise BardoError(f"{query.golem} has no event at position {query.position}")
        others = [
            mark for mark in self.bookmarks.of(query.golem) if mark.position != query.position
        ]
        if query.note is not None and len(others) >= MAX_BOOKMARKS:
            raise BardoError(f"a Golem has at most {MAX_BOOKMARKS:,} bookmarks: remove one first")
        if len(query.note or "") > MAX_NOTE_CHARS:
            raise BardoError(f"a note has at most {MAX_NOTE_CHARS} characters")
        note = query.note and safe_text(query.note)
        self.bookmarks.change(BookmarkChange(query.golem, query.position, query.time, note))
        return wire.Bookmarks(self.bookmarks.of(query.golem))

    def _status(self, query: wire.GetStatus) -> Job[wire.Status]:
        def present(golem: str, end: float, delay: float) -> float:
            return self._live[0].clocks.now(golem, self.clock(), end, delay) if self._live else end

        archive = self.archive
        golems = yield from listed_golems(archive, query, present)
        events, clamped = event_counts(archive)
        return wire.Status(
            run=self.run,
            pid=os.getpid(),
            log=archive.log.name,
            recording=self.recording,
            position=archive.position,
            events=events,
            clamped=clamped,
            **archive.log.losses()._asdict(),
            files=self.files,
            faults=self.count_faults(),
            alerts=self.alert_counts(),
            golems=golems,
            unlisted=max(len(archive.heads) - len(golems), 0),
        )
