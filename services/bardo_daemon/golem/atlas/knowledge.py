"""The Grimoire's entries, and the skills."""

from msgspec.structs import replace

from bardo_daemon.golem import safe_labels
from bardo_daemon.golem.atlas.jamais_vu import begin_jamais_vu
from bardo_daemon.golem.explanations import MechanismExplanation, accounts_for
from bardo_daemon.golem.rules.handler_registry import senses
from bardo_daemon.golem.state import GolemState
from bardo_proto.events import catalogue, older_runtime_spelling, tick_steps
from bardo_proto.model.atlas.knowledge import Lore, Skill
from bardo_proto.model.cues import Notice
from bardo_proto.model.explanation_pages import AnyBlock, Prose, Table, TableRow, number

# Every checkpoint and panel carries them all. Those untouched for longest make room.
ENTRIES_KEPT = 300
_SKILLS_KEPT = 48
_FORGOTTEN_KEPT = 16
_TRIGGERS_KEPT = 8
_MOST_RETRIEVALS = 2**40
_KINDS = {
    catalogue.GrimoireInsight: "insight",
    catalogue.GrimoireWarning: "warning",
    older_runtime_spelling.GrimoireHeuristic: "heuristic",
    older_runtime_spelling.GrimoireCausalLink: "cause",
}


def entry_named(state: GolemState, entry_id: str | int | None) -> Lore | None:
    return state.inner.knowledge.entries.get(safe_labels.phrase(entry_id) or "")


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
    | older_runtime_spelling.GrimoireHeuristic
    | older_runtime_spelling.GrimoireCausalLink,
) -> None:
    name = safe_labels.phrase(event.entry_id)
    text = safe_labels.phrase(event.summary)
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
        domain=safe_labels.label(getattr(event, "domain", None)) or known.domain,
        regime=safe_labels.label(getattr(event, "regime", None)) or known.regime,
    )
    _keep(state, written)


@senses
def _retrieve(state: GolemState, event: tick_steps.GrimoireRetrieved) -> None:
    entry = entry_named(state, event.entry_id)
    name = safe_labels.phrase(event.entry_id)
    # One written before the log began has no text, so it pushes no other out.
    if entry is None and name and len(state.inner.knowledge.entries) < ENTRIES_KEPT:
        entry = Lore(name, "entry", None, None, state.position, state.time, state.tick)
    if entry:
        count = entry.retrievals + 1 if event.retrievals is None else event.retrievals
        count = min(max(count, 0), _MOST_RETRIEVALS)
        _keep(state, replace(entry, retrievals=count, retrieved=state.position))


@senses
def _contradict(
    state: GolemState, event: tick_steps.GrimoireContradicted | catalogue.GrimoireHeuristicDemoted
) -> Notice | None:
    if (before := entry_named(state, event.entry_id)) is None:
        return None
    left = _share(getattr(event, "confidence", None))
    after = replace(
        before,
        confidence=before.confidence if left is None else left,
        revised=state.position,
        contradictions=before.contradictions + 1,
    )
    _keep(state, after)
    return begin_jamais_vu(state, before, after, event.reason)


@senses
def _promote(state: GolemState, event: catalogue.GrimoireHeuristicPromoted) -> None:
    if (entry := entry_named(state, event.entry_id)) and event.confidence is not None:
        _keep(state, replace(entry, confidence=_share(event.confidence), revised=state.position))


@senses
def _forget(state: GolemState, event: tick_steps.GrimoireForgotten) -> None:
    knowledge = state.inner.knowledge
    if entry := entry_named(state, event.entry_id):
        del knowledge.entries[entry.id]
        knowledge.forgotten.append(replace(entry, revised=state.position))
        del knowledge.forgotten[:-_FORGOTTEN_KEPT]


@senses
def _consider(state: GolemState, event: tick_steps.HermesSkill) -> None:
    if (name := safe_labels.label(event.name)) is None:
        return
    skills = state.inner.knowledge.skills
    known = skills.pop(name, None) or Skill(name, None, (), 0, 0, 0.0, False)
    triggers = tuple(filter(None, map(safe_labels.label, (event.triggers or [])[:_TRIGGERS_KEPT])))
    skills[name] = Skill(
        name,
        safe_labels.phrase(event.text) or known.text,
        triggers or known.triggers,
        known.uses + event.activated,
        state.position,
        state.time,
        event.activated,
    )
    if len(skills) > _SKILLS_KEPT:
        del skills[next(iter(skills))]


@accounts_for("grimoire")
def _account(state: GolemState, time: float, part: str) -> MechanismExplanation:
    knowledge = state.inner.knowledge
    send = "grimoire.insight or grimoire.warning events"
    if part:
        entry = knowledge.entries.get(part)
        if entry is None:
            return MechanismExplanation(
                None, "No listed entry has that id.", "an event with that entry_id"
            )
        return _account_of(entry, send)
    rows = [
        TableRow([number(one.confidence), one.kind, one.text or one.id], f"grimoire/{one.id}")
        for one in knowledge.by_confidence()
    ]
    return MechanismExplanation(
        f"{len(rows)} listed" if rows else None,
        f"What it knows. The {ENTRIES_KEPT} entries that it touched last are listed.",
        send,
        sources=[one.position for one in knowledge.entries.values()],
        blocks=[Table("Entries", ["confidence", "kind", "text"], rows)] if rows else [],
    )


def _account_of(entry: Lore, send: str) -> MechanismExplanation:
    names = "id", "kind", "domain", "regime", "tick", "retrievals", "contradictions"
    facts = [TableRow([name, str(fact)]) for name in names if (fact := getattr(entry, name))]
    blocks: list[AnyBlock] = [Prose(f"“{entry.text}”")] * bool(entry.text)
    return MechanismExplanation(
        "no confidence given" if entry.confidence is None else entry.confidence,
        "Its confidence in this entry. The events last wrote, retrieved and revised it.",
        send,
        sources=[entry.position, entry.retrieved, entry.revised],
        blocks=[*blocks, Table("The entry", ["field", "value"], facts)],
    )
