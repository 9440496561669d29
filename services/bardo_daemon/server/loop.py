"""The daemon's one loop, which owns the sockets and the log's connection."""

import math
import time

import zmq

from bardo_daemon.common.bug_reports import report_fault
from bardo_daemon.ingest.ingest import Ingest
from bardo_daemon.queries.handler import QueryHandler
from bardo_daemon.server.binding import Binding
from bardo_daemon.server.feed_socket import FeedSocket
from bardo_daemon.server.gc_policy import collecting_by_growth
from bardo_daemon.server.ingest_socket import IngestSocket
from bardo_daemon.server.query_socket import QuerySocket
from bardo_daemon.server.scheduler import AFTER_A_FAULT_S, Chore, Scheduler
from bardo_proto.transport.home import Address

# A request to stop is noticed within this long.
_LONGEST_WAIT_S = 0.25


class Server:
    """The server serves a live log if it is given an `ingest`, and otherwise a recording.

    The query handler's deriver must work apart, or it would stop the frames. Closing closes it too.
    """

    def __init__(self, address: Address, queries: QueryHandler, ingest: Ingest | None) -> None:
        self._binding = Binding(address)
        self._queries = queries
        self._stopping = False
        self._scheduler = scheduler = Scheduler()
        try:
            publisher = self._binding.bind("feed", zmq.XPUB)
            producers = self._binding.bind("ingest", zmq.ROUTER) if ingest else None
            askers = self._binding.bind("query", zmq.ROUTER)
        except BaseException:
            self.close()
            raise
        self.feed = FeedSocket(publisher, queries)
        scheduler.add(self._read_subscriptions, woken_by=publisher)
        scheduler.add(QuerySocket(askers, queries).turn, woken_by=askers)
        if ingest and producers:
            scheduler.add(IngestSocket(producers, ingest, queries, self.feed).turn, producers)

    def run(self) -> None:
        with collecting_by_growth(time.monotonic()) as collector:
            self.add_chore(lambda: collector.turn(time.monotonic()))
            while not self._stopping:
                try:
                    self._scheduler.wait(
                        min(self.feed.next_due(), time.monotonic() + _LONGEST_WAIT_S)
                    )
                    self.feed.publish_due(time.monotonic())
                    self._scheduler.run_due()
                except Exception:
                    report_fault("the daemon's loop")
                    time.sleep(AFTER_A_FAULT_S)

    def add_chore(self, chore: Chore, woken_by: int | None = None) -> None:
        """Call before `run`. Chores share the loop's thread, so they may use the log.

        One that is `woken_by` a file descriptor also runs as soon as that can be read.
        """
        self._scheduler.add(chore, woken_by)

    def stop(self) -> None:
        """Stop. This is safe from a signal handler or another thread."""
        self._stopping = True

    def close(self) -> None:
        self._queries.deriver.close()
        self._binding.close()

    def _read_subscriptions(self) -> float:
        self.feed.read_subscriptions()
        return math.inf
