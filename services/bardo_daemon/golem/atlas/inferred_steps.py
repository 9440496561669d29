"""Steps and percepts derived from ordinary events, for an agent that reports none."""

from itertools import islice

from msgspec.structs import replace

from bardo_daemon.golem import safe_labels
from bardo_daemon.golem.atlas import thought as rounds
from bardo_daemon.golem.rules.handler_registry import senses
from bardo_daemon.golem.state import GolemState
from bardo_proto.events import (
    bardo_additions,
    catalogue,
    older_runtime_spelling,
    rust_spelling,
    tick_steps,
)
from bardo_proto.model.atlas.thought import DELIBERATING, Percept

DecisionText = (
    bardo_additions.DecisionMade
    | bardo_additions.DecisionToken
    | bardo_additions.DecisionReply
    | catalogue.InferenceEnd
)
_NAMED_AT_MOST = 3
_CATEGORIES_AT_MOST = 12
# A category of the context belongs to the first specialist with a stem in its name.
_STEMS = {
    "memory": ("episod", "memor", "histor", "conversat"),
    "retrieve": ("grimoire", "insight", "heuristic", "knowledge", "playbook", "retriev"),
    "observe": ("observ", "market", "price", "probe"),
    "analyze": ("caus", "analy", "predict"),
    "daimon": ("daimon", "affect", "emotion", "mood", "somatic"),
    "hermes": ("hermes", "skill", "tool"),
    "risk": ("risk", "warning", "mortal", "vital", "position"),
}


def _step(state: GolemState, name: str, text: str | None = None) -> None:
    if rounds.derives_steps(state):
        rounds.take_step(state, name, safe_labels.phrase(text), derived=True)


def _notice(state: GolemState, specialist: str, text: str | None, promoted: bool = False) -> None:
    if rounds.derives_percepts(state) and (text := safe_labels.phrase(text)):
        percept = Percept(specialist, text, promoted, None, state.position, state.time, True)
        rounds.perceive(rounds.present_round(state), percept)


def _both(state: GolemState, step: str, specialist: str, text: str | None) -> None:
    _step(state, step, text)
    _notice(state, specialist, text)


def _is_all_told(state: GolemState) -> bool:
    """Spot the commonest events, which are not worth putting into words for nothing."""
    thought = state.inner.thought
    return state.time < thought.steps_told_until and state.time < thought.percepts_told_until


def _joined(*parts: object) -> str:
    return " · ".join([part for part in parts if part and isinstance(part, str)])


def _call_model(state: GolemState) -> None:
    if rounds.derives_percepts(state) and not (thought := rounds.present_round(state)).has_called:
        thought.has_called = True
        for one in {one.specialist: one for one in thought.percepts}.values():
            thought.percepts.remove(one)
            thought.missed = [other for other in thought.missed if other != one]
            rounds.perceive(thought, replace(one, promoted=True, time=state.time))


@senses
def _tick(state: GolemState, event: catalogue.HeartbeatTick) -> None:
    rounds.beat(state, event)
    if _is_all_told(state):
        return
    if phase := rounds.step_named(event.phase):
        _step(state, phase, state.tier if phase == "gate" else None)
        return
    _step(state, "observe")
    if event.pe is not None:
        _both(state, "analyze", "analyze", f"prediction error {event.pe:.3g}")
    if state.tier:
        _step(state, "gate", state.tier)


@senses
def _values(state: GolemState, event: bardo_additions.MarketValues) -> None:
    if _is_all_told(state):
        return
    named = [f"{name} {value}" for name, value in islice(event.values.items(), _NAMED_AT_MOST)]
    _both(state, "observe", "observe", " · ".join(named))


@senses
def _regime(state: GolemState, event: catalogue.HeartbeatMarketObservation) -> None:
    if _is_all_told(state):
        return
    anomalies = event.anomalies[:_NAMED_AT_MOST] if isinstance(event.anomalies, list) else []
    _both(state, "observe", "observe", _joined(event.regime, *anomalies))


@senses
def _retrieved(state: GolemState, event: tick_steps.GrimoireRetrieved) -> None:
    if _is_all_told(state):
        return
    entry = state.inner.knowledge.entries.get(safe_labels.phrase(event.entry_id) or "")
    _both(state, "retrieve", "retrieve", (entry and entry.text) or f"entry {event.entry_id}")


