"""One row's effect on a Golem's state.

The result depends on the arguments alone. The state is updated in place, since a frozen copy
for each event makes a long log several times slower to fold.
"""

from bardo_daemon.common.bug_reports import report_fault
from bardo_daemon.golem.mortality import counts_anew
from bardo_daemon.golem.rule_order import RULES
from bardo_daemon.golem.signal_values import take_row
from bardo_daemon.golem.state import GolemState
from bardo_proto.events import Decoded, Unknown
from bardo_proto.model.cues import Cue

# Raise this whenever the same rows would give another state or other cues: it discards caches.
FOLD_VERSION = 17


def fold(
    state: GolemState, position: int, time: float, decoded: Decoded | None, raw: bytes = b""
) -> Cue | None:
    """Apply a row, and give any cue. `decoded` is None for a derived row, which is read raw."""
    state.position = position
    state.time = time
    if decoded is None:
        try:
            take_row(state.recorded, state.senses, position, time, raw)
        except Exception:
            report_fault("reading a derived row")
        return None
    event = decoded.event
    tick = decoded.tick
    state.heard_at = time
    state.last_event = position
    state.events += 1
    if decoded.clamped:
        state.clamped += decoded.clamped
    if tick != state.tick and tick is not None:
        if counts_anew(state.tick, tick):
            state.revive()  # the runtime counts from the start again in a new life
        state.tick = tick
        state.set_by["tick"] = position
    if type(event) is Unknown:
        state.unknown_events += 1
    cue = None
    for rule in RULES.get(type(event), ()):
        try:
            if (noticed := rule(state, event)) is not None and cue is None:
                cue = noticed  # a row has one cue at most
        except Exception:  # the row is in the log for good, so it must always fold
            report_fault(f"the rule {rule.__module__}.{rule.__name__}")
    if cue is not None:
        state.last_cue = position
    return cue
