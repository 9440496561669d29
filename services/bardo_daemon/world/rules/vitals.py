"""How each Golem fares: the values that its own body eases to."""

from msgspec import UNSET

from bardo_daemon.golem import mortality, safe_labels
from bardo_daemon.golem.rules.runtime_snapshot import mood_in, vitality_in
from bardo_daemon.world.rules import agreement, lives
from bardo_daemon.world.rules.common import HANDLERS, handles
from bardo_daemon.world.state import Member, WorldState
from bardo_proto.events import catalogue, runtime_snapshot


@handles
def _mood(world: WorldState, member: Member, event: catalogue.DaimonAppraisal) -> None:
    agreement.count_mood(world, member, -1)
    member.pad = event.pleasure, event.arousal, event.dominance
    member.emotion = safe_labels.label(event.emotion) if event.emotion else None
    member.set_by["mood"] = world.position
    if member.signals:
        agreement.count_mood(world, member, 1)
        agreement.look_for_flock(world, member)


@handles
def _shift(world: WorldState, member: Member, event: catalogue.DaimonEmotionalShift) -> None:
    member.emotion = safe_labels.label(event.to) or member.emotion


@handles
def _vitality(world: WorldState, member: Member, event: catalogue.VitalityUpdate) -> None:
    if event.economic is not UNSET:
        member.economic = event.economic
    if event.epistemic is not UNSET:
        member.epistemic = event.epistemic
    vitality = event.composite
    moved = (event.economic, event.epistemic) != (UNSET, UNSET)
    if vitality is None and moved and member.economic is not None and member.epistemic is not None:
        vitality = mortality.composite(member.economic, member.epistemic, member.tick or 0)
    if vitality is not None:
        member.vitality = vitality
        member.set_by["vitality"] = world.position
    if event.phase and (reported := safe_labels.label(event.phase)):
        member.phase = reported
    elif vitality is not None:
        member.phase = mortality.next_phase(member.phase, vitality)


@handles
def _phase(world: WorldState, member: Member, event: catalogue.VitalityPhaseTransition) -> None:
    member.phase = safe_labels.label(event.to) or member.phase


@handles
def _snapshot(world: WorldState, member: Member, event: runtime_snapshot.GolemSnapshot) -> None:
    parts = [*mood_in(event.mood), *vitality_in(event.vitality)]
    if event.death and event.death.protocol_active and member.life == "alive":
        parts.append(catalogue.VitalityDeathInitiated(event.death.cause))
    elif says_alive(event):
        lives.recover(member)
    for part in parts:
        HANDLERS[type(part)](world, member, part)


def says_alive(event: object) -> bool:
    if isinstance(event, runtime_snapshot.GolemSnapshot) and event.death:
        return event.death.protocol_active is False and event.death.cause is None
    return isinstance(event, catalogue.LifecycleBooted)
