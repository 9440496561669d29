"""Handing derivations to the workers, and remembering the latest, so that none is made twice."""

from collections import OrderedDict
from concurrent.futures import Future

from bardo_daemon.golem.decision_text import still_held
from bardo_daemon.golem.senses import Senses
from bardo_daemon.golem.signal_values import FAMILIES, Derived, SignalValue, has_enough, last_change
from bardo_daemon.golem.state import GolemState
from bardo_daemon.signals.worker_task import Inputs, Result, Task, Wanted, all_absent, pack
from bardo_daemon.signals.workers import InlineWorker, ProcessWorker
from bardo_proto.errors import BardoError

_REMEMBERED = 64
_MOST_UNDER_WAY = 48
# Enough to keep a worker busy. A longer queue would only grow stale.
_QUEUE_ENOUGH = len(FAMILIES)
_BARE = Wanted()


class Deriver:
    """The deriver hands families to a worker, and remembers the latest results."""

    def __init__(self, apart: bool = False) -> None:
        # The overview never waits for a deep dive, and neither waits for UMAP.
        self.workers = {
            lane: ProcessWorker() if apart else InlineWorker()
            for lane in ("overview", "study", "map")
        }
        self._results: OrderedDict[bytes, Future[Result]] = OrderedDict()
        self._for_overview: list[Future[Result]] = []

    @property
    def has_a_queue(self) -> bool:
        return sum(not future.done() for future in self._for_overview) >= _QUEUE_ENOUGH

    def derive(
        self,
        state: GolemState,
        time: float,
        family: str,
        wanted: Wanted = _BARE,
        page: tuple[str, ...] = (),
    ) -> Future[Result]:
        future: Future[Result] = Future()
        if not has_enough(state.senses, family):
            future.set_result(all_absent(family))
            return future
        used = FAMILIES[family].senses
        senses = Senses(**{name: getattr(state.senses, name) for name in used})
        senses.seen = {name: seen for name, seen in state.senses.seen.items() if name in used}
        held = [marker.position for marker in still_held(state.speech, time) if family == "gut"]
        task = pack(Task(family, Inputs(senses, held), wanted, page))
        known = self._results.pop(task, None)
        if known and not (known.done() and known.exception()):
            future = known
        elif sum(not other.done() for other in self._results.values()) >= _MOST_UNDER_WAY:
            future.set_exception(BardoError("too many signals are being derived: ask again"))
        else:
            lane = "map" if family == "similarity" else "overview" if wanted == _BARE else "study"
            future = self.workers[lane].submit(task)
            if lane == "overview":
                self._for_overview = [f for f in (*self._for_overview, future) if not f.done()]
        self._results[task] = future
        if len(self._results) > _REMEMBERED:
            del self._results[next(key for key, old in self._results.items() if old.done())]
        return future

    def close(self) -> None:
        for worker in self.workers.values():
            worker.close()


class Derivation:
    """A derivation is some families being derived from one state."""

    def __init__(self, deriver: Deriver, state: GolemState, families: list[str]) -> None:
        self._asked = {
            family: (last_change(state.senses, family), _since(state, family))
            for family in families
        }
        self._futures = {family: deriver.derive(state, state.time, family) for family in families}

    @property
    def under_way(self) -> Future[Result] | None:
        return next((future for future in self._futures.values() if not future.done()), None)

    @property
    def lost_a_worker(self) -> bool:
        return any(future.exception() for future in self._futures.values())

    @property
    def faults(self) -> list[str]:
        found = (f.exception() or f.result().fault for f in self._futures.values())
        return [str(fault) for fault in found if fault]

    def derived(self) -> dict[str, Derived]:
        """Give what was derived, less the families whose worker failed, which are to be asked
        again.
        """
        return {
            family: _as_derived(future.result(), *self._asked[family])
            for family, future in self._futures.items()
            if not future.exception()
        }


def behind(state: GolemState, known: dict[str, Derived]) -> list[str]:
    """Give the families of the overview whose inputs have changed since `known` was derived."""
    return [
        family
        for family, about in FAMILIES.items()
        if about.recorded
        and has_enough(state.senses, family)
        and (family not in known or known[family].through < last_change(state.senses, family))
    ]


def missing(state: GolemState, time: float, asked: dict[str, Derived]) -> list[str]:
    """Give those of them for which no recorded value stands."""
    recorded = {family for family, one in state.recorded.items() if one.stands_at(time)}
    return [family for family in behind(state, asked) if family not in recorded]


def _since(state: GolemState, family: str) -> float:
    return state.senses.seen[FAMILIES[family].senses[0]].time


def _as_derived(result: Result, through: int, since: float) -> Derived:
    values = {
        name: SignalValue(finding.value, since, finding.previous, finding.struck)
        for name, finding in result.findings.items()
        if finding.value is not None
    }
    inputs = {position for name in values for position in result.findings[name].inputs}
    return Derived(through, values, (min(inputs, default=0), max(inputs, default=0), len(inputs)))
