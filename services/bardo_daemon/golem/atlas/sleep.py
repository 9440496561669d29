"""Dreams: their stages and what is dreamt in them. Also entropy, and the self dissolving in it."""

from typing import Any

from msgspec.structs import replace

from bardo_daemon.golem import safe_labels
from bardo_daemon.golem.atlas.knowledge import entry_named
from bardo_daemon.golem.atlas.sleep_stages import Staged, stage_of
from bardo_daemon.golem.crossfade import Blend, blend_to
from bardo_daemon.golem.ease import Ease
from bardo_daemon.golem.episodes import begin, end, under_way
from bardo_daemon.golem.mind_level_state import AWAKE, ENTROPY_RATE_PER_S, SHIFT_RATE_PER_S, Sleep
from bardo_daemon.golem.rules.handler_registry import notice, senses
from bardo_daemon.golem.state import GolemState
from bardo_proto.events import (
    catalogue,
    consciousness,
    older_runtime_spelling,
    rust_spelling,
    tick_steps,
)
from bardo_proto.model.atlas.dream import Dream, Musing, SleepStage
from bardo_proto.model.atlas.mechanism_levels import ENTROPY
from bardo_proto.model.cues import Notice

# Each thought in REM lifts the entropy by so much, and at the peak the self is gone for a while.
REM_LIFT = 0.04
PEAK = 0.95
DISSOLVED_S = 3.0
# A dream whose end was never sent is over after this long without an event of its own.
LONGEST_LULL_S = 3600.0
RETURN_S = 4.0
SPIKE_STANDS_S = 10.0
_PASSAGES_KEPT = 16
_MUSINGS_KEPT = 24


def _caught_up(state: GolemState) -> Sleep:
    sleep = state.inner.running.sleep
    if sleep.wakes_at is not None and state.time >= sleep.wakes_at:
        sleep.stage, sleep.entropy = sleep.as_of(state.time)
        sleep.wakes_at = sleep.reported_at = None
    return sleep


def _stir(state: GolemState, entropy: float, reported: bool = False) -> None:
    sleep = state.inner.running.sleep
    time = state.time
    if sleep.entropy is None:
        sleep.entropy = Ease(entropy, entropy, time, ENTROPY_RATE_PER_S)
    elif sleep.entropy.target != entropy:
        sleep.entropy = sleep.entropy.toward(entropy, time)
    sleep.reported_at = time if reported else None
    state.set_by["entropy"] = state.position


def _enter(state: GolemState, stage: str) -> None:
    sleep = _caught_up(state)
    before = sleep.stage or Blend(AWAKE, state.time, SHIFT_RATE_PER_S, {})
    sleep.stage = blend_to(before, stage, state.time, SHIFT_RATE_PER_S)
    if stage != before.current or not sleep.dream.passages:
        passages = [*sleep.dream.passages, SleepStage(stage, state.position, state.time)]
        sleep.dream.passages = passages[-_PASSAGES_KEPT:]
        sleep.has_dissolved = False
        _stir(state, ENTROPY[stage])
    state.set_by["sleep"] = state.position


def _continue_dream(
    state: GolemState, trigger: str | None = None, anew: bool = False
) -> Notice | None:
    """Give a notice if it has just fallen asleep."""
    sleep = _caught_up(state)
    dreaming = None if anew else under_way(state, "dreams")
    sleep.wakes_at = state.time + LONGEST_LULL_S
    if dreaming:
        state.inner.episodes["dreams"] = replace(dreaming, until=sleep.wakes_at)
        return None
    sleep.dream = Dream(sleep.dream.count + 1, trigger)
    begin(state, "dreams", derived=False, lasts_s=LONGEST_LULL_S)
    end(state, "flow", "fell asleep")
    return notice(state, "consciousness", "fell asleep", trigger)


def _wake(state: GolemState, at_once: bool = False) -> None:
    if end(state, "dreams", "woke"):
        sleep = _caught_up(state)
        has_returned = at_once or (sleep.stage is not None and sleep.stage.current == "return")
        if not has_returned:
            _enter(state, "return")
        sleep.wakes_at = state.time + (0 if has_returned else RETURN_S)


@senses
def _start(
    state: GolemState, event: catalogue.DreamStart | rust_spelling.DreamStart
) -> Notice | None:
    if state.life == "dead":
        return None
    noticed = _continue_dream(state, _words(event.trigger), anew=True)
    _enter(state, "onset")
    return noticed


@senses
def _phase(state: GolemState, event: Staged) -> Notice | None:
    stage = stage_of(state, event)
    if stage == AWAKE:
        _wake(state)
    if stage in (None, AWAKE):
        return None
    noticed = _continue_dream(state)
    _enter(state, str(stage))
    return noticed


