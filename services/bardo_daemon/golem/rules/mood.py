"""Feeling, and the consciousness events."""

from typing import cast

from bardo_daemon.golem import safe_labels
from bardo_daemon.golem.crossfade import blend_to
from bardo_daemon.golem.emotion_names import face_of
from bardo_daemon.golem.rules.handler_registry import (
    HANDLERS,
    ease_to,
    handles,
    note_change,
    notice,
    pace,
    update_rhythm,
)
from bardo_daemon.golem.state import GolemState
from bardo_proto.events import Event, catalogue, consciousness
from bardo_proto.events.registry import SERDE, tag_of
from bardo_proto.model.cues import Notice
from bardo_proto.model.snapshot import AXES, Emotion, PastFace

_FACE_RATE_PER_S = 6.0
_FACES_REMEMBERED = 4


@handles
def _appraisal(state: GolemState, event: catalogue.DaimonAppraisal) -> None:
    state.heart = state.heart.anchored(state.eased.get("arousal"), state.time)
    ease_to(state, "pleasure", event.pleasure)
    ease_to(state, "arousal", event.arousal)
    ease_to(state, "dominance", event.dominance)
    _feel(state, safe_labels.label(event.emotion))
    update_rhythm(state)


@handles
def _emotional_shift(state: GolemState, event: catalogue.DaimonEmotionalShift) -> None:
    _feel(state, safe_labels.label(event.to) or state.emotion)


def _feel(state: GolemState, label: str | None) -> None:
    before = state.face
    named_before = state.emotion or (before.current if before else None)
    state.emotion = label
    state.set_by["emotion"] = state.position
    if "arousal" not in state.eased:
        return
    # By the targets: on its way there, the eased mood may pass emotions that were never felt.
    pad = tuple([state.eased[axis].target for axis in AXES])
    face = face_of(label, pad)
    if state.time == state.start:
        before = named_before = None
    state.face = blend_to(before, face, state.time, _FACE_RATE_PER_S * pace(state))
    note_change(state, "emotion", named_before, label or face)
    if before and before.current != face:
        others = [past for past in state.past_faces if past.face not in (face, before.current)]
        gone = PastFace(cast(Emotion, before.current), state.time)
        state.past_faces = [*others, gone][-_FACES_REMEMBERED:]


@handles
def _market(state: GolemState, event: catalogue.HeartbeatMarketObservation) -> None:
    if regime := safe_labels.label(event.regime):
        note_change(state, "regime", state.regime, regime)
        state.regime = regime


@handles
def _phi(state: GolemState, event: consciousness.PhiChanged) -> None:
    ease_to(state, "phi", event.new)


def _consciousness(state: GolemState, event: Event) -> Notice:
    name = tag_of(type(event)).removeprefix("consciousness.").replace("_", " ")
    details = (getattr(event, field, None) for field in ("reason", "regime", "domain", "phase"))
    return notice(state, "consciousness", name, next(filter(None, details), None))


HANDLERS.update({kind: _consciousness for kind in SERDE.values() if kind not in HANDLERS})
