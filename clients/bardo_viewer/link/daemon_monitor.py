"""Keeping an eye on one of several daemons: its pulse, its alerts, its Golems and its world."""

import math

from bardo_proto import wire
from bardo_proto.model.atlas.world import World
from bardo_proto.transport.home import Address
from bardo_proto.transport.sockets import Socket
from bardo_viewer.link.channel import Channel
from bardo_viewer.link.daemon_liveness import LOST_AFTER_S, TOPICS, Presence
from bardo_viewer.link.pending_queries import QueriesInFlight
from bardo_viewer.model.connection import Connection

_LISTED_EVERY_S = 1.0
_UNLISTED_EVERY_S = 5.0


class DaemonMonitor:
    """A monitor follows one of several daemons: its pulse, alerts, Golems and world."""

    def __init__(self, address: Address) -> None:
        self.connection = Connection("connecting")
        self.status: wire.Status | None = None
        # With the moment, on our clock, for which it was asked.
        self.world: tuple[World, float] | None = None
        self._channel = Channel(address)
        self._presence = Presence()
        self._questions = QueriesInFlight(self._channel)
        self._run: str | None = None
        self._roster: wire.Roster | None = None
        self._roster_asked = wire.GetRoster(), -math.inf
        self._status_at = self._status_asked_at = self._world_asked_at = -math.inf
        for topic in TOPICS:
            self._channel.subscribe(topic)

    @property
    def golems(self) -> list[wire.GolemSummary]:
        return self.status.golems if self.status else []

    def poll(self, now: float, is_listed: bool, wants_world: bool) -> list[wire.Alert]:
        messages = list(self._channel.feed())
        self._questions.now = now
        for message in messages:
            self._presence.hear(message, now)
        self._questions.hear()
        self.world = self.world if wants_world else None
        is_heard = self._presence.unheard_s(now) <= LOST_AFTER_S
        if is_heard and (pulse := self._presence.pulse):
            self.connection = Connection("up", recording=pulse.recording)
            if pulse.run != self._run:
                self._run = pulse.run
                self._status_asked_at = -math.inf
                self._questions.forget()
            self._ask(now, is_listed or not self.golems, wants_world)
        else:
            self._run = self.world = None
            self.connection = self._presence.absence(self._channel.refusal, now)
        return [message for message in messages if isinstance(message, wire.Alert)]

    @property
    def sockets(self) -> list[Socket]:
        return self._channel.sockets

    @property
    def pulse(self) -> wire.Pulse | None:
        return self._presence.pulse if self._run else None

    def roster(self, query: wire.GetRoster, now: float) -> wire.Roster | None:
        """Give the last answer, and ask again if that is old or was to another question."""
        asked, asked_at = self._roster_asked
        is_due = query != asked or now - asked_at >= _LISTED_EVERY_S
        if self._run and is_due and self._questions.is_free("roster"):
            self._roster_asked = query, now
            self._questions.ask("roster", query, self._on_roster)
        return self._roster if self._run else None

    def _on_roster(self, roster: wire.Roster, now: float) -> None:
        self._roster = roster

    def close(self) -> None:
        self._channel.close()

    def _ask(self, now: float, is_listed: bool, wants_world: bool) -> None:
        every_s = _LISTED_EVERY_S if is_listed else _UNLISTED_EVERY_S
        questions = self._questions
        if now - self._status_asked_at >= every_s and questions.is_free("status"):
            self._status_asked_at = now
            questions.ask("status", wire.GetStatus(wire.LISTED_GOLEMS), self._on_status)
        is_due = wants_world and now - self._world_asked_at >= World.every_s
        if is_due and self.golems and questions.is_free("world"):
            # A world is asked for on some Golem's timeline, and any will do.
            self._world_asked_at = now
            asker = self.golems[0]
            query = wire.GetPanel(asker.name, World.name(), asker.now + now - self._status_at)
            questions.ask("world", query, self._on_world)

    def _on_status(self, status: wire.Status, now: float) -> None:
        self.status = status
        self._status_at = now
        self.world = self.world if status.golems else None

    def _on_world(self, reply: wire.Panel, now: float) -> None:
        if isinstance(reply.content, World):
            self.world = reply.content, self._world_asked_at
