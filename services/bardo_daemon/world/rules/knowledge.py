"""What each Golem wrote down, and whether it ever left that Golem."""

from collections import Counter
from typing import cast

from bardo_daemon.golem import safe_labels
from bardo_daemon.world.rules.common import handles, name_of, plus, unit
from bardo_daemon.world.state import KnowledgeEntry, Member, WorldState
from bardo_proto.events import catalogue, older_runtime_spelling, tick_steps
from bardo_proto.events.base import Id, Ids
from bardo_proto.model.atlas.world import Fate

MOST_EACH = 1000
MOST_IN_ALL = 20_000


def fate_of(member: Member, entry: KnowledgeEntry) -> Fate:
    if entry.passed:
        return "passed"
    if entry.inherited:
        return "inherited"
    if member.died is None:
        return "held"
    return "unknown" if entry.position < member.vague else "lost"


def fates_of(member: Member) -> dict[Fate, int]:
    fates = Counter(fate_of(member, entry) for entry in member.entries.values())
    for fate, entries in member.unlisted.items():
        # Once its id is gone, a later mention of it cannot be told from any other.
        fates["unknown" if fate == "held" and member.died else cast(Fate, fate)] += entries
    return dict(fates)


def pass_on(world: WorldState, member: Member, ids: Ids, number: int | None) -> int:
    """`number` is how many entries went. Give that, or else how many are named."""
    named = [member.entries.get(safe_labels.phrase(id) or "") for id in ids or ()]
    lost = fates_of(member).get("lost", 0) if member.died is not None else 0
    for entry in named:
        if entry and not entry.passed:
            entry.passed = world.position
            world.totals.passed += not entry.inherited
    if (number or 0) > len(named):
        member.vague = world.position
    if lost:  # recovered after its death
        world.totals.lost -= lost - fates_of(member).get("lost", 0)
    return max(number or 0, len(named))


def value_of(member: Member, ids: Ids) -> float | None:
    """Give the mean confidence of those entries."""
    entries = (member.entries.get(safe_labels.phrase(id) or "") for id in ids or ())
    known = [entry.confidence for entry in entries if entry and entry.confidence is not None]
    return sum(known) / len(known) if known else None


def _unlist(world: WorldState, member: Member) -> None:
    """Of its oldest entries, one that is safe elsewhere gives way before one that is not."""
    oldest = [*zip(range(32), member.entries.items(), strict=False)]
    _, (id, entry) = min(oldest, key=lambda one: not (one[1][1].passed or one[1][1].inherited))
    fate = fate_of(member, entry)
    member.unlisted[fate] = member.unlisted.get(fate, 0) + 1
    del member.entries[id]
    world.entries -= 1


def _make_room(world: WorldState, member: Member) -> None:
    if len(member.entries) > MOST_EACH:
        _unlist(world, member)
    if world.entries > MOST_IN_ALL:
        # A twentieth at a time, so that looking through everyone is rare.
        fullest = sorted(world.living.values(), key=lambda one: -len(one.entries))
        share = MOST_IN_ALL * 9 // 10 // max(len(fullest), 1)
        for one in (*world.graves.values(), *fullest):
            floor = share if one.died is None else 0
            while len(one.entries) > floor and world.entries > MOST_IN_ALL * 19 // 20:
                _unlist(world, one)


def _entry(member: Member, id: Id) -> KnowledgeEntry | None:
    return member.entries.get(safe_labels.phrase(id) or "")


def _cited(world: WorldState, member: Member, name: str) -> Member | None:
    """Its own name can only cite an earlier life."""
    if (parent := world.graves.get(member.parent)) and parent.name == name:
        return parent
    return world.graves.get(world.buried.get(name, 0)) if name == member.name else world.find(name)


@handles
def _written(
    world: WorldState,
    member: Member,
    event: catalogue.GrimoireInsight
    | catalogue.GrimoireWarning
    | older_runtime_spelling.GrimoireHeuristic,
) -> None:
    id = safe_labels.phrase(event.entry_id)
    text = safe_labels.phrase(event.summary)
    if member.died is not None or not (id or text):
        return
    if known := _entry(member, id):
        known.text = text or known.text
        known.confidence = known.confidence if event.confidence is None else unit(event.confidence)
        return
    entry = KnowledgeEntry(text, unit(event.confidence), member.tick, world.position)
    giver = name_of(getattr(event, "source_golem_id", None))
    entry.inherited = bool(
        giver not in (None, member.name) or getattr(event, "is_bloodstain", False)
    )
    if giver and (source := _cited(world, member, giver)) and (original := _entry(source, id)):
        pass_on(world, source, [id or ""], None)
        entry.inherited = True
        entry.text = text or original.text
        entry.carried = original.carried + (source.id == member.parent)
    member.entries[id or f"#{world.position}"] = entry
    world.entries += 1
    _make_room(world, member)


@handles
def _revised(
    world: WorldState,
    member: Member,
    event: catalogue.GrimoireHeuristicPromoted | tick_steps.GrimoireContradicted,
) -> None:
    if event.confidence is not None and (entry := _entry(member, event.entry_id)):
        entry.confidence = unit(event.confidence)


@handles
def _forgotten(world: WorldState, member: Member, event: tick_steps.GrimoireForgotten) -> None:
    """What it let go of itself did not die with it."""
    entry = _entry(member, event.entry_id)
    if entry and not entry.passed and member.died is None:
        del member.entries[safe_labels.phrase(event.entry_id) or ""]
        world.entries -= 1


@handles
def _lethe(world: WorldState, member: Member, event: catalogue.NecrocracyLetheContribution) -> None:
    given = pass_on(world, member, event.entry_ids, event.entries_count)
    world.totals.lethe = plus(world.totals.lethe, given)