@senses
def _complete(
    state: GolemState,
    event: catalogue.DreamComplete | older_runtime_spelling.DreamEnd | rust_spelling.DreamComplete,
) -> None:
    _wake(state)


@senses
def _cut_short(
    state: GolemState, event: catalogue.LifecycleBooted | catalogue.NecrocracyGolemDied
) -> None:
    _wake(state, at_once=True)


def _words(loose: Any) -> str | None:
    """The runtime leaves these fields untyped. A variant's name is a table's only key."""
    if isinstance(loose, dict) and len(loose) == 1:
        [loose] = loose
    return safe_labels.phrase(str(loose)) if isinstance(loose, str | int | float) else None


def _note_dream_thought(state: GolemState, musing: Musing) -> None:
    dream = state.inner.running.sleep.dream
    dream.musings = [*dream.musings, musing][-_MUSINGS_KEPT:]


def _dissolve(state: GolemState, derived: bool) -> Notice | None:
    state.inner.running.sleep.has_dissolved = True
    if episode := under_way(state, "dissolution"):
        if not derived:
            confirmed = replace(episode, derived=False, sources=(state.position,))
            state.inner.episodes["dissolution"] = confirmed
        return None
    begin(state, "dissolution", derived, DISSOLVED_S)
    return notice(state, "consciousness", "its self dissolved (derived)")


@senses
def _imagine(
    state: GolemState,
    event: catalogue.DreamHypothesis
    | catalogue.DreamCounterfactual
    | rust_spelling.DreamHypothesis
    | rust_spelling.DreamCounterfactual,
) -> Notice | None:
    text, outcome, lesson, confidence = (
        getattr(event, name, None) for name in ("hypothesis", "outcome", "lesson", "confidence")
    )
    is_what_if = isinstance(
        event, catalogue.DreamCounterfactual | rust_spelling.DreamCounterfactual
    )
    sure = None if confidence is None else min(max(confidence, 0.0), 1.0)
    said = (
        safe_labels.phrase(text),
        state.position,
        state.time,
        _words(outcome),
        safe_labels.phrase(lesson),
    )
    _note_dream_thought(
        state, Musing("counterfactual" if is_what_if else "hypothesis", *said, sure)
    )
    if not under_way(state, "dreams"):
        return None
    _continue_dream(state)
    sleep = state.inner.running.sleep
    if sleep.stage and sleep.stage.current == "rem" and sleep.entropy and sleep.reported_at is None:
        _stir(state, min(sleep.entropy.target + REM_LIFT, 1.0))
        if sleep.entropy.target >= PEAK and not sleep.has_dissolved:
            return _dissolve(state, derived=True)
    return None


@senses
def _replay(
    state: GolemState, event: rust_spelling.DreamReplay | tick_steps.GrimoireRetrieved
) -> None:
    """What it retrieves in its sleep, it is replaying."""
    if not under_way(state, "dreams"):
        return
    if isinstance(event, rust_spelling.DreamReplay):
        text = safe_labels.phrase(event.episode_id)
    else:
        entry = entry_named(state, event.entry_id)
        text = entry.text if entry else safe_labels.phrase(event.entry_id)
    _note_dream_thought(state, Musing("replay", text, state.position, state.time))


@senses
def _crystallise(
    state: GolemState, event: catalogue.GrimoireInsight | older_runtime_spelling.GrimoireHeuristic
) -> None:
    if under_way(state, "dreams") and (text := safe_labels.phrase(event.summary)):
        _note_dream_thought(state, Musing("insight", text, state.position, state.time))


@senses
def _think(
    state: GolemState, event: catalogue.HeartbeatTick | catalogue.HeartbeatTierSelected
) -> None:
    level = ENTROPY.get(state.tier or "")
    if level is None and state.inner.running.sleep.reported_at is None:
        return
    sleep = _caught_up(state)
    sleep.waking = sleep.waking if level is None else level
    spike_stands = sleep.reported_at is not None and state.time - sleep.reported_at < SPIKE_STANDS_S
    if sleep.wakes_at is not None or spike_stands:
        return
    if sleep.waking is None:
        sleep.entropy = sleep.reported_at = None
    else:
        _stir(state, sleep.waking)


@senses
def _spike(state: GolemState, event: consciousness.EntropySpike) -> None:
    sleep = _caught_up(state)
    _stir(state, min(max(event.entropy, 0.0), 1.0), reported=True)
    is_new = not sleep.has_dissolved or sleep.wakes_at is None or under_way(state, "dissolution")
    if event.entropy >= PEAK and is_new:
        _dissolve(state, derived=False)
