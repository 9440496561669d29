"""One row's effect on a Golem's state.

The result depends on the arguments alone. The state is updated in place, since a frozen copy
for each event makes a long log several times slower to fold.
"""

from collections.abc import Callable
from typing import Any, TypeVar, get_type_hints

from msgspec import UNSET

from bardo_daemon.core import labels, mortality, speech
from bardo_daemon.core.ease import RATES_PER_S, Ease
from bardo_daemon.core.heart import ARRHYTHMIA_ABOVE_AROUSAL
from bardo_daemon.core.state import GolemState
from bardo_proto.cues import Cue, Marker, MarkerKind, Notice, Outcome
from bardo_proto.events import Decoded, Event, catalogue, consciousness, native, older
from bardo_proto.events.registry import SERDE, tag_of

# Raise this whenever the same rows would give another state or other cues: it discards caches.
FOLD_VERSION = 1
_STARTLE_AT_THRESHOLDS = 3

_Handler = Callable[[GolemState, Any], Cue | None]
_H = TypeVar("_H", bound=_Handler)
_HANDLERS: dict[type, _Handler] = {}


def fold(state: GolemState, position: int, time: float, decoded: Decoded | None) -> Cue | None:
    """Apply a row, and give its cue if it has one. `decoded` is None for a derived row."""
    state.position, state.time = position, time
    if decoded is None:
        return None
    state.heard_at = time
    state.events += 1
    state.clamped += decoded.clamped
    if decoded.tick is not None:
        if state.tick is not None and decoded.tick <= 1 < state.tick:
            _revive(state)  # the runtime counts from the start again in a new life
        state.tick = decoded.tick
    handler = _HANDLERS.get(type(decoded.event))
    cue = handler(state, decoded.event) if handler else None
    if cue is not None:
        state.last_cue = position
    return cue


def _handles(handler: _H) -> _H:
    _HANDLERS[get_type_hints(handler)["event"]] = handler
    return handler


def _set(state: GolemState, name: str, value: float) -> None:
    ease = state.eased.get(name)
    # At a Golem's first instant nothing has been shown yet that a value could ease from.
    if ease is None or state.time == state.start:
        state.eased[name] = Ease(value, value, state.time, RATES_PER_S[name])
    else:
        state.eased[name] = ease.toward(value, state.time)


def _notice(state: GolemState, topic: str, text: str, detail: object = None) -> Notice:
    if isinstance(detail, str) and detail:
        text = f"{text}: {labels.phrase(detail)}"
    return Notice(position=state.position, time=state.time, topic=topic, text=text)


def _update_rhythm(state: GolemState) -> None:
    arousal = state.eased.get("arousal")
    racing = arousal is not None and arousal.target > ARRHYTHMIA_ABOVE_AROUSAL
    state.heart = state.heart.with_rhythm(racing or state.phase == "terminal", state.time)


# Mood


@_handles
def _appraisal(state: GolemState, event: catalogue.DaimonAppraisal) -> None:
    state.heart = state.heart.anchored(state.eased.get("arousal"), state.time)
    _set(state, "pleasure", event.pleasure)
    _set(state, "arousal", event.arousal)
    _set(state, "dominance", event.dominance)
    state.emotion = labels.label(event.emotion)
    _update_rhythm(state)


@_handles
def _emotional_shift(state: GolemState, event: catalogue.DaimonEmotionalShift) -> None:
    state.emotion = labels.label(event.to) or state.emotion


@_handles
def _market(state: GolemState, event: catalogue.HeartbeatMarketObservation) -> None:
    state.regime = labels.label(event.regime) or state.regime


@_handles
def _phi(state: GolemState, event: consciousness.PhiChanged) -> None:
    _set(state, "phi", event.new)


def _consciousness(state: GolemState, event: Event) -> Notice:
    name = tag_of(type(event)).removeprefix("consciousness.").replace("_", " ")
    details = (getattr(event, field, None) for field in ("reason", "regime", "domain", "phase"))
    return _notice(state, "consciousness", name, next(filter(None, details), None))


_HANDLERS.update({kind: _consciousness for kind in SERDE.values() if kind not in _HANDLERS})


# Markers


@_handles
def _marker(state: GolemState, event: catalogue.DaimonSomaticMarker) -> Marker:
    size = 1.0 if event.valence is None else abs(event.valence)
    kind: MarkerKind = "negative" if (event.valence or 0) < 0 else "positive"
    marker = Marker(
        position=state.position,
        time=state.time,
        kind="startle" if event.is_startle else kind,
        strength=size if event.strength is None else event.strength,
        valence=event.valence,
        situation=labels.phrase(event.situation),
        id=labels.phrase(event.id),
    )
    return speech.feel(state.speech, marker)


