"""What the fold keeps true of a state, and sampling relies on. One from a file must prove it."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import get_args

from bardo_daemon.core.blend import Blend
from bardo_daemon.core.derived import FAMILIES
from bardo_daemon.core.ease import Ease
from bardo_daemon.core.state import GolemState
from bardo_proto.cues import Cue
from bardo_proto.snapshot import AXES, Emotion

_LATEST_TIME = 1e11
_MOST = 2**62
# Easing may round a hair past the end of a range.
_UNIT = 1.000001


def require_possible(state: GolemState) -> None:
    """Raises ValueError. It asks no more than it must, since a base state cannot be made again."""
    heart, points = state.heart, state.chart.points
    eases = [heart.arrhythmia, *state.eased.values()]
    easings: list[Ease | Blend] = [*eases, *filter(None, [state.face, state.magi.layout])]
    easings += state.inner.running.easings()
    times = [state.heard_at, heart.since, *(easing.since for easing in easings)]
    times += [point.time for point in points]
    times += [vote.time for vote in state.magi.votes.values()]
    within_unit = [heart.arrhythmia, *filter(None, [state.eased.get("arousal")])]
    faces = [state.face.current, *state.face.start] if state.face else []
    current, waiting = state.inner.supply.current, state.inner.recital.waiting
    holds = {
        "a time": all(0 <= time <= state.time <= _LATEST_TIME for time in times)
        and all(a.time <= b.time for a, b in pairwise(points)),
        "a count": all(0 <= n <= _MOST for n in _counts(state)),
        "a rate": all(1e-6 < easing.rate < 1e6 for easing in easings),
        "the heart": all(max(abs(e.start), abs(e.target)) <= _UNIT for e in within_unit)
        and abs(heart.beats) < 1e12
        and all(ease.since <= heart.since for ease in within_unit[1:]),
        "a signal": state.recorded.keys() <= FAMILIES.keys()
        and state.reported.keys() <= state.set_by.keys(),
        "the mood": len(state.eased.keys() & AXES) in (0, len(AXES)),
        "the council": bool(state.magi.dissents) or not state.magi.decided,
        "the market": all(0 <= n <= _UNIT for n in (current.volatility, current.agitation)),
        "a fragment": waiting is None or bool(waiting.words),
        "the face": set(faces) <= set(get_args(Emotion)),
    }
    for what, is_possible in holds.items():
        if not is_possible:
            raise ValueError(f"{what} is out of range")
    require_storable(filter(None, [state.speech.latest]))


def require_storable(cues: Iterable[Cue]) -> None:
    if not all(0 <= n <= _MOST for cue in cues for n in (cue.position, cue.entry)):
        raise ValueError("a position is out of range")


def _counts(state: GolemState) -> Iterator[int]:
    """All that the fold counts up, and could count past what can be packed."""
    inner, running, knowledge = state.inner, state.inner.running, state.inner.knowledge
    fit, territory = running.fit, running.territory
    yield from (state.position, state.events, state.clamped)
    yield from (seen.count for seen in state.senses.seen.values())
    yield from (inner.survivals, inner.recital.turns, running.sleep.dream.count)
    yield from (fit.decisions, fit.streak, fit.over, fit.even, fit.under)
    yield from (territory.sightings, territory.elsewhere, knowledge.unlisted)
    yield from (entry.contradictions for entry in knowledge.entries.values())
    yield from (skill.uses for skill in knowledge.skills.values())
