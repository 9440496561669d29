"""Markers, votes and decisions."""

from bardo_daemon.golem import decision_text, magi_votes, safe_labels
from bardo_daemon.golem.rules.handler_registry import handles, pace
from bardo_daemon.golem.state import GolemState
from bardo_proto.events import Event, bardo_additions, catalogue, older_runtime_spelling
from bardo_proto.model.cues import Cue, Decision, Marker, MarkerKind, Outcome
from bardo_proto.model.snapshot import VOICES, Vote

_STARTLE_AT_THRESHOLDS = 3
_TRIPTYCH_RATE_PER_S = 4.0


@handles
def _marker(state: GolemState, event: catalogue.DaimonSomaticMarker) -> Marker:
    size = 1.0 if event.valence is None else abs(event.valence)
    kind: MarkerKind = "negative" if (event.valence or 0) < 0 else "positive"
    marker = Marker(
        position=state.position,
        time=state.time,
        kind="startle" if event.is_startle else kind,
        strength=size if event.strength is None else event.strength,
        valence=event.valence,
        situation=safe_labels.phrase(event.situation),
        id=safe_labels.phrase(event.id),
        derived_by=safe_labels.phrase(event.appraised.rule) if event.appraised else None,
    )
    return decision_text.feel(state.speech, marker)


def _startle(state: GolemState, situation: str, rule: str) -> Marker:
    marker = Marker(
        position=state.position,
        time=state.time,
        kind="startle",
        strength=1.0,
        situation=situation,
        derived_by=rule,
    )
    return decision_text.feel(state.speech, marker)


@handles
def _tick(state: GolemState, event: catalogue.HeartbeatTick) -> Marker | None:
    state.tier = safe_labels.tier(event.tier)
    state.set_by["tier"] = state.position
    if state.life == "dead":
        state.revive()
    error = event.pe
    threshold = event.threshold
    if error and threshold and round(error / threshold, 9) >= _STARTLE_AT_THRESHOLDS:
        return _startle(state, "far from what it predicted", "prediction_error")
    return None


@handles
def _clock_alarm(state: GolemState, event: older_runtime_spelling.MortalityWarning) -> Marker:
    return _startle(state, f"{safe_labels.label(event.clock) or 'a'} clock alarm", "clock_alarm")


def _piece(
    state: GolemState, text: str | None, done: bool, event: Event
) -> decision_text.DecisionPiece:
    tier, id, marker_id = (getattr(event, name, None) for name in ("tier", "id", "marker_id"))
    names = safe_labels.tier(tier), safe_labels.phrase(id), safe_labels.phrase(marker_id)
    return decision_text.DecisionPiece(state.position, state.time, text or "", done, *names)


def _decided(
    state: GolemState, decision: Decision | None, verdict: str | None = None
) -> Decision | None:
    if decision and decision.first == decision.position:
        magi_votes.close_round(state.magi, decision.id, verdict, decision.first, decision.time)
    return decision


@handles
def _vote(state: GolemState, event: bardo_additions.MagiVote) -> None:
    # The runtime's documents spell the third voice both ways.
    voice = (safe_labels.label(event.voice) or "").replace("caspar", "casper")
    if voice in VOICES:
        text = safe_labels.phrase(event.text)
        vote = Vote(
            voice,
            safe_labels.verdict(event.verdict),
            event.confidence,
            text,
            state.position,
            state.time,
        )
        magi_votes.cast(state.magi, vote, state.tier, _TRIPTYCH_RATE_PER_S * pace(state))


@handles
def _tier_selected(state: GolemState, event: catalogue.HeartbeatTierSelected) -> None:
    if tier := safe_labels.tier(event.tier):
        state.tier = tier
        state.set_by["tier"] = state.position


@handles
def _decision(state: GolemState, event: bardo_additions.DecisionMade) -> Cue | None:
    return _decided(
        state,
        decision_text.state_decision(state.speech, _piece(state, event.text, True, event)),
        safe_labels.verdict(event.verdict),
    )


@handles
def _token(state: GolemState, event: bardo_additions.DecisionToken) -> Cue | None:
    return _decided(
        state, decision_text.add_token(state.speech, _piece(state, event.text, event.done, event))
    )


@handles
def _reply(state: GolemState, event: bardo_additions.DecisionReply) -> Cue | None:
    return _decided(
        state, decision_text.add_reply(state.speech, _piece(state, event.text, event.done, event))
    )


@handles
def _inference_start(state: GolemState, event: catalogue.InferenceStart) -> None:
    decision_text.start_thinking(state.speech, safe_labels.tier(event.tier))


@handles
def _inference_end(state: GolemState, event: catalogue.InferenceEnd) -> Cue | None:
    return _decided(
        state, decision_text.end_thinking(state.speech, _piece(state, event.decision, True, event))
    )


@handles
def _outcome(state: GolemState, event: bardo_additions.DecisionOutcome) -> Outcome:
    name = safe_labels.phrase(event.decision_id) or ""
    magi_votes.judge(state.magi, name, event.value, state.time)
    return Outcome(position=state.position, time=state.time, decision_id=name, value=event.value)