@senses
def _assembled(state: GolemState, event: catalogue.ContextAssembled) -> None:
    tokens = event.total_tokens
    _step(state, "retrieve", None if tokens is None else f"a context of {tokens} tokens")
    _call_model(state)
    sizes = event.category_sizes
    pairs = sizes.items() if isinstance(sizes, dict) else sizes if isinstance(sizes, list) else ()
    for pair in islice(pairs, _CATEGORIES_AT_MOST):
        match pair:
            case (str(name), int(size)) if size > 0:
                name = safe_labels.label(name) or ""
                whose = (who for who, stems in _STEMS.items() if any(s in name for s in stems))
                if specialist := next(whose, None):
                    _notice(state, specialist, f"{name}: {size} tokens", promoted=True)


@senses
def _gate(state: GolemState, event: catalogue.HeartbeatTierSelected) -> None:
    _step(state, "gate", _joined(state.tier, event.rationale))
    _notice(state, "analyze", event.rationale)


@senses
def _inference(state: GolemState, event: catalogue.InferenceStart) -> None:
    tier = safe_labels.tier(event.tier) or state.tier
    _step(state, "gate", tier)
    if tier in DELIBERATING:
        _step(state, "simulate", event.model)
    _call_model(state)


@senses
def _decision(state: GolemState, event: DecisionText) -> None:
    if (decision := state.speech.latest) and decision.first == state.position:
        _step(state, "execute", "a decision")
        if (decision.tier or state.tier) != "T0":
            _call_model(state)


@senses
def _permit(
    state: GolemState,
    event: catalogue.PermitCreated | catalogue.PermitCommitted | catalogue.PermitBlocked,
) -> None:
    what = str(event.__struct_config__.tag).replace(".", " ")
    text = _joined(what, event.action_kind, getattr(event, "block_reason", None))
    _both(state, "validate", "risk", text)


@senses
def _permit_made(state: GolemState, event: rust_spelling.PermitCreated) -> None:
    _both(state, "validate", "risk", _joined("permit created", event.action))


@senses
def _permit_changed(state: GolemState, event: rust_spelling.PermitStateChange) -> None:
    _both(state, "validate", "risk", f"permit {safe_labels.label(event.to) or 'changed'}")


@senses
def _assessed(state: GolemState, event: rust_spelling.RiskAssessment) -> None:
    _both(state, "validate", "risk", _joined(event.layer, event.result))


@senses
def _tool(state: GolemState, event: catalogue.ToolStart) -> None:
    _step(state, "execute", event.tool_name)


@senses
def _trade(
    state: GolemState, event: catalogue.TradingSwapExecuted | rust_spelling.SwapExecuted
) -> None:
    _step(state, "execute", "a swap")


@senses
def _tool_ended(state: GolemState, event: catalogue.ToolEnd) -> None:
    _step(state, "verify", _joined(event.tool_name, event.result, event.block_reason))


@senses
def _complete(state: GolemState, event: catalogue.HeartbeatComplete) -> None:
    _step(state, "reflect")


@senses
def _learnt(
    state: GolemState, event: catalogue.GrimoireInsight | older_runtime_spelling.GrimoireHeuristic
) -> None:
    _both(state, "reflect", "memory", event.summary)


@senses
def _mood(state: GolemState, event: catalogue.DaimonAppraisal) -> None:
    if rounds.derives_percepts(state) and not event.appraised:
        _notice(state, "daimon", event.emotion or f"pleasure {event.pleasure:+.2f}")


@senses
def _marker(state: GolemState, event: catalogue.DaimonSomaticMarker) -> None:
    _notice(state, "daimon", event.situation)


@senses
def _vitality(state: GolemState, event: catalogue.VitalityUpdate) -> None:
    if rounds.derives_percepts(state) and (vitality := state.eased.get("vitality")):
        _notice(state, "risk", f"vitality {vitality.target:.2f}")


@senses
def _skill(state: GolemState, event: tick_steps.HermesSkill) -> None:
    _notice(state, "hermes", _joined(event.name, event.text))
