"""Carrying alerts out, on a thread of their own. Each rule has a queue, and waits for no other."""

import asyncio
import contextlib
from collections import Counter, deque
from collections.abc import Callable, Iterable

from structlog.typing import FilteringBoundLogger

from bardo_daemon.alerts.actions import ActionFailed, act
from bardo_daemon.alerts.crossings import Alert
from bardo_daemon.alerts.payload import headline, payload
from bardo_daemon.alerts.rules import Rule

MAX_WAITING = 200
# As the daemon stops, this is the time left for the alerts that still wait.
_LAST_CALL_S = 3.0
_TURN_S = 0.1


class _Lane:
    """One rule's alerts. The daemon's loop adds to `raised`, and only the courier takes any."""

    def __init__(self) -> None:
        self.raised: deque[Alert] = deque()
        # Each stays here until its action is over.
        self.saved: deque[Alert] = deque()
        self.dropped = 0
        self.task: asyncio.Task[None] | None = None

    def __len__(self) -> int:
        return len(self.raised) + len(self.saved)


class Courier:
    def __init__(
        self, rules: Iterable[Rule], save: Callable[[], None], logger: FilteringBoundLogger
    ) -> None:
        self._save, self._logger = save, logger
        self._lanes = {rule.name: _Lane() for rule in rules}
        self._drops_told: Counter[str] = Counter()
        self._stopping = False
        # Golems and rules, for the loop to tell viewers of.
        self.bells: deque[tuple[str, str]] = deque(maxlen=MAX_WAITING)

    def take(self, alert: Alert) -> None:
        """Called on the daemon's loop, so it never waits."""
        lane = self._lanes[alert.rule.name]
        if len(lane) < MAX_WAITING:
            lane.raised.append(alert)
        else:
            lane.dropped += 1

    def run(self) -> None:
        asyncio.run(self._serve())

    def stop(self) -> None:
        self._stopping = True

    async def _serve(self) -> None:
        while not self._stopping:
            self._turn()
            await asyncio.sleep(_TURN_S)
        self._turn()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_LAST_CALL_S):
                await asyncio.gather(*(lane.task for lane in self._lanes.values() if lane.task))
        for name, lane in self._lanes.items():
            if len(lane):
                self._logger.error("alerts abandoned", rule=name, alerts=len(lane))

    def _turn(self) -> None:
        # Counted before the save, so that no alert leaves until its mark is on the disk.
        fresh = {name: len(lane.raised) for name, lane in self._lanes.items()}
        self._save()
        for name, lane in self._lanes.items():
            for _ in range(fresh[name]):
                lane.saved.append(alert := lane.raised[0])
                lane.raised.popleft()
                golem = alert.vitals.golem
                self._logger.warning("alert", rule=name, golem=golem, text=headline(alert))
                self.bells.append((golem, name))
            if lane.saved and (lane.task is None or lane.task.done()):
                lane.task = asyncio.create_task(self._deliver(lane.saved))
            if untold := lane.dropped - self._drops_told[name]:
                self._drops_told[name] += untold
                self._logger.error("alerts dropped", rule=name, alerts=untold)

    async def _deliver(self, waiting: deque[Alert]) -> None:
        while waiting:
            alert = waiting[0]
            try:
                await act(alert.rule, payload(alert))
            except Exception as error:  # whatever it was, the next alert must still go out
                cause = str(error) if isinstance(error, ActionFailed) else type(error).__name__
                self._logger.error(
                    "alert failed", rule=alert.rule.name, golem=alert.vitals.golem, cause=cause
                )
            waiting.popleft()
            await asyncio.sleep(0)
