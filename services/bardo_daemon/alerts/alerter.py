"""Raising alerts from events and silences, in the same commits that store their causes."""

import contextlib
import sqlite3
from collections import deque
from collections.abc import Callable, Iterable

from structlog.typing import FilteringBoundLogger

from bardo_daemon.alerts.crossings import Alert, Crossings
from bardo_daemon.alerts.fired_rules_store import read_marks, write_marks
from bardo_daemon.alerts.outbox import AlertOutbox, PendingAlert
from bardo_daemon.alerts.payload import headline, payload
from bardo_daemon.alerts.run_alerts import RunAlerts
from bardo_daemon.alerts.silences import SilenceTimer
from bardo_daemon.common.credential_masking import mask_text
from bardo_daemon.golem.vitals import RunNews, Vitals
from bardo_daemon.store.database import transaction
from bardo_daemon.store.history_reader import Archive
from bardo_daemon.store.run_tables import listed_runs
from bardo_proto import wire

_MOST_BELLS = 200
_MOST_OPEN = 1000


class Alerter:
    """The alerter watches the ingest. What it cannot write waits in memory for the next commit."""

    def __init__(
        self,
        archive: Archive,
        crossings: Crossings,
        runs: RunAlerts,
        outbox: AlertOutbox,
        present: Callable[[str, float], float],
        logger: FilteringBoundLogger,
        now: float,
    ) -> None:
        self._database = archive.log.database
        self._logger = logger
        self._crossings = crossings
        self._runs = runs
        self._present = present
        self._outbox = outbox
        self._silences = SilenceTimer(crossings, present, now)
        # These are for viewers: each one's Golem, rule, condition and sentence.
        self.bells: deque[tuple[str, str, str, str]] = deque(maxlen=_MOST_BELLS)
        self._staged: tuple[list[Vitals], list[Alert], list[PendingAlert], float] = [], [], [], now
        kept = read_marks(self._database)
        for summary in archive.heads.summaries():
            last = summary.vitals._replace(time=summary.heard_at)
            crossings.recover([last], kept)
            self._silences.hear(last, now)
        runs.keep(
            Vitals(golem, run.heard_at, "alive", None, {}, None, news=RunNews(run))
            for golem, run, _ in listed_runs(
                archive.log, wire.GetRuns(open_only=True), None, _MOST_OPEN
            )
        )
        self._unsaved_marks = {*kept.keys() ^ crossings.marks.keys()}

    def stage(self, vitals: list[Vitals], now: float) -> None:
        alerts = self._hear(vitals, now)
        entries = self._entries(alerts)
        self._staged = vitals, alerts, entries, now
        self._write(entries)

    def commit(self) -> None:
        self._accept(*self._staged)
        self._note_saved()

    def roll_back(self) -> None:
        self._crossings.undo()
        self._runs.undo()

    def show(self, vitals: list[Vitals], now: float) -> None:
        alerts = self._hear(vitals, now)
        self._accept(vitals, alerts, self._entries(alerts), now)

    def notice_waits(self, now: float, lag_s: float) -> None:
        alerts = self._silences.look(now, lag_s)
        alerts += [] if lag_s else self._runs.look(self._present, now)
        self._accept([], alerts, self._entries(alerts), now)

    def save(self) -> None:
        """Write what no event's commit has. An alert had better go out unsaved than never."""
        if self._unsaved_marks or self._outbox.unsaved:
            with contextlib.suppress(sqlite3.Error):
                with transaction(self._database):
                    self._write([])
                self._note_saved()

    def _hear(self, vitals: list[Vitals], now: float) -> list[Alert]:
        hearers = self._crossings.hear, self._runs.hear
        return [alert for each in vitals for hear in hearers for alert in hear(each, now)]

    def _entries(self, alerts: Iterable[Alert]) -> list[PendingAlert]:
        acted_on = (alert for alert in alerts if alert.rule.has_action)
        return [self._outbox.prepare(alert.rule.name, payload(alert)) for alert in acted_on]

    def _write(self, entries: list[PendingAlert]) -> None:
        changed = self._unsaved_marks.union(self._crossings.changed)
        write_marks(self._database, self._crossings.marks, changed)
        self._outbox.write(entries)

    def _note_saved(self) -> None:
        self._unsaved_marks.clear()
        self._outbox.unsaved.clear()

    def _accept(
        self, vitals: list[Vitals], alerts: list[Alert], entries: list[PendingAlert], now: float
    ) -> None:
        self._unsaved_marks.update(self._crossings.changed)
        self._crossings.changed.clear()
        self._runs.keep(vitals)
        self._outbox.add(entries)
        for last in {each.golem: each for each in vitals}.values():
            self._silences.hear(last, now)
        for alert in alerts:
            rule = alert.rule.name
            golem = alert.vitals.golem
            text = mask_text(headline(alert))[0]
            self._logger.warning("alert", rule=rule, golem=golem, text=text)
            self.bells.append((golem, rule, alert.rule.when, text))
