"""Φ from five parts: how much of the mind a round drew on, and how tightly that was bound."""

import math
from collections import Counter

from bardo_daemon.golem import safe_labels
from bardo_daemon.golem.atlas.knowledge import entry_named
from bardo_daemon.golem.ease import RATES_PER_S, Ease
from bardo_daemon.golem.explanations import MechanismExplanation, accounts_for
from bardo_daemon.golem.mind_level_state import SURVIVAL_RISE, Integration
from bardo_daemon.golem.rules.handler_registry import Deciding, senses
from bardo_daemon.golem.state import GolemState
from bardo_proto.events import catalogue, older_runtime_spelling, tick_steps
from bardo_proto.model.explanation_pages import AnyBlock, Prose, Table, TableRow
from bardo_proto.model.readings import READINGS, written
from bardo_proto.model.snapshot import AXES

_FULL_VOICES = 6
_FULL_LINKS = 2
_FULL_DOMAINS = 4
_FULL_SKILLS = 4
_KEPT = 28
_SOURCES_KEPT = 64
# It flares at once, and dies down at Φ's own rate.
_FLARES_PER_S = 8.0
# Each part's label, its rule, and the event that it waits for.
_PARTS = {
    "diversity": ("extension diversity", f"voices ÷ {_FULL_VOICES}", "extension.voice"),
    "dependency": (
        "cross-extension dependency",
        f"others that each drew on ÷ {_FULL_LINKS}",
        "extension.voice with draws_on",
    ),
    "breadth": (
        "retrieval breadth",
        f"domains retrieved ÷ {_FULL_DOMAINS}",
        "grimoire.retrieved, of an entry with a domain",
    ),
    "skills": (
        "skill activation",
        f"½ skills ÷ {_FULL_SKILLS} + ½ share with a trigger in common",
        "hermes.skill",
    ),
    "coupling": (
        "Daimon coupling",
        "the decision's strongest marker, or ½ its mood's size",
        "a decision after a marker or a mood",
    ),
}


def _set(state: GolemState, part: str, value: float) -> None:
    parts = state.inner.running.integration.parts
    value = min(value, 1.0)
    ease = parts.get(part)
    if ease is None or ease.target != value:
        now = ease.at(state.time) if ease else value
        rate = _FLARES_PER_S if value > now else RATES_PER_S["phi"]
        parts[part] = Ease(now, value, state.time, rate)


def _begin_round(state: GolemState) -> None:
    found = state.inner.running.integration
    if len(found.sources) > 1 or not found.has_rounds:
        found.voices = []
        found.considered = []
        found.domains = []
        for part in found.parts:
            _set(state, part, 0.0)
    found.sources = [state.position]
    found.has_decided = False


def _joined(state: GolemState) -> Integration:
    """Give the round to which the present event belongs. Without ticks, a decision ends one."""
    found = state.inner.running.integration
    if found.has_decided and not found.has_rounds:
        _begin_round(state)
    if len(found.sources) < _SOURCES_KEPT:
        found.sources.append(state.position)
    return found


@senses
def _round(
    state: GolemState,
    event: catalogue.HeartbeatTick
    | older_runtime_spelling.HeartbeatSuppressed
    | tick_steps.MindStep,
) -> None:
    if not isinstance(event, tick_steps.MindStep) or event.step.strip().lower() == "observe":
        _begin_round(state)
        state.inner.running.integration.has_rounds = True


@senses
def _voice(state: GolemState, event: tick_steps.ExtensionVoice) -> None:
    if (name := safe_labels.label(event.extension)) is None:
        return
    found = _joined(state)
    drawn_on = {safe_labels.label(other) or name for other in (event.draws_on or [])[:_KEPT]} - {
        name
    }
    rest = [voice for voice in found.voices if voice[0] != name]
    voices = found.voices = [*rest, (name, tuple(sorted(drawn_on)))][-_KEPT:]
    _set(state, "diversity", len(voices) / _FULL_VOICES)
    if event.draws_on is not None or "dependency" in found.parts:
        links = sum([min(len(others), _FULL_LINKS) for _, others in voices])
        _set(state, "dependency", links / _FULL_LINKS / len(voices))


