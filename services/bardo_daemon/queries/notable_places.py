"""Finding the next notable moment, or a tick."""

from bardo_daemon.common.resumable_jobs import Job
from bardo_daemon.golem.event_kinds import notable_in
from bardo_daemon.golem.timeline_strip import Strip
from bardo_daemon.store.history_reader import Archive, meaning_of
from bardo_proto.errors import BardoError
from bardo_proto.model.log_browsing import Notable, Place
from bardo_proto.wire import Bookmark

_ROWS_PER_SLICE = 200


def notable_place(
    archive: Archive,
    golem: str,
    wanted: Notable,
    here: Place,
    backward: bool,
    bookmarks: list[Bookmark],
) -> Place | None:
    """Give the nearest one that lies strictly beyond `here`."""
    start = archive.start(golem)

    def is_beyond(place: Place) -> bool:
        there = (place.time, place.position)
        now = (here.time, here.position)
        return place.time >= start and (there < now if backward else there > now)

    marked = [Place(mark.time, mark.position) for mark in bookmarks if wanted & Notable.BOOKMARK]
    found = [*filter(is_beyond, marked)]
    for strip in archive.log.strips(golem).holding(wanted, here.time, backward):
        cues = archive.log.cues_between(golem, strip.first, strip.last)
        places = [Place(cue.time, cue.position) for cue in cues if notable_in(cue) & wanted]
        places += [Place(strip.time, strip.last)] if strip.holds & wanted & Notable.GAP else []
        if beyond := [*filter(is_beyond, places)]:
            found += beyond
            break
    return (max if backward else min)(found, key=lambda p: (p.time, p.position), default=None)


def place_of_tick(archive: Archive, golem: str, tick: int, near: float) -> Job[Place]:
    """Give the first event that bears it.

    Each life counts anew, and the one nearest in time wins.
    """
    found = []
    for backward in (True, False):
        for strip in archive.log.strips(golem).spanning_tick(tick, near, backward):
            if place := (yield from _first_with(archive, golem, tick, strip)):
                found.append(place)
                break
    if not found:
        raise BardoError(f"no event of {golem} begins tick {tick}")
    return min(found, key=lambda place: abs(place.time - near))


def _first_with(archive: Archive, golem: str, tick: int, strip: Strip) -> Job[Place | None]:
    for count, row in enumerate(archive.log.rows(golem, strip.first - 1), 1):
        if row.position > strip.last:
            break
        if (decoded := meaning_of(row)) and decoded.tick == tick:
            return Place(row.time, row.position)
        if count % _ROWS_PER_SLICE == 0:
            yield None
    return None
