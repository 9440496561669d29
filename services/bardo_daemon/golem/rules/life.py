"""Clocks, phases, birth and death."""

from msgspec import UNSET

from bardo_daemon.golem import clock_history, mortality, safe_labels
from bardo_daemon.golem.rules.handler_registry import (
    ease_to,
    handles,
    note_change,
    notice,
    update_rhythm,
)
from bardo_daemon.golem.state import GolemState
from bardo_proto.events import catalogue, rust_spelling
from bardo_proto.model.cues import Cue, Notice
from bardo_proto.model.snapshot import CLOCKS, ChartPoint

_RELICS_KEPT = 6
_CHARTED = (*CLOCKS, "vitality")


@handles
def _vitality(state: GolemState, event: catalogue.VitalityUpdate) -> Notice | None:
    for clock in CLOCKS:
        if (value := getattr(event, clock)) is not UNSET:
            ease_to(state, clock, value)
    vitality = event.composite
    economic = state.eased.get("economic")
    epistemic = state.eased.get("epistemic")
    moved = event.economic is not UNSET or event.epistemic is not UNSET
    if vitality is None and moved and economic and epistemic:
        vitality = mortality.composite(economic.target, epistemic.target, state.tick or 0)
    if vitality is not None:
        ease_to(state, "vitality", vitality)
        state.vitality_is_derived = event.composite is None
    _chart_the_course(state, event)
    if reported := safe_labels.label(event.phase):
        return _enter_phase(state, reported, derived=False)
    if vitality is not None:
        return _enter_phase(state, mortality.next_phase(state.phase, vitality), derived=True)
    return None


def _chart_the_course(state: GolemState, event: catalogue.VitalityUpdate) -> None:
    targets = [ease.target if ease else None for ease in map(state.eased.get, _CHARTED)]
    clock_history.record(state.chart, ChartPoint(state.time, *targets))
    if (hours := event.projected_life_hours) is not None:
        state.reported_end = state.time + min(max(hours, 0), 1e7) * 3600
        state.set_by["projected-end"] = state.position
    if event.credit_balance is not None:
        state.credit = event.credit_balance
        state.set_by["credit"] = state.position


@handles
def _phase_transition(state: GolemState, event: catalogue.VitalityPhaseTransition) -> Cue | None:
    phase = safe_labels.label(event.to)
    return _enter_phase(state, phase, derived=False) if phase else None


def _enter_phase(state: GolemState, phase: str, derived: bool) -> Notice | None:
    before = state.phase
    state.phase = phase
    state.phase_is_derived = derived
    update_rhythm(state)
    note_change(state, "phase", before, phase)
    if phase != before and phase in mortality.PHASE_FLOORS:
        ease_to(state, "decline", float(list(mortality.PHASE_FLOORS).index(phase)))
    return None if before in (None, phase) else notice(state, "phase", f"{before} → {phase}")


@handles
def _booted(state: GolemState, event: catalogue.LifecycleBooted) -> Notice:
    state.revive()
    state.simulated = bool(event.simulated)
    state.born_at = state.time
    state.set_by["life"] = state.position
    return notice(state, "birth", "woke")


@handles
def _dying(state: GolemState, event: catalogue.VitalityDeathInitiated) -> Notice:
    if state.life == "alive":
        state.life = "dying"
    state.cause_of_death = safe_labels.label(event.cause)
    state.set_by["life"] = state.position
    return notice(state, "death", "began to die", event.cause)


@handles
def _died(state: GolemState, event: catalogue.NecrocracyGolemDied) -> Notice:
    state.life = "dead"
    state.died_at = state.time
    state.cause_of_death = safe_labels.label(event.cause) or state.cause_of_death
    state.set_by["life"] = state.position
    return notice(state, "death", "died", event.cause)


@handles
def _succeeded(
    state: GolemState, event: catalogue.VitalitySuccessorSpawned | rust_spelling.SuccessorSpawned
) -> None:
    state.has_heir = True


@handles
def _warning(state: GolemState, event: catalogue.GrimoireWarning) -> None:
    if event.is_bloodstain and (words := safe_labels.phrase(event.summary)):
        state.relics = [*state.relics, words][-_RELICS_KEPT:]
