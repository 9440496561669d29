"""A tick's steps, percepts and voices."""

from bardo_daemon.core import labels
from bardo_daemon.core.rules.common import senses
from bardo_daemon.core.state import GolemState
from bardo_proto.atlas.thought import SPECIALISTS, STEPS, Percept, Ruling, Step, Voice
from bardo_proto.events import catalogue, inner, native

_STEPS_KEPT, _PERCEPTS_KEPT, _CONTEXT_KEPT = 27, 35, 24
# The runtime has this many extensions.
_VOICES_KEPT = 28


def _begin_round(state: GolemState) -> None:
    thought = state.inner.thought
    thought.began, thought.steps, thought.percepts = state.position, [], []


@senses
def _tick(state: GolemState, event: catalogue.HeartbeatTick) -> None:
    _begin_round(state)


@senses
def _step(state: GolemState, event: inner.MindStep) -> None:
    if (name := labels.label(event.step)) in STEPS:
        take_step(state, name, labels.phrase(event.text))


def take_step(state: GolemState, name: str, text: str | None, derived: bool = False) -> None:
    thought = state.inner.thought
    # An agent without ticks begins a round by looking again.
    if name == "observe" and thought.steps and thought.steps[-1].step != name:
        _begin_round(state)
    thought.steps.append(Step(name, text, state.position, state.time, derived))
    del thought.steps[:-_STEPS_KEPT]


@senses
def _item(state: GolemState, event: inner.WorkspaceItem) -> None:
    name, text = labels.label(event.specialist), labels.phrase(event.text)
    if name in SPECIALISTS and text:
        perceive(state, Percept(name, text, event.promoted, event.salience, *_here(state)))


def perceive(state: GolemState, percept: Percept) -> None:
    thought = state.inner.thought
    thought.percepts.append(percept)
    del thought.percepts[:-_PERCEPTS_KEPT]
    kept = thought.context if percept.promoted else thought.missed
    kept.append(percept)
    del kept[:-_CONTEXT_KEPT]


@senses
def _voice(state: GolemState, event: inner.ExtensionVoice) -> None:
    thought, name, text = state.inner.thought, labels.label(event.extension), event.text
    if name is None:
        return
    if thought.ruling:
        thought.voices, thought.ruling = [], None
    others = tuple(filter(None, map(labels.label, (event.draws_on or [])[:_VOICES_KEPT])))
    said = labels.phrase(text) or "", labels.label(event.stance), event.confidence, others
    rest = [voice for voice in thought.voices if voice.extension != name]
    thought.voices = [*rest, Voice(name, *said, *_here(state))][-_VOICES_KEPT:]


@senses
def _rule(
    state: GolemState,
    event: native.DecisionMade | native.DecisionToken | catalogue.InferenceEnd,
) -> None:
    thought, decision = state.inner.thought, state.speech.latest
    if thought.voices and not thought.ruling and decision and decision.first == state.position:
        thought.ruling = Ruling(labels.verdict(getattr(event, "verdict", None)), *_here(state))


@senses
def _exposure(state: GolemState, event: inner.TradingExposure) -> None:
    state.inner.exposure, state.inner.positions = event.share, event.positions
    state.set_by["exposure"] = state.position


def _here(state: GolemState) -> tuple[int, float]:
    return state.position, state.time
