"""Births, clades, successions and deaths."""

import itertools

from bardo_daemon.golem import safe_labels
from bardo_daemon.world.rules import agreement, knowledge
from bardo_daemon.world.rules.common import count, handles, keep_latest, name_of
from bardo_daemon.world.state import Member, WorldState, group_of
from bardo_proto.events import between_golems, catalogue, consciousness, rust_spelling

MOST_LIVING = 4000
MOST_GRAVES = 2000


def be_born(world: WorldState, name: str, own_time: float) -> Member:
    if len(world.living) >= MOST_LIVING:
        forgotten = min(world.living.values(), key=lambda member: member.heard)
        _leave(world, forgotten)
        world.entries -= len(forgotten.entries)
    at = world.position
    now = world.clock
    member = Member(
        at, name, now, now, own_time, own_time, lineage=at, set_by={"life": at}, counted=0
    )
    succeed(world, member, world.expected.pop(name, None))
    world.living[name] = member
    _assign_place(world, member)
    world.totals.births += 1
    world.stirred = now
    return member


def succeed(world: WorldState, member: Member, predecessor: str | None) -> None:
    if predecessor is None or member.parent:
        return
    is_namesake = predecessor == member.name
    parent = (
        world.graves.get(world.buried.get(predecessor, 0))
        if is_namesake
        else world.find(predecessor)
    )
    if parent and parent.lineage != member.id:
        member.parent = parent.id
        member.lineage = parent.lineage
        member.ring = parent.ring + 1
        member.set_by["succession"] = world.position


def name_heir(world: WorldState, member: Member, heir: str | None) -> None:
    if heir is None:
        return
    if heir != member.name and (successor := world.living.get(heir)):
        succeed(world, successor, member.name)
    else:
        keep_latest(world.expected, heir, member.name, MOST_GRAVES)


def join(world: WorldState, member: Member, clade: str | None) -> None:
    if clade and clade != member.clade and member.died is None:
        _rise(world, member)
        member.clade = clade
        member.set_by["clade"] = world.position
        _assign_place(world, member)


def _assign_place(world: WorldState, member: Member) -> None:
    """Places are kept for life, so that the map holds still as others come and go."""
    group = group_of(member)
    parent = world.graves.get(member.parent)
    if group not in world.plots:
        used = {plot for plot, _ in world.plots.values()}
        world.plots[group] = _first_free(used, parent.plot if parent else None), set()
    member.plot, taken = world.plots[group]
    member.seat = _first_free(taken, parent.seat if parent else None)
    taken.add(member.seat)


def _first_free(taken: set[int], wanted: int | None) -> int:
    if wanted is not None and wanted not in taken:
        return wanted
    return next(itertools.filterfalse(taken.__contains__, itertools.count()))


def _rise(world: WorldState, member: Member) -> None:
    _, taken = world.plots[group_of(member)]
    taken.discard(member.seat)
    if not taken:
        del world.plots[group_of(member)]


def _leave(world: WorldState, member: Member) -> None:
    agreement.tally(world, member, -1)
    agreement.settle(world, member.domain)
    _rise(world, member)
    del world.living[member.name]


def recover(member: Member) -> None:
    if member.life == "dying":
        member.life = "alive"
        member.cause = None


def bury(world: WorldState, member: Member) -> None:
    _leave(world, member)
    member.life = "dead"
    member.died = world.clock
    member.signals = {}
    member.set_by["life"], world.stirred = world.position, world.clock
    world.graves[member.id], world.buried[member.name] = member, member.id
    world.totals.deaths += 1
    world.totals.lost += knowledge.fates_of(member).get("lost", 0)
    if len(world.graves) > MOST_GRAVES:
        oldest = world.graves.pop(next(iter(world.graves)))
        world.entries -= len(oldest.entries)
        if world.buried.get(oldest.name) == oldest.id:
            del world.buried[oldest.name]


@handles
def _booted(world: WorldState, member: Member, event: catalogue.LifecycleBooted) -> None:
    recover(member)
    succeed(world, member, name_of(event.predecessor_id))
    join(world, member, safe_labels.label(event.clade))
    member.archetype = safe_labels.label(event.archetype) or member.archetype
    if event.generation is not None:
        member.generation = count(event.generation)
    if (domain := safe_labels.label(event.domain)) and domain != (before := member.domain):
        agreement.tally(world, member, -1)
        member.domain = domain
        agreement.tally(world, member, 1)
        agreement.settle(world, before)
        agreement.settle(world, domain)


@handles
def _connected(world: WorldState, member: Member, event: between_golems.Connection) -> None:
    member.online = event.online
    member.set_by["online"] = world.position


@handles
def _dying(world: WorldState, member: Member, event: catalogue.VitalityDeathInitiated) -> None:
    if member.died is None:
        member.life = "dying"
        member.cause = safe_labels.label(event.cause)
        member.set_by["life"] = world.position


@handles
def _survived(world: WorldState, member: Member, event: consciousness.NearDeathSurvival) -> None:
    recover(member)


@handles
def _died(world: WorldState, member: Member, event: catalogue.NecrocracyGolemDied) -> None:
    if member.died is None:
        member.cause = safe_labels.label(event.cause) or member.cause
        if event.generation is not None:
            member.generation = count(event.generation)
        if event.ticks_lived is not None:
            member.tick = count(event.ticks_lived)
        bury(world, member)


@handles
def _spawned(
    world: WorldState,
    member: Member,
    event: catalogue.VitalitySuccessorSpawned | rust_spelling.SuccessorSpawned,
) -> None:
    name_heir(world, member, name_of(event.successor_id))
