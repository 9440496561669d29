"""Prometheus metrics. They have no password, so they are served on loopback alone."""

import contextlib
import heapq
import queue
from collections.abc import Iterator
from concurrent.futures import Future
from operator import attrgetter
from typing import NamedTuple

from bardo_daemon.common.loopback import loopback_address
from bardo_daemon.golem.vitals import Vitals
from bardo_daemon.queries.handler import QueryHandler
from bardo_daemon.server.config import MAX_GOLEMS, METRICS
from bardo_daemon.server.feature_context import FeatureContext
from bardo_proto import wire
from bardo_proto.errors import BardoError, missing_extra
from bardo_proto.model.snapshot import CLOCKS

try:
    from prometheus_client import CollectorRegistry, Metric, ProcessCollector, start_http_server
    from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
    from prometheus_client.registry import Collector
except ImportError:
    raise BardoError(f"serving metrics {missing_extra('metrics')}") from None

_TURN_S = 0.1
_PATIENCE_S = 5.0
_MAX_WAITING_SCRAPES = 32
_COUNTS = {
    "events": "Events stored.",
    "refused": "Events that could not be read, or passed a limit.",
    "late": "Events that came after a later one.",
    "missing": "Events that were found to be lost on the way, even if they came later.",
    "dropped": "Events that producers gave up.",
    "clamped": "Values that were out of range.",
    "faults": "Bugs of Bardo's own that the daemon outlived.",
}


class _Reading(NamedTuple):
    status: wire.Status
    log_bytes: int
    recovered: int
    # Each Golem, with the seconds since it was heard.
    golems: list[tuple[Vitals, float]]


class _Scrapes(Collector):
    """A scrape waits for the daemon's loop to take a reading, and formats it on its own thread."""

    def __init__(self, context: FeatureContext) -> None:
        self._context = context
        self._waiting: queue.Queue[Future[_Reading | None]] = queue.Queue(_MAX_WAITING_SCRAPES)

    def answer(self) -> float:
        if scrapes := [self._waiting.get() for _ in range(self._waiting.qsize())]:
            reading = self._read(self._context.queries)
            for scrape in scrapes:
                scrape.set_result(reading)
        return _TURN_S

    def _read(self, queries: QueryHandler) -> _Reading | None:
        if not isinstance(status := queries.ask(wire.GetStatus()), wire.Status):
            return None
        shown = [*queries.archive.heads.summaries()]
        # In an outage the status includes what is only shown, and a counter must not fall later.
        if (recorded := self._context.ingest.recorder.archive) is not queries.archive:
            stored = [*recorded.heads.summaries()]
            status.events = sum(summary.events for summary in stored)
            status.clamped = sum(summary.clamped for summary in stored)
        status.missing += (recovered := queries.archive.log.recovered())
        log = self._context.home.log
        log_bytes = 0
        for file in (log, log.with_name(f"{log.name}-wal")):
            with contextlib.suppress(OSError):
                log_bytes += file.stat().st_size
        # Each Golem adds series to the scraper's store, so only the latest are exported.
        latest = heapq.nlargest(
            self._context.config[MAX_GOLEMS], shown, key=attrgetter("last_event")
        )
        golems = [(s.vitals, queries.present(s.golem, s.vitals.time) - s.heard_at) for s in latest]
        return _Reading(status, log_bytes, recovered, golems)

    def collect(self) -> Iterator[Metric]:
        asked: Future[_Reading | None] = Future()
        try:
            self._waiting.put_nowait(asked)
            reading = asked.result(_PATIENCE_S)
        except (queue.Full, TimeoutError):
            reading = None
        yield GaugeMetricFamily("bardo_up", "Whether the daemon answered.", reading is not None)
        if reading is None:
            return
        status = reading.status
        yield GaugeMetricFamily("bardo_recording", "Whether the log is written.", status.recording)
        yield GaugeMetricFamily("bardo_log_bytes", "The log and its WAL.", reading.log_bytes)
        for name, meaning in _COUNTS.items():
            yield CounterMetricFamily(f"bardo_{name}", meaning, getattr(status, name))
        meaning = "Events that were counted as missing, and came after all."
        yield CounterMetricFamily("bardo_recovered", meaning, reading.recovered)
        if alerts := status.alerts:
            yield GaugeMetricFamily("bardo_alerts_waiting", "Alerts in the outbox.", alerts.waiting)
            yield CounterMetricFamily("bardo_alerts_failed", "Alerts given up.", alerts.failed)
        yield from _of_golems(reading.golems)


def _of_golems(golems: list[tuple[Vitals, float]]) -> list[Metric]:
    def gauge(name: str, meaning: str, *labels: str) -> GaugeMetricFamily:
        return GaugeMetricFamily(f"bardo_golem_{name}", meaning, labels=["golem", *labels])

    quiet = gauge("quiet_seconds", "Time since its last event.")
    dead = gauge("dead", "Whether it has died.")
    vitality = gauge("vitality", "From 0 to 1.")
    clocks = gauge("clock", "From 0 to 1.", "clock")
    phase = gauge("phase", "1 for its present phase.", "phase")
    for vitals, quiet_s in golems:
        quiet.add_metric([vitals.golem], quiet_s)
        dead.add_metric([vitals.golem], vitals.life == "dead")
        for name, level in vitals.levels.items():
            if name in CLOCKS:
                clocks.add_metric([vitals.golem, name], level)
            else:
                vitality.add_metric([vitals.golem], level)
        if vitals.phase is not None:
            phase.add_metric([vitals.golem, vitals.phase], 1)
    return [quiet, dead, vitality, clocks, phase]


@contextlib.contextmanager
def attach(context: FeatureContext) -> Iterator[None]:
    scrapes = _Scrapes(context)
    registry = CollectorRegistry()
    registry.register(scrapes)
    ProcessCollector(registry=registry)
    try:
        host, port = loopback_address(context.config[METRICS] or "")
        server, _ = start_http_server(port, host, registry)
    except (ValueError, OSError) as error:
        raise BardoError(f"cannot serve metrics at {context.config[METRICS]}: {error}") from None
    # A scraper that hangs up is not worth a traceback in the journal.
    server.handle_error = lambda *_: None  # type: ignore[method-assign]
    context.server.add_chore(scrapes.answer)
    with server:
        context.logger.info("serving metrics", host=host, port=server.server_port)
        try:
            yield
        finally:
            server.shutdown()
