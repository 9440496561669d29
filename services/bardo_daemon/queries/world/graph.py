"""Who is on the map, and where."""

from collections.abc import Iterator

import numpy as np

from bardo_daemon.common.resumable_jobs import Job
from bardo_daemon.world.motion.common import Floats, fitted, homes
from bardo_daemon.world.motion.layout import KEYFRAME_S, LayoutGraph, lay_out
from bardo_daemon.world.state import LINGER_S, Member, TrafficLink, WorldState

# How long the dead stay on the map. Keyframes look back further, within what lingers.
SHOWN_DEAD_S = LINGER_S - 3 * KEYFRAME_S
AT_ONCE = 125


def shown(world: WorldState, time: float) -> list[Member]:
    """Order them by id, so that the order changes only as they come and go."""
    members = [*world.living.values(), *world.lately_dead(time - SHOWN_DEAD_S)]
    return sorted(members, key=lambda member: member.id)


def index_of(members: list[Member]) -> dict[str, int]:
    """Of two lives with one name, find the later."""
    return {member.name: index for index, member in enumerate(members)}


def links_among(members: list[Member]) -> Job[list[tuple[int, int, TrafficLink]]]:
    index = index_of(members)
    found = []
    for start, some in in_slices(members):
        found += [
            (source, index[name], link)
            for source, member in enumerate(some, start)
            for name, link in member.links.items()
            if name in index
        ]
        yield None
    return found


def in_slices(members: list[Member]) -> Iterator[tuple[int, list[Member]]]:
    return ((start, members[start : start + AT_ONCE]) for start in range(0, len(members), AT_ONCE))


def stood_at(link: TrafficLink, time: float) -> bool:
    return link.first < time and (link.ended is None or link.ended >= time)


def homes_of(members: list[Member]) -> Floats:
    return homes(*np.array([(one.plot, one.seat) for one in members]).reshape(-1, 2).T)


def places(world: WorldState, members: list[Member], keyframe: float) -> Job[Floats]:
    """Give the places as the graph of that time lays them out. One born since waits at its home."""
    then = [*world.living.values(), *world.lately_dead(keyframe - SHOWN_DEAD_S)]
    then = sorted((one for one in then if one.born < keyframe), key=lambda one: one.id)
    links = yield from links_among(then)
    graph = LayoutGraph(
        tuple((one.id, one.plot, one.seat) for one in then),
        tuple((source, target) for source, target, link in links if stood_at(link, keyframe)),
    )
    moved = yield from lay_out(graph)
    known = {one.id for one in then}
    everyone = [*then, *(one for one in members if one.id not in known)]
    found = homes_of(everyone)
    found[: len(then)] += moved
    row = {one.id: index for index, one in enumerate(everyone)}
    return fitted(found)[[row[one.id] for one in members]]
