"""The life review, from the log's strips and cues: a year takes a few thousand small reads."""

import math
from itertools import pairwise

from bardo_daemon.common.resumable_jobs import Job
from bardo_daemon.golem.state import GolemState
from bardo_daemon.golem.timeline_strip import Strip
from bardo_daemon.store.history_reader import Archive
from bardo_daemon.store.timeline_strips import WIDTHS_S, Strips
from bardo_proto import wire
from bardo_proto.model.atlas.life_review import Ancestor, Memory, Review
from bardo_proto.model.cues import Decision
from bardo_proto.text import safe_text

_STRETCHES = 12
_MOST_ANCESTORS = 6
_MOST_CHARS = 200
# A moment is emotional from this size of pleasure, or this strength of the marker behind its words.
_FELT = 0.6
_GUT = 0.8


def review(archive: Archive, query: wire.GetPanel) -> Job[Review]:
    state = archive.state_as_of(query.golem, query.at, query.through)
    began = max(archive.start(query.golem), state.born_at or 0)
    paid = state.inner.supply.tick_cost
    found = Review(began, [], _ancestors(state), state.relics.copy(), paid.value if paid else None)
    if brink := state.inner.episodes.get("near-death"):
        # Whole seconds before the brink, so that nothing later can change what is remembered.
        start, end = math.floor(began), math.floor(brink.since)
        edges = {start + (end - start) * index // _STRETCHES for index in range(_STRETCHES + 1)}
        for low, high in pairwise(sorted(edges) if start < end else ()):
            yield None
            if memory := _memory(archive, query.golem, low, high, brink.position):
                found.memories.append(memory)
    return found


def _ancestors(state: GolemState) -> list[Ancestor]:
    fate = state.inner.fate
    born = state.set_by.get("life", 0)
    own = fate.generation or 0
    named = {one.generation for one in fate.ancestors}
    earlier = (n for n in range(own - 1, max(own - 1 - _MOST_ANCESTORS, -1), -1) if n not in named)
    return [*fate.ancestors, *(Ancestor(None, n, None, born) for n in earlier)][:_MOST_ANCESTORS]


def _within(strips: Strips, start: int, end: int, level: int = len(WIDTHS_S) - 1) -> list[Strip]:
    """Give the fewest strips that cover these seconds, and no others."""
    if start >= end:
        return []
    width = WIDTHS_S[level]
    low, high = -(-start // width) * width, end // width * width
    if low >= high:
        return _within(strips, start, end, level - 1)
    before = _within(strips, start, low, level - 1)
    after = _within(strips, high, end, level - 1)
    return [*before, *strips.between(width, low, high - 1), *after]


def _memory(archive: Archive, golem: str, start: int, end: int, brink: int) -> Memory | None:
    strips = archive.log.strips(golem)
    if not (found := _within(strips, start, end)):
        return None
    whole = found[0]
    for strip in found[1:]:
        whole.join(strip)
    feelings = filter(None, (whole.worst, whole.best))
    felt = max(feelings, key=lambda feeling: abs(feeling.pleasure), default=None)
    then = (felt and felt.since >= start and strips.before(felt.since + 1)) or whole
    said = next(
        (
            cue
            for last in (then.last, whole.last)
            for cue in archive.log.cues(golem, whole.first - 1, last + 1, ["decision"], 1)
            if isinstance(cue, Decision) and cue.position <= brink
        ),
        None,
    )
    stirred = any(marker.strength >= _GUT for marker in said.follows) if said else False
    return Memory(
        said.first if said else then.last,
        then.time,
        felt.face if felt else None,
        felt.pleasure if felt else None,
        then.standing.vitality,
        safe_text(said.text, _MOST_CHARS) if said else None,
        stirred or (felt is not None and abs(felt.pleasure) >= _FELT),
    )
