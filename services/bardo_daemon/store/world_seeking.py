"""The world at a moment of any one Golem's timeline."""

import math
from collections.abc import Callable
from typing import NamedTuple, TypeVar
from weakref import WeakKeyDictionary

from bardo_daemon.common.resumable_jobs import Job
from bardo_daemon.store import world_checkpoints
from bardo_daemon.store.history_reader import Archive
from bardo_daemon.store.log_reader import Log
from bardo_daemon.world.fold import fold, world_time
from bardo_daemon.world.state import WorldState

_T = TypeVar("_T")
_MOST_KEPT = 4
_WORTH_FOLDING = 1000
# The states last asked for: the next question is nearly always about one, or just after.
_recent: WeakKeyDictionary[Log, list[WorldState]] = WeakKeyDictionary()


class WorldMoment(NamedTuple):
    """This is the world at one moment of one Golem's timeline."""

    world: WorldState
    # On the world's clock. Less the offset, it is on the asker's timeline.
    time: float
    offset: float
    golem: str
    expired: bool = False


def at_moment(
    archive: Archive,
    golem: str,
    at: float | None,
    through: int | None,
    read: Callable[[WorldMoment], Job[_T]],
) -> Job[_T]:
    """`read` has the world to itself until it ends, and must keep no part of it.

    The moment holds the Golem's own rows as its state does, and the others' up to the same time.
    """
    log = archive.log
    own = archive.state_as_of(golem, at, through)
    anchor = own.last_event
    time = own.time if at is None else at
    following = log.page(golem, own.position, 1)
    last = following[0].position - 1 if following else world_checkpoints.LAST
    base = world_checkpoints.base_position(log)
    recent = _recent.setdefault(log, [])
    recent[:] = [world for world in recent if world.position >= base]
    if last < base:
        return (yield from read(WorldMoment(WorldState(), time, 0.0, golem, expired=True)))
    # Any state between this Golem's event and its next knows how far its clock is off.
    known = next((world for world in recent if anchor <= world.position <= last), None)
    if known is None:
        known = _take(log, recent, max(anchor, base), math.inf, anchor)
        yield from _advance(log, known, anchor, math.inf)
        recent.append(known)
    offset = known.offsets.get(golem, 0.0)
    time = time + offset if at is not None else math.inf
    world = _take(log, recent, last, time, anchor)
    yield from _advance(log, world, anchor, math.inf)
    yield from _advance(log, world, last, time)
    if world.position == base > anchor and world.clock > time:
        return (yield from read(WorldMoment(WorldState(), time - offset, 0.0, golem, expired=True)))
    now = world.clock if at is None else max(time, world.clock)
    found = yield from read(WorldMoment(world, now, offset, golem))
    recent[:] = [*recent, world][-_MOST_KEPT:]
    return found


def forget_recent(log: Log) -> None:
    """Drop the states that were kept for the next question, since rows have been re-dated."""
    _recent.pop(log, None)


def _take(log: Log, recent: list[WorldState], through: int, time: float, anchor: int) -> WorldState:
    """Give the latest state that is not past the place. It leaves `recent` while it is in use."""
    saved = world_checkpoints.latest_checkpoint(log, through, min(time, world_checkpoints.LAST))
    saved = max(saved, world_checkpoints.latest_checkpoint(log, anchor))
    usable = [
        (world.position, index)
        for index, world in enumerate(recent)
        if saved - _WORTH_FOLDING <= world.position <= through
        if world.clock <= time or world.position <= anchor
    ]
    return recent.pop(max(usable)[1]) if usable else world_checkpoints.load(log, saved)


def _advance(log: Log, world: WorldState, through: int, time: float) -> Job[None]:
    base = world_checkpoints.base_position(log)
    for page in world_checkpoints.pages(log, world.position, through):
        for row, decoded in page:
            if world_time(world, row.golem, row.time, row.arrival) > time:
                return
            fold(world, row.position, row.golem, row.time, row.arrival, decoded)
        yield None
        if base != (base := world_checkpoints.base_position(log)) and base > world.position:
            # Pruning has overtaken it, and the rows to come may have holes.
            opened = world_checkpoints.opening(log)
            for name in world.__struct_fields__:
                setattr(world, name, getattr(opened, name))
            return (yield from _advance(log, world, through, time))
