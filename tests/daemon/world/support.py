"""Logs of many Golems, held in this process."""

import functools

import msgspec
import numpy as np

from bardo_daemon.ingest.recorder import Recorder
from bardo_daemon.queries.handler import QueryHandler
from bardo_daemon.store.database import open_scratch
from bardo_daemon.store.log_reader import Log
from bardo_proto import wire
from bardo_proto.events import decode
from bardo_proto.model.atlas.world import LINK, NODE
from bardo_proto.transport.client import expect
from bardo_sim.ecosystem_stream import EcosystemRun
from bardo_sim.market import EPOCH


def born(**facts):
    return {"type": "lifecycle.booted", **facts}


def sees(regime, **more):
    return {"type": "heartbeat.market_observation", "regime": regime, **more}


def sync(peer=None, **more):
    return {"type": "coordination.clade_sync", "peer_id": peer, **more}


def insight(id, **more):
    return {"type": "grimoire.insight", "entry_id": id, "summary": f"about {id}", **more}


def died(**more):
    return {"type": "necrocracy.golem_died", **more}


def nodes(world):
    return np.frombuffer(world.nodes, NODE)


def links(world):
    found = np.frombuffer(world.links, LINK)
    return {(world.names[one["source"]], world.names[one["target"]]): one for one in found}


@functools.cache
def simulated(scenario, duration_s=20, golems=None):
    events = EcosystemRun(scenario, golems=golems, duration_s=duration_s).events()
    return [(event.timestamp / 1000 - EPOCH, event.golem_id, event) for event in events]


class Many:
    """From triples of seconds, Golem and event. A fourth item is when the event arrived."""

    def __init__(self, timed=(), database=None):
        self.recorder = Recorder(Log(database or open_scratch(), "test"))
        self.database, self.queries = (
            self.recorder.archive.log.database,
            QueryHandler(self.recorder.archive),
        )
        self.add(timed)

    def add(self, timed, batch=500):
        timed = list(timed)
        for start in range(0, len(timed), batch):
            with self.recorder.transaction():
                self.append(timed[start : start + batch])

    def append(self, timed):
        source = self.recorder.source("file", "test")
        for at, golem, event, *arrival in timed:
            raw, times = msgspec.json.encode(event), (EPOCH + at, EPOCH + (arrival or [at])[0])
            self.recorder.append(source, golem, *times, raw, decode(raw))

    def panel(self, name, at, golem="sim"):
        """As a viewer gets it, through the wire's encoding."""
        reply = expect(wire.Panel, self.queries.ask(wire.GetPanel(golem, name, EPOCH + at)))
        return msgspec.msgpack.decode(msgspec.msgpack.encode(reply), type=wire.Panel).content

    def explain(self, link, at, golem="sim"):
        return expect(wire.Explanation, self.queries.ask(wire.Explain(golem, link, EPOCH + at)))


def world_of(scenario, golems=None):
    """One log for every test that asks, so it cannot be written to."""
    return _world_of(scenario, golems)


@functools.cache
def _world_of(scenario, golems):
    many = Many(simulated(scenario, golems=golems))
    many.database.execute("PRAGMA query_only = ON")
    return many
