"""Putting a daemon together on a home."""

import contextlib
import importlib
import sqlite3
import time
from collections.abc import Callable, Iterator

from structlog.typing import FilteringBoundLogger

from bardo_daemon.common.bug_reports import counting_faults
from bardo_daemon.common.steady_clock import SteadyClock
from bardo_daemon.ingest.cache_writer import set_indexes
from bardo_daemon.ingest.dormancy import Dormancy
from bardo_daemon.ingest.ingest import Ingest
from bardo_daemon.ingest.log_bookmarks import BookmarksInLog
from bardo_daemon.ingest.recorder import Recorder
from bardo_daemon.queries.handler import QueryHandler
from bardo_daemon.runs.appraiser import Appraiser
from bardo_daemon.server.config import (
    KEEP_AGE,
    KEEP_SIZE,
    LISTEN,
    MAX_GOLEMS,
    METRICS,
    SILENCE,
    Config,
)
from bardo_daemon.server.feature_context import FeatureContext
from bardo_daemon.server.home_lock import only_daemon_of
from bardo_daemon.server.loop import Server
from bardo_daemon.signals.deriver import Deriver
from bardo_daemon.signals.refresher import SignalRefresher
from bardo_daemon.sources.registry import SOURCES
from bardo_daemon.store import database
from bardo_daemon.store.file_system_check import mount_warning
from bardo_daemon.store.log_reader import Log
from bardo_proto.errors import BardoError
from bardo_proto.text import safe_text
from bardo_proto.transport.home import Home

# A log that is kept smaller is quick without indexes, and needs their room for events.
_INDEXED_FROM = 2_000_000


@contextlib.contextmanager
def open_daemon(
    home: Home,
    logger: FilteringBoundLogger,
    config: Config | None = None,
    on_bound: Callable[[Server], None] = lambda _: None,
) -> Iterator[Server]:
    """Give a server that is bound and has recovered its state, ready to `run`.

    `on_bound` is handed it before any feature starts a thread.
    """
    config = config or Config()
    with contextlib.ExitStack() as stack:
        if not home.make_private():
            logger.warning("the home is open to other users", home=str(home.path))
        if warning := mount_warning(home.path):
            logger.warning(warning)
        stack.enter_context(only_daemon_of(home))
        faults = stack.enter_context(counting_faults(logger))
        connection = database.open_for_writing(home.log)
        stack.callback(database.close_for_writing, connection)
        appraiser = Appraiser(lambda: config.traces, config[SILENCE])
        log = Log(connection, safe_text(str(home.log)))
        recorder = Recorder(log, config[MAX_GOLEMS], appraiser)
        with contextlib.suppress(sqlite3.Error):  # on a full disk they stay as they are
            set_indexes(log, are_wanted=(config[KEEP_SIZE] or _INDEXED_FROM) >= _INDEXED_FROM)
        dormancy = Dormancy(recorder)
        stack.callback(dormancy.finish)
        try:
            BookmarksInLog(recorder).take_in(home.log)
        except (BardoError, OSError, sqlite3.Error) as error:  # they keep until the next start
            logger.warning("cannot take in the bookmarks beside the log", cause=str(error))
        ingest = Ingest(recorder, logger)
        clock = SteadyClock(time.time)
        live = ingest, clock
        queries = QueryHandler(recorder.archive, config[SILENCE], live, deriver=Deriver(apart=True))
        queries.count_faults = lambda: faults.count
        server = stack.enter_context(contextlib.closing(Server(home.address, queries, ingest)))
        on_bound(server)
        refresher = SignalRefresher(ingest, queries.deriver, server.feed.watched_live, logger)
        server.add_chore(lambda: refresher.turn(time.monotonic()))
        server.add_chore(dormancy.turn)
        context = FeatureContext(home, config, logger, ingest, queries, server, clock)
        for feature in _features(config):
            stack.enter_context(importlib.import_module(f"bardo_daemon.{feature}").attach(context))
        for source in SOURCES:
            if source.is_on(config):
                stack.enter_context(source.attach(context))
        logger.info(
            "listening", address=str(home.address), log=str(home.log), rows=recorder.position
        )
        yield server
    logger.info("stopped")


def _features(config: Config) -> list[str]:
    """Name the modules to attach. Each brings its own libraries, so only those asked for load."""
    asked_for = {
        "alerts.start": config.alerts,
        "retention.start": config[KEEP_SIZE] or config[KEEP_AGE],
        "remote.gateway": config[LISTEN],
        "metrics": config[METRICS],
    }
    return [module for module, setting in asked_for.items() if setting]
