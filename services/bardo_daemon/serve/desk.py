"""Answers to queries. Commands on a file ask here directly; all others ask through the socket."""

import os
import sqlite3
import uuid
from collections.abc import Callable

import msgspec

from bardo_daemon.core.sample import DEFAULT_SILENCE_S, sample
from bardo_daemon.serve.playback import Player
from bardo_daemon.sources.ingest import Ingest
from bardo_daemon.store import cache
from bardo_daemon.store.archive import Archive
from bardo_proto import wire
from bardo_proto.errors import BardoError

MAX_PLAYBACKS = 256
MAX_SPEED = 10_000.0
_LATEST_TIME = 1e11


class Desk:
    def __init__(
        self,
        archive: Archive,
        silence_s: float = DEFAULT_SILENCE_S,
        live: tuple[Ingest, Callable[[], float]] | None = None,
    ) -> None:
        self.archive, self.silence_s, self._live = archive, silence_s, live
        self.run = uuid.uuid4().hex[:12]
        self.players: dict[str, Player] = {}

    @property
    def recording(self) -> bool:
        return self._live is not None and self._live[0].recording

    def now(self, golem: str) -> float:
        """The present on a Golem's timeline. A recording has none, so there it is the end."""
        end = self.archive.end(golem)
        if self._live is None:
            return end
        ingest, clock = self._live
        return max(end, ingest.clocks.now(golem, clock()))

    def pulse(self) -> wire.Pulse:
        latest = max(self.archive.heads.values(), key=lambda head: head.position, default=None)
        if latest is None:
            return wire.Pulse(self.run, 0, None, self.recording)
        return wire.Pulse(self.run, latest.position, latest.golem, self.recording)

    def ask(self, query: wire.AnyQuery) -> wire.AnyReply:
        try:
            reply = self._answer(query)
        except (BardoError, OverflowError) as error:
            reply = wire.Failure(str(error))
        except sqlite3.Error as error:
            reply = wire.Failure(f"cannot read {self.archive.log.name}: {error}")
        reply.id = query.id
        return reply

    def _answer(self, query: wire.AnyQuery) -> wire.AnyReply:
        if not 0 <= (getattr(query, "at", None) or 0) <= _LATEST_TIME:
            raise BardoError("that time is out of range")
        match query:
            case wire.GetStatus():
                return self._status()
            case wire.GetState():
                state = self.archive.state_at(query.golem, query.at)
                targets = {name: ease.target for name, ease in state.eased.items()}
                return wire.State(sample(state, query.at, self.silence_s), targets)
            case wire.GetHistory():
                try:
                    return self.archive.history(query)
                except (msgspec.DecodeError, TypeError):  # a damaged cue, which is only a cache
                    cache.rebuild(self.archive.log)
                    return self.archive.history(query)
            case wire.GetChart():
                state = self.archive.state_as_of(query.golem, query.at)
                return wire.Chart(state.chart.points, state.relics)
            case wire.GetRows():
                log, limit = self.archive.log, min(max(query.limit, 1), wire.MAX_PAGE)
                bases = [] if query.after else log.bases(query.golem)
                return wire.Rows(log.page(query.golem, query.after, limit), bases)
            case wire.GetOpening():
                return wire.Opening(self.archive.opening(query.golem, query.at))
            case wire.GetBookmarks():
                return wire.Bookmarks(self.archive.log.bookmarks(query.golem))
            case wire.SetBookmark():
                raise BardoError("this log takes no bookmarks")
            case wire.Play():
                return self._play(query)

    def _status(self) -> wire.Status:
        heads = sorted(self.archive.heads.values(), key=lambda head: -head.position)
        return wire.Status(
            run=self.run,
            pid=os.getpid(),
            log=self.archive.log.name,
            recording=self.recording,
            position=heads[0].position if heads else 0,
            events=sum(head.events for head in heads),
            clamped=sum(head.clamped for head in heads),
            **self.archive.log.losses()._asdict(),
            golems=[
                wire.GolemSummary(
                    name=head.golem,
                    start=self.archive.start(head.golem),
                    end=self.archive.end(head.golem),
                    now=self.now(head.golem),
                    position=head.position,
                    events=head.events,
                    clamped=head.clamped,
                    phase=head.phase,
                )
                for head in heads
            ],
        )

    def _play(self, query: wire.Play) -> wire.Playing:
        if query.speed is not None and not 0 < query.speed <= MAX_SPEED:
            raise BardoError(f"the speed must be above 0 and at most {MAX_SPEED:g}")
        stream = query.stream
        if stream is None:
            if len(self.players) >= MAX_PLAYBACKS:
                raise BardoError(f"this daemon already serves {MAX_PLAYBACKS} playbacks")
            stream = f"play/{uuid.uuid4().hex[:12]}"
            self.players[stream] = Player(self.archive, query.golem)
        if (player := self.players.get(stream)) is None:
            raise BardoError("that playback has been closed")
        if query.at is not None:
            player.seek(query.at)
        player.speed = query.speed or player.speed
        player.paused = player.paused if query.paused is None else query.paused
        return wire.Playing(stream)
