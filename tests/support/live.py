"""A daemon's ingest and queries in this process, on a clock that the test sets."""

from collections import Counter

import msgspec
import structlog

from bardo_daemon.ingest import cache_writer
from bardo_daemon.ingest.ingest import Ingest
from bardo_daemon.ingest.recorder import Recorder
from bardo_daemon.queries.handler import QueryHandler
from bardo_daemon.store import world_checkpoints
from bardo_daemon.store.cache_encoding import read_state
from bardo_daemon.store.database import open_scratch
from bardo_daemon.store.log_reader import Log
from bardo_proto import wire
from tests.support.logs import START

DIED = {"type": "necrocracy.golem_died"}
QUIET = structlog.wrap_logger(structlog.ReturnLogger())


class Live:
    def __init__(self, most_awake=1000):
        self.log, self.now, self.most_awake = Log(open_scratch(), "log"), START, most_awake
        self._sent = Counter()
        self.restart()

    def restart(self):
        """Start again as after a kill: nothing is saved first."""
        self.recorder = Recorder(self.log, self.most_awake)
        self.archive, self.ingest = self.recorder.archive, Ingest(self.recorder, QUIET)
        self.queries = QueryHandler(self.archive, live=(self.ingest, lambda: self.now))

    def send(self, *events, run="run", clock=None, **batch):
        clock = self.now if clock is None else clock
        items = [(clock, e if isinstance(e, bytes) else msgspec.json.encode(e)) for e in events]
        self._last = wire.Batch(run, self._sent[run] + 1, clock, items, **batch)
        self._sent[run] += len(events)
        return self.resend()

    def resend(self):
        [answer], _ = self.ingest.accept([self._last], self.now)
        return answer

    def times(self, golem="golem"):
        return [round(row.time - START, 3) for row in self.log.rows(golem, 0)]


def checkpoints_of(log):
    """They are unpacked, since a state that has been saved may hold 1.0 where it held 1."""
    found = log.database.execute("SELECT position, state FROM checkpoints")
    return {position: read_state(state) for position, state in found}


def assert_caches_follow_from_rows(archive):
    fresh = Log(open_scratch(archive.log.database), "fresh")
    cache_writer.rebuild(fresh)
    logs = archive.log, fresh
    assert checkpoints_of(archive.log) == checkpoints_of(fresh)
    for table in ("cues", "strips", "sequences", "moments"):
        kept, made = ({*log.database.execute(f"SELECT * FROM {table}")} for log in logs)
        assert kept == made, (table, kept ^ made)
    assert world_checkpoints.refold(
        archive.log, world_checkpoints.LAST
    ) == world_checkpoints.refold(fresh, world_checkpoints.LAST)
    assert archive.heads == Recorder(fresh).archive.heads
