"""Remembering markers, the decisions that followed them, and how those turned out."""

from bardo_daemon.golem import safe_labels
from bardo_daemon.golem.decision_text import HOLD_S, still_held
from bardo_daemon.golem.rules.handler_registry import Deciding, note_sense, senses
from bardo_daemon.golem.senses.marker_history import KEPT, FeltMarker, pull, strongest
from bardo_daemon.golem.state import GolemState
from bardo_proto.events import bardo_additions, catalogue, older_runtime_spelling
from bardo_proto.model.cues import Outcome
from bardo_proto.model.snapshot import AXES


@senses
def _felt(
    state: GolemState,
    event: catalogue.DaimonSomaticMarker
    | catalogue.HeartbeatTick
    | older_runtime_spelling.MortalityWarning,
) -> None:
    speech = state.speech
    kept = state.senses.feelings.recent
    if not speech.recent or (marker := speech.recent[-1]).position != state.position:
        return
    held = still_held(speech, state.time)
    feeling = FeltMarker(marker, tension=pull(strongest(held)) if held else 0.0)
    if "arousal" in state.eased:
        pleasure, arousal, dominance = (state.eased[axis].target for axis in AXES)
        feeling.pad = (pleasure, arousal, dominance)
        feeling.mood_at = state.set_by.get("arousal")
    early = speech.latest
    if early and marker.id and early.awaits == marker.id and state.time - early.began <= HOLD_S:
        feeling.decided_at = early.first
        feeling.decision_id = early.id
    kept.append(feeling)
    if len(kept) > KEPT:
        positions = {one.position for one in held}
        del kept[next(n for n, old in enumerate(kept) if old.marker.position not in positions)]
    note_sense(state, "feelings")


@senses
def _decided(state: GolemState, event: Deciding) -> None:
    """No signal depends on this until the outcome comes, so the sense has not changed."""
    decision = state.speech.latest
    if decision is None or decision.position != state.position or not decision.follows:
        return
    for feeling in reversed(state.senses.feelings.recent):
        if feeling.marker.position < decision.follows[0].position:
            break
        if feeling.decided_at in (None, decision.first) and feeling.marker in decision.follows:
            feeling.decided_at = decision.first
            feeling.decision_id = decision.id


@senses
def _judged(state: GolemState, event: bardo_additions.DecisionOutcome) -> None:
    name = safe_labels.phrase(event.decision_id)
    decided_at = None
    for feeling in reversed(state.senses.feelings.recent) if name else ():
        # Where an id has been used again, it means the latest decision that bore it.
        if name and feeling.decision_id == name and decided_at in (None, feeling.decided_at):
            decided_at = feeling.decided_at
            feeling.outcome = Outcome(
                position=state.position, time=state.time, decision_id=name, value=event.value
            )
    if decided_at is not None:
        note_sense(state, "feelings")
