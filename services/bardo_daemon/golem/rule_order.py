"""The rules that each type of event goes through, in the order in which they run."""

from collections.abc import Callable
from typing import Any

from bardo_daemon.golem import run_account
from bardo_daemon.golem.atlas import (
    call_steps,
    cathedral,
    flow,
    fragments,
    ganzfeld,
    inferred_steps,
    jamais_vu,
    knowledge,
    nagel,
    near_death,
    parliament,
    phi,
    skin,
    sleep,
    sleep_explanations,
    strange_loop,
    thought,
    tunnel,
    zone,
)
from bardo_daemon.golem.rules import (
    appraised,
    causes,
    feelings,
    life,
    mind,
    mood,
    rounds,
    runs,
    runtime_snapshot,
    signals,
    subsystems,
)
from bardo_daemon.golem.rules.common import HANDLERS, SENSORS
from bardo_daemon.golem.state import GolemState
from bardo_proto.model.cues import Cue

Rule = Callable[[GolemState, Any], Cue | None]

# Importing a module registers its rules and its accounts. A sensor reads what earlier ones have
# written, so a change to this order needs a new FOLD_VERSION.
_MODULES = (
    appraised,
    causes,
    feelings,
    life,
    mind,
    mood,
    runtime_snapshot,
    rounds,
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
    nagel,
    near_death,
    parliament,
    phi,
    skin,
    sleep,
    sleep_explanations,
    strange_loop,
    tunnel,
    zone,
    run_account,
)
_PLACES = {module.__name__: place for place, module in enumerate(_MODULES)}


def _rules_of(kind: type) -> tuple[Rule, ...]:
    sensors = sorted(SENSORS.get(kind, ()), key=lambda sensor: _PLACES[sensor.__module__])
    return (HANDLERS[kind], *sensors) if kind in HANDLERS else tuple(sensors)


RULES = {kind: _rules_of(kind) for kind in {*HANDLERS, *SENSORS}}
