"""Carrying the outbox's alerts out. Each rule runs one at a time, and waits for no other."""

import asyncio
import contextlib
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future

from structlog.typing import FilteringBoundLogger

from bardo_daemon.alerts.actions import ActionFailed, act
from bardo_daemon.alerts.outbox import MOST_ATTEMPTS, AlertOutbox, PendingAlert
from bardo_daemon.server.alert_rule import AlertRule
from bardo_proto import wire

# This begins an action, and does not wait for it.
Start = Callable[[AlertRule, bytes], Future[None]]


class AlertDispatcher:
    """The dispatcher starts each due action from the daemon's loop, and notes how it ended."""

    def __init__(
        self,
        rules: Iterable[AlertRule],
        outbox: AlertOutbox,
        start: Start,
        logger: FilteringBoundLogger,
    ) -> None:
        self._rules = [rule for rule in rules if rule.has_action]
        self._outbox = outbox
        self._start = start
        self._logger = logger
        self._under_way: dict[str, tuple[PendingAlert, Future[None]]] = {}
        self._delivered = self._failed = 0
        for name in outbox.queues.keys() - {rule.name for rule in self._rules}:
            logger.warning("alerts wait for a rule that is gone", rule=name)

    @property
    def is_busy(self) -> bool:
        return bool(self._under_way)

    def counts(self) -> wire.AlertCounts:
        waiting = sum(entry.alerts for entry in self._outbox)
        cause = next((entry.cause for entry in self._outbox if entry.cause), None)
        return wire.AlertCounts(waiting, self._delivered, self._failed, cause)

    def collect(self, now: float, uptime: float) -> None:
        """Note the actions that have ended, and sum up storms. Save the outbox before `send`."""
        for rule, (entry, action) in [*self._under_way.items()]:
            if action.done():
                del self._under_way[rule]
                self._note_outcome(entry, action.exception(), now, uptime)
        for name in [*self._outbox.queues]:
            self._outbox.sum_up_storm(name)

    def send(self, uptime: float) -> None:
        for rule in self._rules:
            if rule.name not in self._under_way and (entry := self._outbox.next_due(rule, uptime)):
                self._under_way[rule.name] = entry, self._start(rule, entry.payload)

    def _note_outcome(
        self, entry: PendingAlert, error: BaseException | None, now: float, uptime: float
    ) -> None:
        if error is None:
            self._delivered += entry.alerts
            self._outbox.remove(entry)
            return
        failure = error if isinstance(error, ActionFailed) else ActionFailed(type(error).__name__)
        if failure.is_final or entry.attempts + 1 >= MOST_ATTEMPTS:
            self._failed += entry.alerts
            self._outbox.remove(entry)
            self._logger.error("alert failed", rule=entry.rule, cause=str(failure))
            return
        if entry.cause != str(failure):
            self._logger.error("alert delayed", rule=entry.rule, cause=str(failure))
        entry.cause = str(failure)
        self._outbox.put_off(entry, failure.retry_after_s, now, uptime)


@contextlib.contextmanager
def action_thread() -> Iterator[Start]:
    """Run actions on a thread. Leaving cancels those under way, which kills their commands."""
    runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
    loop = runner.get_loop()
    stopped = asyncio.Event()

    def serve() -> None:
        with runner:
            runner.run(stopped.wait())

    thread = threading.Thread(target=serve, name="alerts")
    thread.start()
    try:
        yield lambda rule, payload: asyncio.run_coroutine_threadsafe(act(rule, payload), loop)
    finally:
        loop.call_soon_threadsafe(stopped.set)
        thread.join()
