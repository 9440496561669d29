"""Which readings were last set by an appraisal of telemetry, and not by the agent."""

from bardo_daemon.golem import safe_labels
from bardo_daemon.golem.rules.handler_registry import senses
from bardo_daemon.golem.state import GolemState
from bardo_proto.events import catalogue
from bardo_proto.model.snapshot import AXES, CLOCKS


@senses
def _note(state: GolemState, event: catalogue.DaimonAppraisal | catalogue.VitalityUpdate) -> None:
    if not (event.appraised or state.appraised):
        return
    for name in (*AXES, *CLOCKS):
        if state.set_by.get(name) != state.position:
            continue
        if event.appraised:
            state.appraised[name] = safe_labels.phrase(event.appraised.rule) or ""
        else:
            state.appraised.pop(name, None)
