"""A real daemon in this process, with its journal kept."""

import asyncio
import contextlib
import json
import sqlite3
import threading

import structlog
from structlog.testing import LogCapture

from bardo_daemon.daemon import open_daemon
from bardo_daemon.server.config import Config
from bardo_daemon.sources.runtime import start
from bardo_daemon.store.log_reader import Log
from tests.support.logs import decision
from tests.support.processes import eventually


def said(*numbers):
    return [decision(str(number)) for number in numbers]


def capturing():
    capture = LogCapture()
    logger = structlog.wrap_logger(None, processors=[capture])
    return logger, capture.entries


def _count_rows(log):
    return log.database.execute("SELECT count(*) FROM rows").fetchone()[0]


class Stored:
    """What is committed in a home."""

    def __init__(self, home):
        self.home = home

    def _ask(self, question):
        with contextlib.closing(sqlite3.connect(f"file:{self.home.log}?mode=ro", uri=True)) as db:
            return question(Log(db, "test"))

    @property
    def rows(self):
        def every(log):
            rows = [row for golem in log.golems() for row in log.rows(golem, 0)]
            return sorted(rows, key=lambda row: row.position)

        return self._ask(every)

    @property
    def losses(self):
        return self._ask(Log.losses)

    @property
    def numbers(self):
        events = [json.loads(row.raw) for row in self.rows]
        return [int(event["text"]) for event in events if "text" in event]

    def comes_to(self, numbers):
        numbers = list(numbers)

        def has_enough():
            # Reading every row at each look would starve a daemon in this process.
            return self._ask(_count_rows) >= len(numbers) and len(self.numbers) >= len(numbers)

        eventually(has_enough, lambda: f"more than {self.numbers}")
        assert self.numbers == numbers


class Daemon(Stored):
    """Its waits between dials are noted, and cut short."""

    def __init__(self, home, monkeypatch, alerts=(), **config):
        super().__init__(home)
        self.waits, self._server = [], None
        logger, self.journal = capturing()

        async def sleep(seconds):
            self.waits.append(seconds)
            await asyncio.sleep(0.02)

        def serve():
            with open_daemon(home, logger, Config(config, alerts=alerts)) as self._server:
                self._server.run()

        monkeypatch.setattr(start.attach.__wrapped__, "__defaults__", (sleep,))
        self._thread = threading.Thread(target=serve)
        self._thread.start()
        eventually(lambda: self._server, "the daemon")

    def told(self, event):
        return [entry for entry in self.journal if entry["event"] == event]

    def stop(self):
        self._server.stop()
        self._thread.join()
