"""Traffic between Golems. A link needs an event that names both its ends."""

from bardo_daemon.golem import safe_labels
from bardo_daemon.world.rules import knowledge, lives
from bardo_daemon.world.rules.common import SOURCES_KEPT, count, handles, keep_latest, name_of, plus
from bardo_daemon.world.state import (
    LINGER_S,
    Bout,
    Exchange,
    GivenSignal,
    Member,
    TrafficLink,
    WorldState,
    group_of,
)
from bardo_proto.events import between_golems, catalogue, older_runtime_spelling, rust_spelling
from bardo_proto.events.base import Id, Ids
from bardo_proto.model.atlas.world import TRAFFIC

HALF_LIFE_S = 3600.0
RUN_S = 30.0
BOUT_S = 20.0
PULSES_KEPT = 500
_MOST_LINKS = 16
_MOST_CLADES = 1000
# What an exchange is worth that has no value, and no entries whose confidence is known.
_UNRATED = 0.5


def value_at(link: TrafficLink, time: float) -> float:
    return float(link.value * 0.5 ** (max(time - link.last, 0) / HALF_LIFE_S))


def value_at_run(link: TrafficLink, began: float) -> float:
    return link.value_at_run if link.last >= began else value_at(link, began)


def pulse(
    world: WorldState, source: str | None, target: str | None, kind: str, value: float
) -> None:
    now = world.stirred = world.clock
    world.pulses.append(Exchange(source, target, TRAFFIC.index(kind), value, now, world.position))
    if len(world.pulses) >= 2 * PULSES_KEPT:
        del world.pulses[:PULSES_KEPT]


def _carry(
    world: WorldState, giver: Member, taker: str | None, kind: str, value: float, entries: int
) -> None:
    taker = None if taker == giver.name else taker
    pulse(world, giver.name, taker, kind, value)
    giver.sent = plus(giver.sent, entries)
    if taker is None:
        return
    if other := world.living.get(taker):
        other.received = plus(other.received, entries)
    now = world.clock
    if (link := giver.links.get(taker)) is None or link.ended is not None:
        _make_room(giver, now)
        link = giver.links[taker] = link or TrafficLink(now, now)
    link.value_at_run = value_at_run(link, now // RUN_S * RUN_S)
    link.value = value_at(link, now) + value
    link.last = now
    link.ended = None
    link.kinds = link.kinds | 1 << TRAFFIC.index(kind)
    link.position = world.position


def _make_room(giver: Member, now: float) -> None:
    ended = sorted((link.ended, to) for to, link in giver.links.items() if link.ended is not None)
    for index, (when, to) in enumerate(ended):
        if now - when > LINGER_S or len(ended) - index >= _MOST_LINKS:
            del giver.links[to]
    standing = [link for link in giver.links.values() if link.ended is None]
    standing.sort(key=lambda link: -value_at(link, now))
    for link in standing[_MOST_LINKS - 1 :]:
        link.ended = now


def _give(
    world: WorldState,
    giver: Member,
    taker: Id,
    kind: str,
    ids: Ids,
    number: int | None = None,
    value: float | None = None,
) -> int:
    rated = knowledge.value_of(giver, ids) if value is None else value
    given = knowledge.pass_on(world, giver, ids, number)
    _carry(world, giver, name_of(taker), kind, _UNRATED if rated is None else rated, given)
    return given


def _heard_from(world: WorldState, member: Member, source: Id, kind: str, n: int | None) -> None:
    """Take the receiver's side of an exchange."""
    if giver := world.find(name_of(source) or ""):
        _give(world, giver, member.name, kind, None, n)
    else:
        pulse(world, None, member.name, kind, _UNRATED)
        member.received = plus(member.received, n)


def _join_bout(world: WorldState, member: Member) -> None:
    member.synced = world.clock
    member.online = True
    bout = world.bouts.get(group := group_of(member))
    if bout is None or world.clock >= bout.began + BOUT_S:
        keep_latest(world.bouts, group, bout := Bout(world.clock, {}, []), _MOST_CLADES)
    if member.id not in bout.joined:
        bout.joined[member.id] = world.clock
        bout.sources = [*bout.sources, world.position][-SOURCES_KEPT:]


@handles
def _synced(world: WorldState, member: Member, event: catalogue.CoordinationCladeSync) -> None:
    lives.join(world, member, safe_labels.label(event.clade))
    _give(world, member, event.peer_id, "sync", event.entry_ids, event.entries_sent, event.value)
    if event.peer_id is None:  # a named peer reports what it gave
        member.received = plus(member.received, event.entries_received)
    _join_bout(world, member)


@handles
def _sync_done(world: WorldState, member: Member, event: rust_spelling.CladeSyncComplete) -> None:
    same = catalogue.CoordinationCladeSync(event.entries_sent, event.entries_received)
    _synced(world, member, same)


@handles
def _sync_taken(world: WorldState, member: Member, event: older_runtime_spelling.CladeSync) -> None:
    _heard_from(world, member, event.source_golem_id, "sync", event.entry_count)
    _join_bout(world, member)


@handles
def _alerted(world: WorldState, member: Member, event: older_runtime_spelling.CladeAlert) -> None:
    _heard_from(world, member, event.source_golem_id, "pheromone", None)


@handles
def _bloodstain_received(
    world: WorldState, member: Member, event: catalogue.CoordinationBloodstainReceived
) -> None:
    _heard_from(world, member, event.source_golem_id, "testament", None)


@handles
def _taught(world: WorldState, member: Member, event: between_golems.SkillShared) -> None:
    _give(world, member, event.peer_id, "skill", event.entry_ids, value=event.value)


@handles
def _sold(world: WorldState, member: Member, event: between_golems.MarketplaceTrade) -> None:
    _give(world, member, event.buyer_id, "trade", event.entry_ids, value=event.value)


@handles
def _bequeathed(
    world: WorldState, member: Member, event: catalogue.NecrocracyKnowledgeBequeathed
) -> None:
    number = event.entries_count
    if number is None and event.entry_ids is None:
        knowledge.pass_on(world, member, None, 1)  # some went, and it does not say which
    given = _give(world, member, event.successor_id, "testament", event.entry_ids, number)
    member.set_by["bequest"] = world.position
    member.bequeathed = None if number is None and event.entry_ids is None else count(given)
    member.heir = name_of(event.successor_id) or member.heir
    lives.name_heir(world, member, name_of(event.successor_id))


@handles
def _signalled(world: WorldState, member: Member, event: between_golems.CoordinatorSignal) -> None:
    pulse(world, None, member.name, "signal", 1.0)
    member.online = True
    order = GivenSignal(safe_labels.phrase(event.text) or "", world.clock, world.position)
    keep_latest(world.orders, group_of(member), order, _MOST_CLADES)