def _startle(state: GolemState, situation: str, rule: str) -> Marker:
    marker = Marker(
        position=state.position,
        time=state.time,
        kind="startle",
        strength=1.0,
        situation=situation,
        derived_by=rule,
    )
    return speech.feel(state.speech, marker)


@_handles
def _tick(state: GolemState, event: catalogue.HeartbeatTick) -> Marker | None:
    state.tier = labels.tier(event.tier)
    if state.life == "dead":
        _revive(state)
    error, threshold = event.pe, event.threshold
    if error and threshold and round(error / threshold, 9) >= _STARTLE_AT_THRESHOLDS:
        return _startle(state, "far from what it predicted", "prediction_error")
    return None


@_handles
def _clock_alarm(state: GolemState, event: older.MortalityWarning) -> Marker:
    return _startle(state, f"{labels.label(event.clock) or 'a'} clock alarm", "clock_alarm")


# Decisions


def _piece(state: GolemState, text: str | None, done: bool, event: Event) -> speech.Piece:
    tier, id, marker_id = (getattr(event, name, None) for name in ("tier", "id", "marker_id"))
    names = labels.tier(tier), labels.phrase(id), labels.phrase(marker_id)
    return speech.Piece(state.position, state.time, text or "", done, *names)


@_handles
def _decision(state: GolemState, event: native.DecisionMade) -> Cue | None:
    return speech.state_decision(state.speech, _piece(state, event.text, True, event))


@_handles
def _token(state: GolemState, event: native.DecisionToken) -> Cue | None:
    return speech.add_token(state.speech, _piece(state, event.text, event.done, event))


@_handles
def _reply(state: GolemState, event: native.DecisionReply) -> Cue | None:
    return speech.add_reply(state.speech, _piece(state, event.text, event.done, event))


@_handles
def _inference_start(state: GolemState, event: catalogue.InferenceStart) -> None:
    speech.start_thinking(state.speech, labels.tier(event.tier))


@_handles
def _inference_end(state: GolemState, event: catalogue.InferenceEnd) -> Cue | None:
    return speech.end_thinking(state.speech, _piece(state, event.decision, True, event))


@_handles
def _outcome(state: GolemState, event: native.DecisionOutcome) -> Outcome:
    name = labels.phrase(event.decision_id) or ""
    return Outcome(position=state.position, time=state.time, decision_id=name, value=event.value)


# Life and death


@_handles
def _vitality(state: GolemState, event: catalogue.VitalityUpdate) -> Notice | None:
    for clock in ("economic", "epistemic", "stochastic"):
        if (value := getattr(event, clock)) is not UNSET:
            _set(state, clock, value)
    vitality = event.composite
    economic, epistemic = state.eased.get("economic"), state.eased.get("epistemic")
    if vitality is None and economic and epistemic:
        vitality = mortality.composite(economic.target, epistemic.target, state.tick or 0)
    if vitality is not None:
        _set(state, "vitality", vitality)
        state.vitality_is_derived = event.composite is None
    if reported := labels.label(event.phase):
        return _enter_phase(state, reported, derived=False)
    if vitality is not None:
        return _enter_phase(state, mortality.next_phase(state.phase, vitality), derived=True)
    return None


@_handles
def _phase_transition(state: GolemState, event: catalogue.VitalityPhaseTransition) -> Cue | None:
    phase = labels.label(event.to)
    return _enter_phase(state, phase, derived=False) if phase else None


def _enter_phase(state: GolemState, phase: str, derived: bool) -> Notice | None:
    before, state.phase, state.phase_is_derived = state.phase, phase, derived
    _update_rhythm(state)
    return None if before in (None, phase) else _notice(state, "phase", f"{before} → {phase}")


def _revive(state: GolemState) -> None:
    state.life, state.died_at = "alive", None


@_handles
def _booted(state: GolemState, event: catalogue.LifecycleBooted) -> Notice:
    _revive(state)
    state.simulated = bool(event.simulated)
    return _notice(state, "birth", "woke")


@_handles
def _dying(state: GolemState, event: catalogue.VitalityDeathInitiated) -> Notice:
    if state.life == "alive":
        state.life = "dying"
    return _notice(state, "death", "began to die", event.cause)


@_handles
def _died(state: GolemState, event: catalogue.NecrocracyGolemDied) -> Notice:
    state.life, state.died_at = "dead", state.time
    return _notice(state, "death", "died", event.cause)
