"""Pairs each decision with its outcome, and notes what had warned against it."""

from msgspec.structs import replace

from bardo_daemon.golem import safe_labels
from bardo_daemon.golem.rules.handler_registry import note_sense, senses
from bardo_daemon.golem.senses.decision_outcomes import KEPT, MAX_AWAITED, Advice, DecisionRound
from bardo_daemon.golem.state import GolemState
from bardo_proto.events import bardo_additions, catalogue
from bardo_proto.model.cues import Marker

_STRUCTURE = "structure-change-rate"
_Text = (
    bardo_additions.DecisionMade
    | bardo_additions.DecisionToken
    | bardo_additions.DecisionReply
    | catalogue.InferenceEnd
)


@senses
def _note_error(state: GolemState, event: catalogue.HeartbeatTick) -> None:
    advice = None
    if event.pe is not None:
        error = abs(event.pe)
        threshold = event.threshold or 0
        warning = _relative_to_usual(error, threshold) if threshold > 0 else min(error, 1.0)
        advice = Advice(warning, (state.position,))
    state.senses.rounds.error = advice


@senses
def _open_round(state: GolemState, event: _Text) -> None:
    rounds = state.senses.rounds
    latest = state.speech.latest
    if latest is None:
        return
    if latest.first == state.position:
        gut = _gut(latest.follows)
        structure = _structure(state)
        rounds.unnamed = DecisionRound(
            latest.first, error=rounds.error, gut=gut, structure=structure
        )
    if latest.id and rounds.unnamed:
        rounds.awaited[latest.id] = rounds.unnamed
        rounds.unnamed = None
        if len(rounds.awaited) > MAX_AWAITED:
            del rounds.awaited[min(rounds.awaited, key=lambda id: rounds.awaited[id].decision)]


@senses
def _close_round(state: GolemState, event: bardo_additions.DecisionOutcome) -> None:
    rounds = state.senses.rounds
    if opened := rounds.awaited.pop(safe_labels.phrase(event.decision_id) or "", None):
        rounds.judged.append(replace(opened, outcome=state.position, value=event.value))
        del rounds.judged[:-KEPT]
        note_sense(state, "rounds")


def _relative_to_usual(value: float, usual: float) -> float:
    """Give one half at the usual level, whatever the unit."""
    return 1 / (1 + usual / value) if value > 0 else 0.0


def _gut(markers: tuple[Marker, ...]) -> Advice | None:
    """A startle derived from the prediction error is left to that expert."""
    felt = [
        marker
        for marker in markers
        if marker.derived_by != "prediction_error" and (marker.valence or marker.kind == "startle")
    ]
    if not felt:
        return None
    dread = sum(-m.strength if m.kind == "positive" else m.strength for m in felt) / len(felt)
    return Advice((1 + dread) / 2, tuple(marker.position for marker in felt))


def _structure(state: GolemState) -> Advice | None:
    trail = state.reported_trails.get(_STRUCTURE)
    if not trail:
        return None
    usual = max(sorted(trail)[len(trail) // 2], 0.0)
    return Advice(_relative_to_usual(trail[-1], usual), (state.set_by[_STRUCTURE],))
