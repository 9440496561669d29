"""The panels of the dead: the Crypt, and the ages."""

import math

from bardo_daemon.common.resumable_jobs import Job
from bardo_daemon.queries.world import graph
from bardo_daemon.queries.world.living_golem_panels import emotion_of, packed
from bardo_daemon.store.world_seeking import WorldMoment
from bardo_daemon.world.motion.common import fitted
from bardo_daemon.world.rules.knowledge import fate_of, fates_of
from bardo_daemon.world.slow_measures import census_at
from bardo_daemon.world.state import Member
from bardo_proto.model.atlas import world as panels

_MOST_ENTRIES = 3000
_AT_ONCE = 50


def legacies(member: Member) -> list[panels.Legacy]:
    return [
        panels.Legacy(
            id, one.text, one.confidence, one.tick, fate_of(member, one), one.carried, one.position
        )
        for id, one in member.entries.items()
    ]


def crypt(moment: WorldMoment) -> Job[panels.Crypt]:
    world = moment.world
    offset = moment.offset
    own = moment.world.find(moment.golem)
    lineage = own.lineage if own else 0
    dead = [*reversed(world.graves.values())]
    heirs = [one for one in world.living.values() if one.parent in world.graves]
    # Whole lineages get their entries: the asker's first, then those that mourned last.
    rank = {
        id: at for at, id in enumerate(dict.fromkeys([lineage, *(one.lineage for one in dead)]))
    }
    tombs = {}
    room = _MOST_ENTRIES
    for one in sorted([*dead, *heirs], key=lambda one: rank.get(one.lineage, len(rank))):
        room -= len(one.entries)
        tombs[one.id] = panels.Tomb(
            id=one.id,
            name=one.name,
            clade=one.clade,
            archetype=one.archetype,
            generation=one.generation,
            lineage=one.lineage,
            parent=one.parent,
            ring=one.ring,
            born=one.born - offset,
            died=one.died and one.died - offset,
            replay=(one.own_start, one.own_end if one.died else one.own_start),
            last_tick=one.tick if one.died else None,
            cause=one.cause,
            emotion=emotion_of(one) if one.died else None,
            fates=fates_of(one),
            entries=legacies(one) if room >= 0 else None,
        )
        if len(tombs) % _AT_ONCE == 0:
            yield None
    graves, living = ([tombs[one.id] for one in some] for some in (dead, heirs))
    return panels.Crypt(graves, living, lineage, world.totals.deaths, world.totals.lethe)


def ages(moment: WorldMoment) -> Job[panels.Ages]:
    world = moment.world
    offset = moment.offset
    members = sorted([*world.graves.values(), *world.living.values()], key=lambda one: one.id)
    spans = []
    for one, home in zip(members, fitted(graph.homes_of(members)).tolist(), strict=True):
        fates = fates_of(one)
        generation = one.ring if one.generation is None else one.generation
        times = one.born - offset, math.nan if one.died is None else one.died - offset
        knowledge = fates.get("passed", 0), fates.get("lost", 0)
        spans.append((one.id, one.lineage, one.parent, generation, *times, home, *knowledge))
        if len(spans) % _AT_ONCE == 0:
            yield None
    counts = [*world.census, census_at(world, moment.time)]
    census = packed([(time - offset, *rest) for time, *rest in counts], panels.CENSUS)
    return panels.Ages(moment.time - offset, packed(spans, panels.SPAN), census)
