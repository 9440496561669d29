"""Events, and logs of them held in this process."""

import json

import msgspec

from bardo_daemon.ingest.recorder import Recorder
from bardo_daemon.queries.handler import QueryHandler
from bardo_daemon.queries.player import Player
from bardo_daemon.store.database import open_scratch
from bardo_daemon.store.log_reader import Log
from bardo_proto import wire
from bardo_proto.events import decode
from bardo_proto.transport.client import expect
from bardo_viewer.model.connection import Connection
from bardo_viewer.state import ViewerState

START = 1_790_000_000.0


def mood(pleasure, arousal, dominance, **more):
    axes = {"pleasure": pleasure, "arousal": arousal, "dominance": dominance}
    return {"type": "daimon.appraisal", **axes, **more}


def clocks(economic, epistemic, stochastic, **more):
    values = {"economic": economic, "epistemic": epistemic, "stochastic": stochastic}
    return {"type": "vitality.update", **values, **more}


def marker(valence=-0.8, **more):
    return {"type": "daimon.somatic_marker", "valence": valence, "situation": "a chill", **more}


def decision(text, **more):
    return {"type": "decision.made", "text": text, **more}


def signal(name, value):
    return {"type": "cortical.signal_updated", "signal_name": name, "new_value": value}


def vote(voice, verdict, text=None, confidence=0.6):
    said = {"voice": voice, "verdict": verdict, "text": text, "confidence": confidence}
    return {"type": "magi.vote", **said}


def jsonl(*events):
    return b"".join(json.dumps(event).encode() + b"\n" for event in events)


def stamped(*timed):
    return [event | {"timestamp": round((START + at) * 1000)} for at, event in timed]


class Life:
    """A Golem's log, from pairs of seconds and events."""

    def __init__(self, *timed):
        self.recorder = Recorder(Log(open_scratch(), "test"))
        self.queries = QueryHandler(self.recorder.archive)
        with self.recorder.transaction():
            source = self.recorder.source("file", "test")
            for at, event in timed:
                raw, time = msgspec.json.encode(event), round(START + at, 6)
                self.recorder.append(source, "golem", time, time, raw, decode(raw))

    @classmethod
    def simulated(cls, simulation):
        events = list(simulation.events())
        return cls(*(((e.timestamp - events[0].timestamp) / 1000, e) for e in events))

    def at(self, seconds):
        query = wire.GetState("golem", round(START + seconds, 6))
        return expect(wire.State, self.queries.ask(query)).snapshot

    def cues(self, *kinds, **page):
        query = wire.GetHistory("golem", kinds=list(kinds) or None, **page)
        return expect(wire.History, self.queries.ask(query)).cues

    def play(self, seconds, start=None, speed=1.0, stage=None, fps=60, signals=False):
        """A stage at each frame of a playback on a virtual clock, with its lead stepped."""
        player, stage = Player(self.recorder.archive, "golem"), stage or ViewerState()
        player.speed, stage.connection = speed, Connection("up")
        if start is not None:
            player.seek(START + start)
            stage.list_backlog(self.cues(at=START + start), more=False)
        for index in range(round(seconds * fps)):
            now = index / fps
            for announced in player.advance(1 / fps if index else 0):
                stage.receive(announced.cue, now)
            if signals:
                player.keep_signals_up(self.queries.deriver, now)
            stage.snapshot = player.snapshot(self.queries.silence_s)
            stage.lead.step(now)
            yield now, stage


class Listener:
    """A watcher of ingest that hands on the vitals of each event that viewers are told of."""

    def __init__(self, hear):
        self._hear = hear
        self._staged = []

    def stage(self, vitals, now):
        self._staged = vitals

    def commit(self):
        self.show(self._staged, None)

    def roll_back(self):
        self._staged = []

    def show(self, vitals, now):
        for each in vitals:
            self._hear(each)
