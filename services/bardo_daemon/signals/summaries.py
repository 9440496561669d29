"""The second tier: every signal's value and trail, without waiting for the slowest."""

from collections import OrderedDict
from concurrent.futures import Future
from typing import NamedTuple

from msgspec.structs import replace

from bardo_daemon.golem.signal_values import FAMILIES, last_change
from bardo_daemon.golem.state import GolemState
from bardo_daemon.signals.deriver import Deriver
from bardo_daemon.signals.worker_task import Result, SignalFinding, Wanted, all_absent
from bardo_daemon.store.history_reader import Archive
from bardo_proto.model.explanation_pages import number
from bardo_proto.model.signals import SIGNALS, Summary

_REMEMBERED = 16 * len(FAMILIES)
_WITH_TRAILS = Wanted(trail=True)


class _Study(NamedTuple):
    through: int
    future: Future[Result]
    # The last one that was finished, to show meanwhile.
    earlier: tuple[int, Result] | None
    # A failure is shown to one query, however long that waits, and the next tries again.
    failure_shown_for: GolemState | None = None


def as_seen(archive: Archive, state: GolemState, time: float, family: str) -> GolemState:
    """Give the state from which a family's standing record was derived, so that the two agree."""
    recorded = state.recorded.get(family)
    if recorded is None or recorded.outdated_at is None or not recorded.stands_at(time):
        return state
    return archive.state_at(state.golem, time, recorded.through)


def summary_of(state: GolemState, time: float, name: str, finding: SignalFinding) -> Summary:
    """What was reported, or else recorded, wins over what has just been derived."""
    if reported := state.reported.get(name):
        note = "As the agent reports it."
        note += f" Derived here: {number(finding.value)}." * (finding.value is not None)
        trail = [*state.reported_trails.get(name, [])]
        return Summary(name, "reported", reported.value, number(reported.value), note, [*trail])
    recorded = state.recorded.get(SIGNALS[name].family)
    kept = recorded.values.get(name) if recorded and recorded.stands_at(time) else None
    if kept and (
        finding.value is None or abs(finding.value - kept.value) > 1e-9 * (1 + abs(kept.value))
    ):
        return Summary(name, "derived", kept.value, number(kept.value), "As it was recorded.")
    if finding.value is None:
        return Summary(name, "absent", note=finding.note)
    return Summary(
        name, "derived", finding.value, finding.shown, finding.note, finding.trail, finding.parts
    )


class Summaries:
    """This gives every signal's value and trail, without waiting for the slowest."""

    def __init__(self) -> None:
        self._studies: OrderedDict[tuple[str, str], _Study] = OrderedDict()

    def of(
        self, deriver: Deriver, archive: Archive, state: GolemState, time: float
    ) -> tuple[list[Summary], Future[Result] | None]:
        """Give a summary, and one of the derivations that are still under way.

        Each query has its own `state`.
        """
        found = {}
        under_way = None
        for family in FAMILIES:
            seen = as_seen(archive, state, time, family)
            through = last_change(seen.senses, family)
            study = self._study(deriver, state, seen, time, family)
            is_current = study.future.done() and study.through == through
            under_way = under_way if is_current else study.future
            if is_current and (error := study.future.exception()):
                result = all_absent(family, f"It could not be derived: {error}.")
            elif study.earlier and study.earlier[0] <= through:
                result = study.earlier[1]
            else:
                result = all_absent(family, "Being derived.")
            for name, finding in result.findings.items():
                # An earlier finding would not match the record, and would lose its trail.
                ruling = state if is_current or name in state.reported else _unrecorded(state)
                found[name] = summary_of(ruling, time, name, finding)
                found[name].pending = not is_current and name not in state.reported
        return [found[name] for name in SIGNALS], under_way

    def _study(
        self, deriver: Deriver, state: GolemState, seen: GolemState, time: float, family: str
    ) -> _Study:
        study = self._studies.pop((state.golem, family), None)
        has_failed = study and study.future.done() and study.future.exception()
        if study and has_failed and (study.failure_shown_for or state) is state:
            study = study._replace(failure_shown_for=state)
        elif study is None or study.future.done():
            future = deriver.derive(seen, time, family, _WITH_TRAILS)
            study = _Study(last_change(seen.senses, family), future, study and _latest(study))
        study = self._studies[state.golem, family] = study._replace(earlier=_latest(study))
        if len(self._studies) > _REMEMBERED:
            self._studies.popitem(last=False)
        return study


def _latest(study: _Study) -> tuple[int, Result] | None:
    is_finished = study.future.done() and not study.future.exception()
    return (study.through, study.future.result()) if is_finished else study.earlier


def _unrecorded(state: GolemState) -> GolemState:
    return replace(state, recorded={})
