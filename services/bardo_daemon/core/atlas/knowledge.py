"""The Grimoire's entries, and the skills."""

from msgspec.structs import replace

from bardo_daemon.core import labels
from bardo_daemon.core.rules.common import senses
from bardo_daemon.core.state import GolemState
from bardo_proto.atlas.knowledge import Lore, Skill
from bardo_proto.events import catalogue, inner, older

# Every checkpoint and panel carries them all. Those untouched for longest make room.
ENTRIES_KEPT, _SKILLS_KEPT, _FORGOTTEN_KEPT, _TRIGGERS_KEPT = 300, 48, 16, 8
_MOST_RETRIEVALS = 2**40
_KINDS = {
    catalogue.GrimoireInsight: "insight",
    catalogue.GrimoireWarning: "warning",
    older.GrimoireHeuristic: "heuristic",
    older.GrimoireCausalLink: "cause",
}


def entry_named(state: GolemState, entry_id: str | int | None) -> Lore | None:
    return state.inner.knowledge.entries.get(labels.phrase(entry_id) or "")


def _keep(state: GolemState, entry: Lore) -> None:
    knowledge = state.inner.knowledge
    knowledge.entries.pop(entry.id, None)
    knowledge.entries[entry.id] = entry
    if len(knowledge.entries) > ENTRIES_KEPT:
        del knowledge.entries[next(iter(knowledge.entries))]
        knowledge.unlisted += 1


def _share(confidence: float | None) -> float | None:
    return None if confidence is None else min(max(confidence, 0.0), 1.0)


@senses
def _write(
    state: GolemState,
    event: catalogue.GrimoireInsight
    | catalogue.GrimoireWarning
    | older.GrimoireHeuristic
    | older.GrimoireCausalLink,
) -> None:
    name, text = labels.phrase(event.entry_id), labels.phrase(event.summary)
    if name is None and text is None:
        return
    name = name or f"#{state.position}"
    known = entry_named(state, name) or Lore(name, "", None, None, 0, 0.0)
    confidence = _share(event.confidence)
    written = replace(
        known,
        kind=_KINDS[type(event)],
        text=text or known.text,
        confidence=known.confidence if confidence is None else confidence,
        position=state.position,
        time=state.time,
        tick=state.tick,
        domain=labels.label(getattr(event, "domain", None)) or known.domain,
        regime=labels.label(getattr(event, "regime", None)) or known.regime,
    )
    _keep(state, written)


@senses
def _retrieve(state: GolemState, event: inner.GrimoireRetrieved) -> None:
    if entry := entry_named(state, event.entry_id):
        count = entry.retrievals + 1 if event.retrievals is None else event.retrievals
        count = min(max(count, 0), _MOST_RETRIEVALS)
        _keep(state, replace(entry, retrievals=count, retrieved=state.position))


@senses
def _revise(
    state: GolemState, event: inner.GrimoireContradicted | catalogue.GrimoireHeuristicPromoted
) -> None:
    if (entry := entry_named(state, event.entry_id)) and event.confidence is not None:
        _keep(state, replace(entry, confidence=_share(event.confidence), revised=state.position))


@senses
def _forget(state: GolemState, event: inner.GrimoireForgotten) -> None:
    knowledge = state.inner.knowledge
    if entry := entry_named(state, event.entry_id):
        del knowledge.entries[entry.id]
        knowledge.forgotten.append(replace(entry, revised=state.position))
        del knowledge.forgotten[:-_FORGOTTEN_KEPT]


@senses
def _consider(state: GolemState, event: inner.HermesSkill) -> None:
    if (name := labels.label(event.name)) is None:
        return
    skills = state.inner.knowledge.skills
    known = skills.pop(name, None) or Skill(name, None, (), 0, 0, 0.0, False)
    triggers = tuple(filter(None, map(labels.label, (event.triggers or [])[:_TRIGGERS_KEPT])))
    skills[name] = Skill(
        name,
        labels.phrase(event.text) or known.text,
        triggers or known.triggers,
        known.uses + event.activated,
        state.position,
        state.time,
        event.activated,
    )
    if len(skills) > _SKILLS_KEPT:
        del skills[next(iter(skills))]
