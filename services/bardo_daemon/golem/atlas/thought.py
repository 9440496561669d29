"""A round's steps and percepts, as the agent reports them. Other rules derive them otherwise."""

from bardo_daemon.golem import safe_labels
from bardo_daemon.golem.explanations import MechanismExplanation, accounts_for
from bardo_daemon.golem.rules.handler_registry import senses
from bardo_daemon.golem.state import GolemState
from bardo_proto.events import catalogue, tick_steps
from bardo_proto.model.atlas.thought import SPECIALISTS, STEPS, Percept, Step, Thought
from bardo_proto.model.explanation_pages import Table, TableRow, number

_STEPS_KEPT = 27
_PERCEPTS_KEPT = 35
_CONTEXT_KEPT = 24
_ROUNDS_KEPT = 12
# After so long with neither a step nor a percept, the next one begins a round.
_ROUND_GAP_S = 120.0
# Nothing is derived for this long after the agent has reported its like.
_TRUSTED_S = 600.0
_MOST_POSITIONS = 2**40
_BITS = {name: 1 << index for index, name in enumerate(STEPS)}
# Many events tell of each step before this one, and a round takes it once.
_DERIVED_ONCE = _BITS["validate"] - 1
# The runtime's older name for the gate.
_ALIASES = {"decide": "gate"}
_STEP_RULE = (
    "With no mind.step for 10 minutes, a tick or an observation is observe; a retrieval or a "
    "context, retrieve; a prediction error, analyze; a tier or a model call, gate; a call at T2 or "
    "T3, simulate; a permit, validate; a tool's start, a trade or a decision, execute; a tool's "
    "end, verify; and a tick's end or a new entry, reflect. In a run, which is a reading of "
    "telemetry, a prompt is observe, a model call analyze, a tool call execute and then verify, "
    "and an ending reflect."
)
_PERCEPT_RULE = (
    "With no workspace.item for 10 minutes, ordinary events stand for the specialists' outputs. "
    "When a model is called, the latest of each specialist in that round is taken to be in its "
    "context, as are the categories of context.assembled. In a run, which is a reading of "
    "telemetry, results and errors are promoted unless the next prompt is known to lack them."
)


def _begin_round(state: GolemState) -> None:
    thought = state.inner.thought
    if thought.taken:
        thought.past.append(thought.taken)
        del thought.past[:-_ROUNDS_KEPT]
    thought.began = state.position
    thought.steps = []
    thought.percepts = []
    thought.tick = state.tick
    thought.taken = 0
    thought.has_beaten = thought.has_called = False


def present_round(state: GolemState) -> Thought:
    thought = state.inner.thought
    if thought.tick != state.tick or state.time - thought.stirred_at > _ROUND_GAP_S:
        _begin_round(state)
    thought.stirred_at = state.time
    return thought


def derives_steps(state: GolemState) -> bool:
    return state.time >= state.inner.thought.steps_told_until


def derives_percepts(state: GolemState) -> bool:
    return state.time >= state.inner.thought.percepts_told_until


def step_named(written: str | None) -> str | None:
    if written is None or written in _BITS:
        return written
    name = safe_labels.label(written) or ""
    return name if name in _BITS else _ALIASES.get(name)


def beat(state: GolemState, event: catalogue.HeartbeatTick) -> None:
    """A round may have begun before its heartbeat, and may beat once for each phase."""
    if present_round(state).has_beaten and step_named(event.phase) in (None, "observe"):
        _begin_round(state)
    state.inner.thought.has_beaten = True


def take_step(state: GolemState, name: str, text: str | None, derived: bool = False) -> None:
    thought = present_round(state)
    # An agent without ticks begins a round by looking again.
    looks_again = name == "observe" and thought.taken > _BITS[name] and not thought.has_beaten
    if looks_again and (state.tick is None or not derived):
        _begin_round(state)
    if not (derived and thought.taken & _BITS[name] & _DERIVED_ONCE):
        thought.taken |= _BITS[name]
        thought.steps.append(Step(name, text, state.position, state.time, derived))
        del thought.steps[:-_STEPS_KEPT]


def perceive(thought: Thought, percept: Percept) -> None:
    thought.percepts.append(percept)
    del thought.percepts[:-_PERCEPTS_KEPT]
    kept = thought.context if percept.promoted else thought.missed
    kept.append(percept)
    del kept[:-_CONTEXT_KEPT]


@senses
def _step(state: GolemState, event: tick_steps.MindStep) -> None:
    if name := step_named(event.step):
        thought = state.inner.thought
        if derives_steps(state):
            thought.steps = []
            thought.taken = 0
        thought.steps_told_until = state.time + _TRUSTED_S
        take_step(state, name, safe_labels.phrase(event.text))


@senses
def _item(state: GolemState, event: tick_steps.WorkspaceItem) -> None:
    name = (
        event.specialist if event.specialist in SPECIALISTS else safe_labels.label(event.specialist)
    )
    if name in SPECIALISTS and (text := safe_labels.phrase(event.text)):
        thought = present_round(state)
        if derives_percepts(state):
            thought.percepts = []
        thought.percepts_told_until = state.time + _TRUSTED_S
        here = state.position, state.time
        perceive(thought, Percept(name, text, event.promoted, event.salience, *here))


@senses
def _exposure(state: GolemState, event: tick_steps.TradingExposure) -> None:
    held = None if event.positions is None else min(max(event.positions, 0), _MOST_POSITIONS)
    state.inner.exposure = event.share
    state.inner.positions = held
    state.set_by["exposure"] = state.position


@accounts_for("pipeline")
def _pipeline(state: GolemState, time: float, part: str) -> MechanismExplanation:
    steps = state.inner.thought.steps
    rows = [TableRow([step.step, step.text or ""], f"event/{step.position}") for step in steps]
    beside = [TableRow([name], name) for name in ("workspace", "parliament", "votes")]
    return MechanismExplanation(
        steps[-1].step if steps else None,
        f"The step that it has reached, of nine: {', '.join(STEPS)}.",
        "mind.step or heartbeat.tick events",
        _STEP_RULE if any(step.derived for step in steps) else None,
        [step.position for step in steps],
        ([Table("This round", ["step", "what it said"], rows)] if rows else [])
        + [Table("Also in the Mind", ["name"], beside)],
    )


@accounts_for("workspace")
def _workspace(state: GolemState, time: float, part: str) -> MechanismExplanation:
    thought = state.inner.thought
    earlier = sorted([*thought.context, *thought.missed], key=lambda one: -one.position)
    percepts = thought.outputs_of(part) if part else thought.percepts or earlier
    rows = [
        TableRow(
            [one.specialist, "yes" if one.promoted else "no", number(one.salience), one.text],
            f"event/{one.position}",
        )
        for one in percepts
    ]
    promoted = sum(one.promoted for one in percepts)
    return MechanismExplanation(
        f"{promoted} of {len(percepts)} promoted" if percepts else None,
        "What the specialists put forward. Only what is promoted enters the model's context.",
        f"workspace.item events with a specialist of {', '.join(SPECIALISTS)}",
        _PERCEPT_RULE if any(one.derived for one in percepts) else None,
        [one.position for one in percepts],
        [Table("Outputs", ["specialist", "promoted", "salience", "text"], rows)] if rows else [],
    )
