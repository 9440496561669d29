"""The Mind's steps and percepts are derived from a run's prompts and calls."""

from msgspec.structs import replace

from bardo_daemon.golem import safe_labels
from bardo_daemon.golem.atlas import thought as rounds
from bardo_daemon.golem.rules.handler_registry import senses
from bardo_daemon.golem.state import GolemState
from bardo_proto.events import runs
from bardo_proto.model.atlas.thought import Percept
from bardo_proto.text import as_text

_DOCUMENTS_SHOWN = 8
_CHARS_READ = 800
_STEPS = {
    "model": "analyze",
    "retrieval": "retrieve",
    "embedding": "retrieve",
    "guardrail": "gate",
    "evaluation": "validate",
}


def _line(*parts: object) -> str | None:
    return safe_labels.phrase(" ".join(" ".join(as_text(p)[:_CHARS_READ] for p in parts).split()))


def _step(state: GolemState, name: str, *words: object) -> None:
    if rounds.derives_steps(state):
        rounds.take_step(state, name, _line(*words), derived=True)


def _notice(
    state: GolemState, specialist: str, text: str | None, salience: float, promoted: bool = False
) -> None:
    if text and rounds.derives_percepts(state):
        percept = Percept(specialist, text, promoted, salience, state.position, state.time, True)
        rounds.perceive(rounds.present_round(state), percept)


@senses
def _prompt(state: GolemState, event: runs.RunPrompt) -> None:
    thought = rounds.present_round(state)
    # What was retrieved for this prompt belongs to its round.
    if thought.taken and all(step.step == "retrieve" for step in thought.steps):
        thought.has_beaten = True
    _step(state, "observe", event.text)
    thought.has_beaten = False
    _notice(state, "observe", _line(event.text), 0.8, promoted=True)


@senses
def _started(state: GolemState, event: runs.CallStarted) -> None:
    if event.requested:
        return
    if event.kind == "model":
        _promote_results(state, [*filter(None, map(_line, event.left_out or ()))])
    _step(state, _STEPS.get(event.kind or "", "execute"), event.name, event.input)


def _promote_results(state: GolemState, left_out: list[str]) -> None:
    """A model's prompt is taken to hold the results before it, but for those that are named."""
    thought = rounds.present_round(state)
    for one in [one for one in thought.percepts if one.derived and not one.promoted]:
        if not any(opening in one.text for opening in left_out):
            thought.percepts.remove(one)
            thought.missed = [other for other in thought.missed if other != one]
            rounds.perceive(thought, replace(one, promoted=True, time=state.time))


@senses
def _ended(state: GolemState, event: runs.CallEnded) -> None:
    if event.error:
        _notice(state, "risk", _line(f"{event.name}:", event.error), 0.9)
    if event.kind in (None, "tool"):
        result = ("failed:", event.error) if event.error else ("→", event.output or "done")
        _step(state, "verify", event.name, *result)
        if not event.error:
            _notice(state, "observe", _line(f"{event.name}:", result[1]), 0.6)
    for rank, document in enumerate((event.documents or [])[:_DOCUMENTS_SHOWN]):
        score = document.score
        salience = score if score is not None and 0 <= score <= 1 else 0.8 - 0.08 * rank
        _notice(state, "retrieve", _line(document.text), round(salience, 3))


@senses
def _run_ended(state: GolemState, event: runs.RunEnded) -> None:
    if not event.process:
        _step(state, "reflect", event.outcome or "done", event.error)
