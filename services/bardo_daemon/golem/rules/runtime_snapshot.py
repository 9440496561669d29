"""The runtime's snapshot, folded as the events that would have said the same."""

from collections.abc import Iterator

from bardo_daemon.golem import safe_labels
from bardo_daemon.golem.rules.handler_registry import HANDLERS, handles
from bardo_daemon.golem.state import GolemState
from bardo_proto.events import Event, catalogue, runtime_snapshot
from bardo_proto.model.cues import Cue
from bardo_proto.model.snapshot import CLOCKS


@handles
def _snapshot(state: GolemState, event: runtime_snapshot.GolemSnapshot) -> Cue | None:
    if event.heartbeat:
        state.tier = safe_labels.tier(event.heartbeat.tier) or state.tier
    if event.economic and event.economic.balance_usdc is not None:
        state.credit = event.economic.balance_usdc
    death = event.death or runtime_snapshot.SnapshotDeath()
    if death.protocol_active is False and death.cause is None:
        state.revive()
    parts = [*mood_in(event.mood), *vitality_in(event.vitality)]
    if death.protocol_active and state.life == "alive":
        parts.append(catalogue.VitalityDeathInitiated(death.cause))
    cues = [HANDLERS[type(part)](state, part) for part in parts]
    # A row has one cue, and the last is the gravest.
    return next(filter(None, reversed(cues)), None)


def mood_in(mood: runtime_snapshot.SnapshotMood | None) -> Iterator[Event]:
    if mood is None:
        return
    pad = mood.pad or runtime_snapshot.SnapshotPad()
    if pad.pleasure is not None and pad.arousal is not None and pad.dominance is not None:
        yield catalogue.DaimonAppraisal(pad.pleasure, pad.arousal, pad.dominance, mood.label)
    elif mood.label:
        yield catalogue.DaimonEmotionalShift(to=mood.label)


def vitality_in(vitality: runtime_snapshot.SnapshotVitality | None) -> Iterator[Event]:
    if vitality is None:
        return
    clocks = {name: getattr(vitality, name) for name in CLOCKS}
    if vitality.stochastic is None:
        clocks["stochastic"] = vitality.age_factor
    if any(value is not None for value in (*clocks.values(), vitality.composite)):
        yield catalogue.VitalityUpdate(
            **{name: value for name, value in clocks.items() if value is not None},
            composite=vitality.composite,
            phase=vitality.phase,
            projected_life_hours=vitality.projected_life_hours,
        )
    elif vitality.phase:
        yield catalogue.VitalityPhaseTransition(vitality.phase)
