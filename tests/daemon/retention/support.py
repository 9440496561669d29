"""A log on disk, with its writer and its limits on a clock that the test moves."""

import contextlib
import itertools

import msgspec
import structlog
from structlog.testing import CapturingLogger

from bardo_daemon.ingest.ingest import Ingest
from bardo_daemon.ingest.recorder import Recorder
from bardo_daemon.queries.handler import QueryHandler
from bardo_daemon.repair.verify import check
from bardo_daemon.retention.start import Retention
from bardo_daemon.server.config import Config
from bardo_daemon.store import database
from bardo_daemon.store.log_reader import Log
from bardo_proto import wire
from bardo_proto.transport.home import Home
from tests.support.logs import START, decision

DAY = 86_400.0


class Disk:
    def __init__(self, folder, now=START, **limits):
        self.home, self.now, self.uptime = Home.at(folder), now, 0.0
        self.home.path.mkdir(exist_ok=True)
        self.database = database.open_for_writing(self.home.log)
        self.database.execute("PRAGMA synchronous = OFF")
        self.recorder = Recorder(Log(self.database, "log"))
        self.log, self.queries = self.recorder.archive.log, QueryHandler(self.recorder.archive)
        self.journal = CapturingLogger()
        self.logger = structlog.wrap_logger(self.journal, processors=[])
        self.ingest = Ingest(self.recorder, self.logger)
        if limits:
            self.limit(**limits)

    def limit(self, **limits):
        self.retention = Retention(self.recorder, self.home, Config(limits), self.logger)

    def send(self, events, run="run", first=None, **more):
        items = [(self.now, msgspec.json.encode(event)) for event in events]
        first = first or self.recorder.position + 1
        batch = wire.Batch(run, first, self.now, items, relayed=True, **more)
        return self.ingest.accept([batch], self.now)[0][0]

    def fill(self, count, size=200, **more):
        for batch in range(0, count, 500):
            self.send(filler(min(500, count - batch), size, self.recorder.position + 1), **more)
            self.now += 1

    def turn(self):
        self.ingest.tend(self.now)
        return self.retention.turn(self.now, self.uptime)

    def settle(self, after_s=0.0):
        self.now, self.uptime = self.now + after_s, self.uptime + after_s
        assert any(self.turn() for _ in range(10_000))

    def positions(self):
        return [at for (at,) in self.database.execute("SELECT position FROM rows ORDER BY 1")]

    def said(self, event):
        return [call.kwargs for call in self.journal.calls if event in call.kwargs["event"]]

    def close(self):
        database.close_for_writing(self.database)
        return self.home.log


def filler(count, size=200, first=1):
    return [decision(f"{n} ".ljust(size, "x"), id=str(n)) for n in range(first, first + count)]


def bytes_on_disk(home):
    return sum(path.stat().st_size for path in home.path.glob("log.bardo*"))


def faults_of(path):
    return check(path, lambda _: None).faults


def rows_of(path):
    with contextlib.closing(database.open_for_reading(path)) as connection:
        log = Log(connection, "log")
        rows = itertools.chain(*(log.rows(golem, 0) for golem in log.golems()))
        return sorted(rows, key=lambda row: row.position)