@senses
def _retrieved(state: GolemState, event: tick_steps.GrimoireRetrieved) -> None:
    entry = entry_named(state, event.entry_id)
    if entry and entry.domain:
        domains = _joined(state).domains
        if entry.domain not in domains and len(domains) < _KEPT:
            domains.append(entry.domain)
            _set(state, "breadth", len(domains) / _FULL_DOMAINS)


@senses
def _considered(state: GolemState, event: tick_steps.HermesSkill) -> None:
    if (skill := state.inner.knowledge.skills.get(safe_labels.label(event.name) or "")) is None:
        return
    found = _joined(state)
    rest = [one for one in found.considered if one[0] != skill.name]
    skills = found.considered = [*rest, (skill.name, tuple(sorted({*skill.triggers})))][-_KEPT:]
    linked = 0
    if rest:
        uses = Counter([trigger for _, triggers in skills for trigger in triggers])
        linked = sum([any(uses[one] > 1 for one in triggers) for _, triggers in skills])
    _set(state, "skills", (min(len(skills) / _FULL_SKILLS, 1) + linked / len(skills)) / 2)


@senses
def _decided(state: GolemState, event: Deciding) -> None:
    decision = state.speech.latest
    if decision is None or decision.first != state.position:
        return
    found = _joined(state)
    found.has_decided = True
    pulls = [marker.strength for marker in decision.follows]
    found.sources += [marker.position for marker in decision.follows[-4:]]
    if "arousal" in state.eased:
        pulls.append(min(math.hypot(*[state.eased[axis].target for axis in AXES]), 1) / 2)
        found.sources.append(state.set_by.get("arousal", 0))
    del found.sources[_SOURCES_KEPT:]
    if pulls:
        _set(state, "coupling", max(pulls))


@accounts_for("phi")
def _account(state: GolemState, time: float, part: str) -> MechanismExplanation:
    found = state.inner.running.integration
    survivals = state.inner.survivals
    reading = READINGS["phi"]
    parts = {name: ease.at(time) for name, ease in found.parts.items()}
    score = found.score(parts, survivals)
    reported = state.eased.get("phi")
    rows = [
        TableRow([label, written(parts[name]), written(found.parts[name].target), rule])
        if name in parts
        else TableRow([label, "absent", "", f"send {send}"])
        for name, (label, rule, send) in _PARTS.items()
    ]
    title = "Its five parts, clockwise from the top of the ring"
    blocks: list[AnyBlock] = [Table(title, ["part", "now", "this round", "rule"], rows)]
    drawn_on = {
        "Extensions": [name for name, _ in found.voices],
        "Domains": found.domains,
        "Skills": [name for name, _ in found.considered],
    }
    blocks += [Prose(f"{what}: {', '.join(names)}.") for what, names in drawn_on.items() if names]
    if survivals > 0 and score is not None:
        rise = score - sum(parts.values()) / len(parts)
        blocks.append(
            Prose(
                f"Returns from near death: {survivals}. Each closes {SURVIVAL_RISE:.0%} of the gap "
                f"to 1 for good, which now raises the five-part score by {rise:.2f}."
            )
        )
    if reported:
        blocks += [Prose(f"The five parts would give {written(score)}.")] * (score is not None)
        sources = [state.set_by.get("phi", 0)]
        return MechanismExplanation(
            reported.at(time), reading.meaning, reading.send, None, sources, blocks
        )
    other = TableRow(
        ["coherence", "the weakest split of its subsystems, over a window"], "coherence"
    )
    blocks.append(Table("Either stands in when the other is absent", ["signal", "is"], [other]))
    sources = found.sources if score is not None else []
    rule = reading.rule if score is not None else None
    return MechanismExplanation(score, reading.meaning, reading.send, rule, sources, blocks)
