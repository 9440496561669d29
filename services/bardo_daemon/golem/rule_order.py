"""The rules that each type of event goes through, in the order in which they run."""

from collections.abc import Callable
from typing import Any

from bardo_daemon.golem import run_explanation
from bardo_daemon.golem.atlas import (
    call_steps,
    cathedral,
    ego_tunnel_explanations,
    flow,
    fragments,
    ganzfeld,
    inferred_steps,
    jamais_vu,
    knowledge,
    nagel_question,
    near_death,
    parliament,
    phi,
    skin,
    sleep,
    sleep_explanations,
    strange_loop,
    thought,
    zone,
)
from bardo_daemon.golem.rules import (
    appraisal_provenance,
    causal_edges,
    decision_outcomes,
    life,
    marker_history,
    markers_and_decisions,
    mood,
    runs,
    runtime_snapshot,
    signals,
    subsystems,
)
from bardo_daemon.golem.rules.handler_registry import HANDLERS, SENSORS
from bardo_daemon.golem.state import GolemState
from bardo_proto.model.cues import Cue

Rule = Callable[[GolemState, Any], Cue | None]

# Importing a module registers its rules and its accounts. A sensor reads what earlier ones have
# written, so a change to this order needs a new FOLD_VERSION.
_MODULES = (
    appraisal_provenance,
    causal_edges,
    marker_history,
    life,
    markers_and_decisions,
    mood,
    runtime_snapshot,
    decision_outcomes,
    signals,
    subsystems,
    runs,
    ganzfeld,
    cathedral,
    jamais_vu,
    knowledge,
    flow,
    fragments,
    thought,
    inferred_steps,
    call_steps,
    nagel_question,
    near_death,
    parliament,
    phi,
    skin,
    sleep,
    sleep_explanations,
    strange_loop,
    ego_tunnel_explanations,
    zone,
    run_explanation,
)
_PLACES = {module.__name__: place for place, module in enumerate(_MODULES)}


def _rules_of(kind: type) -> tuple[Rule, ...]:
    sensors = sorted(SENSORS.get(kind, ()), key=lambda sensor: _PLACES[sensor.__module__])
    return (HANDLERS[kind], *sensors) if kind in HANDLERS else tuple(sensors)


RULES = {kind: _rules_of(kind) for kind in {*HANDLERS, *SENSORS}}
