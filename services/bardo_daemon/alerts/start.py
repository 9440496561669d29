"""Joining the rules to a running daemon."""

import contextlib
import sqlite3
import time
from collections.abc import Iterator

import msgspec

from bardo_daemon.alerts.actions import missing_program
from bardo_daemon.alerts.alerter import Alerter
from bardo_daemon.alerts.crossings import Crossings
from bardo_daemon.alerts.dispatcher import AlertDispatcher, action_thread
from bardo_daemon.alerts.fired_rules_store import take_in_marks_file
from bardo_daemon.alerts.outbox import AlertOutbox
from bardo_daemon.alerts.run_alerts import RunAlerts
from bardo_daemon.alerts.silences import LOOK_EVERY_S
from bardo_daemon.server.config import SILENCE
from bardo_daemon.server.feature_context import FeatureContext

_IDLE_TURN_S = 0.1
_BUSY_TURN_S = 0.01
# As the daemon stops, this is the time left for the alerts that are due.
_LAST_CALL_S = 3.0


@contextlib.contextmanager
def attach(context: FeatureContext) -> Iterator[None]:
    rules = context.config.alerts
    ingest = context.ingest
    clock = context.clock
    logger = context.logger
    for rule in rules:
        # No reason to leave the agent unrecorded; it may be installed before it is needed.
        if program := missing_program(rule):
            logger.warning("alert's program not found", rule=rule.name, program=program)
    archive = ingest.recorder.archive
    if (marks_file := context.home.path / "alerts.json").exists():
        try:
            take_in_marks_file(archive.log.database, marks_file)
        except (OSError, ValueError, msgspec.DecodeError, sqlite3.Error) as error:
            logger.warning("cannot read past alerts", file=str(marks_file), cause=str(error))
    outbox = AlertOutbox(archive.log.database, clock(), time.monotonic())
    crossings = Crossings(rules, context.config[SILENCE], clock.recent_step_s, clock())
    runs = RunAlerts(rules, crossings, clock())
    alerter = Alerter(archive, crossings, runs, outbox, context.queries.present, logger, clock())

    def notice_waits() -> float:
        alerter.notice_waits(now := clock(), ingest.lag_s(now))
        return LOOK_EVERY_S

    def deliver() -> float:
        dispatcher.collect(clock(), time.monotonic())
        if ingest.recording:
            alerter.save()
        dispatcher.send(time.monotonic())
        while alerter.bells:
            context.server.feed.alert(*alerter.bells.popleft())
        return _BUSY_TURN_S if dispatcher.is_busy else _IDLE_TURN_S

    with action_thread() as start:
        dispatcher = AlertDispatcher(rules, outbox, start, logger)
        ingest.watchers.append(alerter)
        context.queries.alert_counts = dispatcher.counts
        context.server.add_chore(deliver)
        if any(rule.when in ("silence", "slow_call") for rule in rules):
            context.server.add_chore(notice_waits)
        try:
            yield
        finally:
            deadline = time.monotonic() + _LAST_CALL_S
            while deliver() == _BUSY_TURN_S and time.monotonic() < deadline:
                time.sleep(_BUSY_TURN_S)
            if waiting := dispatcher.counts().waiting:
                logger.error("alerts wait for the next start", alerts=waiting)
